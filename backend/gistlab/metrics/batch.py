"""ROUGE for many summaries of one document at once. A sentence that they share is worked on only once."""

from collections.abc import Iterator, Sequence
from dataclasses import fields

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from gistlab.metrics.rouge import LONGEST_SKIP, Rouge, common_places, tokenize
from gistlab.text.ngrams import Ints
from gistlab.text.words import in_other_script

METRICS = tuple(field.name for field in fields(Rouge))

Units = tuple[Ints, Ints]  # a key for each use of a unit, zero if the reference lacks a token; and its text


class Batch:
    """Texts with a sentence a line, as their distinct lines."""

    def __init__(self, texts: Sequence[str]) -> None:
        index: dict[str, int] = {}
        self.members = [[index.setdefault(line, len(index)) for line in text.split("\n")] for text in texts]
        self.lines, self.size = list(index), len(texts)
        self._line = np.array([line for lines in self.members for line in lines], np.intp)
        self._text = np.repeat(np.arange(self.size), [len(lines) for lines in self.members])
        self._uses = csr_array((np.ones(len(self._line)), (self._text, self._line)))

    def total(self, of_lines: NDArray) -> NDArray[np.float64]:
        """From a row for each line to the sum for each text."""
        return self._uses @ of_lines

    def spread(self, values: NDArray, lengths: Ints) -> tuple[NDArray, Ints]:
        """From each line's `lengths` values to those of each text in turn, with the text that holds each."""
        sizes = lengths[self._line]
        shift = (lengths.cumsum() - lengths)[self._line] - (sizes.cumsum() - sizes)
        return values[np.arange(sizes.sum()) + np.repeat(shift, sizes)], np.repeat(self._text, sizes)


def rouge_of_batch(summaries: Batch, references: Sequence[str]) -> NDArray[np.float64]:
    """[summary, metric, precision recall F1]. Of several references, each metric takes its best."""
    any_script = any(map(in_other_script, references))
    scores = np.array([_against(summaries, reference, any_script) for reference in references])
    return np.take_along_axis(scores, scores[..., 2:].argmax(0)[None], 0)[0]


def _against(summaries: Batch, reference: str, any_script: bool) -> NDArray[np.float64]:
    lines = [tokenize(line, any_script) for line in reference.split("\n")]
    numbers: dict[str, int] = {}
    wanted = np.array([numbers.setdefault(t, len(numbers) + 1) for line in lines for t in line], np.intp)
    written = [tokenize(line, any_script) for line in summaries.lines]
    known = np.array([numbers.get(token, 0) for line in written for token in line], np.intp)
    tokens, text = summaries.spread(known, np.array([len(line) for line in written], np.intp))

    base, overlaps = len(numbers) + 1, []
    for (keys, holder), (wanted_keys, _) in zip(
        _units(tokens, text, base), _units(wanted, np.zeros_like(wanted), base), strict=True
    ):
        distinct, most = np.unique(wanted_keys, return_counts=True)
        counts = _counts(keys, holder, distinct, summaries.size)
        overlaps.append((counts, most, np.bincount(holder, minlength=summaries.size), len(wanted_keys)))

    hits, start = np.zeros((len(written), len(wanted))), 0
    for line in lines:
        found = common_places(line, written)
        rows = [row for row, places in enumerate(found) for _ in places]
        hits[rows, [start + place for places in found for place in places]] = 1
        start += len(line)
    holder, place = summaries.total(hits).nonzero()
    on_a_subsequence = _counts(wanted[place], holder, np.arange(1, base), summaries.size)
    unigrams, _, sizes, reference_size = overlaps[0]
    overlaps.insert(METRICS.index("rougeLsum"), (unigrams, on_a_subsequence, sizes, reference_size))
    return np.stack([_scores(*overlap) for overlap in overlaps], 1)


def _units(tokens: Ints, text: Ints, base: int) -> Iterator[Units]:
    """Those of ROUGE-1, ROUGE-2 and ROUGE-SU4."""
    pairs = []
    for gap in range(1, LONGEST_SKIP + 2):
        first = np.flatnonzero(text[:-gap] == text[gap:])
        one, other = tokens[first], tokens[first + gap]
        pairs.append(((one * base + other) * (one * other > 0), text[first]))
        if gap == 1:
            pairs.append((one, text[first]))
    yield tokens, text
    yield pairs[0]
    yield np.concatenate([keys for keys, _ in pairs]), np.concatenate([holder for _, holder in pairs])


def _counts(keys: Ints, text: Ints, distinct: Ints, texts: int) -> Ints:
    """[text, key]"""
    shared = np.flatnonzero(np.isin(keys, distinct))
    cells = text[shared] * len(distinct) + np.searchsorted(distinct, keys[shared])
    return np.bincount(cells, minlength=texts * len(distinct)).reshape(texts, len(distinct))


def _scores(counts: Ints, most: Ints, sizes: Ints, reference_size: int) -> NDArray[np.float64]:
    overlap = np.minimum(counts, most).sum(1)
    precision, recall = overlap / np.maximum(sizes, 1), overlap / max(reference_size, 1)
    f1 = 2 * precision * recall / np.where(overlap, precision + recall, 1)
    return np.stack([precision, recall, f1], 1)
