"""Reads a checkpoint's tensors one at a time, onto the device and into the precision that will run them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from safetensors import safe_open
from torch import Tensor
from torch.nn.functional import layer_norm

from gistlab.engine.checkpoint import WEIGHT_FILES
from gistlab.engine.device import Placement
from gistlab.engine.linear import FloatLinear, Int8Linear, Linear


class Weights:
    def __init__(self, folder: Path, placement: Placement) -> None:
        self.placement = placement
        self.linear_kind = Int8Linear if placement.precision == "int8" else FloatLinear
        self._places: dict[str, tuple[Any, str]] = {}
        for path in folder.glob(WEIGHT_FILES):
            file = safe_open(path, "pt", backend="pread")  # a mapped file would stay in memory whole
            self._places |= {key.removeprefix("model."): (file, key) for key in file.keys()}  # noqa: SIM118

    def has(self, name: str) -> bool:
        return name in self._places

    def tensor(self, name: str) -> Tensor:
        if not self.has(name):
            raise ValueError(f"its weights lack {name}")
        file, key = self._places[name]
        return file.get_tensor(key).to(self.placement.device, self.placement.dtype)

    def linear(self, name: str) -> Linear:
        return self.linear_kind(lambda: self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"))

    def norm(self, name: str) -> Callable[[Tensor], Tensor]:
        weight, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        return lambda x: layer_norm(x, weight.shape, weight, bias)
