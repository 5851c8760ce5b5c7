"""One document and its views, ready to answer any budget and guidance at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np

from gistlab.factorsum.candidates import Candidate, paper_candidates, quoted_candidates, view_candidates
from gistlab.factorsum.combiner import Chooser, Combiner, ceiling_chooser
from gistlab.factorsum.energy import PaperEnergy
from gistlab.factorsum.features import Floats
from gistlab.factorsum.guidance import (
    Guidance,
    Texts,
    consensus,
    importance,
    predicted_worth,
    steering,
    unigram_overlap,
)
from gistlab.factorsum.options import DEFAULT_BUDGET
from gistlab.factorsum.pool import Pool
from gistlab.factorsum.predictor import SHIPPED, load_predictor
from gistlab.factorsum.source import Source
from gistlab.factorsum.views import PAPER_VIEWS, View
from gistlab.metrics.rouge import oracle_sentence
from gistlab.text.ngrams import Ints, Ngrams
from gistlab.text.sentences import split_written


@dataclass(frozen=True)
class Wishes:
    """What the user adds to a guidance."""

    texts: Texts = field(default_factory=Texts)
    weight: float = 1.0
    pinned: tuple[Candidate, ...] = ()
    banned: frozenset[int] = frozenset()  # source sentences


class Reading:
    """All that depends on the document alone, and so is kept while views arrive."""

    def __init__(self, text: str, predictor: Path | None = None) -> None:
        self.source, self._predictor = Source.of(text), Path(predictor or SHIPPED)

    @cached_property
    def quoted(self) -> list[Candidate]:
        return quoted_candidates(self.source)

    @cached_property
    def predicted(self) -> Floats:
        return load_predictor(self._predictor).predict(self.source)


class Analysis:
    def __init__(self, reading: Reading, views: Sequence[View] = (), paper: bool = False) -> None:
        self.reading, self.source, self.views, self.paper = reading, reading.source, views, paper
        if paper:
            self.from_views = paper_candidates(self.source, views)
            self.pool = Pool(self.from_views, one_per_sentence=False)
        else:
            self.from_views = view_candidates(self.source, views, reading.quoted)
            self.pool = Pool(reading.quoted + [c for c in self.from_views if c.generated])

    def chooser(self, guidance: Guidance, wishes: Wishes) -> Chooser | None:
        """None if the guidance's text is not known, or the guidance is not one of this method's."""
        text = guidance.text(self.source, wishes.texts, DEFAULT_BUDGET)
        if text is None or (self.paper and not guidance.in_paper):
            return None
        return self._paper_chooser(guidance, wishes) if self.paper else self._chooser(guidance, text, wishes)

    @cached_property
    def _predicted(self) -> Floats:
        rounds = sum(len(view.sentences) for view in self.views) / len(self.source.sentences)
        said = [view.text for view in self.views]
        return self.pool.place(
            self.source.keys, predicted_worth(self.source, self.reading.predicted, said, rounds)
        )

    @cached_property
    def _importance(self) -> Floats:
        return importance(self.pool.keys)

    def _chooser(self, guidance: Guidance, text: str, wishes: Wishes) -> Chooser:
        pool, only_views = self.pool, guidance.base == "views" and bool(self.from_views)
        worth: Floats
        if guidance.base == "views":
            worth = np.zeros((len(pool.keys), 1), np.float32)
        elif guidance.base == "consensus":
            worth = pool.place(self.source.keys, consensus(self.source, [view.text for view in self.views]))
        else:
            worth = (
                self._predicted + wishes.weight * guidance.strength * steering(pool.keys, text)
                if text
                else self._predicted
            )
        allowed = self._allowed(wishes, only_views)
        choose = ceiling_chooser(pool, worth * self._importance, allowed, pool.find(wishes.pinned))
        return lambda budget: sorted(choose(budget), key=pool.sentence.__getitem__)

    def _paper_chooser(self, guidance: Guidance, wishes: Wishes) -> Chooser:
        pool = self.pool
        allowed, pinned = self._allowed(wishes, only_views=True), pool.find(wishes.pinned)

        @lru_cache(maxsize=1)
        def follower(text: str) -> Chooser:
            guide, sentences = Ngrams.of([text]), split_written(text)
            energy = PaperEnergy(guide.words, patience=len(self.views) or PAPER_VIEWS)
            combiner = Combiner(pool, unigram_overlap(pool.keys, guide), energy, allowed, pinned)
            place = cache(lambda c: oracle_sentence(pool.candidates[c].text, sentences) if sentences else 0)
            return lambda budget: sorted(combiner.choose(budget), key=place)

        return lambda budget: follower(guidance.text(self.source, wishes.texts, budget) or "")(budget)

    def _allowed(self, wishes: Wishes, only_views: bool) -> Ints:
        pool = self.pool
        offered = (
            np.array([pool.index[c] for c in self.from_views], np.intp)
            if only_views
            else np.arange(len(pool.words))
        )
        return offered[pool.eligible[offered] & ~np.isin(pool.sentence[offered], list(wishes.banned))]
