"""The files that `igfd fit` writes, which stand for a setting's value."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

FORMAT = 1
FITTED_SETTINGS = {"cal": "bias_patterns", "causal-prompting": "demonstrations"}


def with_files_read(settings: Mapping[str, Any]) -> dict[str, Any]:
    """For a graph's own settings only. Those of one call may come from a stranger, who must not name a file."""
    given = ((method, name, settings.get(name)) for method, name in FITTED_SETTINGS.items())
    return {
        **settings,
        **{name: _read(Path(value), method) for method, name, value in given if isinstance(value, str | os.PathLike)},
    }


def write_fitted(path: Path, method: str, value: list[Any], **origin: object) -> None:
    content = {"format": FORMAT, "method": method, **origin, FITTED_SETTINGS[method]: value}
    path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def _read(path: Path, method: str) -> Any:
    from igfd.documents.text import read_text  # It imports LangChain, which would slow `igfd --help`.

    name, maker = FITTED_SETTINGS[method], f"`igfd fit {method} DATA --out FILE`"
    if not os.path.isfile(path := path.expanduser()):
        raise ValueError(f"{name} must be a list, or a file from {maker}, and {str(path)!r} is no file.")
    try:
        content = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise ValueError(f"{path} is not valid JSON: {error}.") from None
    if not (isinstance(content, dict) and name in content):
        raise ValueError(f"{path} holds no {name}. Make it with {maker}.")
    if (found := content.get("format")) != FORMAT:
        raise ValueError(f"{path} has format {found!r}, and this version of igfd reads {FORMAT}.")
    return content[name]
