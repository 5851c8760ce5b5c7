"""Every guidance's summary at every budget, all scored by one yardstick."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from gistlab.factorsum.analysis import Analysis, Wishes
from gistlab.factorsum.combiner import Chooser
from gistlab.factorsum.features import Floats
from gistlab.factorsum.guidance import GUIDANCES
from gistlab.factorsum.pool import Pool
from gistlab.factorsum.predictor import TYPICAL_LENGTH, USES
from gistlab.metrics.rouge import Score, Scorer
from gistlab.text.ngrams import Keys, is_bigram

_STEP, _SMALLEST, _LARGEST = 10, 20, 600

Yardstick = Callable[[tuple[int, ...]], tuple[float, float]]  # from candidates to ROUGE-1 and ROUGE-2 F1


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
    """A line for each guidance whose text is known. Without a reference, the scores are estimates."""
    reading, pool, reference = analysis.reading, analysis.pool, wishes.texts.reference
    score = cache(
        measured(pool, reference)
        if reference
        else expected(pool, reading.source.keys, reading.predicted, TYPICAL_LENGTH)
    )
    lines = {}
    for name, guidance in GUIDANCES.items():
        if choose := analysis.chooser(guidance, wishes):
            lines[name] = line(choose, score, budgets)
    return lines


def line(choose: Chooser, score: Yardstick, budgets: Sequence[int]) -> list[Point]:
    choices = [tuple(choose(budget)) for budget in budgets]
    return [Point(chosen, *score(chosen)) for chosen in choices]


def measured(pool: Pool, reference: str) -> Yardstick:
    rouge1, rouge2 = Scorer("rouge1", reference), Scorer("rouge2", reference)

    def score(chosen: tuple[int, ...]) -> tuple[float, float]:
        summary = "\n".join(pool.candidates[c].text for c in chosen)
        return rouge1(summary).f1, rouge2(summary).f1

    return score


def expected(pool: Pool, keys: Keys, predicted: Floats, length: int) -> Yardstick:
    """The F1 that the predictor expects against a reference of this length."""
    overlap, order = pool.place(keys, predicted).cumsum(1), is_bigram(pool.keys)
    rows_of = cache(pool.rows_of)

    def score(chosen: tuple[int, ...]) -> tuple[float, float]:
        if not chosen:
            return 0.0, 0.0
        rows, uses = np.unique(np.concatenate([rows_of(c) for c in chosen]), return_counts=True)
        unigrams, bigrams = np.bincount(order[rows], overlap[rows, np.minimum(uses, USES) - 1], 2).tolist()
        tokens = int(pool.tokens[list(chosen)].sum())
        return Score.of(unigrams, tokens, length).f1, Score.of(bigrams, tokens, length).f1

    return score
