"""The keys and values that the decoder attends to.

Shapes: S source tokens, T output tokens, V views of B beams, H heads of size D.
"""

import os
import weakref
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor

from gistlab.engine.device import indices
from gistlab.engine.graphs import Workspace, bucket

_LEAST_SOURCE = 1024  # all views then share their graphs
_ALIGNMENT = 16  # the attention kernels copy a mask whose rows are not a multiple of this


class Shape(NamedTuple):
    layers: int
    heads: int
    size: int  # of a head


@dataclass
class Cache:
    """Keys and values, allocated once and never reordered. A view's beams share them.

    Each beam writes to its own slot at each position, and reads the slots of the beams that it continues.
    """

    source: Tensor  # layers, 2, V, H, S, D
    source_mask: Tensor  # V, 1, 1, S
    target: Tensor  # layers, 2, V, H, T * B, D
    lineage: Tensor  # V, B, T: whose slot a beam reads at each position
    beams: int
    lease: "Lease | None" = None

    def first(self, views: int) -> "Cache":
        return replace(
            self,
            source=self.source[:, :, :views],
            source_mask=self.source_mask[:views],
            target=self.target[:, :, :views],
            lineage=self.lineage[:views],
        )

    def drop(self, view: int, length: int) -> None:
        """Give a finished view's place to the last one, so that the live views stay in one block."""
        last = len(self.source_mask) - 1
        if view != last:
            for held in (self.source, self.target[:, :, :, :, : length * self.beams]):
                held[:, :, view] = held[:, :, last]
            for held in (self.source_mask, self.lineage):
                held[view] = held[last]
        vars(self).update(vars(self.first(last)))

    def follow(self, parents: list[int], length: int) -> None:
        """Give each beam the past of the one that it continues. `length` positions have been written."""
        if self.beams > 1:
            past = self.lineage.flatten(0, 1)[:, :length]
            past.copy_(past[indices(parents, past.device)])


@dataclass
class Lease:
    """A cache's hold on a workspace, which ends with the cache."""

    workspace: Workspace
    whole: Cache  # with the views that only pad it, and those that were dropped


class Caches:
    """Makes a model's caches. Static ones are padded, and take turns in a workspace to reuse its graphs."""

    def __init__(self, shape: Shape, dtype: torch.dtype, device: torch.device) -> None:
        self.shape, self.dtype, self.device = shape, dtype, device
        self.static = device.type == "cuda" and os.environ.get("GISTLAB_CUDA_GRAPHS") == "1"
        self.idle: dict[str, Workspace] = {}  # one at most, so that memory is bounded

    def allocate(self, source_lengths: list[int], beams: int, length: int) -> Cache:
        if not self.static:
            return self._cache(Workspace(self.device), source_lengths, max(source_lengths), beams, length)
        workspace, views = self.idle.pop("latest", None) or Workspace(self.device), len(source_lengths)
        whole = self._cache(
            workspace,
            source_lengths + [1] * (bucket(views) - views),
            bucket(max(source_lengths), _LEAST_SOURCE),
            beams,
            (length // _ALIGNMENT + 1) * _ALIGNMENT,  # at least the last position is spare
        )
        lease = Lease(workspace, whole)
        weakref.finalize(lease, self.idle.__setitem__, "latest", workspace)
        return replace(whole.first(views), lease=lease)

    def _cache(self, space: Workspace, lengths: list[int], longest: int, beams: int, length: int) -> Cache:
        views, (layers, heads, size), device = len(lengths), self.shape, self.device

        def buffer(name: str, tokens: int) -> Tensor:
            if self.static:  # views lie outermost, so that one's address does not depend on their number
                return space.zeros(name, (views, layers, 2, heads, tokens, size), self.dtype).movedim(0, 2)
            return space.zeros(name, (layers, 2, views, heads, tokens, size), self.dtype)

        mask = space.zeros("mask", (views, 1, 1, longest), torch.bool)
        mask.copy_(torch.arange(longest, device=device) < indices(lengths, device)[:, None, None, None])
        lineage = space.zeros("lineage", (views, beams, length), torch.int64)
        lineage.copy_(torch.arange(beams, device=device)[:, None])
        return Cache(buffer("source", longest), mask, buffer("target", length * beams), lineage, beams)
