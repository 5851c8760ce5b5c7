"""The advisor: a seq2seq model whose summary guides FactorSum's."""

from collections.abc import Iterator

import numpy as np

from gistlab.engine.model import Decoding, Model, Output, load_model
from gistlab.factorsum.analysis import Reading

_DECODING = Decoding(beams=4, new_tokens=256)


def advisor_input(reading: Reading, model: Model) -> str:
    """The document, or if the advisor cannot read it all, the best predicted sentences that fit."""
    source, room = reading.source, model.room
    expected = np.bincount(source.ngrams.text, reading.predicted[source.rows, 0], len(source.sentences))
    lengths, chosen = model.count_tokens(source.sentences), []
    order = np.argsort(-expected / (source.ngrams.lengths + 4), kind="stable")
    for sentence in order:
        if lengths[sentence] <= room:
            chosen.append(sentence)
            room -= lengths[sentence]
    return " ".join(source.sentences[i] for i in sorted(chosen) or order[:1])


def write_advice(reading: Reading, advisor: str) -> Iterator[list[Output]]:
    """The advisor's summary of the document, again and again as it is being written."""
    model = load_model(advisor)
    yield from model.write([advisor_input(reading, model)], _DECODING)


def write_advice_on_text(text: str, advisor: str) -> Iterator[list[Output]]:
    """The same as a job for the worker process, which shares no `Reading` with the page."""
    yield from write_advice(Reading(text), advisor)
