"""Algorithm 1: builds a summary sentence by sentence, to minimize an energy.

Nothing is scored twice. Budgets start out with the same choices, so they share those drafts.
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from gistlab.factorsum.energy import CeilingEnergy, Energy, Measures
from gistlab.factorsum.features import Floats
from gistlab.factorsum.pool import Pool
from gistlab.text.ngrams import Ints

_SHORTLIST = 200  # candidates, for each thousand words of the budget
_DRAFT_BYTES = 64 * 2**20

Chooser = Callable[[int], list[int]]  # from a budget to the pool's candidates, in reading order


@dataclass(frozen=True)
class Favour:
    """Until they fill this share of the budget, these of the pool's candidates go first."""

    candidates: NDArray[np.bool_]
    share: float


@dataclass(frozen=True)
class _Draft:
    chosen: tuple[int, ...]  # places in the shortlist
    measures: Measures
    favoured_words: int
    uses: NDArray[np.int16]  # of each shared n-gram so far
    barred: NDArray[np.bool_]  # the sentences found to repeat a chosen one
    rank: Callable[[int], Floats]  # of adding each sentence, at a budget
    extended: Measures  # after adding each
    horizon: float  # all larger budgets rank alike
    best: dict[tuple[float, bool], int | None] = field(default_factory=dict)


class Combiner:
    def __init__(
        self,
        pool: Pool,
        worth: Floats,
        energy: Energy,
        among: Ints,
        pinned: Sequence[int] = (),
        favour: Favour | None = None,
    ) -> None:
        """`worth[g, k]` is the overlap gained by use k + 1 of the pool's n-gram g.

        It chooses `among` these candidates, after the `pinned`.
        """
        self.pool, self.energy = pool, energy
        self.ids = np.union1d(among, np.array(pinned, np.intp))
        self.words, self.tokens = pool.words[self.ids], pool.tokens[self.ids]
        self.favoured = favour.candidates[self.ids] if favour else np.zeros(len(self.ids), bool)
        self.share = favour.share if favour else 0.0
        place = np.full(len(pool.candidates) + 1, -1)  # the last entry is the place of "no candidate"
        place[self.ids] = np.arange(len(self.ids))
        self.gains = _Gains(pool, worth, place[pool.owner], len(self.ids))
        self.leans, self.needs = pool.leans[self.ids], place[pool.needs[self.ids]]
        self.pinned = [int(place[candidate]) for candidate in pinned]
        nothing = np.zeros(len(self.ids), bool)
        self.empty = self._draft((), Measures(0, 0, 0.0), 0, self.gains.unused, nothing)
        room = _DRAFT_BYTES // (self.gains.unused.nbytes + 48 * len(self.ids) + 2000)
        self.drafts: LRUCache[frozenset[int], _Draft] = LRUCache(max(room, 1))

    def choose(self, budget: int) -> list[int]:
        """The candidates of the best summary found. Pinned ones come first, as far as they fit."""
        draft = self.empty
        for pinned in self.pinned:
            if draft.measures.words + self.words[pinned] <= budget:
                draft = self._add(draft, pinned)
        best, lowest, misses = draft, self.energy(draft.measures, budget), 0
        while misses <= self.energy.patience:
            case = min(budget, draft.horizon), draft.favoured_words < self.share * budget
            if case not in draft.best:
                draft.best[case] = self._next(draft, budget, favouring=case[1])
            if (place := draft.best[case]) is None:
                break
            draft = self._add(draft, place)
            if (energy := self.energy(draft.measures, budget)) > lowest:
                misses += 1
            else:
                best, lowest, misses = draft, energy, 0
        return self.ids[list(best.chosen)].tolist()

    def _next(self, draft: _Draft, budget: int, favouring: bool) -> int | None:
        """The best sentence that may be added. Only one that would be taken is checked for repeating."""
        ranks = np.where(draft.barred, np.inf, draft.rank(budget))
        for tier in (np.where(self.favoured, ranks, np.inf), ranks) if favouring else (ranks,):
            while len(tier) and tier[place := int(tier.argmin())] < np.inf:
                if not self.leans[place] or self.needs[place] in draft.chosen:
                    candidate, *chosen = self.ids[[place, *draft.chosen]].tolist()
                    if not any(self.pool.redundant(other, candidate) for other in chosen):
                        return place
                    draft.barred[place] = True
                tier[place] = np.inf
        return None

    def _add(self, draft: _Draft, place: int) -> _Draft:
        chosen = (*draft.chosen, place)
        if (added := self.drafts.get(key := frozenset(chosen))) is None:
            measures = Measures(*(column[place].item() for column in vars(draft.extended).values()))
            favoured = draft.favoured_words + int(self.words[place] * self.favoured[place])
            barred = draft.barred.copy()
            barred[place] = True
            uses = self.gains.used(draft.uses, place)
            added = self.drafts[key] = self._draft(chosen, measures, favoured, uses, barred)
        return added

    def _draft(
        self,
        chosen: tuple[int, ...],
        measures: Measures,
        favoured_words: int,
        uses: NDArray[np.int16],
        barred: NDArray[np.bool_],
    ) -> _Draft:
        extended = Measures(
            measures.words + self.words, measures.tokens + self.tokens, measures.overlap + self.gains(uses)
        )
        rank, horizon = self.energy.ranking(measures, extended)
        return _Draft(chosen, measures, favoured_words, uses, barred, rank, extended, horizon)


