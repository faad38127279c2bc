"""Keeps keys out of errors. Servers quote a key that they reject."""

from collections.abc import Iterable

from pydantic import SecretStr

SHORT = 8  # a shorter key is a placeholder, and hiding it would garble words
HIDDEN = "[hidden]"


def keys_of(llm: object) -> list[str]:
    return [value.get_secret_value() for value in getattr(llm, "__dict__", {}).values() if type(value) is SecretStr]


def hide_keys(error: BaseException | None, keys: Iterable[str]) -> None:
    """In place, and in its causes too, so that the error keeps its type and its traceback."""
    # A key that was read with its line ending is quoted escaped.
    for key in (key for key in map(str.strip, keys) if len(key) >= SHORT):
        link = error
        while link:
            link.args = tuple(str(each).replace(key, HIDDEN) if key in str(each) else each for each in link.args)
            for name in ("message", "body"):
                if key in (text := str(getattr(link, name, ""))):
                    setattr(link, name, text.replace(key, HIDDEN))
            link = link.__cause__ or link.__context__
