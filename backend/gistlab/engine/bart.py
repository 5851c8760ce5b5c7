"""BART's forward pass, arranged for decoding. Knows nothing of how the next token is chosen.

Shapes: N tokens fed, S source tokens, V views, R = V * beams rows, H heads of size D.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers.activations import get_activation

from gistlab.engine.linear import Linear
from gistlab.engine.weights import Adapter, Weights

_POSITION_OFFSET = 2  # BART's position table starts at row 2
_PACK_TOKENS = {"cpu": 256}  # short sequences are read together, up to this many tokens
_LARGE_PACK_TOKENS = 4096


@dataclass
class Cache:
    """Keys and values, allocated once. The source's are held per view, and shared by its beams."""

    source: Tensor  # layers, 2, V, H, S, D
    source_mask: Tensor  # V, 1, 1, S
    target: Tensor  # layers, 2, R, H, longest output, D
    beams: int

    def drop(self, view: int, length: int) -> None:
        """Give a finished view's place to the last one, so that the live views stay in one block."""
        last, beams = len(self.source_mask) - 1, self.beams
        if view != last:
            self.source[:, :, view] = self.source[:, :, last]
            self.source_mask[view] = self.source_mask[last]
            moved = self.target[:, :, last * beams :, :, :length]
            self.target[:, :, view * beams : (view + 1) * beams, :, :length] = moved
        self.source, self.source_mask = self.source[:, :, :last], self.source_mask[:last]
        self.target = self.target[:, :, : last * beams]

    def follow(self, parents: list[int], length: int) -> None:
        """Give each row the past of the row that it continues."""
        if rows := [row for row, parent in enumerate(parents) if row != parent]:
            self.target[:, :, rows, :, :length] = self.target[:, :, [parents[r] for r in rows], :, :length]


class _Attention:
    def __init__(self, weights: Weights, name: str, heads: int) -> None:
        self.query, self.key, self.value, self.out = (
            weights.linear(f"{name}.{part}_proj") for part in ("q", "k", "v", "out")
        )
        self.norm, self.heads = weights.norm(f"{name}_layer_norm"), heads

    def project(self, linear: Linear, x: Tensor) -> Tensor:
        return linear(x).view(len(x), self.heads, -1)  # N, H, D

    def finish(self, x: Tensor, attended: Tensor) -> Tensor:
        return self.norm(self.out(attended.reshape(x.shape)).add_(x))


class _Layer:
    def __init__(self, weights: Weights, name: str, heads: int, activation: str) -> None:
        self.own = _Attention(weights, f"{name}.self_attn", heads)
        if name.startswith("decoder"):
            self.cross = _Attention(weights, f"{name}.encoder_attn", heads)
        self.up, self.down = weights.linear(f"{name}.fc1"), weights.linear(f"{name}.fc2")
        self.activation, self.norm = get_activation(activation), weights.norm(f"{name}.final_layer_norm")

    def feed_forward(self, x: Tensor) -> Tensor:
        # In blocks, so that the wide middle stays in the processor's cache.
        blocks = x.split(256) if x.is_cpu else [x]
        return self.norm(torch.cat([self.down(self.activation(self.up(block))) for block in blocks]).add_(x))


class _Stack:
    def __init__(self, weights: Weights, name: str, config: Any, words: Tensor) -> None:
        self.words, self.scale = words, config.d_model**0.5 if config.scale_embedding else 1.0
        self.positions = weights.tensor(f"{name}.embed_positions.weight")[_POSITION_OFFSET:]
        self.norm = weights.norm(f"{name}.layernorm_embedding")
        heads, depth = getattr(config, f"{name}_attention_heads"), getattr(config, f"{name}_layers")
        self.layers = [
            _Layer(weights, f"{name}.layers.{i}", heads, config.activation_function) for i in range(depth)
        ]

    def embed(self, tokens: Tensor, positions: Tensor) -> Tensor:
        return self.norm(self.words[tokens] * self.scale + self.positions[positions])


