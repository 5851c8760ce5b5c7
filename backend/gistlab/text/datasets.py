"""Datasets as a stream of records, from gistlab's own form and from those of the field's benchmarks."""

import ast
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from gistlab.errors import InputError
from gistlab.text.files import naming
from gistlab.text.limits import check_document
from gistlab.text.rows import (
    GZIP_ERRORS,
    Rows,
    cell_text,
    field_name,
    json_lines,
    json_values,
    opens_with_array,
    opens_with_object,
    parquet_rows,
    sheet_rows,
    unpacking,
)

# The fields that may hold each part of a record. The first that a record has is used.
ID_FIELDS = ("id", "article_id")
SOURCE_FIELDS = ("document", "documents", "article_text", "article", "report", "text")
REFERENCE_FIELDS = ("references", "reference", "abstract_text", "abstract", "summary")
_FIELDS = {*ID_FIELDS, *SOURCE_FIELDS, *REFERENCE_FIELDS, "summaries"}


@dataclass(frozen=True)
class Record:
    """One document or a cluster, with its references and its summaries by system name, if it has any."""

    id: str
    documents: tuple[str, ...]
    references: tuple[str, ...] = ()
    summaries: Mapping[str, str] = field(default_factory=dict)
    place: str = field(default="", compare=False)  # such as "record 2 (line 3) of news.csv"


@dataclass(frozen=True)
class BadRecord:
    """A record that cannot be used. `error` names the file, the place and the cause."""

    id: str
    error: str


def _line_rows(path: Path) -> Rows:
    """A .jsonl file, which may be an array under the wrong name."""
    return json_values(path) if opens_with_array(path) else json_lines(path)


def _json_rows(path: Path) -> Rows:
    """A .json file, which may be JSON lines, or keep its records in a list under some key."""
    for place, row in json_lines(path) if opens_with_object(path) else json_values(path):
        members = row.values() if isinstance(row, dict) and not _fields(row).keys() & SOURCE_FIELDS else ()
        lists = [
            member
            for member in members
            if member and isinstance(member, list) and isinstance(member[0], dict)
        ]
        for record in lists[0] if len(lists) == 1 else [row]:
            yield "" if lists else place, record


def _table_rows(path: Path, distinct: bool = False) -> Rows:
    """A table, whose cells may hold lists and mappings as JSON, or as pandas writes them."""
    for place, row in sheet_rows(path, _FIELDS, SOURCE_FIELDS, distinct):
        yield place, {name: _unpack(cell) for name, cell in row.items()} if isinstance(row, dict) else row


def _rows_of_systems(path: Path) -> Rows:
    """A table in which every other column is a system's, but for an index that pandas or R has added."""
    for place, row in _table_rows(path, distinct=True):
        if isinstance(row, dict):
            for name in [name for name in row if field_name(name) not in _FIELDS]:
                cell = row.pop(name)
                if name not in ("", "Unnamed: 0") or any(map(str.isalpha, str(cell))):
                    row[name if name.lower().startswith("summaries.") else f"summaries.{name}"] = cell
        yield place, row


def _unpack(cell: str) -> object:
    if re.match(r"""\s*[\[{]\s*["'\[\]}]""", cell):
        for parse in (json.loads, _parse_python):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError):
                return parse(cell.strip())
    return cell


