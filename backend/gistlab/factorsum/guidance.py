"""The table of content guidances, and what each makes an n-gram worth.

A worth has a row for each n-gram and a column for each use of it: what the summary gains by that use.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import gammainc

from gistlab.factorsum.features import Floats
from gistlab.factorsum.predictor import TYPICAL_LENGTH, USES
from gistlab.factorsum.source import Source
from gistlab.text.ngrams import Keys, Ngrams, is_bigram, is_functional
from gistlab.text.words import count_words

# These were tuned on validation documents.
_BIGRAM_WEIGHT = 2.0  # beside a unigram's 1
_FUNCTIONAL_WEIGHT = 0.3  # at full weight, empty sentences win on their "the" and "of"
_SHARPNESS = 1.5  # one likely word beats several unlikely ones
_VIEWS_RAISE = 0.75  # of the odds, for each time that one round of views uses an n-gram
_VIEWS_SHARE = 0.15  # of the consensus
_MOST_EMPHASIS = 36.0  # how many times more a word counts in a short guidance text than in a typical one
_KEYWORD_USES = 4


@dataclass(frozen=True)
class Texts:
    """The texts that a guidance may follow, where they are known."""

    own: str | None = None
    advisor: str | None = None
    reference: str | None = None


Known = Literal["own", "advisor", "reference"]
# What to do when a guidance's text is not known.
MISSING = {
    "advisor": "The advisor's line appears once the model has written its summary.",
    "own": "Type your own text or keywords in the sidebar.",
    "reference": "Paste a reference in the sidebar.",
}


@dataclass(frozen=True)
class Guidance:
    label: str
    about: str
    # What it starts from: the `predicted` worth, the `consensus`, or nothing but the `views`' sentences.
    base: str = "predicted"
    reads: Known | None = None  # it is given this one of the `Texts`, and no other
    # The text that it adds, from the source, the text that it reads and the budget.
    steer: Callable[[Source, str, int], str] = lambda source, read, budget: read
    strength: float = 0.075  # what each word of that text is worth
    in_paper: bool = True

    def text(self, source: Source, texts: Texts, budget: int) -> str | None:
        """None if what it reads is not known."""
        read = getattr(texts, self.reads) if self.reads else ""
        return None if read is None else self.steer(source, read, budget)


def lead(source: Source, read: str, budget: int) -> str:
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
    "lead": Guidance("Lead", "Steered towards the document's opening.", steer=lead),
    "advisor": Guidance("Advisor", "Steered towards another model's summary.", reads="advisor"),
    "own": Guidance("Your words", "Steered towards your own text or keywords.", reads="own"),
    "reference": Guidance(
        "Reference",
        "Steered towards the reference, so its score is not a fair one.",
        reads="reference",
        strength=0.25,
    ),
}


def reads(name: str | None) -> Known | None:
    """The text that the guidance of this name reads, if there is such a guidance."""
    return GUIDANCES[name].reads if name in GUIDANCES else None


def importance(keys: Keys) -> Floats:
    """The factor on each n-gram's worth, under any guidance."""
    by_order = np.where(is_bigram(keys), _BIGRAM_WEIGHT, 1)
    return (by_order * np.where(is_functional(keys), _FUNCTIONAL_WEIGHT, 1)).astype(np.float32)[:, None]


def raised(source: Source, predicted: Floats, views: Sequence[str], rounds: float) -> Floats:
    """The predicted probabilities, with higher odds for what the views say."""
    said = Ngrams.of(views).count(source.keys) / max(rounds, 1)
    factor = (1 + _VIEWS_RAISE * np.minimum(said, 4))[:, None].astype(np.float32)
    return predicted * factor / (1 + predicted * (factor - 1))


def predicted_worth(source: Source, predicted: Floats, views: Sequence[str], rounds: float) -> Floats:
    return raised(source, predicted, views, rounds) ** _SHARPNESS


def consensus(source: Source, views: Sequence[str]) -> Floats:
    """The chance of k uses, if a summary drew its n-grams at random from the views and the document."""
    rate = np.bincount(source.rows, minlength=len(source.keys)) / max(source.ngrams.words, 1)
    if (said := Ngrams.of(views)).words:
        rate += _VIEWS_SHARE * (said.count(source.keys) / said.words - rate)
    rates, row = np.unique(rate, return_inverse=True)
    return gammainc(np.arange(1, USES + 1), TYPICAL_LENGTH * rates[:, None]).astype(np.float32)[row]


def steering(keys: Keys, text: str) -> Floats:
    """What a guidance text adds, at strength 1. A few keywords pull hard, and on several sentences."""
    guide = Ngrams.of(text.split("\n"))
    counts = guide.count(keys) * ~is_functional(keys)
    emphasis = min(TYPICAL_LENGTH / max(guide.words, 1), _MOST_EMPHASIS)
    uses = counts * min(max(emphasis / 3, 1), _KEYWORD_USES)
    return (emphasis * (uses[:, None] >= np.arange(1, USES + 1))).astype(np.float32)


def unigram_overlap(keys: Keys, guide: Ngrams) -> Floats:
    """The worth whose sum is ROUGE-1's overlap with a text, as the paper's energy needs."""
    counts = guide.count(keys) * ~is_bigram(keys)
    return (counts[:, None] > np.arange(counts.max(initial=1))).astype(np.float32)
