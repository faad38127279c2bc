"""The text around a sentence and a question when one is scored against the other."""

from typing import Literal

Template = Literal["paper", "passage"]

TEMPLATES: dict[Template, str] = {
    "paper": "Material: {} provide information gain for Question:",
    "passage": "Passage: {}\nQuestion:",
}


def scoring_pair(template: Template, material: str, question: str) -> tuple[str, str]:
    # The space goes with the question, since tokenizers join it to the word that follows.
    return TEMPLATES[template].format(material), f" {question}"