class _Gains:
    """The overlap that each sentence would add. Only n-grams that several sentences share can change it."""

    def __init__(self, pool: Pool, worth: Floats, places: Ints, size: int) -> None:
        """`places` has, for each of the pool's uses of an n-gram, its sentence's place or -1."""
        entries = np.flatnonzero((places >= 0) & (pool.repeat < worth.shape[1]))
        entries = entries[worth[pool.row[entries]].any(1)]
        owner, row, repeat = places[entries], pool.row[entries], pool.repeat[entries]
        shared = np.bincount(row[repeat == 0], minlength=len(worth))[row] > 1
        self.fixed = np.bincount(owner[~shared], worth[row[~shared], repeat[~shared]], size)
        rows, self.row = np.unique(row[shared], return_inverse=True)
        self.owner, self.most = owner[shared], worth.shape[1]
        self.worth = np.pad(worth[rows].astype(float), ((0, 0), (0, self.most))).ravel()  # then worth nothing
        self.first = self.row * 2 * self.most + repeat[shared]
        self.starts = self.owner.searchsorted(np.arange(size + 1))
        self.unused = np.zeros(len(rows), np.int16)

    def __call__(self, uses: NDArray[np.int16]) -> NDArray[np.float64]:
        shared = self.worth.take(self.first + uses.take(self.row))
        return np.add(self.fixed, np.bincount(self.owner, shared, len(self.fixed)), dtype=float)

    def used(self, uses: NDArray[np.int16], place: int) -> NDArray[np.int16]:
        more = np.bincount(self.row[self.starts[place] : self.starts[place + 1]], minlength=len(uses))
        return np.minimum(uses + more, self.most).astype(np.int16)


def ceiling_chooser(
    pool: Pool, worth: Floats, allowed: Ints, pinned: Sequence[int] = (), favour: Favour | None = None
) -> Chooser:
    """The default method's choice, in the order of choosing. Budgets of like size share a combiner."""

    @lru_cache(maxsize=1)
    def combiner(thousands: int) -> Combiner:
        best = shortlist(pool, worth, allowed, _SHORTLIST * thousands)
        # Some short sentences too, so that a small budget, or the end of one, can be filled.
        shortest = allowed[np.argsort(pool.words[allowed], kind="stable")[:3]]
        return Combiner(pool, worth, CeilingEnergy(), np.union1d(best, shortest), pinned, favour)

    return lambda budget: combiner(budget // 1000 + 1).choose(budget)


def shortlist(pool: Pool, worth: Floats, among: Ints, size: int) -> Ints:
    """The candidates that are worth most per word, each taken alone."""
    counted = pool.repeat < worth.shape[1]
    alone = np.bincount(pool.owner[counted], worth[pool.row[counted], pool.repeat[counted]], len(pool.words))
    empty, extended = Measures(0, 0, 0.0), Measures(pool.words[among], pool.tokens[among], alone[among])
    rank, _ = CeilingEnergy().ranking(empty, extended)
    return among[np.argsort(rank(sys.maxsize), kind="stable")[:size]]
