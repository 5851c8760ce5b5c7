"""Blend: 3M's sentences and the documents' own go through FactorSum's combiner, around a main one."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from gistlab.factorsum.candidates import Candidate
from gistlab.factorsum.combiner import Chooser, Favour, ceiling_chooser
from gistlab.factorsum.curves import Point, line, yardstick
from gistlab.factorsum.features import Floats
from gistlab.factorsum.guidance import raised
from gistlab.text.ngrams import is_bigram, is_functional
from gistlab.three_m.features import FOR_CLUSTERS
from gistlab.three_m.reading import ClusterReading

# These were tuned on validation clusters.
_BIGRAM_WEIGHT = 1.7  # beside a unigram's 1
_DISCOUNT = 0.8  # at full weight, on what only the other documents say
# 3M's summary raises the guidance as one of this many rounds of views would. More than that lowers ROUGE.
_ROUNDS = 20.0
_NEAR = 3  # content words; an addition that shares fewer with every main sentence goes last


class Blend:
    def __init__(self, reading: ClusterReading, main: int, written: Sequence[Candidate] = ()) -> None:
        """`written` is 3M's summary around this main document. Without it, the result is extractive."""
        self.reading, self.main, self.written = reading, main, written
        generated = [candidate for candidate in written if candidate.generated]
        self.pool = reading.pool_with(generated) if generated else reading.pool

    def chooser(
        self, weight: float, pinned: Sequence[Candidate] = (), banned: frozenset[int] = frozenset()
    ) -> Chooser:
        """The main document first fills this share of the budget, and what it lacks is discounted.

        At 0 all documents count alike, and at 1 the others are left out.
        """
        cluster, pool = self.reading.cluster, self.pool
        offered = cluster.usable(self.main) if weight >= 1 else self.reading.offered(self.main)
        allowed = np.flatnonzero(np.isin(pool.sentence, [i for i in offered if i not in banned]))
        keys = cluster.source.keys
        factor = np.where(self._in_main, 1, 1 - _DISCOUNT * weight) * np.where(
            is_bigram(keys), _BIGRAM_WEIGHT, 1
        )
        worth = pool.place(keys, self._worth * factor[:, None].astype(np.float32))
        favour = Favour(cluster.owner[pool.sentence] == self.main, weight)
        choose = ceiling_chooser(pool, worth, allowed, pool.find(pinned), favour)

        def in_order(budget: int) -> list[int]:
            chosen = [pool.candidates[c] for c in choose(budget)]
            return [pool.index[candidate] for candidate in arrange(self.reading, self.main, chosen)]

        return in_order

    def curve(self, choose: Chooser, reference: str, budgets: Sequence[int]) -> list[Point]:
        """The summary at each budget."""
        keys, predicted = self.reading.cluster.source.keys, self.reading.predicted
        score = yardstick(self.pool, reference, keys, predicted, FOR_CLUSTERS.length)
        return line(choose, score, budgets)

    @cached_property
    def _worth(self) -> Floats:
        said = [candidate.text for candidate in self.written]
        return raised(self.reading.cluster.source, self.reading.predicted, said, _ROUNDS)

    @cached_property
    def _in_main(self) -> np.ndarray:
        cluster = self.reading.cluster
        return (cluster.counts[[self.main]].toarray()[0] > 0) | is_functional(cluster.source.keys)


def arrange(reading: ClusterReading, main: int, chosen: Sequence[Candidate]) -> list[Candidate]:
    """In the main document's order, with each addition after the sentence nearest to it."""
    runs: list[list[Candidate]] = []  # a sentence, and those that lean on it
    for candidate in sorted(chosen, key=lambda candidate: candidate.sentence):
        if candidate.leans and runs and runs[-1][-1].sentence == candidate.sentence - 1:
            runs[-1].append(candidate)
        else:
            runs.append([candidate])
    contents = [frozenset().union(*(reading.content(c.sentence) for c in run)) for run in runs]
    own = [n for n, run in enumerate(runs) if reading.cluster.owner[run[0].sentence] == main]

    def place(n: int) -> tuple[int, bool]:
        if n in own or not own:
            return n, False
        near = [m for m in own if len(contents[n] & contents[m]) >= _NEAR]
        return max(
            near, key=lambda m: len(contents[n] & contents[m]) / (len(contents[m]) + 8), default=own[-1]
        ), True

    return [candidate for n in sorted(range(len(runs)), key=place) for candidate in runs[n]]
