"""Reads a checkpoint's tensors one at a time, onto the device and into the precision that will run them."""

from collections.abc import Callable, Mapping
from copy import copy
from pathlib import Path
from typing import Any

from safetensors import safe_open
from torch import Tensor
from torch.nn.functional import layer_norm

from gistlab.engine.checkpoint import WEIGHT_FILES
from gistlab.engine.device import Placement
from gistlab.engine.linear import AdaptedLinear, FloatLinear, Int8Linear, Linear

Adapter = Mapping[str, Tensor]  # LoRA's two factors, as LAYER.down and LAYER.up


class Weights:
    def __init__(self, folder: Path, placement: Placement) -> None:
        self.placement = placement
        self.linear_kind = Int8Linear if placement.precision == "int8" else FloatLinear
        self._adapter: Adapter = {}
        self._made: dict[str, Any] = {}  # shared with every adapted copy
        self._places: dict[str, tuple[Any, str]] = {}
        for path in folder.glob(WEIGHT_FILES):
            file = safe_open(path, "pt", backend="pread")  # a mapped file would stay in memory whole
            self._places |= {key.removeprefix("model."): (file, key) for key in file.keys()}  # noqa: SIM118

    def adapted(self, adapter: Adapter) -> "Weights":
        """The same weights, held only once, with the adapter's updates added."""
        adapted = copy(self)
        adapted._adapter = {name: self._placed(factor) for name, factor in adapter.items()}
        return adapted

    def has(self, name: str) -> bool:
        return name in self._places

    def tensor(self, name: str) -> Tensor:
        return self._once(name, lambda: self._read(name))

    def linear(self, name: str) -> Linear:
        bias = self.tensor(f"{name}.bias")
        base = self._once(name, lambda: self.linear_kind(lambda: self._read(f"{name}.weight"), bias))
        factors = [self._adapter.get(f"{name}.{factor}") for factor in ("down", "up")]
        return (
            base if factors[0] is None or factors[1] is None else AdaptedLinear(base, factors[0], factors[1])
        )

    def output(self, words: Tensor) -> Linear:
        """The layer that scores each token, whose matrix is the word vectors."""
        biased = self.has("final_logits_bias")
        bias = self.tensor("final_logits_bias")[0] if biased else words.new_zeros(len(words))
        return self._once("output", lambda: self.linear_kind(lambda: words, bias))

    def norm(self, name: str) -> Callable[[Tensor], Tensor]:
        weight, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        return lambda x: layer_norm(x, weight.shape, weight, bias)

    def _once(self, name: str, make: Callable[[], Any]) -> Any:
        if name not in self._made:
            self._made[name] = make()
        return self._made[name]

    def _read(self, name: str) -> Tensor:
        if not self.has(name):
            raise ValueError(f"its weights lack {name}")
        file, key = self._places[name]
        return self._placed(file.get_tensor(key))

    def _placed(self, tensor: Tensor) -> Tensor:
        return tensor.to(self.placement.device, self.placement.dtype)
