"""Many summaries of one document, so that a sentence which they share is worked on only once."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from gistlab.text.ngrams import Ints


class Batch:
    """Texts with a sentence a line, as their distinct lines."""

    def __init__(self, texts: Sequence[str]) -> None:
        index: dict[str, int] = {}
        self.members = [[index.setdefault(line, len(index)) for line in text.split("\n")] for text in texts]
        self.lines, self.size = list(index), len(texts)
        self._line, sizes = flat(self.members)
        self._text = np.repeat(np.arange(self.size), sizes)

    def total(self, of_lines: NDArray) -> NDArray:
        """From a number for each line to the sum for each text."""
        return np.bincount(self._text, of_lines[self._line], self.size)

    def spread(self, values: NDArray, lengths: Ints) -> tuple[NDArray, Ints]:
        """From each line's `lengths` values to those of each text in turn, with the text that holds each."""
        sizes = lengths[self._line]
        shift = (lengths.cumsum() - lengths)[self._line] - (sizes.cumsum() - sizes)
        return values[np.arange(sizes.sum()) + np.repeat(shift, sizes)], np.repeat(self._text, sizes)


def flat(rows: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    """The rows end to end, and their lengths."""
    return np.fromiter(chain.from_iterable(rows), np.intp), np.fromiter(map(len, rows), np.intp)
