"""Best-worst counting scores and main-document accuracy, with intervals and tests."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from gistlab.errors import InputError
from gistlab.metrics.significance import holm
from gistlab.study.answers import Table, counted, item_columns, read_answers
from gistlab.study.uncertainty import Ratios

ALPHA = 0.05
MAX_COMPARED = 30  # With more items than this, there are no pairwise tests and no Bradley-Terry fit.
OVERALL = "overall"  # the criterion of answers that name none


@dataclass(frozen=True)
class ItemScore:
    criterion: str
    item: str
    score: float
    low: float
    high: float
    best: int
    worst: int
    shown: int
    bradley_terry: float | None  # log strength, with a mean of zero


@dataclass(frozen=True)
class Comparison:
    criterion: str
    better: str
    worse: str
    difference: float
    p: float  # after Holm's correction over the criterion's pairs
    significant: bool


@dataclass(frozen=True)
class BestWorst:
    scores: tuple[ItemScore, ...]
    comparisons: tuple[Comparison, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Identification:
    accuracy: float
    low: float
    high: float
    chance: float
    p: float  # of the difference from chance
    correct: int
    shown: int
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Judgements:
    """One criterion's answers as numbers. An item is an index into `names`, and -1 is a blank."""

    names: np.ndarray
    shown: np.ndarray  # [row, place]
    best: np.ndarray  # [row]
    worst: np.ndarray

    @classmethod
    def of(cls, answers: pd.DataFrame) -> "Judgements":
        cells = answers[[*item_columns(answers), "best", "worst"]].to_numpy(object)
        codes, names = pd.factorize(cells.ravel(), sort=True)
        blank = int(names[0] == "")  # which sorts first
        codes = codes.reshape(cells.shape) - blank
        return cls(names[blank:], codes[:, :-2], codes[:, -2], codes[:, -1])

    @cached_property
    def votes(self) -> np.ndarray:
        """[row, place]: 1 for the best, -1 for the worst, and otherwise 0."""
        votes = (self.shown == self.best[:, None]).astype(int) - (self.shown == self.worst[:, None])
        return votes * (self.shown >= 0)

    def tally(self, chosen: np.ndarray) -> Any:
        """[item, row]: how often each row of `chosen` names each item."""
        chosen = chosen.reshape(len(chosen), -1)
        rows, places = np.nonzero(chosen >= 0)
        ones = np.ones(len(rows))
        return csr_array((ones, (chosen[rows, places], rows)), shape=(len(self.names), len(chosen)))

    def ratios(self, groupings: list[np.ndarray]) -> Ratios:
        net = self.tally(self.best) - self.tally(self.worst)
        return Ratios(net, self.tally(self.shown), groupings, 2)


def score_best_worst(table: Table) -> BestWorst:
    """Score a CSV or Excel file, a data frame or a list of rows: (times best − times worst) / times shown.

    The columns are item1 … itemN, best and worst, and optionally criterion, annotator and document.
    """
    answers = read_answers(table)
    if "best" not in answers:
        raise InputError("These are answers of main-document identification, and not of best-worst scaling.")
    return best_worst(answers)


def score_answers(answers: pd.DataFrame) -> BestWorst | Identification:
    return best_worst(answers) if "best" in answers else identification(answers)


