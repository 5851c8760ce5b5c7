"""Answers as a table, a row a judgement and criterion: from a file, a data frame or a list of rows."""

from collections.abc import Iterable, Mapping
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from gistlab.errors import InputError, naming
from gistlab.tables import as_typed
from gistlab.text.formats import sheet_rows
from gistlab.text.rows import Rows, cell_text, field_name

Table: TypeAlias = str | PathLike[str] | pd.DataFrame | Iterable[Mapping[str, Any]]

MAX_ROWS = 2_000_000
GROUPS = ("criterion", "annotator", "document")
_ROWS_AT_ONCE = 20_000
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
    with naming("the table"):
        if not isinstance(table, pd.DataFrame):
            return _checked(_frame((f"row {number}", row) for number, row in enumerate(table, 1)))
        return _checked(_cleaned(table.set_axis([f"row {number + 1}" for number in range(len(table))])))


def item_columns(answers: pd.DataFrame) -> list[str]:
    return [name for name in _ITEMS if name in answers]


def counted(answers: pd.DataFrame) -> pd.DataFrame:
    """Without the rows of excluded volunteers."""
    if "excluded" not in answers:
        return answers
    marks = [mark for mark in answers["excluded"].unique() if mark.lower() not in _NO]
    return answers[~answers["excluded"].isin(marks)] if marks else answers


def _column(header: str) -> str:
    name = field_name(str(header)).replace("_", "")
    return _ALIASES.get(name, name)


def _frame(rows: Rows) -> pd.DataFrame:
    """A few rows at a time, since a row as it was read takes many times the memory of a cleaned one."""
    parts = [pd.DataFrame()]
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        for place, row in some:
            if not isinstance(row, (dict, Mapping)):
                cause = row if isinstance(row, InputError) else "it has no named cells."
                raise InputError(f"at {place}, {cause}")
        places, records = zip(*some, strict=True)
        parts.append(_cleaned(pd.DataFrame(list(records), list(places), dtype=object)))
        if sum(map(len, parts)) > MAX_ROWS:
            raise InputError(f"it has more than the limit of {MAX_ROWS:,} rows.")
    columns = list(dict.fromkeys(name for part in parts for name in part))
    return pd.concat([part.reindex(columns=columns, fill_value="").astype(object) for part in parts])


def _cleaned(frame: pd.DataFrame) -> pd.DataFrame:
    frame = frame.rename(columns=_column)
    frame = frame.loc[:, frame.columns.isin(_COLUMNS)]
    if frame.columns.has_duplicates:
        raise InputError(f'it has two columns for "{frame.columns[frame.columns.duplicated()][0]}".')
    columns = {}
    for name, column in frame.items():
        codes, values = pd.factorize(column)  # Each distinct value is cleaned once.
        columns[name] = np.array([*(as_typed(cell_text(v).strip()) for v in values), ""], object)[codes]
    return pd.DataFrame(columns, frame.index, dtype=object)


def _checked(frame: pd.DataFrame) -> pd.DataFrame:
    if not len(frame):
        raise InputError("it has no answers.")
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
    items = frame[item_columns(frame)].to_numpy()
    _refuse(frame, (items != "").sum(axis=1) < 2, "there are fewer than two items")
    for name in ("best", "worst"):
        among = (items == frame[[name]].to_numpy()).any(axis=1)
        blank = ~among & frame[name].isin([cell for cell in frame[name].unique() if cell.lower() in _NOTHING])
        _refuse(frame, ~among & ~blank, f'the {name}, "{{{name}}}", is not one of that row\'s items')
        frame[name] = frame[name].mask(blank, "")
    return frame


def _refuse(frame: pd.DataFrame, wrong: pd.Series | np.ndarray, cause: str) -> None:
    if wrong.any():
        row = frame[wrong].iloc[0]
        raise InputError(f"at {row.name}, {cause.format_map(row)}.")
