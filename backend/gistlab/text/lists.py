"""Keeps a list's items from being read without the words that introduce them.

"Keep a dog." says the opposite of "The tenant must not: 1. Keep a dog."
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gistlab.text.hyphens import on_one_line
from gistlab.text.layout import BULLETS
from gistlab.text.sentences import Span, is_finished
from gistlab.text.words import count_words

BULLET = re.compile(rf"[{BULLETS}]\s*|[-–*]\s+")
ITEM_NUMBER = re.compile(r"\(?(?:\d{1,2}(?:\.\d+)*|[A-Za-z]|[ivx]+)[.)](?:\s+|$)")
_ITEM = re.compile(f"{BULLET.pattern}|{ITEM_NUMBER.pattern}")
# Outside a list, this opens a name such as "E. coli", or is a formula's number.
_NO_MARKER = re.compile(r"\(?(?:[A-Z]|\d+\.\d)")
_REVERSES = re.compile(
    r"\b(?:not?|never|cannot|unless|if|except\w*|exclu\w+|prohibit\w*|forbid\w*|ban\w*|avoid\w*|myths?|false\w*"
    r"|alleg\w+|claim\w*|hypothes\w+|assum\w+|options?|either)\b|n['’]t\b",
    re.IGNORECASE,
)
MOST_JOINED_WORDS = 90


class Unit(NamedTuple):
    text: str  # on one line, without a bullet or number
    span: Span
    dependent: bool = False  # an item or quotation that means something else without its lead-in


def units(text: str, spans: list[Span], lists: bool) -> Iterator[Unit]:
    """The sentences, and with `lists`, each short list joined to its lead-in as one."""
    lines = list(map(Unit, on_one_line([text[start:end] for start, end in spans]), spans))
    if not lists:
        yield from lines
        return
    at = 0
    while at < len(lines):
        lead, end = lines[at], at + 1
        while lead.text.endswith(":") and end < len(lines) and _continues(text, lines, at, end):
            end += 1
        items, at = lines[at + 1 : end], end
        if not items:
            # Unfinished, a numbered line may be a heading, which a bulleted one is not.
            yield _alone(lead) if BULLET.match(lead.text) or is_finished(lead.text) else lead
        elif sum(count_words(line.text) for line in (lead, *items)) <= MOST_JOINED_WORDS:
            joined = "; ".join(_bare(item.text).rstrip(".;,") for item in items)
            yield _alone(Unit(f"{lead.text} {joined}", (lead.span[0], items[-1].span[1])))
        else:
            yield lead
            reverses = _REVERSES.search(lead.text) is not None
            yield from (_item(i)._replace(dependent=reverses or _bare(i.text)[:1].islower()) for i in items)


def is_item(text: str) -> bool:
    return _ITEM.match(text) is not None


def _continues(text: str, lines: list[Unit], lead: int, at: int) -> bool:
    """Whether a sentence opens an item of the list, or goes on with one."""
    same_line = "\n" not in text[lines[at - 1].span[1] : lines[at].span[0]]
    if at > lead + 1:
        return same_line or is_item(lines[at].text)
    return is_item(lines[at].text) and not re.match(r"[B-HJ-Z]\.", lines[at].text)  # an initial


def _bare(item: str) -> str:
    return item[marker.end() :] or item if (marker := _ITEM.match(item)) else item


def _item(unit: Unit) -> Unit:
    return unit._replace(text=finished(_bare(unit.text)))


def _alone(unit: Unit) -> Unit:
    return unit._replace(text=finished(unit.text)) if _NO_MARKER.match(unit.text) else _item(unit)


def finished(text: str) -> str:
    return text if is_finished(text) else text.rstrip(";,") + "."
