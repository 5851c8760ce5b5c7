"""Chooses where a model runs, and in what precision."""

import os
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike

from gistlab.errors import ModelError

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "int8": torch.float32}


@dataclass(frozen=True)
class Placement:
    device: torch.device
    precision: str

    @property
    def dtype(self) -> torch.dtype:
        """The type of the activations. With int8, only the matrix products are in integers."""
        return _DTYPES[self.precision]

    @property
    def attention_dtype(self) -> torch.dtype:
        """The type of the queries, keys and values."""
        return torch.bfloat16 if self.precision == "int8" and _processor_has("avx512_bf16") else self.dtype


def choose_placement() -> Placement:
    """The fastest device and precision here, unless GISTLAB_DEVICE or GISTLAB_PRECISION says otherwise."""
    best = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    name = os.environ.get("GISTLAB_DEVICE") or best
    try:
        device = torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ModelError(f"GISTLAB_DEVICE is {name}, which torch cannot use on this computer.") from error
    usable = _precisions(device)
    precision = os.environ.get("GISTLAB_PRECISION") or usable[0]
    if precision not in usable:
        raise ModelError(f"GISTLAB_PRECISION is {precision}, but {name} offers {', '.join(usable)}.")
    return Placement(device, precision)


def indices(numbers: ArrayLike, device: torch.device) -> torch.Tensor:
    """Whole numbers on a device. Unlike `torch.tensor`, it does not wait for a GPU to finish its work."""
    return torch.from_numpy(np.asarray(numbers, np.int64)).to(device, non_blocking=device.type == "cuda")


def _precisions(device: torch.device) -> list[str]:
    """Those that the device can run, fastest first. Without hardware support, bf16 is the slowest."""
    if device.type == "cuda":
        bf16_first, int8 = torch.cuda.is_bf16_supported(including_emulation=False), False
    elif device.type == "cpu":
        bf16_first = _processor_has("amx_bf16")  # without AMX's tiles, int8 outruns even native bf16
        int8 = _processor_has("avx2") and "fbgemm" in torch.backends.quantized.supported_engines
    else:
        bf16_first, int8 = False, False
    others = ["int8", "fp32"] if int8 else ["fp32"]
    return ["bf16", *others] if bf16_first else [*others, "bf16"]


def _processor_has(instructions: str) -> bool:
    """Whether torch may use them, which ATEN_CPU_CAPABILITY=avx2 forbids for the newer ones."""
    allowed = instructions == "avx2" or torch.backends.cpu.get_cpu_capability() == "AVX512"
    return allowed and bool(torch.cpu.get_capabilities().get(instructions))
