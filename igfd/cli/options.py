"""The options that the commands share: the models, the preset and a flag for every setting."""

import inspect
import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from igfd.cli.terminal import reported_errors, shown_warnings
from igfd.settings import PRESETS, Settings, settings_for

Command = Callable[..., None]

MODEL_OPTIONS = {
    "llm": "The reader: a Hugging Face name or folder, or PROVIDER:NAME, such as openai:gpt-4o-mini.",
    "base_url": "An OpenAI-compatible server that has the model named by --llm.",
    "scorer": "The scorer: a Hugging Face name or folder.",
    "scorer_url": "A vLLM or SGLang server that has the model named by --scorer.",
    "embeddings": "The embeddings: a sentence-transformers name or folder, or none.",
    "reranker": "The reranker: a cross-encoder's name or folder, or none.",
    "device": "For local models: cpu, cuda, cuda:1, mps, or auto for several GPUs.",
    "dtype": "For local models: int8, float32, bfloat16, float16, or float for the best of those three.",
    "quantize": "For local models: 8bit or 4bit.",
    "cache": "A folder that keeps converted files, the index and the models' outputs. The default is IGFD_CACHE.",
}
READER_OPTIONS = ("llm", "base_url", "device", "dtype", "quantize")


@dataclass(frozen=True)
class Options:
    preset: str
    settings: dict[str, Any]  # only those that were given
    llm: str | None
    base_url: str | None
    scorer: str | None
    scorer_url: str | None
    embeddings: str | None
    reranker: str | None
    device: str | None
    dtype: str | None
    quantize: str | None
    cache: str | None

    def graph_arguments(self) -> dict[str, Any]:
        """What `create_graph` takes."""
        return self.settings | self.models() | {"preset": self.preset}

    def models(self) -> dict[str, Any]:
        from igfd.roles import ModelName

        loading = {"device": self.device, "dtype": self.dtype, "quantize": self.quantize}
        return {
            "llm": ModelName(self.llm, self.base_url, **loading),
            "scorer": ModelName(self.scorer, self.scorer_url, **loading),
            "embeddings": self.embeddings != "none" and ModelName(self.embeddings, **loading),
            "reranker": self.reranker != "none" and ModelName(self.reranker, **loading),
            "cache": self.cache and Path(self.cache),
        }


def with_options(
    models: Collection[str] = tuple(MODEL_OPTIONS), settings: Collection[str] = tuple(Settings.model_fields)
) -> Callable[[Command], Command]:
    """Replaces a command's `options` parameter by flags for these models and settings, and reports its errors."""
    flags = [
        *(_flag(name, str, MODEL_OPTIONS[name], "Models") for name in models),
        _flag("preset", str, f"One of {', '.join(PRESETS)}.", "Settings").replace(default="default"),
        *map(_setting_flag, settings),
    ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(preset: str, **arguments: Any) -> None:
            given = {name: setting_value(name, flag) for name in settings if (flag := arguments.pop(name)) is not None}
            options = Options(preset, given, **{name: arguments.pop(name, None) for name in MODEL_OPTIONS})
            with reported_errors(), shown_warnings():
                settings_for(preset, given)  # A wrong setting shows before anything slow.
                command(options=options, **arguments)

        own = [each for each in inspect.signature(command).parameters.values() if each.name != "options"]
        run.__signature__ = inspect.Signature([*own, *flags])  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *flags]}
        return run

    return decorate


def setting_value(name: str, flag: str | bool) -> Any:
    """A number, a truth value or none where the flag spells one. `Settings` judges the rest."""
    if isinstance(flag, bool) or name == "instructions":
        return flag
    if name == "show_metadata":
        return [field.strip() for field in flag.split(",")]
    try:
        return None if flag.lower() == "none" else json.loads("0" + flag if flag.startswith(".") else flag)
    except ValueError:
        return flag


def _setting_flag(name: str) -> inspect.Parameter:
    field = Settings.model_fields[name]
    kind = bool if bool in (field.annotation, *get_args(field.annotation)) else str
    return _flag(name, kind, field.description, "Settings")


def _flag(name: str, kind: type, text: str | None, panel: str) -> inspect.Parameter:
    annotation = Annotated[kind | None, typer.Option(help=text, rich_help_panel=panel, metavar="")]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
