"""Prints a data set's second half with each question given the next one's documents, so that none has an answer."""

import argparse
import json

from igfd.eval import Subset, load_data

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data")
examples = load_data(parser.parse_args().data, Subset(half="second")).examples
for example, other in zip(examples, [*examples[1:], examples[0]], strict=True):
    documents = [passage._asdict() for passage in other.passages]
    print(json.dumps({"id": example.id, "question": example.question, "answer": None, "documents": documents}))
