"""Datasets as a stream of records, from gistlab's own form and from those of the field's benchmarks."""

import ast
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from gistlab.errors import InputError, naming
from gistlab.text.formats import FORMATS, suffix_of
from gistlab.text.limits import MAX_CHARACTERS, check_document
from gistlab.text.rows import GZIP_ERRORS, Columns, Rows, cell_text, field_name, opens_with_object, unpacking

# For an uploader.
DATASET_SUFFIXES = [*FORMATS, ".gz"]
DATASET_LABEL = " or ".join(", ".join(dict.fromkeys(f.label for f in FORMATS.values())).rsplit(", ", 1))

# The fields that may hold each part of a record. The first that a record has is used.
ID_FIELDS = ("id", "article_id")
SOURCE_FIELDS = ("document", "documents", "article_text", "article", "report", "text")
REFERENCE_FIELDS = ("references", "reference", "abstract_text", "abstract", "summary")
_FIELDS = {*ID_FIELDS, *SOURCE_FIELDS, *REFERENCE_FIELDS, "summaries"}
_INDEXES = ("", "Unnamed: 0")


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


def _table_record(row: dict, sheet: bool) -> dict:
    """A cell may hold a list or a mapping as JSON, or as pandas writes them.

    In a sheet, every other column of texts is a system's, but for an index that pandas or R has added.
    """
    record = {}
    for name, cell in row.items():
        value = _unpack(cell) if isinstance(cell, str) else cell
        if not sheet or field_name(name) in _FIELDS or name.lower().startswith("summaries."):
            record[name] = value
        elif isinstance(cell, str) and (name not in _INDEXES or any(map(str.isalpha, cell))):
            record[f"summaries.{name}"] = value
    return record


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


def is_dataset(path: Path) -> bool:
    """Whether a file is a dataset, by its name or, for a .txt, by its first line."""
    if suffix_of(path) != ".txt":
        return suffix_of(path) in FORMATS
    with suppress(InputError, OSError, *GZIP_ERRORS):
        return opens_with_object(path)
    return False


def read_dataset(path: Path, sheet: bool = False, name: str | None = None) -> Iterator[Record | BadRecord]:
    """Stream a dataset. InputError means that it gave no record at all; any later failure is a BadRecord.

    With `sheet`, a table's columns of unknown names are its `summaries`. Messages call the file `name`.
    """
    number, name = 0, name or str(path)
    try:
        for number, (place, row) in enumerate(_rows(path, sheet, name), 1):
            yield _read_row(row, number, f"record {number}{f' ({place})' if place else ''} of {name}")
    except InputError as error:
        if not number:
            raise
        yield BadRecord(str(number + 1), str(error))
    if not number:
        raise InputError(f"Cannot read {name}: it has no records.")


def _rows(path: Path, sheet: bool, name: str) -> Rows:
    with naming(name), unpacking():
        if (kind := FORMATS.get(suffix_of(path))) is None:
            raise InputError(f"a dataset's name ends in one of {', '.join(FORMATS)}, with or without .gz.")
        for place, row in kind.rows(path, Columns(_FIELDS, SOURCE_FIELDS, distinct=sheet)):
            yield place, _table_record(row, sheet) if kind.is_table and isinstance(row, dict) else row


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
    texts = {str(key): _text(text, f"summaries.{key}") for key, text in summaries.items() if text is not None}
    if long := [name for name, text in texts.items() if len(text) > MAX_CHARACTERS]:
        raise InputError(
            f"its summary by {long[0]} has more than the limit of {MAX_CHARACTERS:,} characters."
        )
    return texts
