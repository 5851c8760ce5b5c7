"""What a researcher asks for. It is stored as JSON, so only add fields with defaults."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from gistlab.errors import InputError
from gistlab.factorsum.options import MAX_BUDGET
from gistlab.settings import DEFAULT_MODEL
from gistlab.validation import Frozen, validating

MAX_BUDGETS = 200
MAX_SYSTEMS = 60


class Setup(Frozen):
    datasets: tuple[str, ...] = Field(min_length=1, max_length=99)  # files, or names on the Hub
    systems: tuple[str, ...] = Field((), max_length=MAX_SYSTEMS)
    budgets: tuple[Annotated[int, Field(ge=1, le=MAX_BUDGET)], ...] = Field((), max_length=MAX_BUDGETS)
    limit: int | None = Field(None, ge=1)
    preset: str | None = None
    model: str = Field(DEFAULT_MODEL, min_length=1)
    advisors: tuple[str, ...] = ()
    checkpoints: tuple[str, ...] = ()
    validation: tuple[str, ...] = ()  # a file for each dataset
    seed: int = Field(0, ge=0)
    split: str = "test"
    config: str | None = None
    started_in: str = ""  # the folder from which the models' folders are named


def make_setup(**fields: Any) -> Setup:
    """Those that are None keep their defaults."""
    with validating():
        given = {name: value for name, value in fields.items() if value is not None}
        setup = Setup(**given, started_in=str(Path.cwd()))
    if not (setup.systems or setup.preset):
        raise InputError("Name at least one system, or a preset.")
    if len(setup.validation) not in (0, len(setup.datasets)):
        raise InputError("Give one validation file for each dataset, in the same order.")
    return setup


def parse_budgets(texts: Iterable[str]) -> tuple[int, ...]:
    """From such as "100, 150" and "50:400:50", which runs from 50 to 400 in steps of 50."""
    budgets: set[int] = set()
    for part in " ".join(texts).replace(",", " ").split():
        found = re.fullmatch(r"([1-9][0-9]{0,4})(?::([0-9]{1,5}):([1-9][0-9]{0,4}))?", part)
        numbers = range(int(found[1]), int(found[2] or found[1]) + 1, int(found[3] or 1)) if found else ()
        if not numbers or numbers[-1] > MAX_BUDGET:
            raise InputError(
                f"A budget is a number of words from 1 to {MAX_BUDGET:,}, "
                f'or a range such as 50:400:50, and not "{part}".'
            )
        budgets.update(numbers)
    if len(budgets) > MAX_BUDGETS:
        raise InputError(f"There are {len(budgets):,} budgets, and the limit is {MAX_BUDGETS}.")
    return tuple(sorted(budgets))
