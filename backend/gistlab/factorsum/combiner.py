"""Algorithm 1: builds a summary sentence by sentence, to minimize an energy.

Nothing is scored twice. Budgets start out with the same choices, so they share those drafts.
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gistlab.factorsum.energy import CeilingEnergy, Energy, Measures
from gistlab.factorsum.features import Floats
from gistlab.factorsum.pool import Pool
from gistlab.text.ngrams import Ints

_SHORTLIST = 200  # candidates, for each thousand words of the budget

Chooser = Callable[[int], list[int]]  # from a budget to the pool's candidates, in reading order


@dataclass(frozen=True)
class _Draft:
    chosen: tuple[int, ...]  # places in the shortlist
    measures: Measures
    uses: Ints  # of each n-gram so far
    open: NDArray[np.bool_]  # the sentences that may still be added
    extended: Measures  # after adding each


class Combiner:
    def __init__(
        self, pool: Pool, worth: Floats, energy: Energy, among: Ints, pinned: Sequence[int] = ()
    ) -> None:
        """`worth[g, k]` is the overlap gained by use k + 1 of the pool's n-gram g.

        It chooses `among` these candidates, after the `pinned`.
        """
        self.pool, self.energy = pool, energy
        self.ids = np.union1d(among, np.array(pinned, np.intp))
        self.words, self.tokens = pool.words[self.ids], pool.tokens[self.ids]
        place = np.full(len(pool.candidates) + 1, -1)  # the last entry is the place of "no candidate"
        place[self.ids] = np.arange(len(self.ids))
        entries = np.flatnonzero(place[pool.owner] >= 0)
        self.owner, self.repeat = place[pool.owner[entries]], pool.repeat[entries]
        rows, self.row = np.unique(pool.row[entries], return_inverse=True)
        self.worth = np.pad(worth[rows], ((0, 0), (0, 1)))  # any further use is worth nothing
        self.leans, self.needs = pool.leans[self.ids], place[pool.needs[self.ids]]
        self.pinned = [int(place[candidate]) for candidate in pinned]
        self.clashes: dict[int, NDArray[np.bool_]] = {}
        self.drafts: dict[frozenset[int], _Draft] = {}
        self.empty = self._draft((), Measures(0, 0, 0.0), np.zeros(len(rows), np.intp))

    def choose(self, budget: int, favoured: NDArray[np.bool_] | None = None, share: float = 0.0) -> list[int]:
        """The candidates of the best summary found. Pinned ones come first, as far as they fit.

        Until they fill this `share` of the budget, the `favoured` of the pool's candidates go first.
        """
        first = np.zeros(len(self.ids), bool) if favoured is None else favoured[self.ids]
        draft = self.empty
        for place in self.pinned:
            if draft.measures.words + self.words[place] <= budget:
                draft = self._add(draft, place)
        best, misses = draft, 0
        while misses <= self.energy.patience and draft.open.any():
            ranks = np.where(draft.open, self.energy.rank(draft.measures, draft.extended, budget), np.inf)
            if share and self.words[[c for c in draft.chosen if first[c]]].sum() < share * budget:
                ranks = np.where(first, ranks, np.inf) if (ranks[first] < np.inf).any() else ranks
            if ranks[place := int(ranks.argmin())] == np.inf:
                break
            draft = self._add(draft, place)
            if self.energy(draft.measures, budget) > self.energy(best.measures, budget):
                misses += 1
            else:
                best, misses = draft, 0
        return self.ids[list(best.chosen)].tolist()

    def _add(self, draft: _Draft, place: int) -> _Draft:
        chosen = (*draft.chosen, place)
        if (key := frozenset(chosen)) not in self.drafts:
            uses = draft.uses + np.bincount(self.row[self.owner == place], minlength=len(draft.uses))
            measures = Measures(*(column[place].item() for column in vars(draft.extended).values()))
            if place not in self.clashes:
                self.clashes[place] = self.pool.redundant(int(self.ids[place]), self.ids)
            self.drafts[key] = self._draft(chosen, measures, uses)
        return self.drafts[key]

    def _draft(self, chosen: tuple[int, ...], measures: Measures, uses: Ints) -> _Draft:
        use = np.minimum(uses[self.row] + self.repeat, self.worth.shape[1] - 1)
        gains = np.bincount(self.owner, self.worth[self.row, use], len(self.ids))
        taken = np.zeros(len(self.ids) + 1, bool)
        taken[list(chosen)] = True
        blocked = np.logical_or.reduce([self.leans & ~taken[self.needs], *(self.clashes[c] for c in chosen)])
        extended = Measures(
            measures.words + self.words, measures.tokens + self.tokens, measures.overlap + gains
        )
        return _Draft(chosen, measures, uses, ~blocked, extended)


def ceiling_combiner(
    pool: Pool, worth: Floats, allowed: Ints, pinned: Sequence[int] = ()
) -> Callable[[int], Combiner]:
    """The default method's combiner for a budget. Budgets of like size share one."""

    @cache
    def combiner(thousands: int) -> Combiner:
        best = shortlist(pool, worth, allowed, _SHORTLIST * thousands)
        # Some short sentences too, so that a small budget, or the end of one, can be filled.
        shortest = allowed[np.argsort(pool.words[allowed], kind="stable")[:3]]
        return Combiner(pool, worth, CeilingEnergy(), np.union1d(best, shortest), pinned)

    return lambda budget: combiner(budget // 1000 + 1)


def shortlist(pool: Pool, worth: Floats, among: Ints, size: int) -> Ints:
    """The candidates that are worth most per word, each taken alone."""
    counted = pool.repeat < worth.shape[1]
    alone = np.bincount(pool.owner[counted], worth[pool.row[counted], pool.repeat[counted]], len(pool.words))
    empty, extended = Measures(0, 0, 0.0), Measures(pool.words[among], pool.tokens[among], alone[among])
    return among[np.argsort(CeilingEnergy().rank(empty, extended, sys.maxsize), kind="stable")[:size]]
