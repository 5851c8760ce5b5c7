"""BART's forward pass, arranged for decoding. Knows nothing of how the next token is chosen.

Shapes: N tokens fed, S source tokens, V views, R = V * beams rows of W cells, H heads of size D.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from gistlab.engine.attention import attention
from gistlab.engine.cache import Cache, Caches, Lease, Shape
from gistlab.engine.device import indices
from gistlab.engine.graphs import bucket
from gistlab.engine.linear import Linear
from gistlab.engine.weights import Adapter, Weights

# Not transformers' own table, which takes most of a second to import.
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {"gelu": functional.gelu, "relu": functional.relu}
_POSITION_OFFSET = 2  # BART's position table starts at row 2
# Sequences share the encoder's matrix products up to so many tokens, and its attention up to so many.
_CPU_PACK_TOKENS = 256, 256
_GPU_PACK_TOKENS = 16384, 1024
# Smaller steps are padded to these sizes, so that they share one graph.
_LEAST_VIEWS, _LEAST_WIDTH, _LEAST_SEEN = 8, 16, 128
# Not cuDNN's attention, which builds a plan for each new length.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class _Attention:
    def __init__(self, weights: Weights, name: str, heads: int) -> None:
        self.query, self.key, self.value, self.out = (
            weights.linear(f"{name}.{part}_proj") for part in ("q", "k", "v", "out")
        )
        self.norm, self.heads = weights.norm(f"{name}_layer_norm"), heads
        self.dtype = weights.placement.attention_dtype

    def project(self, linear: Linear, x: Tensor) -> Tensor:
        return linear(x).to(self.dtype).view(len(x), self.heads, -1)  # N, H, D

    def finish(self, x: Tensor, attended: Tensor) -> Tensor:
        return self.norm(self.out(attended.reshape(x.shape).to(x.dtype)).add_(x))


class _Layer:
    def __init__(self, weights: Weights, name: str, heads: int, activation: str) -> None:
        self.own = _Attention(weights, f"{name}.self_attn", heads)
        if name.startswith("decoder"):
            self.cross = _Attention(weights, f"{name}.encoder_attn", heads)
        self.up, self.down = weights.linear(f"{name}.fc1"), weights.linear(f"{name}.fc2")
        self.activation, self.norm = ACTIVATIONS[activation], weights.norm(f"{name}.final_layer_norm")

    def feed_forward(self, x: Tensor) -> Tensor:
        # In blocks, so that the wide middle stays in the processor's cache.
        blocks = [self.down(self.activation(self.up(block))) for block in (x.split(256) if x.is_cpu else [x])]
        return self.norm(_joined(blocks).add_(x))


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
        heads = config.decoder_attention_heads
        shape = Shape(config.decoder_layers, heads, config.d_model // heads)
        self.caches = Caches(shape, self.placement.attention_dtype, words.device)
        if sample and self.placement.precision == "int8":
            sample = sample[: len(self.encoder.positions)]
            cache = self.allocate([len(sample)], beams=1, length=len(sample))
            self.encode(sample, cache, 0)
            self.step(cache, [[config.decoder_start_token_id, *sample[: len(sample) // 2]]], [0])

    def adapted(self, adapter: Adapter) -> "Bart":
        """This model with a LoRA adapter. The two share their weights, and the memory for their caches."""
        adapted = Bart(self.config, self.weights.adapted(adapter), sample=[])
        adapted.caches = self.caches
        return adapted

    def allocate(self, source_lengths: list[int], beams: int, length: int) -> Cache:
        return self.caches.allocate(source_lengths, beams, length)

    def encode(self, source: list[int], cache: Cache, view: int) -> None:
        self.remember(next(self.read([source])), cache, view)

    def read(self, sequences: Sequence[list[int]]) -> Iterator[Tensor]:
        """The encoder's output for each sequence, unpadded. Each sees only itself."""
        together, attending = _CPU_PACK_TOKENS if self.placement.device.type == "cpu" else _GPU_PACK_TOKENS
        for pack in _packs(sequences, together):
            yield from self._read_pack(pack, attending).split([len(sequence) for sequence in pack])

    @torch.no_grad()
    @sdpa_kernel(_KERNELS)
    def _read_pack(self, pack: list[list[int]], attending: int) -> Tensor:
        lengths = [len(sequence) for sequence in pack]
        positions = np.concatenate([np.arange(length) for length in lengths])
        flat = [np.concatenate(pack), positions, np.repeat(np.arange(len(pack)), lengths)]
        tokens, places, owners = indices(flat, self.placement.device)
        groups = list(_packs(pack, attending))
        sizes = [sum(map(len, group)) for group in groups]
        masks = [
            (owner[:, None] == owner).to(self.caches.dtype).log() if len(group) > 1 else None
            for group, owner in zip(groups, owners.split(sizes), strict=True)
        ]
        x = self.encoder.embed(tokens, places)
        for layer in self.encoder.layers:
            own = layer.own
            q, k, v = (
                own.project(p, x).transpose(0, 1)[None].split(sizes, 2)
                for p in (own.query, own.key, own.value)
            )
            attended = [part[0].transpose(0, 1) for part in map(attention, q, k, v, masks)]
            x = layer.feed_forward(own.finish(x, _joined(attended)))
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

    def states(self, cache: Cache, fed: list[list[int]], starts: list[int]) -> Tensor:
        """Feed each row its tokens, from its own position on. Returns the last layer's output, row after row.

        Rows may be fed unequal numbers of tokens. With a plain cache, only attention sees them padded.
        """
        width = max(map(len, fed))
        if cache.lease and width > 1:
            width = bucket(width, _LEAST_WIDTH)
        flat = [
            (token, start + i, start + i, row * width + i)
            for row, (start, tokens) in enumerate(zip(starts, fed, strict=True))
            for i, token in enumerate(tokens)
        ]
        feed = np.array(flat, np.int64).T
        seen = int(feed[1].max()) + 1
        if cache.lease:
            return self._static_states(cache.lease, len(cache.source_mask), width, seen, feed)
        return self._forward(cache, width, seen, indices(feed, self.placement.device))

    def _static_states(self, lease: Lease, views: int, width: int, seen: int, feed: np.ndarray) -> Tensor:
        """The same pass, padded to the shape of a graph. Padding writes to the cache's spare place."""
        cache = lease.whole.first(bucket(views, _LEAST_VIEWS))
        rows, length = cache.lineage.flatten(0, 1).shape
        seen = min(bucket(seen, _LEAST_SEEN), length)
        padded = np.zeros((4, rows * width), np.int64)
        padded[2], padded[3] = length - 1, np.arange(rows * width)
        padded[:, feed[3]] = feed
        key = self.decoder, cache.source.shape, cache.lineage.shape, seen
        states = lease.workspace.run(
            key, partial(self._forward, cache, width, seen), torch.from_numpy(padded)
        )
        return states[indices(feed[3], states.device)]

    @torch.no_grad()
    @sdpa_kernel(_KERNELS)
    def _forward(self, cache: Cache, width: int, seen: int, feed: Tensor) -> Tensor:
        """`feed` is 4, N: each token, its position, its place in the cache, and its cell among the R * W."""
        tokens, position, place, cell = feed
        views, beams, _ = cache.lineage.shape
        rows, view, slot = views * beams, cell // (width * beams), place * beams + cell // width % beams
        full = len(tokens) == rows * width

        def pad(x: Tensor) -> Tensor:
            return x if full else x.new_zeros(rows * width, *x.shape[1:]).index_copy_(0, cell, x)

        def attend(part: _Attention, x: Tensor, memory: Tensor, bias: Tensor) -> Tensor:
            query = pad(part.project(part.query, x))
            grouped = query.view(views, -1, *query.shape[1:]).transpose(1, 2)
            attended = attention(grouped, memory[0], memory[1], bias)
            attended = attended.transpose(1, 2).reshape(query.shape)
            return part.finish(x, attended if full else attended[cell])

        x = self.decoder.embed(tokens, position)
        causal = torch.arange(seen, device=x.device)[:, None] <= pad(position).view(views, beams, width, 1, 1)
        inherited = cache.lineage[:, :, None, :seen, None] == torch.arange(beams, device=x.device)
        own_mask = (causal & inherited).view(views, 1, beams * width, seen * beams)
        # Given a mask, attention would make this of it in every layer.
        own_bias, cross_bias = (mask.to(cache.source.dtype).log() for mask in (own_mask, cache.source_mask))
        for layer, target, source in zip(self.decoder.layers, cache.target, cache.source, strict=True):
            target[0, view, :, slot] = layer.own.project(layer.own.key, x)
            target[1, view, :, slot] = layer.own.project(layer.own.value, x)
            x = attend(layer.own, x, target[:, :, :, : seen * beams], own_bias)
            x = layer.feed_forward(attend(layer.cross, x, source, cross_bias))
        return x


class ReadAhead:
    """A `Decoder` for which the encoder reads the sources together. They must be encoded in their order."""

    def __init__(self, bart: Bart, sources: Sequence[list[int]]) -> None:
        self.allocate, self.step = bart.allocate, bart.step
        self._remember, self._memories = bart.remember, bart.read(sources)

    def encode(self, source: list[int], cache: Cache, view: int) -> None:
        self._remember(next(self._memories), cache, view)


def _joined(parts: list[Tensor]) -> Tensor:
    return torch.cat(parts) if len(parts) > 1 else parts[0]


def _packs(sequences: Sequence[list[int]], tokens: int) -> Iterator[list[list[int]]]:
    pack: list[list[int]] = []
    for sequence in sequences:
        if pack and sum(map(len, pack)) + len(sequence) > tokens:
            yield pack
            pack = []
        pack.append(sequence)
    if pack:
        yield pack
