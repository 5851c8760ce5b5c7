"""Every guidance's summary at every budget, all scored by one yardstick."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from gistlab.factorsum.analysis import Analysis, Wishes
from gistlab.factorsum.combiner import Chooser
from gistlab.factorsum.features import Floats
from gistlab.factorsum.guidance import GUIDANCES
from gistlab.factorsum.pool import Pool
from gistlab.factorsum.predictor import TYPICAL_LENGTH, USES
from gistlab.metrics.batch import flat
from gistlab.metrics.rouge import from_overlap, unigram_and_bigram_f1
from gistlab.text.ngrams import Ints, Keys, is_bigram

_STEP, _SMALLEST, _LARGEST = 10, 20, 600

Choices = Sequence[tuple[int, ...]]  # summaries, as the pool's candidates
Yardstick = Callable[[Choices], NDArray[np.float64]]  # each one's ROUGE-1 and ROUGE-2 F1


@dataclass(frozen=True)
class Point:
    chosen: tuple[int, ...]  # the pool's candidates, in reading order
    rouge1: float
    rouge2: float


def budget_grid(source_words: int, including: int) -> list[int]:
    """The slider's stops: up to 600 words or the whole source, or to a larger budget that was asked for."""
    largest = max(min(_LARGEST, source_words + _STEP), including, 2 * _SMALLEST)
    step = _STEP * -(-largest // _LARGEST)
    return sorted({*range(max(_SMALLEST, step), largest + 1, step), including})


def curves(analysis: Analysis, wishes: Wishes, budgets: Sequence[int]) -> dict[str, list[Point]]:
    """A line for each guidance whose text is known."""
    return {name: points for name in GUIDANCES if (points := curve(analysis, wishes, budgets, name))}


def curve(analysis: Analysis, wishes: Wishes, budgets: Sequence[int], guidance: str) -> list[Point]:
    """Empty if the guidance's text is not known."""
    if not (choose := analysis.chooser(GUIDANCES[guidance], wishes)):
        return []
    keys, predicted = analysis.source.keys, analysis.reading.predicted
    score = yardstick(analysis.pool, wishes.texts.reference, keys, predicted, TYPICAL_LENGTH)
    return line(choose, score, budgets)


def line(choose: Chooser, score: Yardstick, budgets: Sequence[int]) -> list[Point]:
    choices = [tuple(choose(budget)) for budget in budgets]
    return [Point(chosen, *scores) for chosen, scores in zip(choices, score(choices).tolist(), strict=True)]


def yardstick(pool: Pool, reference: str | None, keys: Keys, predicted: Floats, length: int) -> Yardstick:
    """Without a reference, the F1 that the predictor expects against one of this length."""

    def measured(choices: Choices) -> NDArray[np.float64]:
        summaries = ["\n".join(pool.candidates[c].text for c in chosen) for chosen in choices]
        return unigram_and_bigram_f1(summaries, reference or "")

    def expected(choices: Choices) -> NDArray[np.float64]:
        chosen, sizes = flat(choices)
        members = _ones(np.repeat(np.arange(len(choices)), sizes), chosen, len(choices), len(pool.words))
        uses = (members @ _ones(pool.owner, pool.row, len(pool.words), len(pool.keys))).tocoo()
        gained = pool.place(keys, predicted).cumsum(1)[uses.col, np.minimum(uses.data, USES) - 1]
        overlap = np.bincount(2 * uses.row + is_bigram(pool.keys)[uses.col], gained, 2 * len(choices))
        return from_overlap(overlap.reshape(-1, 2), (members @ pool.tokens)[:, None], length)[..., 2]

    return measured if reference else expected


def _ones(rows: Ints, columns: Ints, *shape: int) -> csr_array:
    return csr_array((np.ones(len(rows), np.intp), (rows, columns)), shape=shape)
