"""What the readers of PDF, Word, HTML and Markdown share once they have found a file's paragraphs."""

import re
from collections.abc import Iterable

from gistlab.text.hyphens import without_ligatures
from gistlab.text.lists import BULLET
from gistlab.text.sentences import CLOSERS, STOPS

ITEM = "• "  # opens a list item, whatever its own bullet was
SENTENCE_END = re.compile(f"[{STOPS}…][{CLOSERS}]*$")
SOURCE_LINE = re.compile(r"Sources? ?:", re.IGNORECASE)
NOTE_LINE = re.compile(r"Notes? ?[:.]", re.IGNORECASE)
FOOTNOTE = re.compile(r"[⁰¹²³⁴⁵⁶⁷⁸⁹]+(\s|[A-Z“\"][A-Za-z ]|http)")
_FURNITURE_HEADING = re.compile(r"(table of )?contents|(list of )?(figures|tables)|footnotes", re.IGNORECASE)
_AXIS_LABELS = re.compile(r"[\d%]{30}")  # A chart copied as text has its ticks run together.

_NOTE_MARK = re.compile(r"[\[(]?[\d*∗†‡§¶][\d*∗†‡§¶,–\s-]*[\])]?|\[[\w ]+\]|,")
_EXPONENT = re.compile(r"[-−–]?\d+")
_BASE = re.compile(r"(^|\s|(?<![\w.,])(\d|10)|(?<![^\W\d])(?<!['’])([^\W\d]|[kcmnµμ]m|ft))$")
_STRAY_MARK = re.compile(r" [⁰¹²³⁴-⁹]+(?!\w)")
_RAISED = str.maketrans("0123456789-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻")

_CHARACTERS = {
    **dict.fromkeys([*range(0x09), *range(0x0E, 0x1C), 0x7F, 0xAD, 0x200B, 0x2060, 0xFEFF, 0xFFFC], ""),
    **dict.fromkeys([0x2010, 0x2011], "-"),
}


def superscript(before: str, raised: str) -> str:
    """Raised text after `before`: m² keeps its exponent, 21st its ending, and a note's mark goes."""
    mark = raised.strip()
    if _EXPONENT.fullmatch(mark) and _BASE.search(before[-8:]):
        return raised.translate(_RAISED)
    return raised.replace(mark, "") if _NOTE_MARK.fullmatch(mark) else raised


def tidy(text: str) -> str:
    """One line with single spaces, and without ligatures or invisible characters."""
    return " ".join(without_ligatures(text).translate(_CHARACTERS).split())


def join_paragraphs(paragraphs: Iterable[str]) -> str:
    """The paragraphs, a blank line apart, without those whose wording shows them to be furniture."""
    kept = []
    under_figure = False
    for text in map(tidy, paragraphs):
        bullet = BULLET.match(text)
        text = _STRAY_MARK.sub("", text[bullet.end() :] if bullet else text)
        if not any(character.isalpha() for character in text):
            continue
        under_figure = bool(SOURCE_LINE.match(text) or (under_figure and NOTE_LINE.match(text)))
        chart = _AXIS_LABELS.search(text) and not SENTENCE_END.search(text)
        if not (under_figure or chart or FOOTNOTE.match(text) or _FURNITURE_HEADING.fullmatch(text)):
            kept.append(ITEM + text if bullet else text)
    return "\n\n".join(kept)
