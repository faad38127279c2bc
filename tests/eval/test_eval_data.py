import csv
import json
import random
import re

import datasets
import pytest
from eval_samples import HOTPOTQA, HOTPOTQA_ON_HUB, MUSIQUE, QUESTION, SCIQ, own, write_lines

from igfd.eval import Subset, load_data
from igfd.eval.hub import HUB


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def quotes(example):
    return [[example.passages[document].text[start:end] for document, start, end in fact] for fact in example.facts]


def only(tmp_path, record):
    [example] = load_data(write_lines(tmp_path / "data.jsonl", record)).examples
    return example


@pytest.mark.parametrize(
    "text",
    [json.dumps([HOTPOTQA], indent=2), json.dumps(HOTPOTQA), json.dumps(HOTPOTQA_ON_HUB)],
    ids=["array", "lines", "hub"],
)
def test_hotpotqa_reads_alike_in_every_form(tmp_path, text):
    (tmp_path / "dev.json").write_text(text)
    data = load_data("dev.json")
    [example] = data.examples
    assert (data.name, data.format) == ("dev", "hotpotqa")
    assert (example.id, example.question, example.answers) == ("h1", QUESTION, ["Tarn"])
    assert example.passages[1] == ("Orm Mill", "Orm Mill stands in Culver. It was built by Ola Berg.")
    assert quotes(example) == [["It was built by Ola Berg."], ["Berg was born in Tarn."]]


def test_2wiki_may_repeat_a_paragraph_or_name_a_sentence_that_it_lacks(tmp_path):
    context = [["A", ["One.", "Two."]], ["A", ["One.", "Two."]]]
    record = HOTPOTQA | {"context": context, "supporting_facts": [["A", 1], ["A", 902]], "evidences": []}
    assert only(tmp_path, record).facts == [[(0, 5, 9), (1, 5, 9)], []]
    assert load_data("data.jsonl").format == "2wiki"


def test_a_musique_fact_is_the_sentence_that_holds_the_hops_answer(tmp_path):
    example = only(tmp_path, MUSIQUE)
    assert quotes(example) == [["It was built by Ola Berg."], ["Berg was born in Tarn."]]
    assert (example.answers, example.hops) == (["Tarn", "Tarn village"], 2)


def test_musique_full_has_each_id_twice(tmp_path):
    examples = load_data(write_lines(tmp_path / "full.jsonl", MUSIQUE, MUSIQUE | {"answerable": False})).examples
    assert [(e.id, e.is_answerable, len(e.facts)) for e in examples] == [
        ("2hop__1_2", True, 2),
        ("2hop__1_2#2", False, 0),
    ]


WIKIHOP = {"id": "w", "answer": "ice", "candidates": ["ice", "oak"], "supports": ["Ice melts."]}
FAITHEVAL = {"id": "f", "question": "What melts?", "answer": "ice", "answerKey": "A", "context": "Ice melts."}
WITH_CHOICES = "What melts? Choices: ice | oak"


@pytest.mark.parametrize(
    ("record", "id", "question"),
    [
        (SCIQ, "0", "What melts?"),
        (WIKIHOP | {"query": "made_of floe"}, "w", "made_of floe"),
        (WIKIHOP | {"question": "made_of floe"}, "w", "made_of floe"),
        (FAITHEVAL | {"choices": ["ice", "oak"]}, "f", WITH_CHOICES),
        (FAITHEVAL | {"choices": {"label": ["A", "B"], "text": ["ice", "oak"]}}, "f", WITH_CHOICES),
        ({"id": 7, "question": "What melts?", "answer": ["ice"], "documents": "Ice melts."}, "7", "What melts?"),
    ],
)
def test_data_sets_without_gold_evidence(tmp_path, record, id, question):
    example = only(tmp_path, record)
    assert (example.id, example.question, example.answers) == (id, question, ["ice"])
    assert (example.passages, list(example.facts)) == ([("", "Ice melts.")], [])