def by_criterion(answers: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    return list(answers.groupby("criterion", sort=False)) if "criterion" in answers else [(OVERALL, answers)]


def best_worst(answers: pd.DataFrame) -> BestWorst:
    answers, notes = _kept(answers)
    scores: list[ItemScore] = []
    comparisons: list[Comparison] = []
    for criterion, rows in by_criterion(answers):
        judged = Judgements.of(rows)
        names, few = judged.names, len(judged.names) <= MAX_COMPARED
        ratios = judged.ratios(_groupings(rows))
        columns = [ratios.values, *np.clip(ratios.intervals(), -1, 1)]
        columns += [
            judged.tally(cells).sum(1).astype(int) for cells in (judged.best, judged.worst, judged.shown)
        ]
        columns.append(_bradley_terry(judged) if few else np.full(len(names), None))
        found = zip(names, *(column.tolist() for column in columns), strict=True)
        scores += sorted((ItemScore(criterion, *row) for row in found), key=lambda row: -row.score)
        for first, second, p in zip(
            *pairwise_tests(ratios) if few and len(names) > 1 else ((), (), ()), strict=True
        ):
            better, worse = sorted((first, second), key=lambda item: -ratios.values[item])
            gap = float(ratios.values[better] - ratios.values[worse])
            comparisons.append(
                Comparison(criterion, names[better], names[worse], gap, float(p), bool(p < ALPHA))
            )
    return BestWorst(tuple(scores), tuple(comparisons), (*notes, *_oddities(answers, scores)))


def pairwise_tests(ratios: Ratios) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    first, second = np.triu_indices(len(ratios.values), 1)
    return first, second, holm(ratios.p_values(first, second))


def identification(answers: pd.DataFrame) -> Identification:
    answers, notes = _kept(answers)
    totals = np.array([answers["main"] == answers["chosen"], 1 / answers["documents"]], float)
    ratios = Ratios(totals, np.ones_like(totals), _groupings(answers), 1)
    (accuracy, chance), (low, high) = ratios.values.tolist(), np.clip(ratios.intervals(), 0, 1)[:, 0].tolist()
    p = float(ratios.p_values([0], [1])[0])
    return Identification(accuracy, low, high, chance, p, int(totals[0].sum()), len(answers), tuple(notes))


def resampled(answers: pd.DataFrame) -> list[str]:
    """The columns whose groups are resampled."""
    return [name for name in ("annotator", "document") if name in answers and answers[name].nunique() > 1]


def _groupings(answers: pd.DataFrame) -> list[np.ndarray]:
    return [pd.factorize(answers[name], sort=True)[0] for name in resampled(answers)] or [
        np.arange(len(answers))
    ]


def _kept(answers: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    kept = counted(answers)
    if kept.empty:
        raise InputError("There are no answers to score, beside those of excluded volunteers.")
    units = resampled(kept)
    note = (
        f"Intervals resample {' and '.join(f'{kept[unit].nunique():,} {unit}s' for unit in units) or 'rows'}"
    )
    if missing := [name for name in ("annotator", "document") if name not in units]:
        note += f". No two {' or '.join(f'{name}s' for name in missing)} are named, so they may be too narrow"
    left_out = len(answers) - len(kept)
    excluded = [f"Rows of excluded volunteers, left out: {left_out:,}."] * bool(left_out)
    return kept, [f"{note}.", *answers.attrs.get("notes", ()), *excluded]


def _oddities(answers: pd.DataFrame, scores: list[ItemScore]) -> list[str]:
    best, worst = answers["best"], answers["worst"]
    names = {name for row in scores for name in (("item", row.item), ("criterion", row.criterion))}
    counts = {
        "Rows with a blank answer, counted as shown": ((best == "") | (worst == "")).sum(),
        "Rows whose best equals their worst, which cancel out": ((best == worst) & (best != "")).sum(),
        "Names that differ from another only in letter case, scored apart": len(names)
        - len({(kind, name.lower()) for kind, name in names}),
    }
    return [f"{what}: {count:,}." for what, count in counts.items() if count]


def _bradley_terry(judged: Judgements) -> np.ndarray:
    """The best beats all others shown, and all others beat the worst. A weak prior keeps the fit finite."""
    import choix

    present = judged.shown >= 0
    beats = (judged.votes[:, :, None] > judged.votes[:, None, :]) & present[:, :, None] & present[:, None, :]
    rows, winners, losers = np.nonzero(beats)
    wins = np.full((len(judged.names),) * 2, 0.1) - 0.1 * np.eye(len(judged.names))
    np.add.at(wins, (judged.shown[rows, winners], judged.shown[rows, losers]), 1)
    return choix.ilsr_pairwise_dense(wins, max_iter=10_000, tol=1e-6)
