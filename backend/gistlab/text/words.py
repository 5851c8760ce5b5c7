"""Words as a word processor counts them, and the stemmed terms by which texts are compared."""

import re

from gistlab.text.stems import stem

_LETTERS_AND_DIGITS = re.compile(r"[^\W_]+")

FUNCTION_WORDS = frozenset(
    """a about after also an and any are as at be been before being between both but by can did do does
    during each for from had has have he her here his how however i if in into is it its of on one or other
    our s she so some such than that the their them then there these they this those through thus to was we
    were what when where which while who will with within you""".split()  # noqa: SIM905
)


def count_words(text: str) -> int:
    """The number of runs of characters between spaces."""
    return len(text.split())


def plain_words(text: str) -> list[str]:
    """Lower-cased runs of letters and digits, in any script."""
    return _LETTERS_AND_DIGITS.findall(text.lower())


def terms(text: str) -> list[str]:
    """The stems of the plain words. On English text these are ROUGE's tokens."""
    return [stem(word) for word in plain_words(text)]


def content_terms(text: str) -> frozenset[str]:
    """The stems of the words other than "of", "the" and their like."""
    return frozenset(stem(word) for word in plain_words(text) if word not in FUNCTION_WORDS)
