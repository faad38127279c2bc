"""A loaded model with its tokenizer, and the one place that calls it."""

import inspect
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

import torch

from igfd.cancellation import stop_if_cancelled
from igfd.models.engine.architectures import packable_length
from igfd.models.engine.int8 import Int8Linear, has_vnni

# A decoding step's time goes on reading the weights, so this many tokens cost about what one does.
STEP_TOKENS = 16
STEP_TOKENS_WITHOUT_VNNI = 4  # There the arithmetic of int8 takes longer than the reading.

_locks: WeakKeyDictionary[Any, threading.RLock] = WeakKeyDictionary()


class Weights:
    def __init__(self, model: Any, tokenizer: Any, revision: str | None = None) -> None:
        self.model = model.eval()
        self.tokenizer = tokenizer
        # Neither the model nor a fast tokenizer is safe from several threads.
        self.lock = _locks.setdefault(model, threading.RLock())
        self.tokenizer_lock = _locks.setdefault(tokenizer, threading.RLock())
        self.name: str = model.name_or_path
        # A model that we were lent may have been trained since it was loaded, so it equals no other.
        self.revision = revision or f"in-memory-{uuid.uuid4().hex}"
        self.has_encoder: bool = model.config.is_encoder_decoder
        self.packable_length = packable_length(model.config)
        self.max_length: int | None = getattr(model.config.get_text_config(), "max_position_embeddings", None)
        int8 = [layer.in_features * layer.out_features for layer in model.modules() if isinstance(layer, Int8Linear)]
        self.is_int8, self.parameter_count = bool(int8), sum(int8) + model.num_parameters()
        self.step_tokens = STEP_TOKENS_WITHOUT_VNNI if int8 and not has_vnni() else STEP_TOKENS
        parameters = inspect.signature(model.forward).parameters
        self.takes_positions = "position_ids" in parameters
        names = ("cache", "cache_params", "past_key_values")
        self.cache_argument = next((name for name in names if name in parameters), "past_key_values")

    @property
    def identity(self) -> str:
        """Equal for weights that give equal results."""
        bits = 8 * getattr(self.model, "is_loaded_in_8bit", 0) or 4 * getattr(self.model, "is_loaded_in_4bit", 0)
        precision = f"{bits}bit" if bits else str(self.model.dtype).removeprefix("torch.")
        return f"{self.name}@{self.revision} {'int8' if self.is_int8 else precision}"

    @property
    def decoder_start(self) -> int:
        return int(self.model.generation_config.decoder_start_token_id)

    def decode(self, tokens: Sequence[int], skip_special_tokens: bool) -> str:
        with self.tokenizer_lock:
            text: str = self.tokenizer.decode(tokens, skip_special_tokens, clean_up_tokenization_spaces=False)
        return text

    def tensor(self, values: Sequence[Any]) -> torch.Tensor:
        return torch.tensor(values, device=self.model.device)

    def padded(self, rows: Sequence[Sequence[int]], filler: int = 0) -> torch.Tensor:
        width = max(map(len, rows))
        return self.tensor([[*row, *[filler] * (width - len(row))] for row in rows])

    def additive_mask(self, visible: torch.Tensor) -> torch.Tensor:
        """[rows, queries, keys] as the 4D mask that both sdpa and eager attention read correctly."""
        mask = torch.zeros_like(visible, dtype=self.model.dtype)
        return mask.masked_fill_(~visible, torch.finfo(mask.dtype).min)[:, None]

    def encoded(self, prompts: Sequence[Sequence[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        """An encoder's states for each prompt, and the mask of those that are not padding."""
        stop_if_cancelled()
        mask = self.padded([[1] * len(prompt) for prompt in prompts])
        with self.lock, torch.inference_mode():
            return self.model.get_encoder()(input_ids=self.padded(prompts), attention_mask=mask)[0], mask

    def logits(self, tokens: torch.Tensor, wanted: torch.Tensor, cache: Any = None, **inputs: Any) -> torch.Tensor:
        """One forward pass. `wanted` indexes the flattened tokens, and only those get logits."""
        stop_if_cancelled()
        inputs["decoder_input_ids" if self.has_encoder else "input_ids"] = tokens
        if cache is not None:
            inputs[self.cache_argument] = cache
        with self.lock, torch.inference_mode(), self._head_restricted_to(wanted):
            output = self.model(use_cache=cache is not None, **inputs)
        logits: torch.Tensor = output.logits[0]
        return logits

    @contextmanager
    def _head_restricted_to(self, wanted: torch.Tensor) -> Iterator[None]:
        # A hook keeps the model's own logit scaling and soft cap, which calling the head by hand would lose.
        # Unlike `logits_to_keep`, it takes other positions in each row on every transformers version.
        caller = threading.get_ident()

        def restrict(_head: torch.nn.Module, arguments: tuple[torch.Tensor, ...]) -> torch.Tensor | None:
            if threading.get_ident() != caller:  # the owner of a model that we were lent may be using it
                return None
            return arguments[0].flatten(0, 1)[None, wanted.to(arguments[0].device)]

        with self.model.get_output_embeddings().register_forward_pre_hook(restrict):
            yield
