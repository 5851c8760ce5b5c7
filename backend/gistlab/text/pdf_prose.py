"""Printed lines to paragraphs: where each begins, which are furniture, and which continue further on."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from gistlab.errors import InputError
from gistlab.text.abstract import LABEL
from gistlab.text.hyphens import unwrap
from gistlab.text.lists import BULLET, ITEM_NUMBER
from gistlab.text.paragraphs import FOOTNOTE, NOTE_LINE, SENTENCE_END, SOURCE_LINE, Paragraph
from gistlab.text.pdf_lines import Line, Piece, body_size, find_lines

_CAPTION = re.compile(
    r"(Fig(ure|\.)|Table|Chart|Exhibit) ?[A-Z]?[\dIVX][\d.-]*( ?[.:|]| ?[–—] ?[A-Z]| [A-Z]|$)"
)
_CONTENTS_ENTRY = re.compile(r"(\. ?){4,} ?(\d+|[ivx]+)$")
_PLAIN_ENDING = re.compile(r"\b[a-z]+ \w{3,}\.(?!\S)")  # of a sentence, and not of "Acme Inc."
_CUT_SHORT = re.compile(r"(,|-|\b(a|an|the|of|in|on|to|by|for|from|with|and|or|that|as|at))$")


@dataclass(eq=False)
class Block:
    """Lines that are set as one paragraph, or as a part of one."""

    lines: list[Line]

    @property
    def first(self) -> Line:
        return self.lines[0]

    @property
    def last(self) -> Line:
        return self.lines[-1]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def in_table(self) -> bool:
        return 2 * sum(line.in_table for line in self.lines) >= len(self.lines)

    @property
    def indent(self) -> float:
        return min(line.left - line.column.left for line in self.lines[:2])

    @property
    def is_prose(self) -> bool:
        """Whether it is running text, and not a heading, a label or a caption."""
        wraps = len(self.lines) > 1 and self.first.is_long
        running = SENTENCE_END.search(self.last.text) or (self.last.is_long and _is_full(self.last, ""))
        return bool(running or wraps) and not self.first.bold and not _CAPTION.match(self.first.text)


def find_paragraphs(pages: list[list[Piece]]) -> list[Paragraph]:
    body = body_size(pages)
    lines = [line for line in find_lines(pages, body) if line.text]
    _check_tables(blocks := _blocks(lines, body))
    by_page = groupby(blocks, lambda block: block.first.column.page)
    blocks = [block for _, page in by_page for block in _without_furniture(list(page), body)]
    blocks = _rejoin(blocks, body)
    texts = unwrap(["\n".join(line.text for line in block.lines) for block in blocks])
    return [Paragraph(text, indent=block.indent) for text, block in zip(texts, blocks, strict=True)]


def _check_tables(blocks: list[Block]) -> None:
    """A row's cells run together on each line, so tables are left out, and the rest may be only a title."""
    endings = Counter(block.in_table for block in blocks for _ in _PLAIN_ENDING.finditer(block.text))
    if endings[True] > max(3, 2 * endings[False]):
        raise InputError(
            "most of its sentences are in tables, so use its Word or HTML file, or paste the text."
        )


def _same_size(a: float, b: float, tolerance: float = 0.06) -> bool:
    return abs(a - b) < tolerance * max(a, b)


def _is_full(line: Line, following: str) -> bool:
    """Whether a line broke for lack of room. An indented line may have the same margin on its right."""
    word = len(following.partition(" ")[0]) + 5
    room = line.column.right - line.right - min(line.left - line.column.left, 4 * line.size)
    return room < 0.55 * line.size * word


def _blocks(lines: list[Line], body: float) -> list[Block]:
    steps = Counter(
        round((b.y - a.y) / body, 1)
        for a, b in pairwise(lines)
        if a.column is b.column and a.size == b.size == body and not SENTENCE_END.search(a.text)
        if a.is_long and not a.in_table
    )
    leading = max(steps, key=steps.__getitem__, default=1.2)
    blocks: list[Block] = []
    for line in lines:
        if blocks and _continues(blocks[-1], line, leading, body):
            blocks[-1].lines.append(line)
        else:
            blocks.append(Block([line]))
    return blocks


