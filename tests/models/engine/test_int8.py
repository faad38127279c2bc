import pytest
import torch
from parts import SMALL

from igfd import LocalChatModel
from igfd.models.engine import int8, precision
from igfd.roles import ModelName, Models
from igfd.scorers import HFScorer

pytestmark = pytest.mark.skipif(not int8.best_kernel(), reason="needs an x86 CPU with AVX2")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kernel", [int8.onednn_kernel, int8.fbgemm_kernel])
@torch.inference_mode()
def test_an_outlier_channel_leaves_the_others_their_precision(kernel):
    torch.manual_seed(0)
    layer, rows = torch.nn.Linear(256, 96), torch.randn(2, 7, 256)
    rows[..., 3] *= 100
    layer.weight[:, 3] /= 100
    rounded = int8.Int8Linear(layer, kernel)
    assert (rounded(rows) - layer(rows)).norm() < 0.1 * layer(rows).norm()
    assert torch.allclose(rounded(rows[:1, :1]), rounded(rows)[:1, :1], atol=1e-4)


def test_a_real_model_in_int8_scores_and_writes_much_as_in_floats(scorer):
    rounded, pair = HFScorer(SMALL, dtype="int8"), ("Oslo is in Norway.", " Where is Oslo?")
    assert rounded.identity.endswith("int8")
    assert rounded.nll([pair]) == pytest.approx(scorer.nll([pair]), rel=0.1)
    assert "Paris" in LocalChatModel(rounded.weights, max_tokens=16).invoke("What is the capital of France?").text


def test_it_is_the_default_for_a_large_model_only(scorer, monkeypatch):
    model = scorer.weights.model
    assert precision.chosen_dtype(None, model, "cpu", False) in precision.FLOATS
    monkeypatch.setattr(precision, "MIN_INT8_PARAMETERS", 1e8)
    assert precision.chosen_dtype(None, model, "cpu", False) == "int8"
    assert precision.chosen_dtype("float", model, "cpu", False) in precision.FLOATS
    with pytest.raises(ValueError, match="another quantization"):
        precision.chosen_dtype("int8", model, "cpu", True)


@pytest.mark.parametrize(("floats", "is_int8"), [(False, True), (True, False)])
def test_the_default_scorer_takes_it_where_there_is_no_bfloat16(floats, is_int8, monkeypatch):
    monkeypatch.setattr(precision, "NATIVE_BFLOAT16", ())
    assert Models(scorer=ModelName(device="cpu"), floats=floats).scorer.weights.is_int8 == is_int8
