"""Whether a source sentence supports a sentence that a model wrote.

Sharing most words is not enough: "A rose by 5% and B fell by 9%" shares every word of "A rose by 9%".
So a sentence is supported only if it follows the source's wording in order, adds no word, and leaves
out only clauses of a few known kinds, which do not negate, limit or attribute what is kept.
"""

import re
from difflib import SequenceMatcher

import numpy as np
from scipy.sparse import csr_array

from gistlab.text.ngrams import Ints, Ngrams, find
from gistlab.text.words import FUNCTION_WORDS

# A figure is one token, with a leading point, a ratio's colon or an accountant's brackets.
_TOKEN = re.compile(r"[$£€]\(\d[\d.,]*\)|\.?\d+(?:[.,:]\d+)*|[^\W\d]+|\S")
_PLAIN = str.maketrans("“”‘’–", "\"\"''-")
_PUNCTUATION = frozenset(".,;:!()[]\"'`")
_SLIGHT = frozenset({",", "also"})
_QUALIFIER = re.compile(
    r"\b(?:no|not|cannot|never|none|neither|nor|without|fail\w*|lack\w*|unlikely|false\w*|den[iy]\w*|doubt\w*"
    r"|if|unless|whether|when|only|except\w*|exclu\w+|until|provided|or|respectively|may|might|could|would"
    r"|possib\w*|hypothes\w*|assum\w*|suppos\w*|suggest\w*|propos\w*|speculat\w*|expect\w*|believ\w*|thought"
    r"|predict\w*|claim\w*|alleg\w*|argu\w*|contend\w*|sa(?:id|ys?)|told|according|estimat\w*|wrong\w*"
    r"|untrue|disput\w*|together)\b|n ' t\b"
)
_OWN_WORK = r"(?:th(?:is|ese|e)|our)(?: present| current)? (?:study|paper|work|report|results|findings|data)"
_OPENING = re.compile(
    rf"(?:(?:in {_OWN_WORK}|in conclusion|in summary|overall|here)(?: ,)?(?: |$))?"
    rf"(?:(?:we|{_OWN_WORK})(?: have| has| also)* (?:found|finds?|show(?:s|ed|n)?"
    r"|(?:demonstrat|conclud|observ|reveal|confirm)(?:e|s|es|ed)?) that)?"
)
_CLOSING = re.compile(r"(?:;|, (?:while|whereas|which|and|but|with|including|such as))(?: \S+){3,}")
_COMMENT = re.compile(r", (?:which|who|an?|including|such as) [^,]+")
_FIGURES = re.compile(r"\( (?:\w+|[^()]*\d[^()]*) \)")  # an abbreviation or statistics, in brackets


def nearest(texts: Ngrams, among: Ngrams) -> Ints:
    """For each text, the sentence that shares most of its words and word pairs; of equals, the shortest."""
    keys = np.unique(texts.keys)

    def holds(uses: Ngrams) -> csr_array:
        rows = find(keys, uses.keys)
        places = uses.text[rows >= 0], rows[rows >= 0]
        return csr_array((np.ones(len(places[0])), places), shape=(len(uses.lengths), len(keys))).sign()

    return ((holds(texts) @ holds(among).T).toarray() - 1e-6 * among.lengths).argmax(1)


def wording(sentence: str) -> tuple[str, ...]:
    """Its words, figures and signs, which two copies share however they are spaced, cased and punctuated."""
    return tuple(token for token in _tokens(sentence) if token not in _PUNCTUATION)


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower().translate(_PLAIN).rstrip(" .!"))


def supports(source: str, sentence: str) -> bool:
    given, written = _tokens(source), _tokens(sentence)
    if not written or written[-1] in FUNCTION_WORDS:
        return False
    edits = SequenceMatcher(None, given, written, autojunk=False).get_opcodes()
    return all(
        kind == "equal" or (_SLIGHT.issuperset(written[c:d]) and _may_drop(given, a, b))
        for kind, a, b, c, d in edits
    )


def _may_drop(given: list[str], start: int, end: int) -> bool:
    dropped = " ".join(given[start:end])
    if _SLIGHT.issuperset(given[start:end]):
        return True
    if _QUALIFIER.search(dropped):
        return False
    if start == 0:
        return bool(_OPENING.fullmatch(dropped))
    if _FIGURES.fullmatch(dropped):
        return True
    if end == len(given):
        in_a_list = "," in given[max(0, start - 4) : start]  # "men, women, and children"
        return bool(_CLOSING.fullmatch(dropped)) and not in_a_list
    return "," in (given[end - 1], given[end]) and bool(_COMMENT.fullmatch(dropped.removesuffix(" ,")))
