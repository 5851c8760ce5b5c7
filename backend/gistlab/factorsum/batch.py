"""FactorSum over a dataset: each record's summary or its error, and the paper's fitted budget correction."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TypeVar

from gistlab.errors import InputError
from gistlab.factorsum.options import Options
from gistlab.factorsum.summary import Summary, write_summary
from gistlab.factorsum.views import with_views_ahead
from gistlab.text.datasets import BadRecord, Record, read_dataset
from gistlab.text.words import count_words

Result = TypeVar("Result")

_LOOK_AHEAD = 200  # records, to learn whether the advisor is one of their summaries or a model
_CORRECTION_ROUNDS = 3  # lengths follow the budget nearly one for one, so it settles at once


def summarize_dataset(
    path: Path, options: Options, limit: int | None = None
) -> Iterator[tuple[Record, Summary] | BadRecord]:
    """`options.advisor` may name one of the records' `summaries`."""
    advisor_is_key = options.needs("advisor") and any(
        isinstance(record, Record) and options.advisor in record.summaries
        for record in islice(read_dataset(path), _LOOK_AHEAD)
    )
    records = with_views_ahead(islice(read_dataset(path), limit), options)
    yield from each_record(path, records, lambda record: _summarize_record(record, options, advisor_is_key))


def each_record(
    path: Path, records: Iterable[Record | BadRecord], summarize: Callable[[Record], Result]
) -> Iterator[tuple[Record, Result] | BadRecord]:
    """A record that cannot be summarized does not stop the others."""
    for record in records:
        if isinstance(record, BadRecord):
            yield record
            continue
        try:
            yield record, summarize(record)
        except InputError as error:
            yield BadRecord(record.id, f"Cannot summarize record {record.id} of {path}: {_clause(error)}")


def fit_budget_correction(validation: Path, options: Options, limit: int | None = None) -> int:
    """The words to add to the budget so that summaries are, on average, as long as the references (§4.1)."""
    correction = 0
    for _ in range(_CORRECTION_ROUNDS):
        results = summarize_dataset(validation, replace(options, budget_correction=correction), limit)
        pairs = (result for result in results if not isinstance(result, BadRecord))
        gaps = [
            count_words(record.references[0]) - summary.words
            for record, summary in pairs
            if record.references
        ]
        if not gaps:
            raise InputError(
                f"Cannot fit a budget correction on {validation}: no usable record has a reference."
            )
        correction += round(sum(gaps) / len(gaps))
    return correction


def _summarize_record(record: Record, options: Options, advisor_is_key: bool) -> Summary:
    if len(record.documents) > 1:
        raise InputError(
            f"It has {len(record.documents)} documents, and FactorSum summarizes one; see `gistlab multi`."
        )
    advice = record.summaries.get(options.advisor or "")
    if advisor_is_key and not (advice or "").strip():
        raise InputError(f"It has no summary by {options.advisor}.")
    return write_summary(record.documents[0], options, record.references, advice)


def _clause(error: InputError) -> str:
    return str(error)[0].lower() + str(error)[1:]
