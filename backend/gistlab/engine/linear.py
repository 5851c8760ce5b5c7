"""The matrix products, where nearly all of a model's time goes: in floating point, or in int8."""

import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

# AVX2 adds pairs of products in 16 bits, so one side must give up a bit. The weights miss it least.
_WEIGHT_LEVELS = 63
_ACTIVATION_LEVELS = 127
_ZERO_POINT = 128

Linear = Callable[[Tensor], Tensor]


class FloatLinear:
    def __init__(self, read_weight: Callable[[], Tensor], bias: Tensor) -> None:
        self.weight, self.bias = read_weight(), bias

    def __call__(self, x: Tensor) -> Tensor:
        return functional.linear(x, self.weight, self.bias)


class AdaptedLinear:
    """A layer plus a LoRA update. The update stays apart, so that the layer can serve other models too."""

    def __init__(self, base: Linear, down: Tensor, up: Tensor) -> None:
        self.base, self.down, self.up = base, down.T.contiguous(), up.T.contiguous()

    def __call__(self, x: Tensor) -> Tensor:
        return self.base(x).addmm_(x @ self.down, self.up)


class Int8Linear:
    """Quantizes itself on its first input, which must be typical of what is to come.

    A few of BART's channels run a hundred times higher than the rest, so one scale for the whole
    input, as in torch's dynamic quantization, loses most of the signal. Here each channel's range is
    shared between input and weights (SmoothQuant, Xiao et al. 2023), and each token has its own scale,
    which also keeps a token's result independent of the batch.
    """

    def __init__(self, read_weight: Callable[[], Tensor], bias: Tensor) -> None:
        # The weight is read only then, so that one fp32 matrix is in memory at a time.
        self.read_weight, self.bias = read_weight, bias
        self.packed: Any = None

    def __call__(self, x: Tensor) -> Tensor:
        if self.packed is None:
            self._quantize(self.read_weight(), x)
        x = x * self.smoothing
        scale = _reach(x, 1)[:, None] / _ACTIVATION_LEVELS
        product = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32(
            x.div_(scale), 1.0, _ZERO_POINT, self.packed
        )
        return torch.addcmul(self.bias, product, scale, out=product)

    def _quantize(self, weight: Tensor, sample: Tensor) -> None:
        reach = _reach(sample, 0)
        # A channel that is quiet in the sample may not stay so: none counts as below the median.
        reach = reach.clamp(min=reach.median())
        self.smoothing = (_reach(weight, 0) / reach).sqrt()
        weight = weight / self.smoothing
        scales = _reach(weight, 1).double() / _WEIGHT_LEVELS
        # As `torch.quantize_per_channel` rounds, which takes four times as long.
        levels = weight.mul_(1 / scales.float()[:, None]).round_().to(torch.int8)
        with warnings.catch_warnings(action="ignore"):  # torch announces the end of quantized tensors
            zeros = torch.zeros(len(scales), dtype=torch.long)
            quantized = torch._make_per_channel_quantized_tensor(levels, scales, zeros, 0)
        torch.backends.quantized.engine = "fbgemm"  # oneDNN is three times slower on a few rows
        self.packed = torch.ops.quantized.linear_prepack(quantized, None)


def _reach(x: Tensor, dim: int) -> Tensor:
    """The largest magnitude along a dimension, without a copy of the whole matrix."""
    return torch.maximum(x.amax(dim), -x.amin(dim)).clamp(min=1e-12)
