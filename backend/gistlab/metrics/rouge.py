"""Stemmed ROUGE (Lin, 2004). ROUGE-1, 2 and Lsum equal rouge-score's; SU4 counts as ROUGE-1.5.5 does.

Those see only digits and the letters a to z. Against a reference in another script, all words count.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gistlab.errors import InputError
from gistlab.metrics.batch import Batch, flat
from gistlab.metrics.subsequence import Tokens, common_places
from gistlab.text.limits import MAX_WORD_PAIRS
from gistlab.text.ngrams import Ints
from gistlab.text.stems import stem
from gistlab.text.words import count_words, in_other_script, terms

_TOKEN = re.compile("[a-z0-9]+")
_ACCENTED = re.compile("[À-ÖØ-öø-ɏḀ-ỿ]")
_LONGEST_SKIP = 4

Units = tuple[Ints, Ints]  # a key for each use of a unit, zero if the reference lacks a token; and its text


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Rouge:
    rouge1: Score
    rouge2: Score
    rougeLsum: Score
    rougeSU4: Score


METRICS = tuple(field.name for field in fields(Rouge))


def rouge(summary: str, reference: str | Sequence[str]) -> Rouge:
    """Both texts have a sentence a line. Of several references, each metric takes its best."""
    texts = [summary, *reference] if isinstance(reference, list | tuple) else [summary, reference]
    if len(texts) < 2 or not all(isinstance(text, str) for text in texts):
        raise InputError("ROUGE needs a summary and at least one reference, each as a string.")
    if count_words(summary) * max(count_words(str(text)) for text in texts[1:]) > MAX_WORD_PAIRS:
        raise InputError(
            f"The summary's words times the reference's are more than ROUGE's limit of {MAX_WORD_PAIRS:,}."
        )
    scores = rouge_of_batch(Batch([summary]), [str(text) for text in texts[1:]])
    return Rouge(*(Score(*score) for score in scores[0].tolist()))


def rouge_of_batch(
    summaries: Batch, references: Sequence[str], metrics: Sequence[str] = METRICS
) -> NDArray[np.float64]:
    """[summary, metric, precision recall F1]. Of several references, each metric takes its best."""
    any_script = any(map(in_other_script, references))
    comparisons = (_Comparison(summaries, reference, any_script) for reference in references)
    scores = np.array([np.stack([one.score(metric) for metric in metrics], 1) for one in comparisons])
    return np.take_along_axis(scores, scores[..., 2:].argmax(0)[None], 0)[0]


def unigram_and_bigram_f1(summaries: Sequence[str], reference: str) -> NDArray[np.float64]:
    """[summary, ROUGE-1 ROUGE-2]"""
    return rouge_of_batch(Batch(summaries), [reference], METRICS[:2])[..., 2]


def oracle_sentence(sentence: str, among: Sequence[str]) -> int:
    """Which of the sentences has the highest ROUGE-1 + ROUGE-2 F1 with this one."""
    return int(unigram_and_bigram_f1(among, sentence).sum(1).argmax())


def from_overlap(overlap: NDArray, sizes: ArrayLike, reference_size: int) -> NDArray[np.float64]:
    """Precision, recall and F1, along a new last axis."""
    precision, recall = overlap / np.maximum(sizes, 1), overlap / max(reference_size, 1)
    f1 = 2 * precision * recall / np.where(overlap, precision + recall, 1)
    return np.stack([precision, recall, f1], -1)


def script_notes(references: Sequence[str], summary: str = "") -> list[str]:
    """What to tell whoever reads the scores of these texts."""
    if any(map(in_other_script, references)):
        return [
            "The reference is not in Latin letters, so ROUGE counts its own words, or in Chinese, Japanese "
            "and Thai its characters. The rouge-score package would ignore them, and its scores differ."
        ]
    if references and in_other_script(summary):
        return ["The summary and the reference are in different scripts, so ROUGE means little."]
    if any(20 * len(_ACCENTED.findall(text)) > count_words(text) + 40 for text in references):
        return [
            "As in the rouge-score package, accented letters are ignored and break their words, so these "
            "scores match words that differ. Do not compare them with English ones."
        ]
    return []


@lru_cache(maxsize=4096)  # a curve's summaries are made of the same few sentences
def tokenize(line: str, any_script: bool = False) -> Tokens:
    return tuple(terms(line) if any_script else map(stem, _TOKEN.findall(line.lower())))


class _Comparison:
    """Summaries against one reference. Its tokens are numbered from 1, and any other token is 0."""

    def __init__(self, summaries: Batch, reference: str, any_script: bool) -> None:
        self.summaries = summaries
        self.lines = [tokenize(line, any_script) for line in reference.split("\n")]
        self.written = [tokenize(line, any_script) for line in summaries.lines]
        numbers: dict[str, int] = {}
        self.wanted = np.array([numbers.setdefault(t, len(numbers) + 1) for t in chain(*self.lines)], np.intp)
        self.used = summaries.spread(*flat([[numbers.get(t, 0) for t in line] for line in self.written]))
        self.base = len(numbers) + 1

    def score(self, metric: str) -> NDArray[np.float64]:
        keys, text = self._units(metric, *self.used)
        wanted, _ = self._units(metric, self.wanted, np.zeros_like(self.wanted))
        distinct, most = np.unique(wanted, return_counts=True)
        if metric == "rougeLsum":
            most = self._counts(*self._union_lcs(), distinct)
        overlap = np.minimum(self._counts(keys, text, distinct), most).sum(1)
        return from_overlap(overlap, np.bincount(text, minlength=self.summaries.size), len(wanted))

    def _units(self, metric: str, tokens: Ints, text: Ints) -> Units:
        def pairs(gap: int) -> Units:
            first = np.flatnonzero(text[:-gap] == text[gap:])
            one, other = tokens[first], tokens[first + gap]
            return (one * self.base + other) * (one * other > 0), text[first]

        if metric == "rouge2":
            return pairs(1)
        if metric == "rougeSU4":
            # ROUGE-1.5.5 counts a unigram only where a skip-bigram starts, and so never the last word.
            starts = np.flatnonzero(text[:-1] == text[1:])
            parts = [(tokens[starts], text[starts]), *map(pairs, range(1, _LONGEST_SKIP + 2))]
            return np.concatenate([keys for keys, _ in parts]), np.concatenate([of for _, of in parts])
        return tokens, text

    def _union_lcs(self) -> Units:
        """The reference's tokens that lie on a longest common subsequence with one of a summary's lines."""
        hit, start = np.zeros((self.summaries.size, len(self.wanted)), bool), 0
        for line in self.lines:
            place, text = self.summaries.spread(*flat(common_places(line, self.written)))
            hit[text, start + place] = True
            start += len(line)
        text, place = hit.nonzero()
        return self.wanted[place], text

    def _counts(self, keys: Ints, text: Ints, distinct: Ints) -> Ints:
        """[summary, key]"""
        shared, texts = np.flatnonzero(np.isin(keys, distinct)), self.summaries.size
        cells = text[shared] * len(distinct) + np.searchsorted(distinct, keys[shared])
        return np.bincount(cells, minlength=texts * len(distinct)).reshape(texts, len(distinct))