class Bart:
    def __init__(self, config: Any, weights: Weights, sample: list[int]) -> None:
        """`sample` is typical text, from which int8 takes its scales if it has none yet."""
        self.config, self.weights, self.placement = config, weights, weights.placement
        # The three are one matrix, which a checkpoint may store under any of their names.
        tied = ("shared.weight", "decoder.embed_tokens.weight", "encoder.embed_tokens.weight")
        words = weights.tensor(next(filter(weights.has, tied), tied[0]))
        self.encoder = _Stack(weights, "encoder", config, words)
        self.decoder = _Stack(weights, "decoder", config, words)
        self.output = weights.output(words)
        if sample and self.placement.precision == "int8":
            sample = sample[: len(self.encoder.positions)]
            cache = self.allocate([len(sample)], beams=1, length=len(sample))
            self.encode(sample, cache, 0)
            self.step(cache, [[config.decoder_start_token_id, *sample[: len(sample) // 2]]], [0])

    def adapted(self, adapter: Adapter) -> "Bart":
        """This model with a LoRA adapter. The two share their weights."""
        return Bart(self.config, self.weights.adapted(adapter), sample=[])

    def allocate(self, source_lengths: list[int], beams: int, length: int) -> Cache:
        layers, views, device = self.decoder.layers, len(source_lengths), self.placement.device
        heads = layers[0].own.heads
        size = self.decoder.words.shape[1] // heads

        def zeros(rows: int, tokens: int) -> Tensor:
            return self.decoder.words.new_zeros(len(layers), 2, rows, heads, tokens, size)

        longest = max(source_lengths)
        mask = torch.arange(longest, device=device) < torch.tensor(source_lengths, device=device)[:, None]
        return Cache(zeros(views, longest), mask[:, None, None], zeros(views * beams, length), beams)

    def encode(self, source: list[int], cache: Cache, view: int) -> None:
        self.remember(next(self.read([source])), cache, view)

    def read(self, sequences: Sequence[list[int]]) -> Iterator[Tensor]:
        """The encoder's output for each sequence, unpadded. Each sees only itself."""
        for pack in _packs(sequences, _PACK_TOKENS.get(self.placement.device.type, _LARGE_PACK_TOKENS)):
            yield from self._read_pack(pack).split([len(sequence) for sequence in pack])

    @torch.no_grad()
    def _read_pack(self, pack: list[list[int]]) -> Tensor:
        flat = [(token, i, s) for s, sequence in enumerate(pack) for i, token in enumerate(sequence)]
        tokens, positions, owner = torch.tensor(flat, device=self.placement.device).T
        mask = owner[:, None] == owner if len(pack) > 1 else None
        x = self.encoder.embed(tokens, positions)
        for layer in self.encoder.layers:
            own = layer.own
            q, k, v = (own.project(p, x).transpose(0, 1)[None] for p in (own.query, own.key, own.value))
            attended = scaled_dot_product_attention(q, k, v, mask)
            x = layer.feed_forward(own.finish(x, attended[0].transpose(0, 1)))
        return x

    @torch.no_grad()
    def remember(self, memory: Tensor, cache: Cache, view: int) -> None:
        """Store the keys and values of what the decoder will attend to."""
        for layer, stored in zip(self.decoder.layers, cache.source, strict=True):
            for linear, half in zip((layer.cross.key, layer.cross.value), stored, strict=True):
                half[view, :, : len(memory)] = layer.cross.project(linear, memory).transpose(0, 1)

    def step(self, cache: Cache, fed: list[list[int]], starts: list[int]) -> Tensor:
        """The logits of the tokens that follow those fed."""
        return self.output(self.states(cache, fed, starts)).float()

    @torch.no_grad()
    def states(self, cache: Cache, fed: list[list[int]], starts: list[int]) -> Tensor:
        """Feed each row its tokens, from its own position on. Returns the last layer's output, row after row.

        Rows may be fed unequal numbers of tokens. Only attention sees them padded.
        """
        device, width = self.placement.device, max(map(len, fed))
        flat = [(token, r, i) for r, tokens in enumerate(fed) for i, token in enumerate(tokens)]
        tokens, row, offset = torch.tensor(flat, device=device).T
        places = torch.tensor(starts, device=device)[:, None] + torch.arange(width, device=device)  # R, width
        position = places[row, offset]
        seen = max(start + len(tokens) for start, tokens in zip(starts, fed, strict=True))
        causal = torch.arange(seen, device=device) <= places[:, None, :, None]  # R, 1, width, seen

        def attend(attention: _Attention, x: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
            query = attention.project(attention.query, x)
            padded = query.new_zeros(len(fed), width, *query.shape[1:])
            padded[row, offset] = query
            grouped = padded.view(len(mask), -1, *query.shape[1:]).transpose(1, 2)  # beams share a source
            attended = scaled_dot_product_attention(grouped, memory[0], memory[1], mask)
            return attention.finish(x, attended.transpose(1, 2).reshape(padded.shape)[row, offset])

        x = self.decoder.embed(tokens, position)
        for layer, target, source in zip(self.decoder.layers, cache.target, cache.source, strict=True):
            target[0, row, :, position] = layer.own.project(layer.own.key, x)
            target[1, row, :, position] = layer.own.project(layer.own.value, x)
            x = attend(layer.own, x, target[:, :, :, :seen], causal)
            x = layer.feed_forward(attend(layer.cross, x, source, cache.source_mask))
        return x


def _packs(sequences: Sequence[list[int]], tokens: int) -> Iterator[list[list[int]]]:
    pack: list[list[int]] = []
    for sequence in sequences:
        if pack and sum(map(len, pack)) + len(sequence) > tokens:
            yield pack
            pack = []
        pack.append(sequence)
    if pack:
        yield pack
