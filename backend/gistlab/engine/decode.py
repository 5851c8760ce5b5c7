"""The one decode loop. It is a generator: read it to stream, and close it to cancel."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from torch import Tensor

from gistlab.engine.search import Rules, Search, advance_all, plain_search


class Step(NamedTuple):
    source: int  # which of the batch
    tokens: list[int]  # its output so far
    done: bool


class Decoder(Protocol):
    """`Bart`, or a model built on it. Its cache can `follow` and `drop` as Bart's does."""

    def allocate(self, source_lengths: list[int], beams: int, length: int) -> Any: ...

    def encode(self, source: Any, cache: Any, view: int) -> None: ...

    def step(self, cache: Any, fed: list[list[int]], starts: list[int]) -> Tensor: ...


def decode(
    model: Decoder,
    sources: Sequence[Any],
    rules: Rules,
    search_for: Callable[[Rules, Any], Search] = plain_search,
) -> Iterator[list[Step]]:
    """Write an output for each source, in one batch. Yields what changed, after each pass of the model."""
    cache = model.allocate([len(source) for source in sources], rules.beams, rules.max_length)
    live: list[tuple[int, Search]] = []
    for index, source in enumerate(sources):
        model.encode(source, cache, index)
        live.append((index, search_for(rules, source)))
        yield [Step(index, [], False)]
    while live:
        feeds = [search.feed() for _, search in live]
        starts = [search.known for _, search in live for _ in range(rules.beams)]
        logits = model.step(cache, [row for feed in feeds for row in feed], starts)
        chosen = advance_all([search for _, search in live], logits, [sum(map(len, feed)) for feed in feeds])
        parents = [slot * rules.beams + beam for slot, beams in enumerate(chosen) for beam in beams]
        length = max(search.known for _, search in live)
        cache.follow(parents, length)
        yield [Step(index, list(search.tokens), search.done) for index, search in live]
        for slot in reversed(range(len(live))):
            if live[slot][1].done:
                cache.drop(slot, length)
                live[slot] = live[-1]
                live.pop()
