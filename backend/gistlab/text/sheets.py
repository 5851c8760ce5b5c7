"""The rows of CSV, Excel and Parquet tables, each as a mapping from the header's names."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from gistlab.errors import InputError
from gistlab.text.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES, too_large_unpacked
from gistlab.text.office import opening_archive
from gistlab.text.quoting import split_rows
from gistlab.text.rows import (
    TOO_LARGE,
    BadRow,
    Columns,
    Rows,
    cell_text,
    field_name,
    open_bytes,
    open_text,
    read_lines,
)

_TITLE_LINES = 30
_PARQUET_BATCH = 32  # rows


def _check_header(header: list[str], columns: Columns) -> None:
    names = [name for name in map(field_name, header) if name in columns.known or (name and columns.distinct)]
    if not any(name in columns.needed for name in names):
        raise InputError(f"it has no header row with a column named any of {', '.join(columns.needed)}.")
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f'it has two columns named "{repeated}".')


def excel_rows(path: Path, columns: Columns) -> Rows:
    """The sheet whose header has most of the `known` names, with each formula's saved value."""
    import openpyxl

    with open_bytes(path) as stream:
        if len(data := stream.read(MAX_UNPACKED_BYTES + 1)) > MAX_UNPACKED_BYTES:
            raise too_large_unpacked()
    with (
        opening_archive(io.BytesIO(data), "it is damaged, has a password, or is not an Excel file."),
        closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book,
    ):
        sheets = [_Sheet.of(sheet, columns) for sheet in book.worksheets if sheet.sheet_state == "visible"]
        best = max(sheets, key=lambda sheet: sheet.known)
        _check_header(best.header, columns)
        if len(rivals := [f'"{sheet.title}"' for sheet in sheets if sheet.known == best.known]) > 1:
            raise InputError(
                f"its sheets {' and '.join(rivals[:2])} both hold a table, so join them or keep one."
            )
        for number, cells in _unmerged(best.rows, book[best.title]):
            yield from _under_header(f"row {number}", best.header, cells)


class _Sheet(NamedTuple):
    title: str
    header: list[str]
    known: int  # how many of its names are
    rows: Iterator[tuple[int, list[str]]]  # under the header, with their numbers

    @classmethod
    def of(cls, sheet: Any, columns: Columns) -> "_Sheet":
        sheet.reset_dimensions()  # Some programs state them wrongly, which would drop rows.
        rows = (list(map(_shown, row)) for row in sheet.rows)
        opening = list(islice(rows, _TITLE_LINES)) or [[]]
        known = [sum(field_name(cell) in columns.known for cell in row) for row in opening]
        above = known.index(max(known))
        under = enumerate(chain(opening[above + 1 :], rows), above + 2)
        return cls(sheet.title, [cell.strip() for cell in opening[above]], known[above], under)


def _shown(cell: Any) -> str:
    """With the zeros and the prefix that a format such as "P-"000 puts before a whole number."""
    text = cell_text(cell.value)
    if "_x" in text:
        from openpyxl.utils.escape import unescape

        return unescape(text)
    is_whole = text.isdecimal() and cell.data_type == "n"
    if is_whole and cell.has_style and (form := re.fullmatch(r'((?:"[^"]*"|\\.)*)(0+)', cell.number_format)):
        return re.sub(r'["\\]', "", form[1]) + text.zfill(len(form[2]))
    return text


def _unmerged(rows: Iterator[tuple[int, list[str]]], sheet: Any) -> Iterator[tuple[int, list[str]]]:
    """A cell that is merged down several rows is in each of them that has anything of its own."""
    from openpyxl.utils import column_index_from_string

    with sheet._get_source() as source:  # openpyxl gives the merges only of a sheet that it holds whole.
        found = re.findall(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"', source.read())
    merges: dict[int, dict[int, int]] = {}  # the last row, by the first row and the column from 0
    for letters, first, end in found:
        merges.setdefault(int(first), {})[column_index_from_string(letters.decode()) - 1] = int(end)
    above: dict[int, tuple[int, str]] = {}
    for number, cells in rows:
        above = {column: held for column, held in above.items() if held[0] >= number}
        if above and "".join(cells).strip():
            cells += [""] * (max(above) + 1 - len(cells))
            for column, (_, text) in above.items():
                cells[column] = text
        above |= {n: (last, cells[n]) for n, last in merges.get(number, {}).items() if n < len(cells)}
        yield number, cells


def _under_header(place: str, header: list[str], cells: list[str], fault: str = "") -> Rows:
    if len(cells) < len(header):
        cells += [""] * (len(header) - len(cells))
    elif len(cells) > len(header) and "".join(cells[len(header) :]).strip():
        fault = fault or f"it has {len(cells)} cells, but the header has {len(header)}."
    if fault:
        error = BadRow(fault)
        error.sure = {header[0]: cells[0]} if len(cells[0].split()) == 1 else {}
        yield place, error
    elif "".join(cells).strip() and (cells[0].strip() != header[0] or [*map(str.strip, cells)] != header):
        yield place, dict(zip(header, cells, strict=False))


def csv_rows(path: Path, columns: Columns) -> Rows:
    """The rows under the header: the early line that has most `known` names, one of them among `needed`."""
    csv.field_size_limit(MAX_FILE_BYTES)
    with open_text(path) as file:
        lines = map(_whole_line, read_lines(file))
        opening = list(islice(lines, _TITLE_LINES))
        if not "".join(opening).strip():
            return
        above, delimiter = _find_header(opening, columns.known)
        padded = f"{delimiter} " in opening[above]
        header = _cells(opening[above], delimiter)
        _check_header(header, columns)
        rest = chain(opening[above + 1 :], lines)
        for number, cells, fault in split_rows(rest, delimiter, len(header), padded):
            yield from _under_header(f"line {above + 2 + number}", header, cells, fault)


def _whole_line(line: str | InputError) -> str:
    if isinstance(line, InputError):
        raise line
    return line


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _find_header(lines: list[str], known: Collection[str]) -> tuple[int, str]:
    """The number of lines above the header, and its delimiter."""
    names = {
        (above, delimiter): sum(field_name(cell) in known for cell in _cells(line, delimiter))
        for above, line in enumerate(lines)
        for delimiter in ",;\t|"
    }
    return max(names, key=names.__getitem__)


def parquet_rows(path: Path, columns: Columns) -> Rows:
    import pyarrow
    import pyarrow.parquet

    with open_bytes(path) as file:
        try:
            table = pyarrow.parquet.ParquetFile(file)
            _check_header(table.schema_arrow.names, columns)
            groups: list[Any] = list(map(table.metadata.row_group, range(table.num_row_groups)))
            if any(group.total_byte_size > MAX_FILE_BYTES * max(group.num_rows, 1) for group in groups):
                raise InputError(TOO_LARGE)
            batches = table.iter_batches(batch_size=_PARQUET_BATCH)
            rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="lossy"))
            for number, row in enumerate(rows, 1):
                yield f"row {number}", row
        except (pyarrow.ArrowException, OSError) as error:
            raise InputError("it is damaged, or is not a Parquet file.") from error
