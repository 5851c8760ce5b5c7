"""Document views: the samples of sentences that the model summarizes (§2.1)."""

import heapq
import random
from collections.abc import Iterator, Sequence
from itertools import chain, count, islice

from gistlab.engine.model import Decoding, Model, Output
from gistlab.text.document import Document

PAPER_VIEWS = 20  # n_d
SAMPLING_FACTOR = 0.2  # s_f
PAPER_BEAMS = 4
ROUND_VIEWS = 5
_LEAST_TOKENS = 150  # given less than this to summarize, a model invents

View = list[int]  # sentence numbers, in document order


def sample_views(sentences: int, seed: int) -> Iterator[View]:
    """The paper's views, without end: each a fresh random fifth of the sentences."""
    rng = random.Random(seed)
    while True:
        yield sorted(rng.sample(range(sentences), max(1, round(SAMPLING_FACTOR * sentences))))


def deal_rounds(lengths: Sequence[int], room: int, seed: int) -> Iterator[list[View]]:
    """Rounds without end. Each deals every sentence to exactly one view, and no view overfills `room`."""
    lengths = [min(length, room) for length in lengths]
    total = sum(lengths)
    fewest = max(1, min(ROUND_VIEWS, total // _LEAST_TOKENS, len(lengths)), -(-total * 21 // (room * 20)))
    for number in count():
        order = list(range(len(lengths)))
        random.Random(f"{seed} {number}").shuffle(order)
        yield _deal(order, lengths, fewest, room)


def _deal(order: list[int], lengths: Sequence[int], fewest: int, room: int) -> list[View]:
    """Give each sentence to the emptiest view, or to a new one if that has no room for it."""
    views: list[View] = [[] for _ in range(fewest)]
    loads = [(0, view) for view in range(fewest)]
    for sentence in order:
        if loads[0][0] + lengths[sentence] > room:
            heapq.heappush(loads, (0, len(views)))
            views.append([])
        load, view = loads[0]
        views[view].append(sentence)
        heapq.heapreplace(loads, (load + lengths[sentence], view))
    return [sorted(view) for view in views if view]


def view_texts(document: Document, model: Model, number: int | None, seed: int, paper: bool) -> list[str]:
    """The first `number` document views, or by default the paper's twenty or one whole round."""
    sentences = [sentence.text for sentence in document.sentences]
    if paper:
        views = list(islice(sample_views(len(sentences), seed), number or PAPER_VIEWS))
    else:
        rounds = deal_rounds(model.count_tokens(sentences), model.room, seed)
        views = list(islice(chain.from_iterable(rounds), number)) if number else next(rounds)
    return [" ".join(sentences[i] for i in view) for view in views]


def write_views(
    document: Document, model: Model, number: int | None = None, seed: int = 0, paper: bool = False
) -> Iterator[list[Output]]:
    """The summary views (Equation 2), as they are being written."""
    decoding = Decoding(beams=PAPER_BEAMS if paper else 1)
    return model.write(view_texts(document, model, number, seed, paper), decoding)
