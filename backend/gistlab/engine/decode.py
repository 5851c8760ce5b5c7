"""The one decode loop. It is a generator: read it to stream, and close it to cancel."""

from collections.abc import Iterator
from typing import NamedTuple

from gistlab.engine.bart import Bart
from gistlab.engine.search import Beam, Greedy, Rules, Search


class Step(NamedTuple):
    source: int  # which of the batch
    tokens: list[int]  # its output so far
    done: bool


def decode(bart: Bart, sources: list[list[int]], rules: Rules) -> Iterator[list[Step]]:
    """Write an output for each source, in one batch. Yields what changed, after each pass of the model."""
    cache = bart.allocate([len(source) for source in sources], rules.beams, rules.max_length)
    live: list[tuple[int, Search]] = []
    for index, source in enumerate(sources):
        bart.encode(source, cache, index)
        live.append((index, Greedy(rules, source) if rules.beams == 1 else Beam(rules)))
        yield [Step(index, [], False)]
    while live:
        feeds = [search.feed() for _, search in live]
        starts = [len(search.tokens) - 1 for _, search in live for _ in range(rules.beams)]
        logits = bart.step(cache, [row for feed in feeds for row in feed], starts)
        parents = []
        for slot, part in enumerate(logits.split([sum(map(len, feed)) for feed in feeds])):
            parents += [slot * rules.beams + beam for beam in live[slot][1].advance(part)]
        length = max(len(search.tokens) for _, search in live)
        cache.follow(parents, length)
        yield [Step(index, list(search.tokens), search.done) for index, search in live]
        for slot in reversed(range(len(live))):
            if live[slot][1].done:
                cache.drop(slot, length)
                live[slot] = live[-1]
                live.pop()
