"""Restores the capitals and spacing that some training files have lost, for a model of cased prose."""

import math
import re
from functools import lru_cache
from typing import Any

_WORD = re.compile(r"(?<![\w'’])[a-z]+(?:\.[a-z]\b)*")
_INNER_CAPITAL = re.compile(r"[a-z,] [A-Z]")
_OPENING = re.compile(r'(?:^"|[.!?]" "?|(?<=[a-z]{3})[.!?] ")[a-z]')  # a sentence's, beside a quotation mark
_SPACING = [
    (re.compile(r'" ([^"]*?) "'), r'"\1"'),
    (re.compile(r"(?<=\w) ' (?=(?:m|ll|d|re|ve|s|t)\b)"), "'"),
    (re.compile(r"(?<=[($£]) | (?=[)%])|(?<=\d:) (?=\d\d\b)|(?<=s) (?=' )"), ""),
]


class Casing:
    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer, self.spelling = tokenizer, lru_cache(maxsize=None)(self._spelling)

    def restore(self, text: str) -> str:
        """A text that has capitals inside its sentences stays as it is."""
        if _INNER_CAPITAL.search(text):
            return text
        for pattern, mended in _SPACING:
            text = pattern.sub(mended, text)
        text = _WORD.sub(lambda word: self.spelling(word[0]), text)
        return _OPENING.sub(lambda opening: opening[0].upper(), text)

    def _spelling(self, word: str) -> str:
        """A BPE vocabulary lists its commonest tokens first, so the usual spelling has the lowest ids."""

        def rarity(form: str) -> float:
            return sum(
                math.log(2 + token) for token in self.tokenizer.encode(" " + form, add_special_tokens=False)
            )

        return min((word, word.title(), word.upper()), key=rarity)
