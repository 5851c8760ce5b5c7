"""Intervals and tests for ratios of sums, over rows that are not independent.

Rows fall into crossed groups, such as volunteers and documents, and each grouping is resampled (Owen's
pigeonhole bootstrap). Percentiles of so few groups as five volunteers are too narrow. So the bootstrap gives
a standard error, which is read against Student's t, with Satterthwaite's degrees of freedom.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit

RESAMPLES = 1_000
_WEIGHTS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Ratios:
    values: np.ndarray  # [column]
    counts: np.ndarray  # [column]
    draws: np.ndarray  # [column, resample], with every grouping resampled; NaN where a column drops out
    parts: tuple[tuple[np.ndarray, int], ...]  # for each grouping: draws of it alone, and its size
    span: float  # the width of the scale

    def intervals(self) -> tuple[np.ndarray, np.ndarray]:
        """The 95% limits of each column."""
        error, freedom = self._error(lambda draws: draws, 1 / self.counts, self.counts)
        reach = stdtrit(freedom, 0.975) * error
        return self.values - reach, self.values + reach

    def p_values(self, first: Any, second: Any) -> np.ndarray:
        """Two-sided, for the differences between the columns at these two arrays of indices."""
        one, other = self.counts[first], self.counts[second]
        error, freedom = self._error(
            lambda d: d[first] - d[second], 1 / one + 1 / other, np.minimum(one, other)
        )
        return 2 * stdtr(freedom, -np.abs(self.values[first] - self.values[second]) / error)

    def _error(self, contrast: Any, step: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sizes = np.array([[max(size, 2)] for _, size in self.parts])
        biased = np.array([_variance(contrast(draws)) for draws, _ in self.parts]) + 1e-12
        parts = biased * sizes / (sizes - 1)  # Resampling n groups understates their variance by 1/n.
        whole = _variance(contrast(self.draws)) if len(self.parts) > 1 else biased[0]
        variance = whole + (parts - biased).sum(0)
        freedom = parts.sum(0) ** 2 / (parts**2 / (sizes - 1)).sum(0)
        # Rows that all agree resample to no spread. Take the error as at least one row's full swing.
        return np.maximum(np.sqrt(variance), self.span * step), np.maximum(1, np.minimum(freedom, rows - 1))


def resample_ratios(
    totals: Any, counts: Any, groupings: Sequence[np.ndarray], span: float, resamples: int = RESAMPLES
) -> Ratios:
    """`totals` and `counts` are [column, row], dense or sparse. A grouping numbers the groups from 0."""
    chance, rows = np.random.default_rng(0), totals.shape[1]
    sizes = [int(groups.max()) + 1 for groups in groupings]
    draws: list[list[np.ndarray]] = []
    batch = max(1, _WEIGHTS_AT_ONCE // rows)
    for start in range(0, resamples, batch):
        many = min(batch, resamples - start)
        weights = [_times_drawn(n, many, chance)[groups] for n, groups in zip(sizes, groupings, strict=True)]
        if len(weights) > 1:
            weights.append(np.prod(weights, axis=0))
        with np.errstate(invalid="ignore"):
            draws.append([(totals @ weight) / (counts @ weight) for weight in weights])
    joined = [np.hstack(batches) for batches in zip(*draws, strict=True)]
    shown = counts @ np.ones(rows)
    return Ratios(
        totals @ np.ones(rows) / shown, shown, joined[-1], tuple(zip(joined, sizes, strict=False)), span
    )


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down correction."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def _times_drawn(groups: int, resamples: int, chance: np.random.Generator) -> np.ndarray:
    """[group, resample]"""
    drawn = chance.integers(groups, size=(resamples, groups), dtype=np.int32)
    times = np.array([np.bincount(resample, minlength=groups) for resample in drawn], np.uint16)
    return times.T.astype(np.float32, order="C")


def _variance(draws: np.ndarray) -> np.ndarray:
    return np.nanvar(draws, axis=1, dtype=float)