def _continues(block: Block, line: Line, leading: float, body: float) -> bool:
    """Whether a line belongs to the block straight above it."""
    above = block.last
    ended = bool(SENTENCE_END.search(above.text)) or above.text.endswith((":", ";"))
    full = _is_full(above, line.text)
    # In the middle of a sentence, code may be set a little smaller, and a superscript may push a line down.
    midway = full and not SENTENCE_END.search(above.text) and not above.bold
    if line.column is not above.column or not _same_size(line.size, above.size, 0.13 if midway else 0.06):
        return False
    heading = line.size > 1.1 * body or (above.bold and line.bold)
    if line.y - above.y > (leading + (0.4 if heading or midway else 0.2)) * line.size or FOOTNOTE.match(
        line.text
    ):
        return False
    if _is_item(line):  # Unless a sentence happens to wrap before "(2)" or a dash.
        return full and not ended and not _is_item(block.first) and line.text[0] in "–(0123456789"
    if heading:  # It breaks where its author likes.
        return full or not SENTENCE_END.search(above.text)
    if _reads_on(above, line) and not ended:
        return True
    indented = line.left > above.left + 0.6 * line.size and not _is_item(above)
    return full and not (ended and indented) and not (line.bold and ended)


def _reads_on(above: Line, line: Line) -> bool:
    """Whether a line opens as no paragraph would."""
    return line.text[0].islower() or (above.is_long and line.text[0] in "([" and not line.bold)


def _is_item(line: Line) -> bool:
    return bool(BULLET.match(line.text) or ITEM_NUMBER.match(line.text))


def _without_furniture(page: list[Block], body: float) -> Iterator[Block]:
    """A page without its tables, contents and small type. An abstract or a quotation in small type stays."""
    entries = [block for block in page if any(_CONTENTS_ENTRY.search(line.text) for line in block.lines)]
    main = [block for block in page if block.first.size > 0.93 * body]
    if entries and not any(block.is_prose for block in main if block not in entries):
        return
    in_notes = False
    for block in page:
        text = block.text
        if block in entries or block.in_table:
            continue
        if block in main or LABEL.match(text):
            in_notes = False
            yield block
            continue
        in_notes = in_notes or any(
            label.match(text) for label in (FOOTNOTE, SOURCE_LINE, NOTE_LINE, _CAPTION)
        )
        if not in_notes and block.is_prose and len(text.split()) >= 20 and not _at_foot(block.first, main):
            yield block


def _at_foot(line: Line, main: list[Block]) -> bool:
    """Whether small type ends a column of running text, as a footnote does."""
    column = [block for block in main if block.first.left < line.right and line.left < block.first.right]
    lowest = max(column, key=lambda block: block.last.y, default=None)
    under_text = any(block.is_prose for block in column)
    return lowest is not None and lowest.last.y < line.y and under_text and not lowest.first.bold


def _rejoin(blocks: list[Block], body: float) -> list[Block]:
    """Join the parts of a paragraph that the end of a column, a figure or a formula divides."""
    joined: list[Block] = []
    unfinished = None
    for block in blocks:
        if joined and _is_orphan(joined[-1], block, body):
            unfinished = joined[-1]
        if unfinished and _resumes(unfinished, block, adjacent=unfinished is joined[-1]):
            unfinished.lines += block.lines
            continue
        joined.append(block)
        in_body = _same_size(block.first.size, body)
        if block.is_prose and (in_body or (block.first.size < body and not _is_open(unfinished))):
            unfinished = block
    return joined


def _is_orphan(block: Block, following: Block, body: float) -> bool:
    """Whether a paragraph's first line ends a column. If ragged, only the next word shows it is full."""
    line, first = block.last, following.first
    plain = (
        line.is_long
        and not line.bold
        and _same_size(line.size, body)
        and not _CAPTION.match(block.first.text)
    )
    return plain and line.column is not first.column and _is_open(block) and _is_full(line, first.text)


def _is_open(block: Block | None) -> bool:
    return block is not None and not SENTENCE_END.search(block.last.text)


def _resumes(paragraph: Block, block: Block, adjacent: bool) -> bool:
    last, first = paragraph.last, block.first
    if not _same_size(last.size, first.size) or _is_item(first) or _CAPTION.match(first.text):
        return False
    if _reads_on(last, first):
        return _is_open(paragraph) and (block.is_prose or adjacent)
    runs_on = adjacent and _is_open(paragraph) and not first.bold
    if not (block.is_prose or runs_on) or not _is_full(last, first.text):
        return False
    if first.column is last.column:
        return (
            _is_open(paragraph) and not last.text.endswith(":") and _CUT_SHORT.search(last.text) is not None
        )
    indented = len(block.lines) > 1 and first.left > block.lines[1].left + 0.6 * first.size
    return not indented and (_is_open(paragraph) or adjacent)
