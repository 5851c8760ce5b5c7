"""How many training documents hold each n-gram, and how many of their references kept it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gistlab.text.ngrams import Ints, Keys, find, is_bigram

_FEWEST_DOCUMENTS = 4
CUE_WORDS = 1500


@dataclass(frozen=True)
class Lexicon:
    keys: Keys
    counts: NDArray[np.uint16]  # documents, and references of those documents
    cues: Keys  # the commonest words, for which the predictor learns a vector

    @classmethod
    def count(cls, documents: Sequence[Keys], kept: Sequence[Keys]) -> "Lexicon":
        """From each document's distinct keys, and those of them that its reference uses."""
        keys, held = np.unique(np.concatenate(documents), return_counts=True)
        keys, held = keys[held >= _FEWEST_DOCUMENTS], held[held >= _FEWEST_DOCUMENTS]
        rows = find(keys, np.concatenate(kept))
        counts = np.stack([held, np.bincount(rows[rows >= 0], minlength=len(keys))], axis=1)
        unigrams = np.flatnonzero(~is_bigram(keys))
        cues = keys[unigrams[np.argsort(-held[unigrams], kind="stable")[:CUE_WORDS]]]
        return cls(keys, np.minimum(counts, 2**16 - 1).astype(np.uint16), np.sort(cues))

    def look_up(self, keys: Keys, own_reference: NDArray[np.bool_] | None = None) -> NDArray[np.float32]:
        """Each key's two counts. A training document leaves itself out, or they would hold its answer."""
        counts = np.zeros((len(keys), 2), np.float32)
        rows = find(self.keys, keys)
        counts[rows >= 0] = self.counts[rows[rows >= 0]]
        if own_reference is not None:
            counts -= np.stack([np.ones(len(keys)), own_reference], axis=1)
            counts[counts[:, 0] < _FEWEST_DOCUMENTS] = 0
        return counts

    def cue(self, keys: Keys) -> Ints:
        """Each word's row among the vectors; row 0 stands for all the rarer words."""
        return find(self.cues, keys) + 1
