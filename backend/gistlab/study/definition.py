"""What a study is: its settings, texts and tasks. It is stored as JSON, so only add fields with defaults."""

import re
from collections.abc import Iterable
from string import ascii_uppercase
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from gistlab.errors import InputError
from gistlab.validation import Frozen, validating

MAX_ITEMS = 2_000
MAX_SYSTEMS = 20
MAX_CHARACTERS = 40_000_000  # of all a study's texts
LETTERS = ascii_uppercase  # the only names by which volunteers know summaries and documents

Kind = Literal["best-worst", "main-document"]
State = Literal["draft", "open", "paused", "closed"]
Choices = tuple[
    tuple[int, ...], ...
]  # places on the screen, from 0: (best, worst) a criterion, or ((main,),)

CONSENT = (
    "You are invited to judge summaries for a research study. Taking part is voluntary. Your choices, "
    "your comments, the time that you take and any Prolific ID are stored; your name and address are not. "
    "A cookie remembers your place. The answers may be published, without anything that identifies you. "
    "You can stop at any time, or withdraw, which deletes your answers."
)
INSTRUCTIONS = {
    "best-worst": "Each screen shows a source and several summaries of it, in a changing order. Read them "
    "all. Then, for each criterion, choose the best summary and the worst. If two seem equal, go with your "
    "first impression.",
    "main-document": "Each screen shows several documents about one event, and a summary. The summary was "
    "written mainly from one of the documents, with details from the others. Read them all, and choose "
    "the main document.",
}


def tidy(text: Any) -> Any:
    """Without control characters, which neither a database nor a spreadsheet takes."""
    if not isinstance(text, str):
        return text
    return re.sub("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]", "", text).strip()


Text = Annotated[str, BeforeValidator(tidy)]


class Criterion(Frozen):
    name: Text = Field(min_length=1, max_length=60)
    definition: Text = Field(default="", max_length=400)

    def __str__(self) -> str:
        return f"{self.name}: {self.definition}"


def parse_criteria(lines: Iterable[str]) -> tuple[Criterion, ...]:
    """From lines of the form "Name: definition"."""
    with validating():
        parts = (line.partition(":") for line in lines if line.strip())
        return tuple(Criterion(name=name, definition=definition) for name, _, definition in parts)


CRITERIA = parse_criteria(
    [
        "Grammar: The sentences are complete, correct and easy to read.",
        "Non-redundancy: Nothing is said twice without need.",
        "Referential clarity: It is clear who or what each name and pronoun means.",
        "Focus: Every sentence belongs to the same topic.",
        "Structure and coherence: Each sentence follows on from the one before.",
    ]
)


class Settings(Frozen):
    name: Text = Field(default="Study", min_length=1, max_length=200)
    kind: Kind = "best-worst"
    criteria: tuple[Criterion, ...] = Field(default=CRITERIA, min_length=1, max_length=10)
    instructions: Text = Field(default="", max_length=10_000)  # blank for the kind's own
    consent: Text = Field(default=CONSENT, min_length=1, max_length=20_000)
    judgements: int = Field(default=5, ge=1, le=1_000)  # of each task
    per_volunteer: int = Field(default=20, ge=1, le=1_000)  # the most tasks, beside the checks
    checks: int = Field(default=2, ge=0, le=10)
    lease_minutes: int = Field(default=30, ge=1, le=10_080)
    completion_code: Text = Field(default="", pattern=r"^[A-Za-z0-9_-]{0,40}$")
    seed: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _distinct_criteria(self) -> Self:
        if len({criterion.name.lower() for criterion in self.criteria}) < len(self.criteria):
            raise ValueError("Two criteria have the same name")
        return self

    @property
    def briefing(self) -> str:
        return self.instructions or INSTRUCTIONS[self.kind]


def make_settings(**fields: Any) -> Settings:
    """Those that are None keep their defaults."""
    with validating():
        return Settings(**{name: value for name, value in fields.items() if value is not None})


class Item(Frozen):
    id: str
    documents: tuple[str, ...] = Field(min_length=1)
    references: tuple[str, ...] = ()
    summaries: dict[str, str]
    main: int | None = None  # from 1: the document around which the one summary was written


class Task(Frozen):
    """One screen. In a practice item or a check, `planted` is a text that makes `expected` the answer."""

    item: int = Field(ge=0)
    options: tuple[str, ...] = Field(min_length=2, max_length=len(LETTERS))  # systems, or document numbers
    expected: str | None = None
    planted: str = ""


class Definition(Frozen):
    settings: Settings
    items: tuple[Item, ...] = Field(min_length=1, max_length=MAX_ITEMS)
    tasks: tuple[Task, ...] = Field(min_length=1)  # the real ones, and then the checks
    practice: Task
    provenance: str = ""  # how gistlab wrote its own summaries

    @model_validator(mode="after")
    def _tasks_fit_items(self) -> Self:
        for task in (*self.tasks, self.practice):
            offered = options_of(self.items[task.item], self.settings) if task.item < len(self.items) else []
            if not set(task.options) <= set(offered) or task.expected not in (None, *task.options):
                raise ValueError("A task names a text that the study does not have")
        return self

    @property
    def systems(self) -> list[str]:
        return list(self.items[0].summaries)

    @property
    def best_worst(self) -> bool:
        return self.settings.kind == "best-worst"

    @property
    def real_tasks(self) -> int:
        return sum(task.expected is None for task in self.tasks)

    @property
    def screens(self) -> int:
        """The most that one volunteer sees, with the checks."""
        return min(self.real_tasks, self.settings.per_volunteer) + len(self.tasks) - self.real_tasks

    def check_choices(self, choices: Any, options: int) -> Choices:
        """What a browser sent, if it is a whole answer."""
        names = [c.name for c in self.settings.criteria] if self.best_worst else ["the main document"]
        if not isinstance(choices, list | tuple) or len(choices) != len(names):
            raise InputError("Please answer every question.")
        for name, places in zip(names, choices, strict=True):
            whole = isinstance(places, list | tuple) and len(places) == 1 + self.best_worst
            if not whole or not all(type(place) is int and 0 <= place < options for place in places):
                raise InputError(f"Please complete your choice for {name}.")
            if len(set(places)) < len(places):
                raise InputError(f"The best and the worst must differ, and for {name} they are the same.")
        return tuple(map(tuple, choices))


def options_of(item: Item, settings: Settings) -> list[str]:
    if settings.kind == "best-worst":
        return list(item.summaries)
    return [str(number) for number in range(1, len(item.documents) + 1)]


def passes(task: Task, shown: Iterable[str], choices: Choices) -> bool:
    """Whether the main document was found, or the spoiled summary was worst on most criteria."""
    expected = list(shown).index(task.expected or "")
    return 2 * sum(places[-1] == expected for places in choices) > len(choices)
