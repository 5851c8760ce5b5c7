"""Finds figures on which documents disagree, such as 12 dead in one and 15 in another."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, combinations, islice, zip_longest

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import csr_array, triu

from gistlab.text.figures import Figure, figures
from gistlab.three_m.cluster import Cluster

# Two figures are about one thing if this many of the words around them, and this share, are the same.
_SHARED_WORDS, _SHARED_SHARE = 3, 0.3
_COMPARED = 200  # figures of one unit, which are compared in pairs

Claim = tuple[str, float]  # a unit and a value


@dataclass(frozen=True)
class Statement:
    document: int
    sentence: int
    figure: Figure

    @property
    def claim(self) -> Claim:
        return self.figure.unit, self.figure.value


class Disagreements:
    def __init__(self, cluster: Cluster) -> None:
        by_unit = _statements(cluster)
        stating: dict[Claim, list[Statement]] = defaultdict(list)
        for statement in chain(*by_unit):
            stating[statement.claim].append(statement)
        self._pairs = [pair for statements in by_unit for pair in _disputes(statements, cluster)]
        self.opposed: dict[int, set[int]] = defaultdict(set)  # sentences that cannot both be stated as fact
        for claims in {(one.claim, other.claim) for one, other in self._pairs}:
            for ours, theirs in (claims, claims[::-1]):
                for statement in stating[ours]:
                    rivals = (s.sentence for s in stating[theirs] if s.document != statement.document)
                    self.opposed[statement.sentence].update(rivals)

    def groups(self) -> list[list[Statement]]:
        """For each disputed matter, what each document says of it."""
        matters = DisjointSet(statement.claim for pair in self._pairs for statement in pair)
        for one, other in self._pairs:
            matters.merge(one.claim, other.claim)
        groups: dict[Claim, dict[int, Statement]] = defaultdict(dict)
        for statement in (statement for pair in self._pairs for statement in pair):
            groups[matters[statement.claim]].setdefault(statement.document, statement)
        return [[group[document] for document in sorted(group)] for group in groups.values()]

    def overruled(self, main: range) -> set[int]:
        """The other documents' sentences that contradict one of the `main` document's."""
        return {rival for sentence in main for rival in self.opposed.get(sentence, ())}


def _statements(cluster: Cluster) -> list[list[Statement]]:
    """Those of each unit. Where there are too many, each document's earliest."""
    found: dict[str, dict[int, list[Statement]]] = defaultdict(lambda: defaultdict(list))
    for document in cluster.sound:
        for sentence in cluster.members[document].sentences:
            for figure in figures(cluster.quoted[sentence].text):
                found[figure.unit][document].append(Statement(document, sentence, figure))
    in_turns = (filter(None, chain(*zip_longest(*given.values()))) for given in found.values())
    return [sorted(islice(turns, _COMPARED), key=lambda statement: statement.sentence) for turns in in_turns]


def _disputes(statements: list[Statement], cluster: Cluster) -> Iterator[tuple[Statement, Statement]]:
    """Among figures of one unit. A document that also gives the other's value is speaking of two things."""
    given: dict[int, list[Statement]] = defaultdict(list)
    for statement in statements:
        given[statement.document].append(statement)
    if len(given) < 2:
        return
    pairs = list(_alike(statements))
    if statements[0].figure.is_toll:  # a report's first that names no year is the event's, in whatever words
        firsts = [s for own in given.values() for s in [s for s in own if not s.figure.year][:1]]
        pairs[:0] = combinations(firsts, 2)

    @cache
    def echoed(figure: Figure, document: int) -> bool:
        return any(statement.figure.agrees(figure) for statement in given[document])

    @cache
    def elsewhere(places: frozenset[str], document: int) -> bool:
        return bool(places) and not any(place in cluster.members[document].text for place in places)

    for one, other in pairs:
        a, b = one.figure, other.figure
        if not (
            echoed(a, other.document)
            or echoed(b, one.document)
            or (elsewhere(a.places, other.document) and elsewhere(b.places, one.document))
            or (a.year.isdigit() and b.year.isdigit() and a.year != b.year)
        ):
            yield one, other


def _alike(statements: list[Statement]) -> Iterator[tuple[Statement, Statement]]:
    columns: dict[str, int] = {}
    uses = [
        (n, columns.setdefault(w, len(columns))) for n, s in enumerate(statements) for w in s.figure.context
    ]
    if not uses:
        return
    words = csr_array(
        (np.ones(len(uses), np.int16), tuple(np.array(uses).T)), shape=(len(statements), len(columns))
    )
    shared, sizes = triu(words @ words.T, 1), words.sum(1)
    enough = np.maximum(_SHARED_WORDS, _SHARED_SHARE * np.minimum(sizes[shared.row], sizes[shared.col]))
    for place in sorted(np.flatnonzero(shared.data >= enough), key=lambda place: -shared.data[place]):
        yield statements[shared.row[place]], statements[shared.col[place]]
