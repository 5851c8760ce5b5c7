"""Candidates laid out as arrays for the combiner, and which of them repeat each other."""

from collections.abc import Callable, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from gistlab.factorsum.candidates import Candidate
from gistlab.factorsum.features import Floats
from gistlab.text.ngrams import Keys, Ngrams, find
from gistlab.text.words import count_words, plain_words

_REDUNDANCY_THRESHOLD = 0.4  # t
_COMPARED_WORDS = 30


class Pool:
    """`owner`, `row` and `repeat` have an entry for each use of an n-gram, in the order of the candidates."""

    def __init__(
        self,
        candidates: Sequence[Candidate],
        one_per_sentence: bool = True,
        clash: Callable[[int, int], bool] | None = None,
    ) -> None:
        """With `one_per_sentence`, candidates that rest on the same source sentence exclude each other.

        So do those that rest on two sentences which `clash`.
        """
        self.candidates, self.one_per_sentence, self._clash = list(candidates), one_per_sentence, clash
        self.index = {candidate: i for i, candidate in enumerate(candidates)}
        uses = Ngrams.of([candidate.text for candidate in candidates])
        self.words = np.array([count_words(candidate.text) for candidate in candidates], np.intp)
        self.tokens = uses.lengths
        self.keys, row = np.unique(uses.keys, return_inverse=True)
        pairs = np.sort(uses.text * len(self.keys) + row)
        self.owner, self.row = np.divmod(pairs, max(len(self.keys), 1))
        self.repeat = np.arange(len(pairs)) - np.searchsorted(pairs, pairs)  # earlier uses in its sentence
        self.sentence = np.array([c.sentence for c in candidates], np.intp)
        self.eligible = np.array([c.eligible for c in candidates], bool)
        self.leans = np.array([c.leans for c in candidates], bool)
        quoted = {c.sentence: i for i, c in enumerate(candidates) if not c.generated}
        self.needs = np.array([quoted.get(c.sentence - 1, -1) for c in candidates], np.intp)
        self._plain: dict[int, tuple[str, list[str]]] = {}
        self._repeats: dict[tuple[int, int], bool] = {}

    def place(self, keys: Keys, worth: Floats) -> Floats:
        """From a row for each of the keys to a row for each of the pool's."""
        rows = find(keys, self.keys)
        placed = np.zeros((len(rows), worth.shape[1]), np.float32)
        placed[rows >= 0] = worth[rows[rows >= 0]]
        return placed

    def find(self, wanted: Sequence[Candidate]) -> list[int]:
        """One that is no longer offered gives way to another from the same source sentence."""
        alike = (np.flatnonzero(self.sentence == candidate.sentence) for candidate in wanted)
        return [self.index.get(c, int(ids[0])) for c, ids in zip(wanted, alike, strict=True) if len(ids)]

    def redundant(self, one: int, other: int) -> bool:
        if (known := self._repeats.get((one, other))) is None:
            rivals = (
                self.one_per_sentence and self.candidates[one].sentence == self.candidates[other].sentence
            )
            known = self._repeats[one, other] = rivals or self._is_redundant(one, other)
        return known

    def _is_redundant(self, one: int, other: int) -> bool:
        """As in the authors' program: one contains the other, or their openings are few edits apart."""
        if self._clash and self._clash(self.candidates[one].sentence, self.candidates[other].sentence):
            return True
        (a, a_words), (b, b_words) = self._words(one), self._words(other)
        distance = Levenshtein.distance(a_words, b_words)
        return a in b or b in a or distance <= _REDUNDANCY_THRESHOLD * (len(a_words) + len(b_words))

    def _words(self, candidate: int) -> tuple[str, list[str]]:
        if candidate not in self._plain:
            words = plain_words(self.candidates[candidate].text)
            self._plain[candidate] = f" {' '.join(words)} ", words[:_COMPARED_WORDS]
        return self._plain[candidate]
