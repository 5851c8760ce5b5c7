"""Answers as a table, a row a judgement and criterion: from a file, a data frame or a list of rows."""

import re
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
from gistlab.text.rows import Rows, cell_text, field_name, is_mark, is_missing

Table: TypeAlias = str | PathLike[str] | pd.DataFrame | Iterable[Mapping[str, Any]]

MAX_ROWS = 2_000_000
GROUPS = ("criterion", "annotator", "document")
_ROWS_AT_ONCE = 20_000
_ALIASES = {"bestitem": "best", "worstitem": "worst", "criteria": "criterion", "volunteer": "annotator"}
_ITEMS = [f"item{number}" for number in range(1, 27)]
_IDENTIFICATION = ("documents", "main", "chosen")
_OURS = "exclusionreason"  # a column of gistlab's own exports, in which every name is as it is written
_COLUMNS = {*_ITEMS, *GROUPS, *_IDENTIFICATION, "best", "worst", "excluded", _OURS}
_HEADERS = {*_COLUMNS, *_ALIASES, *(f"item_{n}" for n in range(1, 27)), "best_item", "worst_item"}
_YES = re.compile(r"y|yes|t|true|1|1\.0|x|excluded?", re.IGNORECASE)
_NO = re.compile(r"n|no|f|false|0|0\.0", re.IGNORECASE)


def read_answers(table: Table) -> pd.DataFrame:
    """Cells are plain strings, and the index says where each row was. Excluded rows are still in it.

    `attrs["notes"]` says how any doubtful name was read.
    """
    if isinstance(table, str | PathLike):
        with naming(table):
            needed = ("best", "bestitem", "best_item", "chosen")
            return _checked(_frame(sheet_rows(Path(table), _HEADERS, needed)))
    with naming("the table"):
        if not isinstance(table, Iterable):
            raise InputError(
                f"it must be a path, a data frame or a list of rows, and not {type(table).__name__}."
            )
        if not isinstance(table, pd.DataFrame):
            return _checked(_frame((f"row {number}", row) for number, row in enumerate(table, 1)))
        return _checked(_cleaned(table.set_axis([f"row {number + 1}" for number in range(len(table))])))


def item_columns(answers: pd.DataFrame) -> list[str]:
    return [name for name in _ITEMS if name in answers]


def counted(answers: pd.DataFrame) -> pd.DataFrame:
    """Without the rows of excluded volunteers."""
    if "excluded" not in answers:
        return answers
    marks = [mark for mark in answers["excluded"].unique() if _YES.fullmatch(mark)]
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
    columns, empty = {}, np.ones(len(frame), bool)
    for name, column in frame.items():
        try:
            codes, values = pd.factorize(column)  # Each distinct value is cleaned once.
        except TypeError as error:
            raise InputError(f'its column "{name}" holds lists or mappings, and not names.') from error
        texts = [*(as_typed(cell_text(value).strip()) for value in values), ""]
        columns[name] = np.array(texts, object)[codes]
        if empty.any():
            empty &= np.array([*map(is_missing, texts)])[codes]
    cleaned = pd.DataFrame(columns, frame.index, dtype=object)
    if not (columns and empty.any()):
        return cleaned
    empty[empty] = [len(set(row) - {""}) < 2 for row in cleaned.to_numpy()[empty]]  # Two marks are names.
    return cleaned[~empty]


