"""The geometry of printed pages: running headers, columns, lines and tables. It knows no PDF library.

Lengths are in points, `y` grows down the page, and an em is the size of the type.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise

from gistlab.text.lists import BULLET, ITEM_NUMBER
from gistlab.text.paragraphs import SENTENCE_END, tidy

_LABEL = re.compile(rf"{BULLET.pattern}|{ITEM_NUMBER.pattern}|[-–*o]|[\dA-Z][\d.]*|\[\d+\]")
_PAGE_NUMBER = re.compile(r"\W*(page )?(\d{1,4}|[ivx]+)( ?(of|/) ?\d+)?\W*", re.IGNORECASE)


@dataclass
class Piece:
    """Text on one baseline with no wide gap in it."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool

    @property
    def is_long(self) -> bool:
        """Whether it could be a whole line of a column, which a label or a cell seldom is."""
        return self.right - self.left > 11 * self.size

    def is_raised_over(self, other: "Piece") -> bool:
        return self.size < 0.9 * other.size and other.y - self.y > 0.15 * other.size


@dataclass(frozen=True, eq=False)
class Column:
    page: int
    left: float
    right: float


@dataclass
class Line(Piece):
    column: Column
    in_table: bool


def body_size(pages: list[list[Piece]]) -> float:
    """The size of the main text: the largest in wide use, since footnotes can outweigh it."""
    sizes: Counter[float] = Counter()
    for page in pages:
        for piece in page:
            sizes[piece.size] += len(piece.text) * (10 if piece.is_long else 1)
    return max(size for size, count in sizes.items() if count >= 0.5 * max(sizes.values()))


