"""Runs generators side by side, each on its share of the processor's threads. Knows nothing of models.

Threads that share every product wait for each other thousands of times a second, so all stall whenever
one is held up, as by a browser on the same cores. Lanes never wait for each other.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from typing import TypeVar

import torch

_T = TypeVar("_T")


def in_lanes(streams: Sequence[Iterator[_T]]) -> Iterator[_T]:
    """What they yield, as it comes. Closing this stops each after its current step."""
    threads = torch.get_num_threads()

    def take_share() -> None:
        torch.get_num_threads()  # a thread's first use of torch would undo the setting
        torch.set_num_threads(max(1, threads // len(streams)))

    try:
        with ThreadPoolExecutor(len(streams), initializer=take_share) as pool:
            pending = {pool.submit(next, stream, None): stream for stream in streams}
            while pending:
                for step in wait(pending, return_when=FIRST_COMPLETED).done:
                    stream = pending.pop(step)
                    if (value := step.result()) is not None:
                        pending[pool.submit(next, stream, None)] = stream
                        yield value
    finally:
        torch.set_num_threads(threads)  # the lanes also set it for threads to come
