"""Checks for the packages that only an extra installs."""

from importlib import import_module
from typing import Any


def require(module: str, extra: str) -> Any:
    """Imports the module, or raises an ImportError that says how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(f"This needs {module}, which comes with: pip install '.[{extra}]'") from error