def _checked(frame: pd.DataFrame) -> pd.DataFrame:
    if not len(frame):
        raise InputError("it has no answers.")
    identification = "chosen" in frame and "best" not in frame
    for name in _IDENTIFICATION if identification else ("item1", "item2", "best", "worst"):
        if name not in frame:
            raise InputError(f'it has no column "{name}".')
    ours, frame = _OURS in frame, frame.drop(columns=_OURS, errors="ignore")
    if "excluded" in frame:
        marks = [
            m
            for m in frame["excluded"].unique()
            if not (is_missing(m) or _YES.fullmatch(m) or _NO.fullmatch(m))
        ]
        if marks:
            _refuse(frame, frame["excluded"].isin(marks), 'excluded is "{excluded}", and must be yes or no')
    if "criterion" in frame and not ours and (marks := [*filter(is_mark, frame["criterion"].unique())]):
        frame["criterion"] = frame["criterion"].replace(marks, "")
    for name in GROUPS:
        if name in frame and (blank := frame[name] == "").any():
            _refuse(frame, blank & ~blank.all(), f"the {name} is blank, though other rows name theirs")
            frame = frame.drop(columns=name)
    if identification:
        numbers = frame[list(_IDENTIFICATION)].apply(pd.to_numeric, errors="coerce")
        fits = numbers.ge(1).all(axis=1) & numbers.le(numbers["documents"], axis=0).all(axis=1)
        _refuse(frame, ~fits, "main and chosen must be numbers from 1 to the number of documents")
        return frame.assign(**numbers)
    return _with_choices_checked(frame, ours)


def _with_choices_checked(frame: pd.DataFrame, ours: bool) -> pd.DataFrame:
    columns = [*item_columns(frame), "best", "worst"]
    codes, names = pd.factorize(frame[columns].to_numpy().ravel("F"))
    given = codes.reshape(len(columns), -1).T  # [row, column]
    meant = given if ours else _whole_numbers(names, given)
    items, choices = meant[:, :-2], meant[:, -2:]
    among = (items[:, :, None] == choices[:, None, :]).any(axis=1)  # [row, best or worst]
    missing = np.array([*map(is_missing, names)])
    blank, notes = (~among & missing[choices]) | (names == "")[choices], []
    absent = (names == "")[items]
    for code in () if ours else np.flatnonzero(missing & (names != "")):
        shown, answers = items == code, choices == code
        chosen = (answers & among).sum(axis=1) == 1  # As both best and worst, it is no answer at all.
        if chosen.any():
            if (answers & ~among).any():
                cause = (
                    f'"{names[code]}" may be an item or a blank, so empty the blank cells or rename the item'
                )
                _refuse(frame, chosen, cause)
            notes.append(f'"{names[code]}" is scored as an item, since it is chosen.')
        elif (shown[:, :-1] & ~missing[items[:, 1:]]).any():  # A short row's blanks come last.
            notes.append(f'"{names[code]}" is scored as an item, since it stands before other items.')
        elif shown.any():
            absent, blank = absent | shown, blank | answers
            notes.append(f'"{names[code]}" is read as a blank and not as an item, since it is never chosen.')
    _refuse(frame, (~absent).sum(axis=1) < 2, "there are fewer than two items")
    for name, known in zip(("best", "worst"), (among | blank).T, strict=True):
        _refuse(frame, ~known, f'the {name}, "{{{name}}}", is not one of that row\'s items')
    emptied = np.hstack([absent, blank])
    for place in np.flatnonzero((emptied | (meant != given)).any(axis=0)):
        cells = np.where(emptied[:, place], "", names[meant[:, place]])
        frame[columns[place]] = pd.Series(cells, frame.index, object)
    frame.attrs = {"notes": notes} if notes else {}
    return frame


def _whole_numbers(names: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """pandas writes 1.0 for 1 in a column that has a blank. They are one item, unless a row shows both."""
    codes = {name: code for code, name in enumerate(names)}
    floats = {code: name[:-2] for name, code in codes.items() if name[-2:] == ".0" and name[:-2].isdecimal()}
    twins = {code: codes[whole] for code, whole in floats.items() if whole in codes}
    if not twins:
        return cells
    meant = np.array([twins.get(code, code) for code in range(len(names))])[cells]
    before, after = (np.count_nonzero(np.diff(np.sort(table[:, :-2]))) for table in (cells, meant))
    if after < before:
        return cells
    names[list(floats)] = list(floats.values())
    return meant


def _refuse(frame: pd.DataFrame, wrong: pd.Series | np.ndarray, cause: str) -> None:
    if wrong.any():
        row = frame[wrong].iloc[0]
        raise InputError(f"at {row.name}, {cause.format_map(row)}.")
