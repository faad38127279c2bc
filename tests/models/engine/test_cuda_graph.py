from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from parts import tiny_model

from igfd.models.engine import cuda_graph
from igfd.models.engine.decoder import Decoder
from igfd.models.engine.weights import Weights
from igfd.models.sampling import Sampling

PROMPTS = [(5, 6, 7, 8, 9), (5, 6, 7, 8, 9, 10, 5, 6), tuple(range(5, 30)), (99,)]
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")


def replies(weights, n):
    groups = Decoder(weights).generate(PROMPTS, Sampling(n=n, temperature=0.5, max_tokens=40, seed=0))
    return [[completion.tokens for completion in group] for group in groups]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
@pytest.mark.parametrize("n", [1, 6])
def test_padded_steps_draw_the_same_tokens_while_the_rows_and_the_keys_outgrow_them(device, n, tokenizer, monkeypatch):
    weights, captures = Weights(tiny_model("llama").to(device), tokenizer), []
    assert weights.is_capturable == (device == "cuda")
    weights.is_capturable = False
    expected = replies(weights, n)
    weights.is_capturable = True
    capture = cuda_graph.captured if device == "cuda" else lambda work, _: work
    monkeypatch.setattr(cuda_graph, "captured", lambda *given: captures.append(given) or capture(*given))
    monkeypatch.setattr(cuda_graph, "KEY_BLOCK", 32)
    assert replies(weights, n) == expected
    assert len(captures) > 1


@needs_cuda
def test_models_in_several_threads_capture_without_harm_and_give_their_memory_back(tokenizer):
    models = [Weights(tiny_model(name).cuda(), tokenizer) for name in ("llama", "qwen3", "mixtral")]
    expected = [replies(weights, 2) for weights in models]
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(replies, models * 4, [2] * 12)) == expected * 4
    reserved = torch.cuda.memory_reserved()
    for _ in range(20):
        replies(models[0], 2)
    assert torch.cuda.memory_reserved() < reserved + 50e6
