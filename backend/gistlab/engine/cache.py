"""The keys and values that the decoder attends to.

Shapes: S source tokens, V views, R = V * beams rows, H heads of size D.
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
    """Keys and values, allocated once. The source's are held per view, and shared by its beams."""

    source: Tensor  # layers, 2, V, H, S, D
    source_mask: Tensor  # V, 1, 1, S
    target: Tensor  # layers, 2, R, H, longest output, D
    beams: int
    lease: "Lease | None" = None

    def first(self, views: int) -> "Cache":
        source, target = self.source[:, :, :views], self.target[:, :, : views * self.beams]
        return replace(self, source=source, source_mask=self.source_mask[:views], target=target)

    def drop(self, view: int, length: int) -> None:
        """Give a finished view's place to the last one, so that the live views stay in one block."""
        last, beams = len(self.source_mask) - 1, self.beams
        if view != last:
            self.source[:, :, view] = self.source[:, :, last]
            self.source_mask[view] = self.source_mask[last]
            moved = self.target[:, :, last * beams :, :, :length]
            self.target[:, :, view * beams : (view + 1) * beams, :, :length] = moved
        left = self.first(last)
        self.source, self.source_mask, self.target = left.source, left.source_mask, left.target

    def follow(self, parents: list[int], length: int) -> None:
        """Give each row the past of the row that it continues."""
        if moves := [(row, parent) for row, parent in enumerate(parents) if row != parent]:
            rows, origins = indices(moves, self.target.device).T
            past = self.target[:, :, :, :, :length]
            past[:, :, rows] = past[:, :, origins]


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
        layers, heads, size = self.shape
        if not self.static:

            def zeros(rows: int, tokens: int) -> Tensor:
                return torch.zeros(layers, 2, rows, heads, tokens, size, dtype=self.dtype, device=self.device)

            views, longest = len(source_lengths), max(source_lengths)
            mask = self._mask(source_lengths, longest)
            return Cache(zeros(views, longest), mask, zeros(views * beams, length), beams)

        workspace = self.idle.pop("latest", None) or Workspace(self.device)

        def buffer(name: str, rows: int, tokens: int) -> Tensor:
            # Rows lie outermost, so that a row's address does not depend on how many there are.
            return workspace.zeros(name, (rows, layers, 2, heads, tokens, size), self.dtype).movedim(0, 2)

        views, longest = bucket(len(source_lengths)), bucket(max(source_lengths), _LEAST_SOURCE)
        mask = workspace.zeros("mask", (views, 1, 1, longest), torch.bool)
        mask.copy_(self._mask(source_lengths + [1] * (views - len(source_lengths)), longest))
        length = (length // _ALIGNMENT + 1) * _ALIGNMENT  # at least the last place is spare
        whole = Cache(buffer("source", views, longest), mask, buffer("target", views * beams, length), beams)
        lease = Lease(workspace, whole)
        weakref.finalize(lease, self.idle.__setitem__, "latest", workspace)
        return replace(whole.first(len(source_lengths)), lease=lease)

    def _mask(self, lengths: list[int], longest: int) -> Tensor:
        return torch.arange(longest, device=self.device) < indices(lengths, self.device)[:, None, None, None]
