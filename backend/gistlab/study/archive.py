"""A whole study at one moment. Results are computed from it, and as JSON it is the export."""

from typing import Literal, Self

from pydantic import Field, model_validator

from gistlab.errors import InputError, naming
from gistlab.study.definition import Choices, Definition, State, Text
from gistlab.text.encoding import decode
from gistlab.validation import Frozen, validating


class Assignment(Frozen):
    position: int = Field(ge=1, lt=10**6)
    task: int = Field(ge=0)
    is_check: bool
    shown: tuple[str, ...]
    leased: float
    answered: float | None
    choices: Choices | None
    comment: Text


class Volunteer(Frozen):
    number: int = Field(ge=1, lt=10**9)
    prolific_id: Text
    consented: float
    stage: Literal["instructions", "practice", "tasks", "done"]
    excluded: Text
    assignments: tuple[Assignment, ...]

    @property
    def label(self) -> str:
        return f"v{self.number}"


class Archive(Frozen):
    format: Literal["gistlab-study-1"] = "gistlab-study-1"
    state: State
    joined: int = Field(ge=0, lt=10**9)
    definition: Definition
    volunteers: tuple[Volunteer, ...]

    @model_validator(mode="after")
    def _answers_fit_tasks(self) -> Self:
        tasks = self.definition.tasks
        if len({volunteer.number for volunteer in self.volunteers}) < len(self.volunteers):
            raise ValueError("Two volunteers have the same number")
        for volunteer in self.volunteers:
            own = volunteer.assignments
            if min(len({given.task for given in own}), len({given.position for given in own})) < len(own):
                raise ValueError(f"{volunteer.label} has two answers in one place")
            for given in volunteer.assignments:
                if (
                    given.task >= len(tasks)
                    or sorted(given.shown) != sorted(tasks[given.task].options)
                    or given.is_check != bool(tasks[given.task].expected)
                    or (given.choices is None) != (given.answered is None)
                ):
                    raise ValueError(f"Answer {given.position} of {volunteer.label} fits no task")
                if given.choices is not None:
                    self.definition.check_choices(given.choices, len(given.shown))
        return self


def read_archive(data: bytes, name: str) -> Archive:
    with naming(name), validating():
        text = str(decode(data))
        if '"gistlab-study-1"' not in text:
            raise InputError("it is not a study that this version of gistlab, or an earlier one, exported.")
        return Archive.model_validate_json(text)
