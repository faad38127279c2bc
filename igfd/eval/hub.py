"""The data sets that are known by name, and where the Hugging Face hub has them."""

from collections.abc import Iterator

from igfd.eval.record_files import Record
from igfd.extras import require

# The repository, its configuration, and the split that has labels and is usually reported.
HUB = {
    "hotpotqa": ("hotpotqa/hotpot_qa", "distractor", "validation"),
    "2wiki": ("framolfese/2WikiMultihopQA", None, "validation"),
    "musique": ("bdsaglam/musique", "answerable", "validation"),
    "musique-full": ("bdsaglam/musique", "default", "validation"),
    "wikihop": ("MoE-UNC/wikihop", None, "validation"),
    "sciq": ("allenai/sciq", None, "test"),
    "faitheval": ("Salesforce/FaithEval-counterfactual-v1.0", None, "test"),
}


def hub_records(name: str, split: str | None) -> Iterator[Record]:
    repository, configuration, usual_split = HUB[name]
    split = split or usual_split
    datasets = require("datasets", "eval")
    try:
        rows = datasets.load_dataset(repository, configuration, split=split)
    except (OSError, ValueError, RuntimeError) as error:
        raise OSError(
            f"Cannot load the {split} split of {repository}: {error}\n"
            "A first use needs the network. You can also download the data set and give its file."
        ) from error
    return ((f"{repository}, {split} row {number}", row) for number, row in enumerate(rows, start=1))
