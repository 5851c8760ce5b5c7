"""Removes citation markers and bracketed pointers to figures, and nothing that could be data.

The patterns ignore case and allow spaces around punctuation, so that they also serve tokenized text.
"""

import re
from collections.abc import Iterable
from functools import partial
from itertools import islice

pattern = partial(re.compile, flags=re.IGNORECASE)

EXHIBIT = r"(?:fig(?:ure)?s?|tables?|videos?|movies?|appendix|appendices|eq(?:uatio)?n?s?|box|refs?)"
MARKER = r"(?:\[ ?(?!(?:1[5-9]|20)\d\d ?\])[1-9]\d{0,5}(?: ?[,;–-] ?\d{1,6})* ?\]|@xcite\b)"

_FEWEST_CITATIONS = 3  # with fewer, "[3-9]" or "(Paris, 2015)" is not this document's way of citing
_LEAD_IN = r"\s*(?:(?:e\.g|i\.e|cf|see|also|reviewed in|for (?:a )?reviews?|for example)\b[ .,]*)*+"
_NAME = rf"(?:{EXHIBIT}|sections?|sect?s?|supp\w*|additional|extended|source|files?|data|materials?|methods)"
_LABEL = (
    r"(?:s?\d+[a-z]{0,2}\d?|[a-z]|[ivx]+|and|to|in|left|right|top|middle|bottom|upper|lower|panels?|inset"
    r"|red|green|blue|black|gr[ae]y|magenta|orange|arrows?|curves?|lines?|rows?|columns?|respectively)"
)
_POINTER = pattern(
    rf"{_LEAD_IN}(?:(?:above|below|(?:materials and )?methods)\s*"
    rf"|(?=.*(?:\d|\[|supp|\b[a-z]\b))(?:{EXHIBIT}|sections?|sect?s?|supp\w*|additional|extended)(?![a-z])"
    rf"(?:[\s.,'’′—–-]|\[[^\]]*\]|{_NAME}\b|{_LABEL}\b)*+)"
)
_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_AUTHOR_YEAR = pattern(
    rf"{_LEAD_IN}(?!.*\b(?:{_MONTHS}) ?, ?\d)"
    r"(?:(?:[^\W\d][\w'’.-]*+|&) ?){1,6}?(?:et al ?\.?[ ,]*|, ?)(?:19|20)\d\d[a-z]?\b"
    r"(?:[ ,]+(?:(?:19|20)\d\d[a-z]?|pp?\. ?[\d–-]+))*\s*"
)
_ASIDE = re.compile(r" ?\(([^()]{0,600})\)")
_BETWEEN_PARTS = re.compile(r";|(?<=[\d%]),(?= (?:see )?(?:Fig|Table))")
_CITING_MARKER = re.compile(rf"(?=[\[@])(?:(?<=[\s.,)])|(?<=\w\w)){MARKER}")
_MARKERS = re.compile(rf" ?{MARKER}(?: ?[,;–-]? ?{MARKER})*")
# After these, the marker is a word of the sentence ("as shown in [3]"), an index or a range of values.
_NEEDS_OBJECT = pattern(
    r"(?:^|\b\d+|\b(?:[a-z]|in|into|on|onto|over|within|by|of|from|to|see|with|and|is|was|refs?|range|interval"
    r"|ci|iqr))[ .:,=%]*$"
)
_MEASURE, _RANGE = re.compile(r"\b\d+ ?[^\s\d]+$"), re.compile(r" ?\[ ?\d+ ?[–-] ?\d+ ?\]")
# A raised number after the full stop, or PubMed's "( 12 )" before it.
_FINAL_NOTE = re.compile(
    r"(?<=[a-z]{4}\.)(?<!approx\.)[\d,–-]+$|(?<=[a-z]{3}) \( \d{1,3}(?: , \d{1,3})* \)(?= \.$)"
)
_EMPTY_ASIDE = pattern(rf" ?\({_LEAD_IN}\)")


class Citations:
    """The ways in which one document cites."""

    def __init__(self, text: str) -> None:
        self.by_number = _several(_CITING_MARKER.finditer(text))
        parts = (part for aside in _ASIDE.finditer(text) for part in aside[1].split(";"))
        self.by_author = "et al" in text and _several(part for part in parts if _is_author_year(part))

    def remove(self, sentence: str) -> str:
        if self.by_number and ("[" in sentence or "@" in sentence):
            sentence = _EMPTY_ASIDE.sub("", _MARKERS.sub(_drop_marker, sentence))
        if "(" in sentence:
            sentence = _ASIDE.sub(self._drop_pointers, sentence)
        may_have_note = not sentence.endswith(".") or sentence.endswith(") .")
        return (_FINAL_NOTE.sub("", sentence) if may_have_note else sentence).strip()

    def _drop_pointers(self, aside: re.Match[str]) -> str:
        parts = _BETWEEN_PARTS.split(aside[1])
        kept = [p for p in parts if not (_POINTER.fullmatch(p) or (self.by_author and _is_author_year(p)))]
        if len(kept) == len(parts):
            return aside[0]
        gap = " " if aside[1].startswith(" ") else ""
        return f" ({gap}{';'.join(kept).strip()}{gap})" if kept else ""


def _several(citations: Iterable[object]) -> bool:
    return len(list(islice(citations, _FEWEST_CITATIONS))) == _FEWEST_CITATIONS


def _drop_marker(marker: re.Match[str]) -> str:
    before = marker.string[max(0, marker.start() - 16) : marker.start()]
    is_data = _NEEDS_OBJECT.search(before) or (_MEASURE.search(before) and _RANGE.fullmatch(marker[0]))
    return marker[0] if is_data else ""


def _is_author_year(part: str) -> bool:
    return len(part) < 120 and _AUTHOR_YEAR.fullmatch(part) is not None
