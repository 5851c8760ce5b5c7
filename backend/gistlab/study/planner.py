"""How many volunteers and documents does a difference need? Simulated studies, under the real test."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gistlab.errors import InputError
from gistlab.study.definition import MAX_SYSTEMS
from gistlab.study.design import TUPLE_SIZE
from gistlab.study.scoring import ALPHA, Judgements, pairwise_tests

VOLUNTEERS, DOCUMENTS = (3, 5, 10, 20), (10, 20, 40, 80)
STUDIES = 100
_MOST_JUDGEMENTS = 20_000


@dataclass(frozen=True)
class Population:
    """A volunteer ranks by a system's quality, plus three normal terms. A judgement's has spread 1."""

    gap: float  # between the counting scores of the first two systems; the others lie midway
    systems: int = 4
    taste: float = 0.3  # the spread of a volunteer's liking for a system
    variation: float = 0.6  # the spread of a system's quality from document to document

    def __post_init__(self) -> None:
        if not (0 <= self.gap <= 1.5 and 2 <= self.systems <= MAX_SYSTEMS):
            raise InputError(f"The planner takes a gap from 0 to 1.5, and 2 to {MAX_SYSTEMS} systems.")
        if not (0 <= self.taste <= 2 and 0 <= self.variation <= 2):
            raise InputError("The planner takes a taste and a variation from 0 to 2.")

    def simulate(
        self, volunteers: int, documents: int, chance: np.random.Generator
    ) -> tuple[Judgements, list[np.ndarray]]:
        """Every volunteer judges every document once. Also returns each row's volunteer and document."""
        who, what = np.indices((volunteers, documents)).reshape(2, -1)
        liking = self.taste * chance.normal(size=(volunteers, self.systems))[who]
        liking += self.variation * chance.normal(size=(documents, self.systems))[what]
        return self._judge(self._lead, liking + chance.normal(size=liking.shape), chance), [who, what]

    def _judge(self, lead: float, liking: np.ndarray, chance: np.random.Generator) -> Judgements:
        liking = liking + np.array([lead / 2, -lead / 2, *[0] * (self.systems - 2)])
        shown = chance.random(liking.shape).argsort()[:, :TUPLE_SIZE]
        ranked = np.take_along_axis(shown, np.take_along_axis(liking, shown, 1).argsort(), 1)
        return Judgements(np.arange(self.systems), shown, ranked[:, -1], ranked[:, 0])

    @cached_property
    def _lead(self) -> float:
        """The difference in quality that gives the gap."""
        chance, leads, gaps = np.random.default_rng(0), np.linspace(0, 12, 25), [0.0]
        liking = chance.normal(size=(20_000, self.systems)) * np.linalg.norm([1, self.taste, self.variation])
        for lead in leads[1:]:
            judged = self._judge(lead, liking, chance)
            gaps.append(judged.votes[judged.shown == 0].mean() - judged.votes[judged.shown == 1].mean())
        return float(np.interp(self.gap, gaps, leads))


def power(population: Population, volunteers: int, documents: int, studies: int = STUDIES) -> float:
    """The share of studies that find the gap. With no gap: the share that claim any difference at all."""
    if min(volunteers, documents) < 2 or volunteers * documents > _MOST_JUDGEMENTS:
        raise InputError(f"The planner takes at least 2 of each, and up to {_MOST_JUDGEMENTS:,} judgements.")
    chance, found = np.random.default_rng(0), 0
    for _ in range(studies):
        judged, groupings = population.simulate(volunteers, documents, chance)
        with np.errstate(invalid="ignore", divide="ignore"):  # A tiny study may never show some system.
            ratios = judged.ratios(groupings)
            claims = pairwise_tests(ratios)[2] < ALPHA
        found += bool(claims[0] and ratios.values[0] > ratios.values[1] if population.gap else claims.any())
    return found / studies
