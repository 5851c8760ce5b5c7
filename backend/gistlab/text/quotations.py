"""Keeps a block quotation from being read as the author's own words.

Its lines open with ">", as in mail and as the readers write it, or are indented under "She wrote:".
"""

import re
from bisect import bisect
from collections.abc import Iterable
from itertools import groupby

from gistlab.text.lists import MOST_JOINED_WORDS, Unit, finished, is_item
from gistlab.text.sentences import Span, is_finished
from gistlab.text.words import count_words

QUOTE = "> "

# ">50%" is a comparison, and so is a single ">" that happens to open a line in the middle of a sentence.
_MARKED = re.compile(
    r"^>(?![=\d.$£€−-])(?:(?<![\w,]\n>)(?<![\w,][ \r]\n>)|(?=.*\n>)).*(?:\n(?:\s*\n)?>.*)*", re.MULTILINE
)
_MARKS = re.compile(r"^>(?: ?>)*", re.MULTILINE)
_INDENTED = re.compile(r"^([^\s>].*:)\r?\n((?:\s*\n(?: {4}|\t)[^\S\n]*+\S.*+)+)(?!\n.*\S)", re.MULTILINE)
# The second group are also an author's words ("member states must:"), except straight before the colon.
_REPORTING = re.compile(
    r"\b(?<![Ww]e )(?<!\bI )(?:(?:said|says|wrote|writes|told|claimed|allege[sd]|argue[sd]|asserted|declared"
    r"|stated|replied|testified|puts? it|quot(?:e|ed|ing)|[Aa]ccording to|[Ii]n a statement|tweeted)\b[^.]*"
    r"|states|claims?|asserts|declares|explain(?:s|ed)|noted|observe[sd]|reads?|posted):\s*$"
)
_IN_MARKS = re.compile(r'["“]?([^"“”]*)["”]?')


def introduces_quotation(lead_in: str, indented: str) -> bool:
    """Authors indent their own words too, so the lead-in must say that these are another's."""
    return (
        bool(_REPORTING.search(lead_in[-200:])) and is_finished(indented) and not is_item(indented.lstrip())
    )


def find_quotations(text: str) -> list[Span]:
    marked = [block.span() for block in _MARKED.finditer(text)]
    indented = [block.span(2) for block in _INDENTED.finditer(text) if introduces_quotation(*block.groups())]
    return sorted(marked + indented)


def without_marks(text: str, blocks: list[Span]) -> str:
    """At the same offsets. The first mark becomes a line break, so that no sentence runs into a block."""
    parts, done = [], 0
    for start, end in blocks:
        parts += [text[done:start], "\n", _MARKS.sub(lambda marks: " " * len(marks[0]), text[start:end])[1:]]
        done = end
    return "".join(parts) + text[done:]


def attributed(units: Iterable[Unit], blocks: list[Span]) -> list[Unit]:
    """With a short quotation joined to its lead-in, and each sentence of any other in quotation marks."""

    def block_of(unit: Unit) -> int:
        number = bisect(blocks, unit.span[0], key=lambda block: block[0])
        return number if number and unit.span[0] < blocks[number - 1][1] else 0

    runs = [(number, list(run)) for number, run in groupby(units, block_of)]
    own = sum(_words(run) for number, run in runs if not number) if blocks else 0
    # In a forwarded message, the quotation is what there is to summarize.
    dependent = 4 * own > sum(_words(run) for number, run in runs if number)
    kept: list[Unit] = []
    for number, run in runs:
        if not number:
            kept += run
        elif kept and kept[-1].text.endswith(":") and _words([kept[-1], *run]) <= MOST_JOINED_WORDS:
            lead, words = kept.pop(), _in_marks(" ".join(finished(unit.text) for unit in run))
            kept.append(lead._replace(text=f"{lead.text} {words}", span=(lead.span[0], run[-1].span[1])))
        else:
            kept += [Unit(_in_marks(unit.text), unit.span, dependent or unit.dependent) for unit in run]
    return kept


def _words(units: list[Unit]) -> int:
    return sum(count_words(unit.text) for unit in units)


def _in_marks(text: str) -> str:
    return f"“{bare[1] if (bare := _IN_MARKS.fullmatch(text)) else text}”"
