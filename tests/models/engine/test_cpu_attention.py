import pytest
import torch
from parts import tiny_model

from igfd.models.engine import cpu_attention
from igfd.models.engine.tree_layout import TreeLayout
from igfd.models.engine.weights import Weights


@pytest.mark.parametrize("model_type", ["llama", "granite", "gpt2", "qwen3"])
@torch.inference_mode()
def test_it_equals_the_stock_attention(model_type, tokenizer, monkeypatch):
    monkeypatch.setattr(cpu_attention, "MAX_SCORES", 32)  # so that the queries go in several parts
    model = tiny_model(model_type).bfloat16()

    def logits():
        layout = TreeLayout(Weights(model, tokenizer), [(5, 6, 7, 8), (5, 6, 9)])
        layout.extend([0, 0, 1], [10, 11, 12])
        return layout.logits

    cpu_attention.speed_up_attention(model)
    assert model.config._attn_implementation != "sdpa"
    model.float()  # where rounding cannot hide a fault
    ours = logits()
    model.set_attn_implementation("sdpa")
    torch.testing.assert_close(ours, logits(), atol=1e-4, rtol=0)
