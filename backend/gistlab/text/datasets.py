"""Datasets as a stream of records, from gistlab's own form and from those of the field's benchmarks."""

import ast
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, islice
from pathlib import Path

from gistlab.errors import InputError, naming
from gistlab.text.fields import ID_FIELDS, REFERENCE_FIELDS, SOURCE_FIELDS, Choice, Fields
from gistlab.text.formats import FORMATS, suffix_of
from gistlab.text.limits import MAX_CHARACTERS, check_document
from gistlab.text.rows import (
    GZIP_ERRORS,
    BadRow,
    Columns,
    Rows,
    cell_text,
    field_name,
    is_blank,
    is_mark,
    opens_with_object,
    unpacking,
)

# For an uploader.
DATASET_SUFFIXES = [*FORMATS, ".gz"]
DATASET_LABEL = " or ".join(", ".join(dict.fromkeys(f.label for f in FORMATS.values())).rsplit(", ", 1))

_FIELDS = {*ID_FIELDS, *SOURCE_FIELDS, *REFERENCE_FIELDS, "summaries"}
_INDEXES = ("", "Unnamed: 0")
_OPENING = 20  # records, which are read before the first is given, to choose the fields


@dataclass(frozen=True)
class Record:
    """One document or a cluster, with its references and its summaries by system name, if it has any."""

    id: str
    documents: tuple[str, ...]
    references: tuple[str, ...] = ()
    summaries: Mapping[str, str] = field(default_factory=dict)
    place: str = field(default="", compare=False)  # such as "record 2 (line 3) of news.csv"
    notes: tuple[str, ...] = field(default=(), compare=False)  # on how the file is read; tell each once
    # Where `summaries` differs from what is written for a system: a mark such as NA, or None for `summary`.
    written: Mapping[str, str | None] = field(default_factory=dict, compare=False)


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
    name = name or str(path)
    rows = _rows(path, sheet, name)
    opening = list(islice(rows, _OPENING))
    if not opening:
        raise InputError(f"Cannot read {name}: it has no records.")
    if isinstance(opening[0][1], _Stop):
        raise opening[0][1].error
    reader = _Reader([row for _, row in opening], sheet, lambda: _rows(path, sheet, name))
    for number, (place, row) in enumerate(chain(opening, rows), 1):
        yield reader.read(row, number, f"record {number}{f' ({place})' if place else ''} of {name}")


@dataclass(frozen=True)
class _Stop:
    """The last row of a file that cannot be read further."""

    error: InputError


def _rows(path: Path, sheet: bool, name: str) -> Rows:
    try:
        with naming(name), unpacking():
            if (kind := FORMATS.get(suffix_of(path))) is None:
                raise InputError(
                    f"a dataset's name ends in one of {', '.join(FORMATS)}, with or without .gz."
                )
            for place, row in kind.rows(path, Columns(_FIELDS, SOURCE_FIELDS, distinct=sheet)):
                yield place, _table_record(row, sheet) if kind.is_table and isinstance(row, dict) else row
    except InputError as error:
        yield "", _Stop(error)


class _Reader:
    """Makes one file's rows into records, all in the same way."""

    def __init__(self, opening: list[object], sheet: bool, again: Callable[[], Rows]) -> None:
        self._choice, self._sheet = Choice([_fields(row) for row in opening]), sheet
        self._has_ids = any(_id(_fields(row)) for row in opening)
        self._all_ids = cache(lambda: {_id(_fields(row)) for _, row in again()})
        self._numbers: dict[str, int] = {}  # by id
        self._repeat: list[str] = []

    def read(self, row: object, number: int, where: str) -> Record | BadRecord:
        if isinstance(row, _Stop):
            return BadRecord(str(number), str(row.error))
        fields, choice = _fields(row), self._choice
        id = _id(fields) or str(number)
        try:
            with naming(where):
                if not isinstance(row, dict):
                    raise row if isinstance(row, InputError) else InputError("it is not a JSON object.")
                choice.meet(fields)
                id = self._identify(_id(fields), number)
                documents = _documents(fields, choice)
                references = _references(fields, choice.read_from(fields, REFERENCE_FIELDS))
                summaries, written = _summaries(row, self._sheet and "summary" in choice.passed_over)
                notes = (*choice.notes(fields), *self._repeat)
                return Record(id, documents, references, summaries, where, notes, written)
        except InputError as error:
            return BadRecord(id, str(error))

    def _identify(self, given: str, number: int) -> str:
        """A record without an id has its number, unless that is another's id."""
        self._has_ids |= bool(given)
        if not given:
            return f"record {number}" if self._has_ids and str(number) in self._all_ids() else str(number)
        if not self._repeat and (first := self._numbers.setdefault(given, number)) != number:
            self._repeat.append(
                f'Ids repeat, as "{given}" does in records {first} and {number}, and each record is read by '
                'itself. To make several reports one cluster, list them under "documents" in one record.'
            )
        return given


