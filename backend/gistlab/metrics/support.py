"""Whether a source sentence supports a sentence that a model wrote.

Sharing most words is not enough: "A rose by 5% and B fell by 9%" shares every word of "A rose by 9%".
So a sentence is supported only if it follows the source's wording in order, adds nothing but small
words, and leaves out only whole clauses that do not negate, limit or attribute what is kept.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from gistlab.text.words import FUNCTION_WORDS, terms

_NUMBER = r"\d+(?:[.,]\d+)*"
_TOKEN = re.compile(rf"{_NUMBER}|[^\W\d]+|\S")
_PAUSES = frozenset(",;:().—\"'")
_SMALL = _PAUSES | {"the", "a", "an", "that", "also"}
_OPENS_CLAUSE = frozenset(",;:(—") | {"and", "but", "while", "whereas", "because", "since", "which", "by"}
# "t" is what remains of "n't".
_QUALIFIER = re.compile(
    r"(?:no|not|t|cannot|never|none|neither|nor|without|fail\w*|lack\w*|unlikely|false\w*|den[iy]\w*|doubt\w*"
    r"|if|unless|whether|when|only|except|until|provided|or|respectively|may|might|could|would|possib\w*"
    r"|hypothes\w*|assum\w*|suppos\w*|suggest\w*|propos\w*|speculat\w*|expect\w*|believ\w*|thought|predict\w*"
    r"|claim\w*|alleg\w*|argu\w*|sa(?:id|ys?)|told|according|estimat\w*)$"
)
# The end of an opening that may go: a clause of its own, or a report of what is then stated as fact.
_INTRODUCES = re.compile(
    r"(?:[,;]|\b(?:found|finds?|show(?:s|ed|n)?|(?:demonstrat|conclud|observ|not|discover|reveal|confirm)(?:e|s|es|ed)?"
    r"|known|clear) that)(?: the| an?)?$"
)
_SETS_SCOPE = re.compile(
    r"(?:in|among|of|for|at|on|under|with|after|before|during|between|from|by|within|compared|relative)\b"
    r"(?! (?:this|our|the present|conclusion|summary|addition|general|contrast|example|instance)\b)"
)


def numbers(text: str) -> set[str]:
    return set(re.findall(_NUMBER, text))


def nearest(sentence: str, among: Sequence[str]) -> int:
    """Which of the sentences shares the most words and word pairs with this one."""

    def units(text: str) -> set[object]:
        words = terms(text)
        return {*words, *pairwise(words)}

    wanted = units(sentence)
    return max(range(len(among)), key=lambda i: (len(wanted & units(among[i])), -len(among[i])))


def supports(source: str, sentence: str) -> bool:
    given, written = _tokens(source), _tokens(sentence)
    if not written or written[-1] in FUNCTION_WORDS:
        return False
    edits = SequenceMatcher(None, given, written, autojunk=False).get_opcodes()
    return all(
        kind == "equal" or (_SMALL.issuperset(written[c:d]) and _may_drop(given, a, b))
        for kind, a, b, c, d in edits
    )


def _tokens(text: str) -> list[str]:
    plain = text.lower().translate(str.maketrans("“”‘’–", "\"\"''-"))
    return _TOKEN.findall(plain.rstrip(" .!"))


def _may_drop(given: list[str], start: int, end: int) -> bool:
    dropped = given[start:end]
    if _SMALL.issuperset(dropped):
        return True
    if any(map(_QUALIFIER.match, dropped)):
        return False
    if start == 0:
        opening = " ".join(dropped)
        return bool(_INTRODUCES.search(opening)) and not _SETS_SCOPE.match(opening)
    if end == len(given):
        return dropped[0] in _OPENS_CLAUSE
    aside = dropped[0] == "(" and dropped[-1] == ")" and ")" not in dropped[:-1]
    comment = dropped[0] == "," and dropped[1] in ("which", "who", "a", "an", "including", "such")
    return aside or (comment and "," in (dropped[-1], given[end]))
