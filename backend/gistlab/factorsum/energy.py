"""What the combiner minimizes: the paper's energy, and the default's."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np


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

    def rank(self, summary: Measures, extended: Measures, budget: int) -> Any:
        """A number for each sentence that could be added. The lowest is taken, but never infinity."""


@dataclass(frozen=True)
class PaperEnergy:
    guidance_tokens: float  # zero for no content guidance
    patience: int
    alpha: float = 1.0
    beta: float = 1.0

    def __call__(self, summary: Measures, budget: int) -> Any:
        """Equation 4."""
        rouge1 = 2 * summary.overlap / np.maximum(summary.tokens + self.guidance_tokens, 1)
        return self.alpha * (summary.words / budget - 1) ** 2 - self.beta * rouge1

    def rank(self, summary: Measures, extended: Measures, budget: int) -> Any:
        return self(extended, budget)


@dataclass(frozen=True)
class CeilingEnergy:
    """The most overlap that fits in the budget, and of equal overlaps the longest summary."""

    patience: int = 0
    # Each sentence is charged this many words more, or fragments would win on their ratio alone.
    overhead: float = 4.0
    # Fewer words than this will hold no good sentence, so a choice that leaves them is charged for them.
    useless_rest: int = 20

    def __call__(self, summary: Measures, budget: int) -> Any:
        return -summary.overlap - 1e-6 * summary.words

    def rank(self, summary: Measures, extended: Measures, budget: int) -> Any:
        rest = budget - extended.words
        cost = extended.words - summary.words + self.overhead + rest * (rest < self.useless_rest)
        change = self(extended, budget) - self(summary, budget)
        return np.where(rest >= 0, change / np.maximum(cost, 1), np.inf)
