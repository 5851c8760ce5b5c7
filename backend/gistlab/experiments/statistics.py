"""Means with their intervals, and paired tests at matched length. Documents are the independent units."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from gistlab.errors import InputError
from gistlab.experiments.store import Run
from gistlab.metrics.rouge import METRICS
from gistlab.metrics.significance import holm

LENGTH_TOLERANCE = 0.05  # how far beyond its ends a curve still counts as being of the same length

_COUNTS = ("words", "view_sentences")  # the other measures are percentages
_COMPARISON = ["metric", "system", "against", "words", "against_words", "documents", "difference"]


@dataclass(frozen=True)
class Means:
    """For each column. With fewer than two values there is no interval, and no p."""

    count: np.ndarray
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray  # two-sided, for a true mean of zero

    @classmethod
    def of(cls, values: np.ndarray) -> "Means":
        """By Student's t, from [document, column], where NaN is a missing value."""
        count = (~np.isnan(values)).sum(0)
        with np.errstate(all="ignore"):
            mean = np.nansum(values, 0) / count
            error = np.sqrt(np.nansum((values - mean) ** 2, 0) / (count - 1) / count)
            t = np.where((mean == 0) & (count > 1), 0, mean / error)
        reach = stdtrit(count - 1, 0.975) * error
        return cls(count, mean, mean - reach, mean + reach, 2 * stdtr(count - 1, -np.abs(t)))


def results_table(run: Run) -> pd.DataFrame:
    """A row for each of the plan's cells, over the records that are finished."""
    plan = run.plan
    columns: dict[str, object] = {
        "system": [cell.system for cell in plan.cells],
        "budget": pd.array([cell.budget for cell in plan.cells], "Int64"),
        "documents": len(run.scored),
    }
    for measure in sorted(plan.measures, key=lambda name: name.endswith(("_precision", "_recall"))):
        means, most = Means.of(run.values(measure)), None if measure in _COUNTS else 100
        columns[measure] = means.mean
        columns[f"{measure}_low"], columns[f"{measure}_high"] = np.clip([means.low, means.high], 0, most)
    return pd.DataFrame(
        columns
        | {
            "with_reference": with_reference(run),
            "skipped": len(run.skipped),
            "uses_reference": [cell.uses_reference for cell in plan.cells],
            "signature": plan.signature,
        }
    )


def with_reference(run: Run) -> int:
    needing = [measure for measure in ("rouge1", "coverage") if measure in run.plan.measures]
    return int(Means.of(run.values(needing[0])).count[0]) if needing else 0


def comparisons(run: Run, against: str | None = None, measures: Sequence[str] = METRICS) -> pd.DataFrame:
    """Every other system minus this one, by default the first, at the same mean length.

    Each document's score is interpolated between the two budgets whose mean lengths lie on either side.
    Where the lengths cannot be matched there is no test. Holm's correction runs over one metric's rows.
    """
    plan, against = run.plan, against or run.plan.systems[0]
    if against not in plan.systems:
        raise InputError(
            f"The run has no system {against} to compare with; it has {', '.join(plan.systems)}."
        )
    measures, tables = [measure for measure in measures if measure in plan.measures], []
    if not (measures and run.scored and len(plan.systems) > 1):
        return pd.DataFrame(columns=[*_COMPARISON, "low", "high", "p", "p_holm"])
    counted = ~np.isnan(run.values(measures[0])).all(1)  # without a reference, a document has no ROUGE
    words = np.nan_to_num(Means.of(run.values("words")[counted]).mean)
    names, ones, others = zip(*_pairs([cell.system for cell in plan.cells], words, against), strict=True)
    one, other = np.array(ones), np.array(others)
    matched = np.abs((one - other) @ words) <= LENGTH_TOLERANCE * (one @ words)
    for measure in measures:
        values = run.values(measure)
        known = np.isnan(values) @ (one + other).T == 0  # an empty summary has no traits
        gaps = Means.of(np.where(matched & known, np.nan_to_num(values) @ (one - other).T, np.nan))
        adjusted, tested = np.full(len(names), np.nan), ~np.isnan(gaps.p)
        adjusted[tested] = holm(gaps.p[tested])
        columns = measure, names, against, one @ words, other @ words, gaps.count, gaps.mean
        rest = {"low": gaps.low, "high": gaps.high, "p": gaps.p, "p_holm": adjusted}
        tables.append(pd.DataFrame(dict(zip(_COMPARISON, columns, strict=True)) | rest))
    return pd.concat(tables, ignore_index=True)


def _pairs(
    systems: Sequence[str], words: np.ndarray, against: str
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each comparison, as the weights of the cells on its two sides."""
    base = np.flatnonzero([system == against for system in systems])
    for system in dict.fromkeys(systems):
        own = np.flatnonzero([other == system for other in systems])
        if system != against:
            # A curve is compared at its own points, but with a single point at that point's length.
            for length in np.unique(words[own if len(base) > 1 or len(own) == 1 else base]):
                yield system, _at_length(length, own, words), _at_length(length, base, words)


def _at_length(length: float, cells: np.ndarray, words: np.ndarray) -> np.ndarray:
    """The mix of two neighbouring cells that has this mean length, or else the nearest end."""
    lengths, first = np.unique(words[cells], return_index=True)
    weights = np.zeros(len(words))
    weights[cells[first]] = [np.interp(length, lengths, alone) for alone in np.eye(len(lengths))]
    return weights


def matrix(runs: Sequence[Run]) -> pd.DataFrame:
    """The tables of several datasets, one under the other."""
    tables = [results_table(run).assign(dataset=run.plan.name) for run in runs]
    return pd.concat(tables, ignore_index=True).set_index("dataset").reset_index()
