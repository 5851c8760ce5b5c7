"""Turns datasets into training examples, and sets some records aside for validation."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from gistlab.errors import InputError
from gistlab.text.datasets import BadRecord, Record, read_dataset

Example = TypeVar("Example")
_VALIDATION_SHARE, _VALIDATION_EXAMPLES = 0.1, 24


class Corpus:
    """`problems` says why any record was left out."""

    def __init__(self, limit: int | None) -> None:
        self.limit = limit
        self.problems: list[str] = []

    def read(self, path: Path, examples_of: Callable[[Record], list[Example]]) -> list[list[Example]]:
        """Each record's examples."""
        if not (records := [examples for examples in self._examples(path, examples_of) if examples]):
            raise InputError(f"Cannot train on {path}: no usable record has a reference.")
        return records

    def _examples(
        self, path: Path, examples_of: Callable[[Record], list[Example]]
    ) -> Iterator[list[Example]]:
        for record in islice(read_dataset(path), self.limit):
            if isinstance(record, BadRecord):
                self.problems.append(record.error)
            elif not record.references:
                self.problems.append(f"Record {record.id} of {path} has no reference.")
            else:
                try:
                    yield examples_of(record)
                except InputError as error:
                    self.problems.append(f"Record {record.id} of {path} is left out. {error}")


def hold_out(records: Sequence[list[Example]], seed: int) -> tuple[list[Example], list[Example]]:
    """Examples for training and for validation, from different records."""
    if len(records) < 2:
        raise InputError("Training needs at least two usable records, since one is kept for validation.")
    shuffled = random.Random(seed).sample(records, len(records))
    held = max(1, min(int(_VALIDATION_SHARE * len(records)), _VALIDATION_EXAMPLES))
    return list(chain(*shuffled[held:])), [examples[0] for examples in shuffled[:held]]
