"""CUDA graphs, and the memory that they are bound to. Knows nothing of the model.

A decoding step is a few hundred small kernels, which take longer to launch than to run. A graph launches
them all at once, but only on tensors of the shapes and addresses with which it was captured.
"""

import gc
import math
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import cache

import torch
from torch import Tensor

_KEPT_GRAPHS = 48


def bucket(size: int, least: int = 1) -> int:
    """The power of two to which a size is padded, so that a few graphs serve all sizes."""
    return max(least, 1 << (size - 1).bit_length())


class Workspace:
    """Buffers that keep their addresses from one batch to the next, and the graphs that work on them."""

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self.graphs: OrderedDict[Hashable, _Graph] = OrderedDict()  # the latest used comes last
        self._buffers: dict[str, Tensor] = {}

    @torch.inference_mode(False)  # or the buffer could be written only in that mode
    def zeros(self, name: str, shape: tuple[int, ...], dtype: torch.dtype) -> Tensor:
        """The start of the buffer of this name. One that must grow moves, and the graphs are lost."""
        size = math.prod(shape)
        if name not in self._buffers or len(self._buffers[name]) < size:
            self.graphs.clear()
            self._buffers.pop(name, None)
            self._buffers[name] = torch.empty(size, dtype=dtype, device=self.device)
        return self._buffers[name][:size].view(shape).zero_()

    def run(self, key: Hashable, function: Callable[[Tensor], Tensor], given: Tensor) -> Tensor:
        """`function` of `given`, which comes from the host. The result lasts only until the next run.

        `key` stands for all else that the function depends on. Running it twice must do no harm.
        """
        if self.device.type != "cuda":
            return function(given.to(self.device))
        key = key, given.shape
        if key not in self.graphs:
            other = next(iter(self.graphs.values()), None)
            self.graphs[key] = _Graph(function, given, self.device, other)
        self.graphs.move_to_end(key)
        if len(self.graphs) > _KEPT_GRAPHS:
            self.graphs.popitem(last=False)
        return self.graphs[key](given)


class _Graph:
    @torch.inference_mode(False)
    def __init__(
        self,
        function: Callable[[Tensor], Tensor],
        given: Tensor,
        device: torch.device,
        other: "_Graph | None",
    ) -> None:
        """Graphs run one at a time, so each shares its working memory with any `other`."""
        self.given, self.graph, stream = given.to(device), torch.cuda.CUDAGraph(), _capture_stream(device)
        torch.cuda.synchronize(device)
        collecting = gc.isenabled()
        gc.disable()  # freeing an old graph would spoil the capture
        try:
            with torch.cuda.stream(stream):
                function(self.given)  # libraries set themselves up on first use, which cannot be captured
                # Not `torch.cuda.graph`, which empties the allocator's cache each time.
                self.graph.capture_begin(
                    other.graph.pool() if other else None, capture_error_mode="thread_local"
                )
                try:
                    self.result = function(self.given)
                finally:
                    self.graph.capture_end()
        finally:
            stream.synchronize()
            if collecting:
                gc.enable()

    def __call__(self, given: Tensor) -> Tensor:
        self.given.copy_(given, non_blocking=True)
        self.graph.replay()
        return self.result


@cache
def _capture_stream(device: torch.device) -> torch.cuda.Stream:
    """One for all graphs, since cuBLAS keeps memory for each stream that it has seen."""
    return torch.cuda.Stream(device)
