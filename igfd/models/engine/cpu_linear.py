"""Linear layers whose weights are laid out once for the CPU's bfloat16 kernels.

torch's own layer lays them out again in every call, which takes longer than a decoding step's arithmetic.
These are the operators that `torch.compile` uses for frozen weights, without its minutes of compiling.
"""

import torch

from igfd.models.engine.memory import has_memory_for

TYPICAL_ROWS = 16


class PrepackedLinear(torch.nn.Linear):
    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__(layer.in_features, layer.out_features, device="meta")
        self.weight, self.bias = layer.weight, layer.bias
        self.prepacked = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), TYPICAL_ROWS)

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if not (torch.is_inference_mode_enabled() and input.dtype == torch.bfloat16 and input.is_cpu and input.numel()):
            return super().forward(input)
        output: torch.Tensor = torch.ops.mkldnn._linear_pointwise(input, self.prepacked, self.bias, "none", [], "")
        return output


def prepack(model: torch.nn.Module) -> None:
    """Adds a second copy of the weights where there is room. The first stays, for tied embeddings and for saving."""
    is_suited = all(weight.is_cpu and weight.dtype == torch.bfloat16 for weight in model.parameters())
    if not (is_suited and _has_kernels() and has_memory_for(2 * sum(each.nbytes for each in model.parameters()))):
        return
    for name, layer in list(model.named_modules()):
        if type(layer) is torch.nn.Linear:
            model.set_submodule(name, PrepackedLinear(layer))


def _has_kernels() -> bool:
    """The operators are private, so any release of torch may drop or change them. Its own layers then serve."""
    try:
        with torch.inference_mode():
            stock = torch.nn.utils.skip_init(torch.nn.Linear, 8, 8, dtype=torch.bfloat16)
            PrepackedLinear(stock)(torch.ones(1, 8, dtype=torch.bfloat16))
        return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())
    except (AttributeError, RuntimeError, TypeError):
        return False