def find_lines(pages: list[list[Piece]], body: float) -> list[Line]:
    """The lines of all pages in reading order, without running headers, page numbers and line numbers."""
    lines = []
    for number, page in enumerate(_without_margins(pages, body)):
        for pieces in _columns(_without_line_numbers(page)):
            rights = sorted((piece.right for piece in pieces), reverse=True)
            # The longest few lines may stick out, as with a long address.
            column = Column(number, min(piece.left for piece in pieces), rights[len(rights) // 12])
            above = None
            for row in _rows(pieces):
                lines.append(above := _line(row, column, above))
    return lines


def _rows(pieces: list[Piece]) -> list[list[Piece]]:
    """The pieces by baseline, top to bottom and left to right."""
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.y):
        if rows and piece.y - rows[-1][0].y < 0.55 * min(piece.size, 1.5 * rows[-1][0].size):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def _outer_pieces(page: list[Piece], body: float) -> list[Piece]:
    """The pieces of the few rows at the top and at the bottom that stand apart from the rest."""
    rows = _rows(page)
    outer = []
    for side in (rows[:4], rows[::-1][:4]):
        for count, (row, inner) in enumerate(pairwise(side), 1):
            if abs(row[0].y - inner[0].y) > 1.6 * body:
                outer += [piece for row in side[:count] for piece in row]
                break
    return [piece for piece in (page if len(rows) == 1 else outer) if not _is_main_text(piece, body)]


def _is_main_text(piece: Piece, body: float) -> bool:
    """Whether a piece is a heading or a whole sentence of the body, even if other pages have its like."""
    sentence = piece.size == body and piece.is_long and SENTENCE_END.search(piece.text)
    return bool(sentence) or piece.size > 1.15 * body


def _without_margins(pages: list[list[Piece]], body: float) -> list[list[Piece]]:
    """Drop what stands at a height where page after page repeats the same words, numbers aside."""
    margins = [_outer_pieces(page, body) for page in pages]
    found: dict[tuple[int, str], set[int]] = {}
    for number, margin in enumerate(margins):
        for piece in margin:
            found.setdefault((round(piece.y), re.sub(r"\d+", "0", piece.text)), set()).add(number)
    heights = {y for (y, _), numbers in found.items() if len(numbers) >= max(2, 0.25 * len(pages))}
    furniture = {
        id(piece)
        for margin in margins
        for piece in margin
        if _PAGE_NUMBER.fullmatch(piece.text) or any(abs(piece.y - y) < 2 for y in heights)
    }
    return [[piece for piece in page if id(piece) not in furniture] for page in pages]


def _without_line_numbers(page: list[Piece]) -> list[Piece]:
    long = [piece for piece in page if piece.is_long]
    if not long:
        return page
    left, right = min(piece.left for piece in long), max(piece.right for piece in long)
    numbers = {id(p) for p in page if p.text.isdigit() and (p.right < left or p.left > right)}
    return [piece for piece in page if id(piece) not in numbers] if len(numbers) > len(long) / 2 else page


def _gutter(pieces: list[Piece]) -> float | None:
    """Where a second column starts: the commonest left edge of a line that has another line beside it."""
    long = sorted((piece for piece in pieces if piece.is_long), key=lambda piece: piece.y)
    edges = Counter(
        round(max(a.left, b.left))
        for a, b in pairwise(long)
        if b.y - a.y < a.size and (a.right < b.left or b.right < a.left)
    )
    if not edges:
        return None
    edge = max(edges, key=lambda edge: (edges[edge], -edge))
    before = [piece for piece in long if piece.left < edge - 1]
    # A line or two may be a wide space in running text, unless the rest of the page stops short of them.
    return edge if edges[edge] > 2 or sum(piece.right < edge for piece in before) > len(before) / 2 else None


def _columns(pieces: list[Piece]) -> list[list[Piece]]:
    """The page's columns in reading order. A row that crosses the gutter ends the columns above it."""
    gutter = _gutter(pieces)
    if gutter is None:
        return [pieces] if pieces else []

    def is_right(piece: Piece) -> bool:
        return piece.left > gutter - 3 * piece.size and piece.right > gutter

    starts = [piece.y for piece in pieces if -1 < piece.left - gutter < 3 * piece.size]
    wide: list[Piece] = []

    def crosses(row: list[Piece]) -> bool:
        first = row[0]
        if any(abs(y - first.y) < 0.8 * first.size for y in starts):  # At most, a line that sticks out.
            return False
        if any(not is_right(piece) and piece.right > gutter + piece.size for piece in row):
            wide.append(first)
            return True
        # The short last line of a wide paragraph.
        return bool(wide) and wide[-1].size == first.size and first.y - wide[-1].y < 1.5 * first.size

    columns = []
    for across, rows in groupby(_rows(pieces), crosses):
        band = [piece for row in rows for piece in row]
        sides = [piece for piece in band if not is_right(piece)], list(filter(is_right, band))
        columns += [band] if across or not all(sides) else _columns(sides[0]) + _columns(sides[1])
    return columns


def _line(row: list[Piece], column: Column, above: Line | None) -> Line:
    main = max(row, key=lambda piece: len(piece.text))
    left, right = row[0].left, max(piece.right for piece in row)
    # A cell's later lines stand close under its row, and do not span the column.
    wrapped_cell = (
        above is not None
        and above.in_table
        and main.y - above.y < 1.4 * main.size
        and (left > above.left + 4 * main.size or right - left < 0.5 * (column.right - column.left))
    )
    text = tidy(" ".join(piece.text for piece in row)) + ("\xad" if row[-1].text.endswith("\xad") else "")
    bold = all(piece.bold for piece in row)
    return Line(text, left, right, main.y, main.size, bold, column, wrapped_cell or _has_cells(row, column))


def _has_cells(row: list[Piece], column: Column) -> bool:
    """Whether a row has wide gaps, other than after a label or a stop, or those of justified text."""
    cells = row[1:] if _LABEL.fullmatch(row[0].text) else row
    spaces = [((b.left - a.right) / a.size, a.text) for a, b in pairwise(cells)]
    gaps = [gap for gap, before in spaces if gap > 3 or (gap > 0.7 and before[-1:] not in ".,:;!?")]
    if not gaps:
        return False
    justified = row[-1].right > column.right - row[-1].size and max(gaps) - min(gaps) < 0.15
    return max(gaps) > 3 or (not justified and (len(gaps) > 1 or gaps[0] > 1.3))
