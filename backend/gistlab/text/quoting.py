"""Delimited lines as rows of cells. A stray quotation mark spoils its own row, and no other."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

Row = tuple[int, list[str], str]  # its first line from 0, its cells, and why they are unsure


def split_rows(lines: Iterator[str], delimiter: str, width: int, padded: bool) -> Iterator[Row]:
    """`width` is the header's. In a `padded` file, spaces stand around the delimiters."""
    dialect = _Dialect(delimiter, width, padded)
    taken: list[str] = []  # the lines of the row in hand
    again: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.pop() if again else next(lines, ""):
            taken.append(line)
            yield line

    number, reader = 0, dialect.reader(feed(), strict=not padded)
    while True:
        try:
            cells = next(reader)
            sound = not padded or dialect.is_sound(taken)
        except StopIteration:
            return
        except csv.Error:
            cells, sound = [], False
        if sound and ((len(taken) == 1 and len(cells) == width) or not dialect.are_rows(taken)):
            yield number, cells, ""
        else:
            if len(taken) > 1 and not sound:  # The last line may open a row of several.
                again.append(taken.pop())
                reader = dialect.reader(feed(), strict=not padded)
            sure = width > 2 or not sound  # With two columns, a text with a tab in each line looks the same.
            yield from ((n, *dialect.alone(line, sure)) for n, line in enumerate(taken, number))
        number += len(taken)
        taken.clear()


class _Dialect(NamedTuple):
    delimiter: str
    width: int
    padded: bool

    def reader(self, lines: Iterable[str], strict: bool) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=self.padded, strict=strict)

    def is_sound(self, lines: list[str]) -> bool:
        """As the strict reader judges, but that a space may follow a closing mark."""
        if not any('"' in line for line in lines):
            return True
        closed = (re.sub(rf'" +(?=[{self.delimiter}\r\n]|$)', '"', line) for line in lines)
        with suppress(csv.Error):
            return bool(list(self.reader(closed, strict=True)))
        return False

    def are_rows(self, lines: list[str]) -> bool:
        """Many programs join cells with tabs and quote nothing, so that a quotation mark is only text."""
        return self.delimiter == "\t" and all(
            line.count("\t") == self.width - 1 > 0 and line[0] != "\t" for line in lines if line.strip()
        )

    def alone(self, line: str, may_be_unquoted: bool) -> tuple[list[str], str]:
        cells = next(self.reader([line], strict=False))
        if not line.strip() or (len(cells) == self.width and self.is_sound([line])):
            return cells, ""
        if may_be_unquoted and self.are_rows([line]):
            return line.rstrip("\r\n").split("\t"), ""
        return cells, "its quotation marks do not pair up."
