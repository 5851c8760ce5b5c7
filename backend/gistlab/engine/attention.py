"""Scaled dot-product attention, by whichever route is fastest on the device."""

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

_SCORES_AT_ONCE = 2**20  # so many stay in the processor's cache


def attention(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None) -> Tensor:
    """All are batch, heads, tokens, size, and in the keys' type. `bias` is added to every head's scores."""
    if not (key.is_cpu and key.dtype == torch.bfloat16):
        return scaled_dot_product_attention(query, key, value, bias)
    # On a processor, torch's fused kernel is no faster in bf16 than in fp32. Plain products are, by half.
    heads = max(1, _SCORES_AT_ONCE // (len(query) * query.shape[2] * key.shape[2]))
    parts = []
    for q, k, v in zip(
        *(x.split(heads, 1) for x in (query * query.shape[3] ** -0.5, key, value)), strict=True
    ):
        scores = q @ k.transpose(2, 3)
        parts.append((scores if bias is None else scores.add_(bias)).softmax(3) @ v)
    return torch.cat(parts, 1) if len(parts) > 1 else parts[0]
