"""Small made-up records in each data set's form."""

import json
from pathlib import Path

MILL = ["Orm Mill stands in Culver.", " It was built by Ola Berg."]
BERG = ["Ola Berg was a miller.", " Berg was born in Tarn."]
FERRY = ["The ferry runs daily.", " Tickets cost two crowns."]
QUESTION = "Where was the builder of Orm Mill born?"

HOTPOTQA = {
    "_id": "h1",
    "question": QUESTION,
    "answer": "Tarn",
    "context": [["Ferry", FERRY], ["Orm Mill", MILL], ["Ola Berg", BERG]],
    "supporting_facts": [["Orm Mill", 1], ["Ola Berg", 1]],
}
HOTPOTQA_ON_HUB = {
    "id": "h1",
    "question": QUESTION,
    "answer": "Tarn",
    "context": {"title": ["Ferry", "Orm Mill", "Ola Berg"], "sentences": [FERRY, MILL, BERG]},
    "supporting_facts": {"title": ["Orm Mill", "Ola Berg"], "sent_id": [1, 1]},
}
MUSIQUE = {
    "id": "2hop__1_2",
    "question": QUESTION,
    "answer": "Tarn",
    "answer_aliases": ["Tarn village"],
    "answerable": True,
    "paragraphs": [
        {"idx": 7, "title": "Ferry", "paragraph_text": "".join(FERRY)},
        {"idx": 3, "title": "Orm Mill", "paragraph_text": "".join(MILL)},
        {"idx": 5, "title": "Ola Berg", "paragraph_text": "Berg sold Tarnish polish. Berg was born in Tarn."},
    ],
    "question_decomposition": [
        {"question": "Orm Mill >> builder", "answer": "Ola Berg", "paragraph_support_idx": 3},
        {"question": "#1 >> birthplace", "answer": "Tarn", "paragraph_support_idx": 5},
    ],
}
SCIQ = {"question": "What melts?", "correct_answer": "ice", "distractor1": "oak", "support": "Ice melts."}


def own(number: int, **changes: object) -> dict[str, object]:
    """A question whose answer is its number."""
    fact = f"Pump P{number} weighs {number} kilograms."
    return {
        "id": f"q{number}",
        "question": f"How many kilograms does pump P{number} weigh?",
        "answer": str(number),
        "documents": [{"title": "Ferry", "text": "".join(FERRY)}, {"title": "Pumps", "text": f"All are blue. {fact}"}],
        "evidence": [fact],
    } | changes


def write_lines(path: Path, *records: object) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path
