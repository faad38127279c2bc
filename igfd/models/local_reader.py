"""Replies from the local chat model."""

from collections.abc import Sequence

from igfd.models.local_chat import LocalChatModel
from igfd.models.reader import Prompt, Reader, Reply, Request, generate, reply_of, usage_of
from igfd.models.sampling import sampling_fields
from igfd.records import StepUsage

SMALL_PARAMETERS = 5e9


class LocalReader(Reader):
    llm: LocalChatModel
    is_local = draws_together = True

    def __init__(self, llm: LocalChatModel) -> None:
        self.llm = llm
        self.weights = llm.weights
        self.identity = llm.weights.identity
        self.window = llm.weights.max_length
        self.is_small = llm.weights.parameter_count < SMALL_PARAMETERS

    def ask(self, prompts: Sequence[Prompt], request: Request) -> tuple[list[list[Reply]], StepUsage]:
        limit = request.max_tokens or self.llm.max_tokens or request.local_limit
        fields = sampling_fields(request) | {"seed": request.seed_for(self.llm), "max_tokens": limit}
        responses = generate(self.llm, prompts, request.on_text, **fields)
        return [[reply_of(choice, self.llm) for choice in choices] for choices in responses], usage_of(responses)

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        with self.weights.tokenizer_lock:
            encoded = self.weights.tokenizer(list(texts), add_special_tokens=False, verbose=False)
        return list(map(len, encoded.input_ids))
