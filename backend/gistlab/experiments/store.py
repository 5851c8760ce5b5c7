"""A run's folder. `run.json` is its plan. In `parts`, each process appends a line for each finished record.

This is a stored format: add only fields with defaults, or else raise `FORMAT` and keep reading the old one.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from gistlab.errors import InputError, naming
from gistlab.experiments.data import digest, records
from gistlab.experiments.plan import FORMAT, Plan
from gistlab.saving import replacing
from gistlab.text.datasets import BadRecord, Record

PLAN = "run.json"
PARTS = "parts"


class Outcome(BaseModel):
    """Of one record: an error, or else a summary and a row of values for each of the plan's cells."""

    number: int
    id: str
    error: str = ""
    digest: str = ""
    lines: list[str] = []
    members: list[list[int]] = []  # each summary's lines
    values: list[list[float | None]] = []

    def summary(self, cell: int) -> str:
        return "\n".join(self.lines[line] for line in self.members[cell]) if self.members else ""


@dataclass(frozen=True)
class Entry:
    """What is kept in memory of an outcome: no text, but where to find it."""

    id: str
    error: str
    values: NDArray[np.float64]  # [cell, measure]
    part: Path
    offset: int


def write_whole(path: Path, content: str | bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


def runs_in(folder: Path) -> list[Path]:
    """An experiment on one dataset is one run. On several, it has a folder for each."""
    plans = [folder / PLAN] if (folder / PLAN).exists() else sorted(folder.glob(f"[0-9][0-9]-*/{PLAN}"))
    return [plan.parent for plan in plans]


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder, self.plan = folder, _read_plan(folder / PLAN)
        self.entries: dict[int, Entry] = {}  # by the record's number
        self._read: dict[Path, int] = {}
        self.refresh()

    @classmethod
    def create(cls, folder: Path, plan: Plan) -> "Run":
        (folder / PARTS).mkdir(exist_ok=True)
        for part in (folder / PARTS).glob("*.jsonl"):
            part.unlink()
        _write_plan(folder / PLAN, plan)
        return cls(folder)

    def reading_from(self, path: str) -> "Run":
        """The dataset may have moved since the run began."""
        if path != self.plan.path:
            self.plan = self.plan.model_copy(update={"path": path})
            _write_plan(self.folder / PLAN, self.plan)
        return self

    def refresh(self) -> None:
        """Take in what has been appended. A line that a crash has damaged counts as not done."""
        for part in sorted((self.folder / PARTS).glob("*.jsonl")):
            with part.open("rb") as file:
                offset = file.seek(self._read.get(part, 0))
                while (line := file.readline()).endswith(b"\n"):
                    with suppress(ValidationError):
                        outcome = Outcome.model_validate_json(line)
                        values = np.array(outcome.values, float)
                        self.entries[outcome.number] = Entry(outcome.id, outcome.error, values, part, offset)
                    offset += len(line)
            self._read[part] = offset

    @contextmanager
    def appending(self, process: int) -> Iterator[Callable[[Outcome], None]]:
        part = self.folder / PARTS / f"{process}.jsonl"
        self.refresh()
        with part.open("ab") as file:
            file.truncate(self._read.get(part, 0))  # half a line, if this process was killed as it wrote

            def append(outcome: Outcome) -> None:
                file.write(outcome.model_dump_json().encode() + b"\n")
                file.flush()

            yield append

    @property
    def complete(self) -> bool:
        return len(self.entries) >= self.plan.records

    @property
    def scored(self) -> list[int]:
        """The numbers of the records that were not skipped, in order."""
        return sorted(number for number, entry in self.entries.items() if not entry.error)

    @property
    def skipped(self) -> list[BadRecord]:
        return [BadRecord(entry.id, entry.error) for _, entry in sorted(self.entries.items()) if entry.error]

    def values(self, measure: str) -> NDArray[np.float64]:
        """[scored record, cell]"""
        column = self.plan.measures.index(measure)
        rows = [self.entries[number].values[:, column] for number in self.scored]
        return np.array(rows).reshape(len(rows), len(self.plan.cells))

    def outcome(self, number: int) -> Outcome:
        entry = self.entries[number]
        with entry.part.open("rb") as file:
            file.seek(entry.offset)
            return Outcome.model_validate_json(file.readline())

    def sources(self, numbers: set[int]) -> Iterator[tuple[Record, Outcome]]:
        """These records, read again from the dataset, which the run does not copy."""
        found = 0
        for number, record in records(Path(self.plan.path), max(numbers) + 1, self.plan.sheet):
            outcome = self.outcome(number) if number in numbers else None
            if (
                outcome
                and isinstance(record, Record)
                and digest(replace(record, id=outcome.id)) == outcome.digest
            ):
                found += 1
                yield record, outcome
        if found < len(numbers):
            raise InputError(f"{self.plan.path} has changed since this run, or is now read otherwise.")


def _write_plan(path: Path, plan: Plan) -> None:
    write_whole(path, json.dumps({"signature": plan.signature} | plan.model_dump(mode="json"), indent=1))


def _read_plan(path: Path) -> Plan:
    with naming(path):
        try:
            stored = json.loads(path.read_bytes())
            plan = Plan.model_validate(stored) if stored["format"] <= FORMAT else None
        except (ValueError, LookupError, TypeError) as error:
            raise InputError("it is damaged, or is not a run of gistlab's.") from error
        if plan is None:
            raise InputError("a newer version of gistlab wrote it.")
    return plan
