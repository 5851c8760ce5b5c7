"""The encoder-decoder that is trained: whole, through a LoRA adapter, or from scratch at the paper's size."""

from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import torch
from peft import LoraConfig, get_peft_model
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from transformers import AutoModelForSeq2SeqLM, BartConfig, BartForConditionalGeneration

from gistlab.engine.device import choose_placement
from gistlab.engine.linear import Int8Linear
from gistlab.engine.model import Model
from gistlab.saving import replacing

Weights = Literal["lora", "full", "scratch"]
LEARNING_RATES = {"lora": 4e-4, "full": 3e-5, "scratch": 5e-4}
_RANK = 16
_PAPER_SIZE: dict[str, Any] = {"d_model": 512, "dropout": 0.2} | {
    f"{stack}_{name}": value
    for stack in ("encoder", "decoder")
    for name, value in {"layers": 4, "attention_heads": 8, "ffn_dim": 2048}.items()
}


class Backbone(nn.Module):
    def __init__(self, model: Model, weights: Weights, adapted: str) -> None:
        """LoRA adapts the linear layers whose names match `adapted`."""
        super().__init__()
        self.tokenizer, self.network = model.tokenizer, _network(model, weights)
        self._wrapper: list[Any] = [get_peft_model(self.network, _lora(adapted))] if weights == "lora" else []
        if weights == "lora" and choose_placement().precision == "int8":
            for layer in self.network.modules():
                frozen = isinstance(layer, nn.Linear) and not layer.weight.requires_grad
                if frozen and layer is not self.network.get_output_embeddings():
                    layer.forward = _in_int8(layer)

    def adapter(self) -> dict[str, Tensor]:
        """The LoRA factors, as the engine takes them."""
        factors: dict[str, Any] = {}
        for name, layer in self.network.base_model.named_modules():
            if isinstance(layer, LoraLayer):
                factors[f"{name}.down"] = layer.lora_A["default"].weight
                factors[f"{name}.up"] = layer.lora_B["default"].weight * layer.scaling["default"]
        return factors

    def save_whole(self, folder: Path) -> None:
        """As a plain Hugging Face folder, with any adapter merged in."""
        network = deepcopy(self._wrapper[0]).merge_and_unload() if self._wrapper else self.network
        # Written in place, a kill or a full disk would cost the best weights so far.
        with TemporaryDirectory(prefix=".model.partial.", dir=folder) as written:
            network.save_pretrained(written)
            self.tokenizer.save_pretrained(written)
            for path in list(Path(written).iterdir()):
                with replacing(folder / path.name) as partial:
                    path.rename(partial)


def _lora(adapted: str) -> LoraConfig:
    return LoraConfig(r=_RANK, lora_alpha=2 * _RANK, target_modules=adapted)


def _network(model: Model, weights: Weights) -> Any:
    if weights == "scratch":
        ids = {
            f"{mark}_token_id": getattr(model.tokenizer, f"{mark}_token_id") for mark in ("bos", "eos", "pad")
        }
        config = BartConfig(vocab_size=len(model.tokenizer), **ids, **_PAPER_SIZE)
        return BartForConditionalGeneration(config)
    with model.loading():
        config = deepcopy(model.config)
        if weights == "lora":  # an adapter is too small to overfit, and dropout would only slow it
            config.update(
                {name: 0.0 for name in config.to_dict() if name.endswith(("dropout", "dropout_rate"))}
            )
        return AutoModelForSeq2SeqLM.from_pretrained(
            model.folder, config=config, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
        )


def _in_int8(layer: Any) -> Callable[[Tensor], Tensor]:
    """A frozen layer's forward and backward products in int8, which a processor does nearly twice as fast."""
    weight = layer.weight.detach()
    bias = weight.new_zeros(len(weight)) if layer.bias is None else layer.bias.detach()
    products = (
        Int8Linear(lambda: weight, bias),
        Int8Linear(weight.T.contiguous, weight.new_zeros(weight.shape[1])),
    )
    return lambda x: _Frozen.apply(x.flatten(0, -2), products).unflatten(0, x.shape[:-1])


class _Frozen(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, products: tuple[Int8Linear, Int8Linear]) -> Tensor:
        context.backward_product = products[1]
        return products[0](x)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.backward_product(gradients[0]), None