def _fields(row: object) -> Fields:
    """By their plain names."""
    cells = row if isinstance(row, dict) else row.sure if isinstance(row, BadRow) else {}
    fields: dict[str, object] = {}
    for name, value in cells.items():
        if (plain := field_name(str(name))) not in fields or not is_blank(value):
            fields[plain] = value
    return fields


def _id(fields: Fields) -> str:
    """It may be NA."""
    return next((cell_text(fields[n]).strip() for n in ID_FIELDS if not is_blank(fields.get(n))), "")


def _text(value: object, name: str) -> str:
    """A string as it is, or a list of sentences, one a line."""
    if isinstance(value, list):
        return "\n".join(_text(item, name) for item in value)
    if not isinstance(value, str):
        raise InputError(f'"{name}" holds {json.dumps(value, default=str)[:30]}, which is not text.')
    if re.search("[\ud800-\udfff]", value):
        raise InputError(f'"{name}" holds a broken character, or one in another encoding than the rest.')
    return value


def _texts(fields: Fields, name: str) -> list[str]:
    """A field's texts: several for "documents" and "references", and one for the others."""
    value = fields[name]
    items = value if name in ("documents", "references") and isinstance(value, list) else [value]
    return [_text("" if is_mark(item) or item is None else item, name) for item in items]


def _documents(fields: Fields, choice: Choice) -> tuple[str, ...]:
    if not (name := choice.read_from(fields, SOURCE_FIELDS)):
        if empty := [name for name in SOURCE_FIELDS if name in fields and name not in choice.passed_over]:
            mark = f", only {str(fields[empty[0]]).strip()}" * is_mark(fields[empty[0]])
            raise InputError(f'it has no text under "{empty[0]}"{mark}.')
        names = [name for name in SOURCE_FIELDS if name not in choice.passed_over]
        raise InputError(f"it has no text under any of {', '.join(names)}.")
    documents = _texts(fields, name)
    if len(documents) == 1 and re.search(r"\|{5}|NEWLINE_CHAR", documents[0]):  # Multi-News.
        parts = re.sub(" ?NEWLINE_CHAR ?", "\n", documents[0]).split("|||||")
        documents = [part.strip() for part in parts if any(map(str.isalnum, part))]
    check_document(" ".join(documents), "it")
    return tuple(documents)


def _references(fields: Fields, name: str) -> tuple[str, ...]:
    references = []
    for text in _texts(fields, name) if name else []:
        if "<S>" in text:
            text = "\n".join(filter(None, map(str.strip, re.split("</?S>", text))))
        if any(map(str.isalnum, text)):
            check_document(text, "its reference")
            references.append(text.removeprefix("– ") if name == "summary" else text)
    return tuple(references)


def _summaries(row: dict, with_summary: bool) -> tuple[dict[str, str], dict[str, str | None]]:
    """And a record's `written`. "summaries.NAME" is one, and so is `summary` if it is no reference."""
    filled = {str(name).strip(): value for name, value in row.items() if not is_blank(value)}
    flat = {name[10:]: value for name, value in filled.items() if name.lower().startswith("summaries.")}
    given = next((v for n, v in filled.items() if field_name(n) == "summaries" and not is_mark(v)), flat)
    if not isinstance(given, dict):
        raise InputError('"summaries" must give a text for each system name.')
    spare = [name for name in filled if with_summary and field_name(name) == "summary" and name not in given]
    added = {name: filled[name] for name in spare if isinstance(filled[name], str | list)}
    # Parquet gives a null for each system that only other records have.
    texts = {
        str(name): _text(text, f"summaries.{name}")
        for name, text in (given | added).items()
        if text is not None and text == text and not is_mark(text)
    }
    if long := [name for name, text in texts.items() if len(text) > MAX_CHARACTERS]:
        raise InputError(
            f"its summary by {long[0]} has more than the limit of {MAX_CHARACTERS:,} characters."
        )
    return texts, {name: text for name, text in given.items() if is_mark(text)} | dict.fromkeys(added)
