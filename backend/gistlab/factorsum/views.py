"""Document views: the samples of sentences that the model summarizes (§2.1)."""

import heapq
import random
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count, islice

from gistlab.engine.model import Decoding, Model, load_model
from gistlab.errors import InputError
from gistlab.factorsum.options import NO_MODEL, SAMPLING_FACTOR, Options
from gistlab.text.datasets import BadRecord, Record
from gistlab.text.document import Document, parse_document

PAPER_VIEWS = 20  # n_d
PAPER_BEAMS = 4
ROUND_VIEWS = 5
_LEAST_TOKENS = 150  # given less than this to summarize, a model invents

DocumentView = list[int]  # sentence numbers, in document order


@dataclass(frozen=True)
class View:
    """A summary view, as far as it has been written, and the document view that it summarizes."""

    sentences: DocumentView
    text: str
    started: bool = True
    done: bool = True


def sample_views(sentences: int, seed: int, sampling: float = SAMPLING_FACTOR) -> Iterator[DocumentView]:
    """The paper's views, without end: each a fresh random share of the sentences."""
    rng = random.Random(seed)
    while True:
        yield sorted(rng.sample(range(sentences), max(1, round(sampling * sentences))))


def deal_rounds(lengths: Sequence[int], room: int, seed: int) -> Iterator[list[DocumentView]]:
    """Rounds without end. Each deals every sentence to exactly one view, and no view overfills `room`."""
    lengths = [min(length, room) for length in lengths]
    total = sum(lengths)
    fewest = max(1, min(ROUND_VIEWS, total // _LEAST_TOKENS, len(lengths)), -(-total * 21 // (room * 20)))
    for number in count():
        order = list(range(len(lengths)))
        random.Random(f"{seed} {number}").shuffle(order)
        yield _deal(order, lengths, fewest, room)


def _deal(order: list[int], lengths: Sequence[int], fewest: int, room: int) -> list[DocumentView]:
    """Give each sentence to the emptiest view, or to a new one if that has no room for it."""
    views: list[DocumentView] = [[] for _ in range(fewest)]
    loads = [(0, view) for view in range(fewest)]
    for sentence in order:
        if loads[0][0] + lengths[sentence] > room:
            heapq.heappush(loads, (0, len(views)))
            views.append([])
        load, view = loads[0]
        views[view].append(sentence)
        heapq.heapreplace(loads, (load + lengths[sentence], view))
    return [sorted(view) for view in views if view]


def document_views(document: Document, model: Model, options: Options) -> list[DocumentView]:
    """The first `options.views` views, or else `options.rounds` whole rounds."""
    if options.paper:
        number = options.views or PAPER_VIEWS * options.rounds
        return list(islice(sample_views(len(document.sentences), options.seed, options.sampling), number))
    lengths = model.count_tokens([sentence.text for sentence in document.sentences])
    rounds = deal_rounds(lengths, model.room, options.seed)
    return list(
        islice(
            chain.from_iterable(rounds if options.views else islice(rounds, options.rounds)), options.views
        )
    )


def write_views(document: Document, options: Options) -> Iterator[list[View]]:
    """The summary views (Equation 2), again and again as they are being written."""
    model = load_model(options.model)
    views = document_views(document, model, options)
    for outputs in model.write(view_texts(document, views), _decoding(options)):
        yield [View(view, *vars(output).values()) for view, output in zip(views, outputs, strict=True)]


def view_texts(document: Document, views: Sequence[DocumentView]) -> list[str]:
    return [" ".join(document.sentences[i].text for i in view) for view in views]


def documents_at_once(model: Model) -> int:
    return max(1, model.batch_size // ROUND_VIEWS)


def with_views_ahead(records: Iterable[Record | BadRecord], options: Options) -> Iterator[Record | BadRecord]:
    """The same records. Where a batch holds several documents' views, as on a GPU, they are written together.

    `write_views` then finds them in the model's cache.
    """
    records, model = iter(records), None if options.model == NO_MODEL else load_model(options.model)
    while block := list(islice(records, documents_at_once(model) if model else 1)):
        if model and len(block) > 1:
            texts = []
            for record in block:
                if isinstance(record, Record):
                    with suppress(InputError):  # it is reported when its turn comes
                        document = parse_document("\n\n".join(record.documents))
                        texts += view_texts(document, document_views(document, model, options))
            deque(model.write(texts, _decoding(options), stream=False), maxlen=0)
        yield from block


def _decoding(options: Options) -> Decoding:
    return Decoding(beams=PAPER_BEAMS if options.paper else 1)
