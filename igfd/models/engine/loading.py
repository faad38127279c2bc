"""Loads a Hugging Face model for the hardware at hand, once however many parts use it."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import torch
from huggingface_hub import try_to_load_from_cache
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    BitsAndBytesConfig,
    PreTrainedModel,
)

from igfd.extras import require
from igfd.models.engine.cpu_attention import speed_up_attention
from igfd.models.engine.cpu_linear import prepack
from igfd.models.engine.int8 import to_int8
from igfd.models.engine.precision import DTYPES, FLOATS, best_float, chosen_dtype
from igfd.models.engine.weights import Weights

Device = str | torch.device | Mapping[str, int | str]
Source = str | os.PathLike[str] | PreTrainedModel | Weights

QUANTIZATIONS = ("8bit", "4bit")
DEVICE_MAPS = ("auto", "balanced", "balanced_low_0", "sequential")

_loaded: WeakValueDictionary[tuple[str, ...], Weights] = WeakValueDictionary()
loading = threading.RLock()  # transformers changes torch's default dtype while it loads a model.


def load_weights(
    source: Source,
    *,
    device: Device | None = None,
    dtype: str | None = None,
    quantize: str | None = None,
    tokenizer: Any = None,
) -> Weights:
    if dtype is not None and dtype not in DTYPES:
        raise ValueError(f"Unknown dtype {dtype!r}. Use one of {', '.join(map(repr, DTYPES))}.")
    if quantize is not None and quantize not in QUANTIZATIONS:
        raise ValueError(f"Unknown quantize {quantize!r}. Use '8bit', '4bit' or None.")
    if isinstance(source, Weights):
        return source
    if isinstance(source, PreTrainedModel):
        return _adopt(source, device, dtype, quantize, tokenizer)
    if not isinstance(source, str | os.PathLike):
        raise TypeError(
            f"A model must be a Hugging Face name, a folder or a loaded model, not {type(source).__name__}."
        )
    name = os.path.expanduser(source)
    device = best_device() if device is None else _checked(device)
    with loading:
        key = (name, str(device), str(quantize))
        weights = _loaded.get((*key, str(dtype)))
        if weights is None:
            with explained(name), torch.device("meta"):
                config = AutoConfig.from_pretrained(name, trust_remote_code=False)
                shape = _auto_class(config).from_config(config, trust_remote_code=False)
            chosen = chosen_dtype(dtype, shape, main_device(device), bool(quantize))
            with explained(name):
                weights = _loaded.get((*key, chosen)) or _load(name, shape, device, chosen, quantize)
            _loaded[*key, chosen] = _loaded[*key, str(dtype)] = weights
    return weights if tokenizer is None else Weights(weights.model, tokenizer)


def best_device() -> str:
    if torch.cuda.device_count() > 1:
        return "sequential"  # the next GPU is used only when the last is full
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def main_device(device: Device | None) -> str:
    return best_device() if device is None or isinstance(device, Mapping) or device in DEVICE_MAPS else str(device)


def _checked(device: Device) -> Device:
    if isinstance(device, Mapping) or device in DEVICE_MAPS:
        return device
    try:
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(
            f"Cannot use the device {str(device)!r}: {str(error).splitlines()[0]}. "
            "Give 'cpu', 'cuda', 'mps' or 'auto', or leave it out to get the best one here."
        ) from error
    return device


def _auto_class(config: Any) -> Any:
    return AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM


def _quantization(quantize: str | None, dtype: torch.dtype) -> BitsAndBytesConfig | None:
    if quantize:
        require("bitsandbytes", "quantize")
    if quantize == "4bit":
        return BitsAndBytesConfig(load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=dtype)
    return BitsAndBytesConfig(load_in_8bit=True) if quantize else None


def _load(name: str, shape: Any, device: Device, dtype: str, quantize: str | None) -> Weights:
    is_int8 = dtype == "int8"
    floats = FLOATS[best_float("cpu") if is_int8 else dtype]
    model = _auto_class(shape.config).from_pretrained(
        name,
        device_map=device,
        dtype="auto" if is_int8 else floats,  # In its own precision a file is mapped, not copied.
        quantization_config=_quantization(quantize, floats),
        trust_remote_code=False,
    )
    if is_int8:
        to_int8(model, floats)
    else:
        prepack(model)
    speed_up_attention(model)
    tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    return Weights(model, tokenizer, revision_of(name))


@contextmanager
def explained(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise OSError(
            f"Cannot load the model {name!r}: {str(error).splitlines()[0]}\n"
            "Give the Hugging Face name of a model, or a folder that holds one. "
            "A first use needs the network, and a gated model needs `hf auth login`."
        ) from error


def revision_of(name: str) -> str:
    """A hub model's commit, or when a folder was last written to."""
    if os.path.isdir(name):
        return f"modified-{max(file.stat().st_mtime_ns for file in Path(name).iterdir())}"
    return Path(str(try_to_load_from_cache(name, "config.json"))).parent.name


def _adopt(model: Any, device: Device | None, dtype: str | None, quantize: str | None, tokenizer: Any) -> Weights:
    if not model.can_generate():
        raise TypeError(f"{type(model).__name__} writes no text. Use AutoModelForCausalLM or AutoModelForSeq2SeqLM.")
    is_elsewhere = device is not None and not str(model.device).startswith(str(device))
    if quantize or is_elsewhere or (dtype and FLOATS.get(dtype) != model.dtype and dtype != "float"):
        raise ValueError(
            "A loaded model is used as it is. Set its device, dtype and quantization when you load it, "
            "or give its name instead."
        )
    if tokenizer is None and not model.name_or_path:
        raise ValueError("This model has no name to find its tokenizer by. Pass tokenizer= too.")
    if tokenizer is None:
        tokenizer = AutoTokenizer.from_pretrained(model.name_or_path, trust_remote_code=False)
    return Weights(model, tokenizer)