def test_own_records_carry_evidence_numbers_and_unanswerable_questions(tmp_path):
    (tmp_path / "own.jsonl").write_text(
        '{"question": "?", "answer": 1.50, "documents": ["No.", "It costs\\n1.50."], "evidence": "It costs 1.50."}\n'
        '\n{"question": "Who?\u2028", "answer": null, "documents": []}\n',
        encoding="utf-8",
    )
    priced, unanswerable = load_data("own.jsonl").examples
    assert (priced.answers, priced.facts, priced.is_answerable) == (["1.50"], [[(1, 0, 14)]], True)
    assert not unanswerable.is_answerable


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")])
def test_csv_as_spreadsheets_save_it(tmp_path, delimiter, encoding):
    long = "It is cold. " * 20_000 + "The end."
    rows = [
        ["Our questions"],
        [" Question", "ANSWER ", "Document 1", "Document 2"],
        ["What does the café charge?", "£4", 'Soup is "hot", and £4.\nBread is free.', long],
        ["", "", "", ""],
        ["Who?", '["Ola", "Berg"]', '[{"title": "Mill", "text": "Ola built it."}]', ""],
    ]
    with open("own.csv", "w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    first, second = load_data("own.csv").examples
    assert (first.question, first.answers) == ("What does the café charge?", ["£4"])
    assert first.passages == [("", 'Soup is "hot", and £4.\nBread is free.'), ("", long)]
    assert (second.answers, second.passages) == (["Ola", "Berg"], [("Mill", "Ola built it.")])


GOOD = json.dumps(own(1))
HEADER = "question,answer,documents\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", f"{GOOD}\n\n{GOOD[:40]}\n", "a.jsonl, line 3: not valid JSON"),
        ("a.jsonl", f"{GOOD}\n42\n", "a.jsonl, line 2: a record must be a JSON object"),
        ("a.jsonl", f"{GOOD}\n{GOOD}\n", "a.jsonl, line 2: the id 'q1' was already used at a.jsonl, line 1"),
        ("a.jsonl", f"{GOOD}\n{json.dumps(own(2, question=' '))}", "a.jsonl, line 2: question is empty"),
        ("a.jsonl", json.dumps(own(2, documents=[{"title": "T"}])), "line 1: documents[0].text is missing"),
        ("a.jsonl", json.dumps(own(2, evidence=["Nowhere."])), "line 1: the evidence 'Nowhere.' is in none"),
        ("a.jsonl", json.dumps(HOTPOTQA) + '\n{"_id": "h2", "question": "Who?"}', "line 2: answer is missing"),
        ("a.json", f"[\n{GOOD},\n{{}}\n]", "a.json, line 3, record 2: question is missing"),
        ("a.json", f"[\n{GOOD},\n", "a.json, line 3, record 2: not valid JSON"),
        ("a.json", "[\n]\n", "a.json holds no records"),
        ("a.csv", f'{HEADER}Who?,Ola,"Two\nlines."\nWho?,,Text.\n', "a.csv, line 4: answer is missing"),
        ("a.csv", f"{HEADER}Who?,Ola,Ola, a miller.\n", "a.csv, line 2: more cells than the header"),
        ("a.csv", f'{HEADER}Who?,Ola,"Open\nWho?,Ola,Text.\n', "a.csv, line 2: not valid CSV"),
        ("a.csv", f"{HEADER}Who?,Ola\n", "a.csv, line 2: documents is missing"),
        ("a.csv", f"{HEADER}Who?,Ola,['Text.'\n", "a.csv, line 2: documents starts like a list"),
        ("a.csv", "prompt,reply\nWho?,Ola\n", "a.csv has no header row"),
    ],
)
def test_a_malformed_record_is_reported_with_its_file_and_line(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=re.escape(message)):
        load_data(name)


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("2wiki", HOTPOTQA_ON_HUB | {"evidences": [["a", "b", "c"]]}),
        ("2wiki", HOTPOTQA_ON_HUB | {key: json.dumps(HOTPOTQA[key]) for key in ("context", "supporting_facts")}),
        ("2wiki", HOTPOTQA_ON_HUB | {"context": [{"title": t, "content": s} for t, s in HOTPOTQA["context"]]}),
        ("musique", MUSIQUE),
        ("musique-full", MUSIQUE),
        ("wikihop", WIKIHOP | {"question": "made_of floe"}),
        ("sciq", SCIQ),
        ("faitheval", FAITHEVAL | {"choices": {"label": ["A", "B"], "text": ["ice", "oak"]}}),
    ],
)
def test_each_name_loads_what_its_file_would_give(name, record, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    repository, configuration, split = HUB[name]
    datasets.Dataset.from_list([record]).to_parquet(tmp_path / repository / "data" / f"{split}-00000-of-00001.parquet")
    card = f"---\nconfigs:\n- config_name: {configuration or 'default'}\n  data_dir: data\n---\n"
    (tmp_path / repository / "README.md").write_text(card)
    [example] = load_data(name).examples
    assert example == only(tmp_path, record)
    assert name != "2wiki" or quotes(example) == [["It was built by Ola Berg."], ["Berg was born in Tarn."]]


def test_what_pandas_writes(tmp_path):
    (tmp_path / "a.csv").write_text("question,answer,document,document.1\nWho?,\"['Ola', 'Berg']\",One.,Two.\n")
    [example] = load_data("a.csv").examples
    assert (example.answers, [passage.text for passage in example.passages]) == (["Ola", "Berg"], ["One.", "Two."])
    assert not only(tmp_path, {"question": "Who?", "answer": float("nan"), "documents": "One."}).is_answerable


def test_a_subset_that_has_one_kind_of_question_is_pointed_out(tmp_path):
    longer = MUSIQUE | {"id": "b", "question_decomposition": MUSIQUE["question_decomposition"] * 2}
    with pytest.warns(UserWarning, match="has 2 hops"):
        load_data(write_lines(tmp_path / "sorted.jsonl", MUSIQUE, longer), Subset(limit=1))


def test_a_name_loads_the_hubs_layout(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    repository = tmp_path / "hotpotqa" / "hotpot_qa"  # datasets looks for a folder of that name first
    repository.mkdir(parents=True)
    (repository / "README.md").write_text("---\nconfigs:\n- config_name: distractor\n  data_dir: distractor\n---\n")
    for split in ("train", "validation"):
        rows = datasets.Dataset.from_list([HOTPOTQA_ON_HUB | {"id": split}])
        rows.to_parquet(repository / "distractor" / f"{split}-00000-of-00001.parquet")
    [example] = load_data("hotpotqa").examples
    assert (example.id, quotes(example)) == ("validation", [["It was built by Ola Berg."], ["Berg was born in Tarn."]])
    assert load_data("hotpotqa:train").examples[0].id == "train"
    assert load_data(repository / "distractor" / "validation-00000-of-00001.parquet").examples == [example]


@pytest.mark.parametrize(
    ("subset", "numbers"),
    [
        (Subset(half="first"), [0, 1, 2]),
        (Subset(half="second", limit=3), [3, 4, 5]),
        (Subset(hops=[3, 4]), [1, 4, 6]),
        (Subset(balance_hops=True), [0, 1, 2, 3, 4, 6]),
        (Subset(balance_hops=True, limit=4), [0, 1, 2, 4]),
        (Subset(paper="igfd-paper"), [1, 4, 6]),
        (Subset(paper="decot-paper"), [4]),
    ],
)
def test_subsets(tmp_path, subset, numbers):
    hop = MUSIQUE["question_decomposition"][:1]
    records = [
        MUSIQUE | {"id": n, "question_decomposition": hop * hops} for n, hops in enumerate([2, 3, 2, 2, 4, 2, 3])
    ]
    assert [int(e.id) for e in load_data(write_lines(tmp_path / "m.jsonl", *records), subset).examples] == numbers


def test_the_papers_sciq_subsets(tmp_path):
    path = write_lines(tmp_path / "sciq.jsonl", *(SCIQ | {"support": "x" * length} for length in range(1003)))
    assert [int(e.id) for e in load_data(path, Subset(paper="igfd-paper")).examples] == [*range(3, 1003)]
    assert [int(e.id) for e in load_data(path, Subset(paper="decot-paper")).examples] == [*range(1, 1003)]


def test_the_random_subset_does_not_depend_on_the_files_order(tmp_path):
    records, drawn = [HOTPOTQA | {"_id": number} for number in range(1100)], []
    for seed in range(2):
        random.Random(seed).shuffle(records)
        examples = load_data(write_lines(tmp_path / "h.jsonl", *records), Subset(paper="igfd-paper")).examples
        drawn.append({example.id for example in examples})
    assert drawn[0] == drawn[1]
    assert len(drawn[0]) == 1000


def test_stripping_titles_keeps_the_gold_in_place(tmp_path):
    [example] = load_data(write_lines(tmp_path / "h.jsonl", HOTPOTQA), Subset(strip_titles=True)).examples
    assert {passage.title for passage in example.passages} == {""}
    assert quotes(example) == [["It was built by Ola Berg."], ["Berg was born in Tarn."]]


def test_a_csv_file_may_letter_its_documents_and_be_in_a_code_page(tmp_path):
    path = tmp_path / "own.csv"
    text = "Договор аренды подписал Иван Петров."
    path.write_text(f"question;answer;Document A;Document B;Document ID\nКто?;Иван;Срок три года.;{text};7", "cp1251")
    [example] = load_data(str(path)).examples
    assert [passage.text for passage in example.passages] == ["Срок три года.", text]
