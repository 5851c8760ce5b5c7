"""What a table of a page or a Word file holds, judged from the text of its cells."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from gistlab.text.sentences import is_finished
from gistlab.text.words import count_words

_LAYOUT_CELL_WORDS = 100
_LABEL_WORDS = 10
_DISOWNING = re.compile(
    r"(?:\b(?:myths?|misconceptions?|rumou?rs?|allegations?|quot(?:es?|ations?))"
    r"|^(?:the |false )?(?:fiction|false|claims?))\W*$",  # and not "Insurance claims"
    re.IGNORECASE,
)


class Cell(NamedTuple):
    boxed: bool  # unless its table only lays out prose, as in older pages and in forms
    quoted: bool  # under or beside a label such as "Myth"
    label: str  # its row's, such as "Drug A: ", without which its sentence would seem to hold for all


def judge_cells(
    rows: list[list[Any]], text: Callable[[Any], str], has_header: bool
) -> Iterator[tuple[Any, Cell]]:
    texts = [[_opening(text(cell)) for cell in row] for row in rows]
    boxed = has_header or all(count_words(cell) < _LAYOUT_CELL_WORDS for row in texts for cell in row)
    heads = dict(enumerate(texts[0] if texts and all(map(_is_label, texts[0])) else []))
    for row, written in zip(rows, texts, strict=True):
        label = written[0].rstrip(":") if written and _is_label(written[0]) else ""
        for column, cell in enumerate(row):
            quoted = any(map(_DISOWNING.search, (label, heads.get(column, ""))))
            shown = boxed and column and any(map(str.isalpha, label))
            yield cell, Cell(boxed, quoted, f"{label}: " if shown else "")


def _opening(cell: str) -> str:
    """Enough to judge it by. A cell may hold the rest of the page, as when its table is left unclosed."""
    return " ".join(cell.split(maxsplit=_LAYOUT_CELL_WORDS)[:_LAYOUT_CELL_WORDS])


def _is_label(cell: str) -> bool:
    return count_words(cell) <= _LABEL_WORDS and not is_finished(cell)
