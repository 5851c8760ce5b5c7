"""Intervals and tests for ratios of sums, over rows that are not independent.

Rows fall into crossed groups, such as volunteers and documents. The variance is that of resampling each
grouping (Owen's pigeonhole bootstrap), worked out in closed form. Percentiles of so few groups as five
volunteers are too narrow, so it is read against Student's t, with Satterthwaite's degrees of freedom.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtr, stdtrit


class Ratios:
    def __init__(self, totals: Any, counts: Any, groupings: Sequence[np.ndarray], span: float) -> None:
        """`totals` and `counts` are [column, row], dense or sparse. A grouping numbers the groups from 0.

        `span` is the width of the scale.
        """
        self.counts, self.span = counts.sum(1), span
        self.values = totals.sum(1) / self.counts
        residuals = csr_array((totals - counts * self.values[:, None]) / self.counts[:, None])
        self._sizes = np.array([[max(groups.max() + 1, 2)] for groups in groupings])
        cells = np.unique(np.ravel_multi_index(tuple(groupings), self._sizes[:, 0]), return_inverse=True)[1]
        # [column, group], for each grouping and then, if they cross, for their cells
        self._sums = [
            residuals @ _members(groups) for groups in [*groupings, *[cells] * (len(groupings) > 1)]
        ]

    def intervals(self) -> tuple[np.ndarray, np.ndarray]:
        """The 95% limits of each column."""
        error, freedom = self._error(lambda sums: (sums * sums).sum(1), 1 / self.counts, self.counts)
        reach = stdtrit(freedom, 0.975) * error
        return self.values - reach, self.values + reach

    def p_values(self, first: Any, second: Any) -> np.ndarray:
        """Two-sided, for the differences between the columns at these two arrays of indices."""

        def squares(sums: csr_array) -> np.ndarray:
            products = (sums @ sums.T).toarray()
            return products[first, first] + products[second, second] - 2 * products[first, second]

        one, other = self.counts[first], self.counts[second]
        error, freedom = self._error(squares, 1 / one + 1 / other, np.minimum(one, other))
        return 2 * stdtr(freedom, -np.abs(self.values[first] - self.values[second]) / error)

    def _error(
        self, squares: Callable[[csr_array], np.ndarray], step: np.ndarray, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        sizes, terms = self._sizes, np.array([squares(sums) for sums in self._sums]) + 1e-12
        terms[: len(sizes)] *= sizes / (sizes - 1)  # Resampling n groups understates their variance by 1/n.
        # Five volunteers often agree on one pair by luck, which would win it the documents' many degrees of
        # freedom. So for those, a grouping's variance is at least its mean over all that is tested.
        parts = np.maximum(terms, terms.mean(1, keepdims=True))[: len(sizes)]
        freedom = parts.sum(0) ** 2 / (parts**2 / (sizes - 1)).sum(0)
        # Rows that all agree resample to no spread. Take the error as at least one row's full swing.
        error = np.maximum(np.sqrt(terms.sum(0)), self.span * step)
        return error, np.maximum(1, np.minimum(freedom, rows - 1))


def _members(groups: np.ndarray) -> csr_array:
    """[row, group]"""
    return csr_array((np.ones(len(groups)), groups, np.arange(len(groups) + 1)))
