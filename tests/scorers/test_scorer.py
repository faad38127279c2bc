import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from parts import ACCELERATORS, AWKWARD, LONG_ROPE, SMALL, plain_bits, tiny_model
from transformers import AutoModelForCausalLM

from igfd.models.engine.architectures import PACKABLE
from igfd.models.engine.cpu_linear import PrepackedLinear, prepack
from igfd.scorers import HFScorer

SENTENCES = [
    "",
    "The mill closed.",
    "The mill closed in 1966, after the river had silted up and the last of its three owners had left for Canada.",
    "工厂建于1998年。",
]
QUESTIONS = [" When?", " When did the mill close?", " When did the mill open?", " Why"]
PAIRS = [(f"Text: {sentence}\nQ:", question) for sentence in SENTENCES for question in QUESTIONS]


def assert_exact(scorer, pairs=PAIRS, bits=0.01):
    weights = scorer.weights
    for found, pair in zip(scorer.token_nll(pairs), pairs, strict=True):
        expected = plain_bits(weights.model, weights.tokenizer, *pair)
        assert found == pytest.approx(expected, abs=bits)
        assert sum(found) == pytest.approx(sum(expected), abs=bits)


def record_inputs(model):
    shapes = []
    model.get_input_embeddings().register_forward_pre_hook(lambda _, inputs: shapes.append(inputs[0].shape))
    return shapes


def test_packed_scores_equal_one_pass_per_pair_on_a_real_model(scorer):
    assert_exact(scorer)


def test_the_same_on_a_real_model_with_learnt_positions():
    assert_exact(HFScorer("distilbert/distilgpt2", device="cpu", dtype="float32"))


@pytest.mark.parametrize("model_type", sorted(PACKABLE))
def test_every_listed_architecture_is_packed_and_exact(model_type, tokenizer):
    model = tiny_model(model_type)
    shapes = record_inputs(model)
    assert_exact(HFScorer(model, tokenizer=tokenizer))
    assert shapes[0][0] == 1  # all the pairs in one row


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_architectures_get_the_right_numbers(name, tokenizer):
    model_type, overrides = AWKWARD[name]
    assert_exact(HFScorer(tiny_model(model_type, **overrides), tokenizer=tokenizer))


@pytest.mark.parametrize("name", ["sliding window", "convolution layer"])
def test_packing_those_regardless_would_be_wrong(name, tokenizer):
    model_type, overrides = AWKWARD[name]
    scorer = HFScorer(tiny_model(model_type, **overrides), tokenizer=tokenizer)
    scorer.weights.packable_length = 1000
    with pytest.raises(AssertionError):
        assert_exact(scorer)


def test_a_long_pair_does_not_rescale_the_positions_of_short_ones(tokenizer):
    model = tiny_model("phi3", rope_parameters=dict(LONG_ROPE), original_max_position_embeddings=25)
    assert_exact(HFScorer(model, tokenizer=tokenizer))


@pytest.mark.parametrize("batch_tokens", [1, 40, 70])
@pytest.mark.parametrize("attention", ["sdpa", "eager"])
def test_any_budget_is_kept_and_exact(batch_tokens, attention, tokenizer):
    model = tiny_model("llama", attn_implementation=attention)
    shapes = record_inputs(model)
    scorer = HFScorer(model, tokenizer=tokenizer, batch_tokens=batch_tokens)
    scorer.token_nll(PAIRS)
    assert all(rows * width <= batch_tokens or rows == 1 for rows, width in shapes)
    assert len(shapes) > 1
    assert_exact(scorer)


def test_a_context_longer_than_a_batch_is_computed_once(tokenizer):
    model = tiny_model("llama")
    shapes = record_inputs(model)
    contexts = [f"{name} came to the mill. " * 50 for name in ("Ola", "Kari")]
    pairs = [(context, f" Reply number {number} of five.") for context in contexts for number in range(5)]
    scorer = HFScorer(model, tokenizer=tokenizer, batch_tokens=128)
    scorer.token_nll(pairs)
    assert max(rows * width for rows, width in shapes) == 128
    assert sum(rows * width for rows, width in shapes) < sum(map(len, tokenizer(contexts).input_ids)) + 60
    assert_exact(scorer, pairs)


def test_logits_are_computed_only_where_a_continuation_is_predicted(tokenizer):
    model = tiny_model("llama")
    computed = []
    model.lm_head.register_forward_hook(lambda _, __, logits: computed.append(logits.shape[1]))
    HFScorer(model, tokenizer=tokenizer).token_nll([("One two three four", " a b c"), ("One two three four", " a b d")])
    assert computed == [3]


def test_order_and_repeats_change_nothing(chat):
    scorer = HFScorer(chat.weights)
    expected = dict(zip(PAIRS, scorer.token_nll(PAIRS), strict=True))
    shuffled = random.Random(0).sample(PAIRS * 2, 2 * len(PAIRS))
    assert scorer.token_nll(shuffled) == [expected[pair] for pair in shuffled]


def test_empty_inputs(scorer):
    assert scorer.token_nll([]) == []
    assert scorer.nll([("Text", "")]) == [0]
    [bits] = scorer.token_nll([("", "Hello there")])
    weights = scorer.weights
    expected = plain_bits(weights.model, weights.tokenizer, weights.tokenizer.bos_token, "Hello there")
    assert bits == pytest.approx(expected, abs=0.01)


