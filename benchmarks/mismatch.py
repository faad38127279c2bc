"""Prints half of a data set with each question given the next one's documents, so that none has an answer."""

import argparse
import json

from igfd.eval import Subset, load_data

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data")
parser.add_argument("--half", default="second")
arguments = parser.parse_args()
examples = load_data(arguments.data, Subset(half=arguments.half)).examples
for example, other in zip(examples, [*examples[1:], examples[0]], strict=True):
    documents = [passage._asdict() for passage in other.passages]
    print(json.dumps({"id": example.id, "question": example.question, "answer": None, "documents": documents}))
