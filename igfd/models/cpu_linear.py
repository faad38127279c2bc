"""Linear layers whose weights are laid out once for the CPU's bfloat16 kernels.

torch's own layer lays them out again in every call, which takes longer than a decoding step's arithmetic.
These are the operators that `torch.compile` uses for frozen weights, without its minutes of compiling.
"""

import torch

from igfd.models.memory import has_memory_for

TYPICAL_ROWS = 16


class PrepackedLinear(torch.nn.Linear):
    prepacked: torch.Tensor

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if not (torch.is_inference_mode_enabled() and input.dtype == torch.bfloat16 and input.is_cpu and input.numel()):
            return super().forward(input)
        output: torch.Tensor = torch.ops.mkldnn._linear_pointwise(input, self.prepacked, self.bias, "none", [], "")
        return output


def prepack(model: torch.nn.Module) -> None:
    """Where there is room for a second copy. The first stays, for tied embeddings and for saving."""
    is_suited = all(weight.is_cpu and weight.dtype == torch.bfloat16 for weight in model.parameters())
    if not (is_suited and torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()):
        return
    if not has_memory_for(2 * sum(weight.nbytes for weight in model.parameters())):
        return
    for layer in model.modules():
        if type(layer) is torch.nn.Linear:
            layer.prepacked = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), TYPICAL_ROWS)
            layer.__class__ = PrepackedLinear
