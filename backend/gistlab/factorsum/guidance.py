"""The table of content guidances, and what each makes an n-gram worth.

A worth has a row for each n-gram and a column for each use of it: what the summary gains by that use.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammainc

from gistlab.factorsum.features import Floats
from gistlab.factorsum.predictor import TYPICAL_LENGTH, USES
from gistlab.factorsum.source import Source
from gistlab.text.ngrams import Keys, Ngrams, is_bigram
from gistlab.text.words import FUNCTION_WORDS, count_words

BIGRAM_WEIGHT = 2.0  # beside a unigram's 1
_VIEWS_RAISE = 0.3  # of the odds, for each time that one round of views uses an n-gram
_VIEWS_SHARE = 0.3  # of the consensus
_STEERING = 0.25  # what a use is worth in a guidance text of typical length
_MOST_EMPHASIS = 16.0  # how much more it can be worth in a short one
_KEYWORD_USES = 4


@dataclass(frozen=True)
class Texts:
    """The texts that a guidance may follow, where they are known."""

    own: str | None = None
    advisor: str | None = None
    reference: str | None = None


@dataclass(frozen=True)
class Guidance:
    label: str
    about: str
    # What it starts from: the `predicted` worth, the `consensus`, or nothing but the `views`' sentences.
    base: str = "predicted"
    # The text that it adds, from the source, the known texts and the budget. None if that is not known.
    text: Callable[[Source, Texts, int], str | None] = lambda source, texts, budget: ""
    in_paper: bool = True


def lead(source: Source, texts: Texts, budget: int) -> str:
    """The fewest opening sentences that reach the budget."""
    opening = []
    for sentence in source.document.sentences:
        if budget <= 0:
            break
        opening.append(sentence.text)
        budget -= count_words(sentence.text)
    return "\n".join(opening)


GUIDANCES = {
    "predicted": Guidance(
        "Predicted", "The words that a small learned advisor expects a good summary to use.", in_paper=False
    ),
    "consensus": Guidance(
        "Consensus",
        "What the document and its views repeat, with nothing learned.",
        "consensus",
        in_paper=False,
    ),
    "none": Guidance("None", "The views' sentences, chosen by the budget alone.", "views"),
    "lead": Guidance("Lead", "Steered towards the document's opening.", text=lead),
    "advisor": Guidance(
        "Advisor", "Steered towards another model's summary.", text=lambda _, texts, __: texts.advisor
    ),
    "own": Guidance(
        "Your words", "Steered towards your own text or keywords.", text=lambda _, texts, __: texts.own
    ),
    "reference": Guidance(
        "Reference",
        "Steered towards the reference, so its score is not a fair one.",
        text=lambda _, texts, __: texts.reference,
    ),
}


def raised_by_views(source: Source, predicted: Floats, views: Sequence[str], rounds: float) -> Floats:
    """The predicted probabilities, with higher odds for what the views say."""
    said = Ngrams.of(views).count(source.keys) / max(rounds, 1)
    factor = (1 + _VIEWS_RAISE * np.minimum(said, 4))[:, None].astype(np.float32)
    return predicted * factor / (1 + predicted * (factor - 1))


def consensus(source: Source, views: Sequence[str]) -> Floats:
    """The chance of k uses, if a summary drew its n-grams at random from the views and the document."""
    rate = np.bincount(source.rows, minlength=len(source.keys)) / max(source.ngrams.words, 1)
    if (said := Ngrams.of(views)).words:
        rate += _VIEWS_SHARE * (said.count(source.keys) / said.words - rate)
    rates, row = np.unique(rate, return_inverse=True)
    return gammainc(np.arange(1, USES + 1), TYPICAL_LENGTH * rates[:, None]).astype(np.float32)[row]


def steering(keys: Keys, text: str) -> Floats:
    """What a guidance text adds. A few keywords pull as hard as a whole summary, and on several sentences."""
    guide = Ngrams.of(text.split("\n"))
    counts = guide.count(keys) * (Ngrams.of(sorted(FUNCTION_WORDS)).count(keys) == 0)
    emphasis = min(TYPICAL_LENGTH / max(guide.words, 1), _MOST_EMPHASIS)
    uses = counts * min(max(emphasis / 3, 1), _KEYWORD_USES)
    return (_STEERING * emphasis * (uses[:, None] >= np.arange(1, USES + 1))).astype(np.float32)


def unigram_overlap(keys: Keys, guide: Ngrams) -> Floats:
    """The worth whose sum is ROUGE-1's overlap with a text, as the paper's energy needs."""
    counts = guide.count(keys) * ~is_bigram(keys)
    return (counts[:, None] > np.arange(counts.max(initial=1))).astype(np.float32)
