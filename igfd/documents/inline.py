"""Spells out the formatting that changes what a text means: strike-through, superscripts and tick boxes.

A reader wraps each run of such text in marks, which are characters that Unicode reserves for a program's own use.
They pass through other libraries as text, and `spelled_out` replaces them once the whole paragraph is known.
"""

import re

STRUCK = "\ufdd0", "\ufdd1"
RAISED = "\ufdd2", "\ufdd3"
SIGNAL = "\ufdd4"  # It begins a message that a reader sends itself through a library.
BOXES = {True: "☒", False: "☐"}

MARK = re.compile("[\ufdd0-\ufdd3]")
BETWEEN_RUNS = re.compile("\ufdd1( *)\ufdd0|\ufdd3\ufdd2")
STRUCK_RUN = re.compile("\ufdd0([^\ufdd0\ufdd1]*)\ufdd1")
RAISED_RUN = re.compile("\ufdd2([^\ufdd2\ufdd3]*)\ufdd3")
SENTENCE = re.compile(r"(\S.*?)([.!?](?=\s|$)|[。！？]|(?<=\S)(?=\s*$))", re.MULTILINE)
INVISIBLE = re.compile("[\xad\u200b\ufeff]")


def marked(text: str, marks: tuple[str, str]) -> str:
    return f"{marks[0]}{text}{marks[1]}"


def spelled_out(text: str) -> str:
    """A paragraph's text without marks, blank lines or runs of spaces."""
    lines = (" ".join(line.split()) for line in INVISIBLE.sub("", text).split("\n"))
    text = "\n".join(filter(None, lines))
    if not MARK.search(text):
        return text
    text = RAISED_RUN.sub(_raised, BETWEEN_RUNS.sub(r"\1", text))
    return spelled_out(MARK.sub("", STRUCK_RUN.sub(_struck, text)))


def _raised(run: re.Match[str]) -> str:
    """Keeps 10^6 from becoming 106. After punctuation, a raised number is the mark of a note."""
    text = run[1].strip()
    before = run.string[run.start() - 1 : run.start()]
    is_exponent = before.isdigit() and len(text) == 1 and text in "abcknx"
    if not (re.match(r"[-−+]?\d", text) or is_exponent):
        return run[1]
    return run[1].strip().join(("[^", "]") if before in tuple(".,;:?!") else ("^", "")) + run[1][len(run[1].rstrip()) :]


def _struck(run: re.Match[str]) -> str:
    """Each sentence is labelled, since it may be shown to the reader alone."""
    return SENTENCE.sub(r"[struck out, no longer applies: \1]\2", run[1])
