"""Stemmed ROUGE (Lin, 2004). ROUGE-1, 2 and Lsum equal rouge-score's; SU4 counts as ROUGE-1.5.5 does.

Those see only digits and the letters a to z. Against a reference in another script, all words count.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise

from gistlab.errors import InputError
from gistlab.text.limits import MAX_WORD_PAIRS
from gistlab.text.stems import stem
from gistlab.text.words import count_words, in_other_script, terms

Tokens = Sequence[str]

_TOKEN = re.compile("[a-z0-9]+")
LONGEST_SKIP = 4


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, overlap: float, summary_size: float, reference_size: float) -> "Score":
        if not overlap:
            return cls(0.0, 0.0, 0.0)
        precision, recall = overlap / summary_size, overlap / reference_size
        return cls(precision, recall, 2 * precision * recall / (precision + recall))


@dataclass(frozen=True)
class Rouge:
    rouge1: Score
    rouge2: Score
    rougeLsum: Score
    rougeSU4: Score


def rouge(summary: str, reference: str | Sequence[str]) -> Rouge:
    """Both texts have a sentence a line. Of several references, each metric takes its best."""
    texts = [summary, *reference] if isinstance(reference, list | tuple) else [summary, reference]
    if len(texts) < 2 or not all(isinstance(text, str) for text in texts):
        raise InputError("ROUGE needs a summary and at least one reference, each as a string.")
    if count_words(summary) * max(count_words(str(text)) for text in texts[1:]) > MAX_WORD_PAIRS:
        raise InputError(
            f"The summary's words times the reference's are more than ROUGE's limit of {MAX_WORD_PAIRS:,}."
        )
    return Rouge(*(Scorer(metric, reference)(summary) for metric in _UNITS))


class Scorer:
    """One metric against fixed references, which are counted once for any number of summaries."""

    def __init__(self, metric: str, references: str | Sequence[str]) -> None:
        self.metric = metric
        texts = [references] if isinstance(references, str) else references
        self.any_script = any(map(in_other_script, texts))
        self.references = [(lines, self._count(lines)) for lines in map(self._lines, texts)]

    def __call__(self, summary: str) -> Score:
        lines = self._lines(summary)
        units = self._count(lines)
        scores = []
        for reference_lines, reference_units in self.references:
            wanted = _union_lcs(reference_lines, lines) if self.metric == "rougeLsum" else reference_units
            overlap = sum(min(units[unit], wanted[unit]) for unit in units.keys() & wanted.keys())
            scores.append(Score.of(overlap, units.total(), reference_units.total()))
        return max(scores, key=lambda score: score.f1)

    def _lines(self, text: str) -> list[Tokens]:
        return [tokenize(line, self.any_script) for line in text.split("\n")]

    def _count(self, lines: list[Tokens]) -> Counter:
        return _UNITS[self.metric](list(chain.from_iterable(lines)))


def script_notes(references: Sequence[str], summary: str = "") -> list[str]:
    """What to tell whoever reads the scores of these texts."""
    if any(map(in_other_script, references)):
        return [
            "The reference is not in Latin letters, so ROUGE counts its own words, or in Chinese, Japanese "
            "and Thai its characters. The rouge-score package would ignore them, and its scores differ."
        ]
    if references and in_other_script(summary):
        return ["The summary and the reference are in different scripts, so ROUGE means little."]
    return []


def oracle_sentence(sentence: str, among: Sequence[str]) -> int:
    """Which of the sentences has the highest ROUGE-1 + ROUGE-2 F1 with this one."""
    scorers = Scorer("rouge1", sentence), Scorer("rouge2", sentence)
    return max(range(len(among)), key=lambda i: sum(score(among[i]).f1 for score in scorers))


@lru_cache(maxsize=4096)  # a curve's summaries are made of the same few sentences
def tokenize(line: str, any_script: bool = False) -> Tokens:
    return tuple(terms(line) if any_script else map(stem, _TOKEN.findall(line.lower())))


def _skip_bigrams_and_unigrams(tokens: Tokens) -> Counter:
    # ROUGE-1.5.5 counts a unigram only where a skip-bigram starts, and so never the last word.
    pairs = (zip(tokens, tokens[gap:], strict=False) for gap in range(1, LONGEST_SKIP + 2))
    return Counter(chain(tokens[:-1], *pairs))


_UNITS: dict[str, Callable[[Tokens], Counter]] = {
    "rouge1": Counter,
    "rouge2": lambda tokens: Counter(pairwise(tokens)),
    "rougeLsum": Counter,
    "rougeSU4": _skip_bigrams_and_unigrams,
}


def _union_lcs(reference: list[Tokens], summary: list[Tokens]) -> Counter:
    """The reference's tokens that lie on a longest common subsequence with some summary sentence."""
    return Counter(line[i] for line in reference for i in set(chain(*common_places(line, summary))))


def common_places(line: Tokens, others: Sequence[Tokens]) -> list[list[int]]:
    """For each of the others, the places in `line` of a longest common subsequence."""
    places: dict[str, int] = {}
    for place, token in enumerate(line):
        places[token] = places.get(token, 0) | 1 << place
    return [_lcs(line, places, other) for other in others]


def _lcs(line: Tokens, places: dict[str, int], other: Tokens) -> list[int]:
    """Places in `line`, with ties broken as rouge-score breaks them.

    A column of the usual table is one integer, with a zero bit where the length grows (Hyyrö, 2004).
    """
    column = full = (1 << len(line)) - 1
    steps = []
    for matches in map(places.get, other):
        if matches:
            grown = column & matches
            column = (column + grown | column - grown) & full
            steps.append((matches, ~column))
        elif steps and steps[-1][0]:  # further tokens that match nothing change nothing
            steps.append((0, ~column))
    found, left = [], full
    for matches, grows in reversed(steps):
        # Go up the column, to the first row that matches or at which the length grows.
        if not (row := ((matches | grows) & left).bit_length()):
            break
        if matches >> (row - 1) & 1:
            found.append(row := row - 1)
        left = (1 << row) - 1
    return found