def test_a_control_token_is_scored_as_text(scorer):
    [bits] = scorer.token_nll([("Text:", "<|im_end|>")])
    assert len(bits) > 1


def test_threads_get_the_results_that_they_get_alone(tokenizer):
    scorer = HFScorer(tiny_model("llama"), tokenizer=tokenizer)
    jobs = [PAIRS[start:] for start in range(len(PAIRS))] * 2
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(scorer.token_nll, jobs)) == list(map(scorer.token_nll, jobs))


@pytest.mark.parametrize("error", [torch.OutOfMemoryError("CUDA"), RuntimeError("MPS backend out of memory")])
def test_a_smaller_batch_follows_an_out_of_memory_error(error, tokenizer):
    model, capacity = tiny_model("llama"), 45

    def run_out(_, inputs):
        if inputs[0].numel() > capacity:
            raise error

    model.get_input_embeddings().register_forward_pre_hook(run_out)
    scorer = HFScorer(model, tokenizer=tokenizer)
    assert_exact(scorer)
    assert scorer.batch_tokens < 2 * capacity

    capacity, kept = 0, scorer.batch_tokens
    with pytest.raises(type(error)):
        scorer.token_nll(PAIRS)
    assert scorer.batch_tokens == kept


@pytest.mark.parametrize(("quantize", "layer"), [("8bit", "Linear8bitLt"), ("4bit", "Linear4bit")])
def test_quantized_scores_are_near_the_exact_ones(quantize, layer, scorer):
    quantized = HFScorer(SMALL, quantize=quantize)
    assert type(quantized.weights.model.model.layers[0].mlp.up_proj).__name__ == layer
    pairs = [(PAIRS[0][0], QUESTIONS[1]), (PAIRS[8][0], QUESTIONS[1])]
    assert quantized.nll(pairs) == pytest.approx(scorer.nll(pairs), rel=0.15, abs=3)
    assert quantized.identity != scorer.identity


def test_a_device_map_spreads_a_folder_s_model(tmp_path, tokenizer):
    tiny_model("llama").save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    places = {"model.embed_tokens": "cpu", "model.layers.0": "cpu", "model.layers.1": "disk"}
    places |= {"model.norm": "cpu", "model.rotary_emb": "cpu", "lm_head": "disk"}
    scorer = HFScorer(tmp_path, device=places, dtype="float32")
    assert "disk" in scorer.weights.model.hf_device_map.values()
    assert_exact(scorer)


@pytest.mark.parametrize("device", ACCELERATORS)
def test_accelerators_are_exact(device):
    assert_exact(HFScorer(SMALL, device=device, dtype="float32"))


def test_prepacked_layers_give_the_stock_layers_scores(tmp_path, tokenizer):
    tiny_model("qwen2").save_pretrained(tmp_path)  # which has layers with a bias and without
    scorer = HFScorer(AutoModelForCausalLM.from_pretrained(tmp_path, dtype="bfloat16"), tokenizer=tokenizer)
    stock = scorer.nll(PAIRS)
    prepack(scorer.weights.model)
    if not isinstance(scorer.weights.model.lm_head, PrepackedLinear):
        pytest.skip("this processor has no bfloat16 kernels")
    assert scorer.nll(PAIRS) == pytest.approx(stock, abs=0.3)


@pytest.mark.parametrize("name", ["_is_mkldnn_bf16_supported", "_reorder_linear_weight", "_linear_pointwise"])
def test_a_missing_private_operator_leaves_the_stock_layers(name, monkeypatch):
    monkeypatch.setattr(torch.ops.mkldnn, name, None)
    prepack(model := tiny_model("llama").bfloat16())
    assert type(model.lm_head) is torch.nn.Linear


def test_equal_arguments_share_weights(scorer):
    assert HFScorer(SMALL, device="cpu", dtype="float32").weights is scorer.weights


def test_a_loaded_model_finds_its_tokenizer(scorer):
    assert HFScorer(scorer.weights.model).nll(PAIRS[:2]) == scorer.nll(PAIRS[:2])


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"model": "./no/such/folder"}, OSError, "(?s)Cannot load the model './no/such/folder'.*Hugging Face name"),
        ({"model": 7}, TypeError, "name, a folder or a loaded model, not int"),
        ({"model": SMALL, "dtype": "fp32"}, ValueError, "Unknown dtype 'fp32'. Use one of 'float32'"),
        ({"model": SMALL, "quantize": "3bit"}, ValueError, "Use '8bit', '4bit'"),
        ({"model": SMALL, "device": "gpu"}, ValueError, "Cannot use the device 'gpu'.*Give 'cpu'"),
    ],
)
def test_bad_arguments_name_the_cause_and_the_remedy(arguments, error, message):
    with pytest.raises(error, match=message):
        HFScorer(**arguments)


def test_a_model_s_own_code_is_not_run(tmp_path):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "config.json").write_text('{"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}')
    with pytest.raises(OSError, match="custom code"):
        HFScorer(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_bad_pairs_are_refused(scorer):
    with pytest.raises(TypeError, match="two strings"):
        scorer.nll(["ab"])
    with pytest.raises(ValueError, match="takes 8192"):
        scorer.nll([("word " * 9000, "end")])