def _parse_python(cell: str) -> object:
    """NumPy writes no comma between the strings of an array, and Python would run them together."""
    string = r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")(\s+(?=['"]))?"""
    return ast.literal_eval(re.sub(string, lambda found: found[1] + ("," if found[2] else ""), cell))


FORMATS: dict[str, Callable[[Path], Rows]] = {
    ".jsonl": _line_rows,
    ".ndjson": _line_rows,
    ".json": _json_rows,
    ".csv": _table_rows,
    ".tsv": _table_rows,
    ".xlsx": _table_rows,
    ".parquet": parquet_rows,
}


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_dataset(path: Path) -> bool:
    """Whether a file is a dataset, by its name or, for a .txt, by its first line."""
    if _suffix(path) == ".txt":
        with suppress(InputError, OSError, *GZIP_ERRORS):
            return opens_with_object(path)
    return _suffix(path) in FORMATS


def read_dataset(path: Path, sheet: bool = False) -> Iterator[Record | BadRecord]:
    """Stream a dataset. InputError means that it gave no record at all; any later failure is a BadRecord.

    With `sheet`, a table's columns of unknown names are its `summaries`.
    """
    number = 0
    try:
        for number, (place, row) in enumerate(_rows(path, sheet), 1):
            yield _read_row(row, number, f"record {number}{f' ({place})' if place else ''} of {path}")
    except InputError as error:
        if not number:
            raise
        yield BadRecord(str(number + 1), str(error))
    if not number:
        raise InputError(f"Cannot read {path}: it has no records.")


def _rows(path: Path, sheet: bool) -> Rows:
    with naming(path), unpacking():
        reader = json_lines if _suffix(path) == ".txt" else FORMATS.get(_suffix(path))
        if reader is None:
            raise InputError(f"a dataset's name ends in one of {', '.join(FORMATS)}, with or without .gz.")
        yield from (_rows_of_systems if sheet and reader is _table_rows else reader)(path)


def _read_row(row: object, number: int, where: str) -> Record | BadRecord:
    fields = _fields(row) if isinstance(row, dict) else {}
    given = fields.get(_first(fields, ID_FIELDS), number)
    id = cell_text(given).strip()
    try:
        with naming(where):
            if not isinstance(row, dict):
                raise row if isinstance(row, InputError) else InputError("it is not a JSON object.")
            return Record(id, _documents(fields), _references(fields), _summaries(fields), where)
    except InputError as error:
        return BadRecord(id, str(error))


def _fields(row: dict) -> dict[str, object]:
    """A row's fields that are not blank, by their plain names. "summaries.NAME" is one of `summaries`."""
    filled = {str(name).strip(): value for name, value in row.items() if not _is_blank(value)}
    flat = {name[10:]: value for name, value in filled.items() if name.lower().startswith("summaries.")}
    return {"summaries": flat} | {field_name(name): value for name, value in filled.items()}


def _is_blank(value: object) -> bool:
    return value in (None, [], {}) or value != value or (isinstance(value, str) and not value.strip())


def _first(fields: dict[str, object], names: tuple[str, ...]) -> str:
    return next((name for name in names if name in fields), "")


def _text(value: object, name: str) -> str:
    """A string as it is, or a list of sentences, one a line."""
    if isinstance(value, list):
        return "\n".join(_text(item, name) for item in value)
    if not isinstance(value, str):
        raise InputError(f'"{name}" holds {json.dumps(value, default=str)[:30]}, which is not text.')
    if re.search("[\ud800-\udfff]", value):
        raise InputError(f'"{name}" holds a broken character, or one in another encoding than the rest.')
    return value


def _texts(fields: dict[str, object], name: str) -> list[str]:
    """A field's texts: several for "documents" and "references", and one for the others."""
    value = fields[name]
    items = value if name in ("documents", "references") and isinstance(value, list) else [value]
    return [_text(item, name) for item in items]


def _documents(fields: dict[str, object]) -> tuple[str, ...]:
    name = _first(fields, SOURCE_FIELDS)
    if not name:
        raise InputError(f"it has no text under any of {', '.join(SOURCE_FIELDS)}.")
    documents = _texts(fields, name)
    if len(documents) == 1 and re.search(r"\|{5}|NEWLINE_CHAR", documents[0]):  # Multi-News.
        parts = re.sub(" ?NEWLINE_CHAR ?", "\n", documents[0]).split("|||||")
        documents = [part.strip() for part in parts if any(map(str.isalnum, part))]
    check_document(" ".join(documents), "it")
    return tuple(documents)


def _references(fields: dict[str, object]) -> tuple[str, ...]:
    name = _first(fields, REFERENCE_FIELDS)
    references = []
    for text in _texts(fields, name) if name else []:
        if "<S>" in text:
            text = "\n".join(filter(None, map(str.strip, re.split("</?S>", text))))
        if any(map(str.isalnum, text)):
            check_document(text, "its reference")
            references.append(text.removeprefix("– ") if name == "summary" else text)
    return tuple(references)


def _summaries(fields: dict[str, object]) -> dict[str, str]:
    summaries = fields["summaries"]
    if not isinstance(summaries, dict):
        raise InputError('"summaries" must give a text for each system name.')
    # Parquet gives a null for each system that only other records have.
    return {
        str(name): _text(text, f"summaries.{name}") for name, text in summaries.items() if text is not None
    }
