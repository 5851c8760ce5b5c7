"""What the combiner minimizes: the paper's energy, and the default's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np

_OVERHEAD = 4.0  # words more for each sentence, or fragments would win on their ratio alone
_USELESS_REST = 20  # fewer words will hold no good sentence, so a choice that leaves them is charged for them

# From a budget to a number for each sentence, and the budget above which those numbers stay the same.
Ranking = tuple[Callable[[int], Any], float]


@dataclass(frozen=True)
class Measures:
    """Of one summary as numbers, or of many as arrays."""

    words: Any
    tokens: Any  # ROUGE's tokens, which leave out punctuation
    overlap: Any  # with the guidance


class Energy(Protocol):
    @property
    def patience(self) -> int:
        """How many sentences in a row may fail to lower the energy."""

    def __call__(self, summary: Measures, budget: int) -> Any: ...

    def ranking(self, summary: Measures, extended: Measures) -> Ranking:
        """For each sentence that could be added. The lowest is taken, but never infinity."""


@dataclass(frozen=True)
class PaperEnergy:
    guidance_tokens: float  # zero for no content guidance
    patience: int

    def __call__(self, summary: Measures, budget: int) -> Any:
        """Equation 4, with α = β = 1."""
        rouge1 = 2 * summary.overlap / np.maximum(summary.tokens + self.guidance_tokens, 1)
        return (summary.words / budget - 1) ** 2 - rouge1

    def ranking(self, summary: Measures, extended: Measures) -> Ranking:
        return partial(self, extended), np.inf


class CeilingEnergy:
    """The most overlap that fits in the budget, and of equal overlaps the longest summary."""

    patience = 0

    def __call__(self, summary: Measures, budget: int) -> Any:
        return -summary.overlap - 1e-6 * summary.words

    def ranking(self, summary: Measures, extended: Measures) -> Ranking:
        change, cost = self(extended, 0) - self(summary, 0), extended.words - summary.words + _OVERHEAD

        def rank(budget: int) -> Any:
            rest = budget - extended.words
            return np.where(rest >= 0, change / (cost + abs(rest) * (rest < _USELESS_REST)), np.inf)

        return rank, int(extended.words.max(initial=0)) + _USELESS_REST
