"""Unigrams and bigrams as integer keys, so that texts can be compared as arrays."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from gistlab.text.stems import stem
from gistlab.text.words import FUNCTION_WORDS, plain_words

Keys = NDArray[np.uint64]
Ints = NDArray[np.intp]


@lru_cache(maxsize=200_000)
def word_key(word: str) -> int:
    """The key of a plain word's stem. It is the same in every process, and never zero."""
    return zlib.crc32(stem(word).encode()) or 1


def is_bigram(keys: Keys) -> NDArray[np.bool_]:
    return keys >> np.uint64(32) > 0


def is_functional(keys: Keys) -> NDArray[np.bool_]:
    """Which n-grams hold nothing but words such as "of the"."""
    known = np.array([0, *map(word_key, FUNCTION_WORDS)], np.uint64)
    return np.isin(keys >> np.uint64(32), known) & np.isin(keys & np.uint64(2**32 - 1), known)


def find(sorted_keys: Keys, wanted: Keys) -> Ints:
    """Each wanted key's row, or -1."""
    if not len(sorted_keys):
        return np.full(len(wanted), -1)
    rows = np.minimum(np.searchsorted(sorted_keys, wanted), len(sorted_keys) - 1)
    return np.where(sorted_keys[rows] == wanted, rows, -1)


@dataclass(frozen=True)
class Ngrams:
    """Every use of an n-gram in some texts: first the unigrams in order, then the bigrams."""

    keys: Keys
    text: Ints  # which text holds the use
    word: Ints  # the place of its first word among all the words
    lengths: Ints  # the words of each text

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Ngrams":
        words = [plain_words(text) for text in texts]
        lengths = np.array([len(line) for line in words], dtype=np.intp)
        unigrams = np.fromiter(map(word_key, chain.from_iterable(words)), np.uint64, lengths.sum())
        text = np.repeat(np.arange(len(texts)), lengths)
        first = np.flatnonzero(text[:-1] == text[1:])
        bigrams = unigrams[first] << np.uint64(32) | unigrams[first + 1]
        word = np.concatenate([np.arange(len(unigrams)), first])
        return cls(np.concatenate([unigrams, bigrams]), text[word], word, lengths)

    @property
    def words(self) -> int:
        return int(self.lengths.sum())

    def count(self, sorted_keys: Keys) -> Ints:
        """How often each of these keys is used."""
        rows = find(sorted_keys, self.keys)
        return np.bincount(rows[rows >= 0], minlength=len(sorted_keys))
