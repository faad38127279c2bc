"""Sentences in a few bytes each, for a checkpoint or a cache. Their words are left to the documents."""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

from igfd.documents.words import one_line
from igfd.records import Sentence

COUNTED = ("document", "start", "end", "paragraph", "passage")  # These mostly rise, so their steps are stored.


def packed(sentences: Sequence[Sentence]) -> str:
    rows: Any = sentences
    columns = {name: [row[name] for row in rows] for name in Sentence.__annotations__ if name != "text"}
    columns |= {name: [after - before for before, after in pairwise([0, *columns[name]])] for name in COUNTED}
    return b64encode(zlib.compress(json.dumps(columns).encode())).decode()


def unpacked(data: str, texts: Sequence[str]) -> list[Sentence]:
    columns = json.loads(zlib.decompress(b64decode(data)))
    columns |= {name: accumulate(columns[name]) for name in COUNTED}
    rows: Any = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    for row in rows:
        row["text"] = one_line(texts[row["document"]][row["start"] : row["end"]].replace("\ufeff", " "))
    return list(rows)
