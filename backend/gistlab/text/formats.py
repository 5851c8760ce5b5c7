"""The table of dataset formats. A new one is one function and one entry in `FORMATS`."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from gistlab.errors import InputError
from gistlab.text.rows import (
    Columns,
    Rows,
    field_name,
    json_lines,
    json_values,
    opens_with_array,
    opens_with_object,
    unpacking,
)
from gistlab.text.sheets import csv_rows, excel_rows, parquet_rows


class Format(NamedTuple):
    label: str
    rows: Callable[[Path, Columns], Rows]
    is_table: bool = False  # it has a column for each field, and so may be a sheet of systems or of answers


def _line_rows(path: Path, columns: Columns) -> Rows:
    """JSON lines, or an array under the wrong name."""
    return json_values(path) if opens_with_array(path) else json_lines(path)


def _json_rows(path: Path, columns: Columns) -> Rows:
    """A .json file, which may be JSON lines, or keep its records in a list under some key."""
    for place, row in json_lines(path) if opens_with_object(path) else json_values(path):
        fields = row if isinstance(row, dict) else {}
        is_record = any(value and field_name(name) in columns.needed for name, value in fields.items())
        lists = [
            member
            for member in (() if is_record else fields.values())
            if member and isinstance(member, list) and isinstance(member[0], dict)
        ]
        for record in lists[0] if len(lists) == 1 else [row]:
            yield "" if lists else place, record


FORMATS = {
    ".jsonl": Format("JSON", _line_rows),
    ".ndjson": Format("JSON", _line_rows),
    ".json": Format("JSON", _json_rows),
    ".txt": Format("JSON", _line_rows),
    ".csv": Format("CSV", csv_rows, is_table=True),
    ".tsv": Format("CSV", csv_rows, is_table=True),
    ".xlsx": Format("Excel", excel_rows, is_table=True),
    ".xlsm": Format("Excel", excel_rows, is_table=True),
    ".parquet": Format("Parquet", parquet_rows, is_table=True),
}


def suffix_of(path: Path) -> str:
    """In lower case, and without ".gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def sheet_rows(path: Path, known: Collection[str], needed: Sequence[str]) -> Rows:
    """A table's rows. A file whose name is not that of a table is read as CSV."""
    if suffix_of(path) in (".xls", ".ods", ".numbers"):
        raise InputError("this kind of spreadsheet cannot be read, so save it as .xlsx or CSV.")
    named = FORMATS.get(suffix_of(path))
    with unpacking():
        yield from (named.rows if named and named.is_table else csv_rows)(path, Columns(known, needed))
