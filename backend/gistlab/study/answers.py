"""Answers as a table, a row a judgement and criterion: from a file, a data frame or a list of rows."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from gistlab.errors import InputError, naming
from gistlab.text.formats import sheet_rows
from gistlab.text.rows import Rows, cell_text, field_name

Table: TypeAlias = str | PathLike[str] | pd.DataFrame | Iterable[Mapping[str, Any]]

MAX_ROWS = 2_000_000
GROUPS = ("criterion", "annotator", "document")
_FORMULA = r"'*\s*[=+\-@]"  # what a spreadsheet would run
_ALIASES = {"bestitem": "best", "worstitem": "worst", "criteria": "criterion", "volunteer": "annotator"}
_ITEMS = [f"item{number}" for number in range(1, 27)]
_IDENTIFICATION = ("documents", "main", "chosen")
_COLUMNS = {*_ITEMS, *GROUPS, *_IDENTIFICATION, "best", "worst", "excluded"}
_HEADERS = {*_COLUMNS, *_ALIASES, *(f"item_{n}" for n in range(1, 27)), "best_item", "worst_item"}
_NOTHING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")
_NO = (*_NOTHING, "no", "false", "0")


def read_answers(table: Table) -> pd.DataFrame:
    """Cells are plain strings, and the index says where each row was. Excluded rows are still in it."""
    if isinstance(table, str | PathLike):
        with naming(table):
            needed = ("best", "bestitem", "best_item", "chosen")
            return _checked(_frame(sheet_rows(Path(table), _HEADERS, needed)))
    records = table.to_dict("records") if isinstance(table, pd.DataFrame) else table
    with naming("the table"):
        return _checked(_frame((f"row {number}", row) for number, row in enumerate(records, 1)))


def item_columns(answers: pd.DataFrame) -> list[str]:
    return [name for name in _ITEMS if name in answers]


def counted(answers: pd.DataFrame) -> pd.DataFrame:
    """Without the rows of excluded volunteers."""
    return answers[answers["excluded"].str.lower().isin(_NO)] if "excluded" in answers else answers


def neutralised(table: pd.DataFrame) -> pd.DataFrame:
    """With an apostrophe before any text that looks like a formula. `read_answers` takes it off again."""
    return table.map(lambda cell: f"'{cell}" if isinstance(cell, str) and re.match(_FORMULA, cell) else cell)


@lru_cache(maxsize=1024)
def _column(header: str) -> str:
    name = field_name(str(header)).replace("_", "")
    return _ALIASES.get(name, name)


def _frame(rows: Rows) -> pd.DataFrame:
    places: list[str] = []
    records: list[Mapping[str, Any]] = []
    for place, row in rows:
        if not isinstance(row, Mapping):
            raise InputError(
                f"at {place}, {row if isinstance(row, InputError) else 'it has no named cells.'}"
            )
        if len(records) == MAX_ROWS:
            raise InputError(f"it has more than the limit of {MAX_ROWS:,} rows.")
        places.append(place)
        records.append(row)
    if not records:
        raise InputError("it has no answers.")
    frame = pd.DataFrame(records, places, dtype=object).rename(columns=_column)
    frame = frame.loc[:, frame.columns.isin(_COLUMNS)]
    if frame.columns.has_duplicates:
        raise InputError(f'it has two columns for "{frame.columns[frame.columns.duplicated()][0]}".')
    codes, values = pd.factorize(frame.to_numpy().ravel())  # Each distinct value is cleaned once.
    cells = np.array([*map(_plain, values), ""], object)[codes]
    return pd.DataFrame(cells.reshape(frame.shape), frame.index, frame.columns, dtype=object)


def _plain(value: object) -> str:
    text = cell_text(value).strip()
    return text[1:] if text[:1] == "'" and re.match(_FORMULA, text) else text


def _checked(frame: pd.DataFrame) -> pd.DataFrame:
    identification = "chosen" in frame and "best" not in frame
    for name in _IDENTIFICATION if identification else ("item1", "item2", "best", "worst"):
        if name not in frame:
            raise InputError(f'it has no column "{name}".')
    for name in GROUPS:
        if name in frame and (blank := frame[name] == "").any():
            _refuse(frame, blank & ~blank.all(), f"the {name} is blank, though other rows name theirs")
            frame = frame.drop(columns=name)
    if identification:
        numbers = frame[list(_IDENTIFICATION)].apply(pd.to_numeric, errors="coerce")
        fits = numbers.ge(1).all(axis=1) & numbers.le(numbers["documents"], axis=0).all(axis=1)
        _refuse(frame, ~fits, "main and chosen must be numbers from 1 to the number of documents")
        return frame.assign(**numbers)
    items = frame[item_columns(frame)]
    _refuse(frame, (items != "").sum(axis=1) < 2, "there are fewer than two items")
    for name in ("best", "worst"):
        among = items.eq(frame[name], axis=0).any(axis=1)
        blank = ~among & frame[name].str.lower().isin(_NOTHING)
        _refuse(frame, ~among & ~blank, f'the {name}, "{{{name}}}", is not one of that row\'s items')
        frame[name] = frame[name].mask(blank, "")
    return frame


def _refuse(frame: pd.DataFrame, wrong: pd.Series, cause: str) -> None:
    if wrong.any():
        row = frame[wrong].iloc[0]
        raise InputError(f"at {row.name}, {cause.format_map(row)}.")
