"""What the readers of PDF, Word, HTML and Markdown share once they have found a file's paragraphs."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gistlab.text.formulas import UNREAD
from gistlab.text.hyphens import without_ligatures
from gistlab.text.lists import BULLET, is_item
from gistlab.text.quotations import QUOTE, introduces_quotation
from gistlab.text.sentences import CLOSERS, STOPS, is_finished
from gistlab.text.symbols import without_spaced_marks
from gistlab.text.words import count_letters, count_words

ITEM = "• "  # opens a list item, whatever its own bullet was
SENTENCE_END = re.compile(f"[{STOPS}…][{CLOSERS}]*$")
SOURCE_LINE = re.compile(r"Sources? ?:", re.IGNORECASE)
NOTE_LINE = re.compile(r"Notes? ?[:.]", re.IGNORECASE)
_ISOTOPE = r"(?:¹[²³].I|[³⁴]He|[⁰¹²³⁴-⁹]+(?!(?:A[nst]?|By|Cf|He|I[dfnt]?|No|O[fn]|To|We)\b)[A-Z][a-z]?)\b"
FOOTNOTE = re.compile(rf"(?!{_ISOTOPE})[⁰¹²³⁴-⁹]+(\s|[A-Z“\"][A-Za-z ]|http)")
_CREDIT = re.compile(
    r"http|www\.|\b(?:data|calculat|analys[ie]s|estimates|based on|adapted|compiled|created|authors?\b)",
    re.IGNORECASE,
)
_FURNITURE_HEADING = re.compile(r"(table of )?contents|(list of )?(figures|tables)|footnotes", re.IGNORECASE)
_AXIS_LABELS = re.compile(r"[\d%]{30}")  # A chart copied as text has its ticks run together.
_FEWEST_WORDS = 6
_INDENT = 10  # points

_CHARACTERS = {
    **dict.fromkeys([*range(0x09), *range(0x0E, 0x1C), 0x7F, 0xAD, 0x200B, 0x2060, 0xFEFF, 0xFFFC], ""),
    **dict.fromkeys([0x2010, 0x2011], "-"),
}


class Paragraph(NamedTuple):
    text: str
    quoted: bool = False
    boxed: bool = False  # in a table, a text box or a block of code
    indent: float = 0  # in points


def tidy(text: str) -> str:
    """One line with single spaces, and without ligatures or invisible characters."""
    return " ".join(without_ligatures(text).translate(_CHARACTERS).split())


def is_clause(text: str) -> bool:
    """Whether it says something, where a label's value would only name something."""
    words = text.split()
    return len(words) >= _FEWEST_WORDS and 3 * sum(word.islower() for word in words) > 2 * len(words)


def unboxed(paragraphs: Iterable[Paragraph]) -> list[Paragraph]:
    """Without what is boxed, unless that holds over a quarter of the prose: then the boxes are its layout."""
    found = [p for p in paragraphs if not p.boxed or _is_prose(p.text.strip()) or _is_of_list(p.text.strip())]
    boxed = sum(count_words(p.text) for p in found if p.boxed and _is_prose(p.text.strip()))
    rest = [p for p in found if not p.boxed]
    return found if boxed and 3 * boxed > sum(count_words(p.text) for p in rest) else rest


def join_paragraphs(paragraphs: Iterable[Paragraph]) -> str:
    """The paragraphs, a blank line apart, without those whose wording shows them to be furniture."""
    tidied = (p._replace(text=text) for p in paragraphs if (text := tidy(p.text)))
    found = list(_with_indented_quotations(tidied))
    # Verses and clauses are numbered as footnotes are, but make up nearly all of their text.
    numbered = 4 * sum(len(p.text) for p in found if FOOTNOTE.match(p.text)) > 3 * sum(
        len(p.text) for p in found
    )
    kept = []
    under_figure = False
    for paragraph in found:
        bullet = BULLET.match(text := paragraph.text)
        text = without_spaced_marks(text[bullet.end() :] if bullet else text)
        if not any(character.isalpha() for character in text.replace(UNREAD, "")):
            continue
        under_figure = _is_credit(text) or (under_figure and bool(NOTE_LINE.match(text)))
        chart = _AXIS_LABELS.search(text) and not SENTENCE_END.search(text)
        footnote = FOOTNOTE.match(text) and not numbered
        if not (under_figure or chart or footnote or _FURNITURE_HEADING.fullmatch(text)):
            kept.append(QUOTE * paragraph.quoted + ITEM * bool(bullet) + text)
    return "\n\n".join(kept)


def _is_prose(text: str) -> bool:
    return count_words(text) >= _FEWEST_WORDS and is_finished(text) and 2 * count_letters(text) > len(text)


def _is_of_list(text: str) -> bool:
    return text.endswith(":") or is_item(text)


def _is_credit(text: str) -> bool:
    return bool(
        SOURCE_LINE.match(text) and (_CREDIT.search(text) or not (is_clause(text) and _is_prose(text)))
    )


def _with_indented_quotations(paragraphs: Iterable[Paragraph]) -> Iterator[Paragraph]:
    lead, inside = Paragraph(""), False
    for paragraph in paragraphs:
        indented = paragraph.indent > lead.indent + _INDENT
        inside = indented and (inside or introduces_quotation(lead.text, paragraph.text))
        lead = lead if inside else paragraph
        yield paragraph._replace(quoted=True) if inside else paragraph
