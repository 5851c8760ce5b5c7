"""Every setting of a summary, in one frozen object."""

from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Literal

from gistlab.errors import InputError
from gistlab.factorsum.guidance import reads
from gistlab.settings import DEFAULT_MODEL

NO_MODEL = "none"
DEFAULT_BUDGET = 200
DEFAULT_SHARE = 0.3  # of the source, where that is less
MAX_BUDGET = 10_000
MAX_ROUNDS = 20
MAX_VIEWS = 5_000
MAX_WEIGHT = 10.0
SAMPLING_FACTOR = 0.2  # s_f

Budget = int | Literal["advisor", "reference"] | None


@dataclass(frozen=True)
class Options:
    budget: Budget = None
    guidance: str | None = None  # by default `own` if there is a text, `none` for the paper, or `predicted`
    guidance_text: str | None = None
    weight: float = 1.0  # of a guidance that is added to the predicted one
    advisor: str | None = None  # by default, the model
    model: str = DEFAULT_MODEL
    rounds: int = 1  # of views; for the paper, a round is its twenty
    views: int | None = None  # an exact number, in place of whole rounds
    seed: int = 0
    paper: bool = False
    budget_correction: int = 0
    predictor: Path | None = None  # a folder from `gistlab train guidance`
    sampling: float = SAMPLING_FACTOR  # the share of the sentences in each of the paper's views

    def __post_init__(self) -> None:
        object.__setattr__(self, "model", model_name(self.model))
        if self.budget not in (None, "advisor", "reference") and not is_whole(self.budget, MAX_BUDGET):
            raise InputError(
                f"The budget must be a whole number of words from 1 to {MAX_BUDGET:,}, "
                f"or advisor, or reference, and not {self.budget!r}."
            )
        if self.views is not None and not is_whole(self.views, MAX_VIEWS):
            raise InputError(f"The number of views must be from 1 to {MAX_VIEWS:,}, and not {self.views}.")
        if not is_whole(self.rounds, MAX_ROUNDS):
            raise InputError(f"The number of rounds must be from 1 to {MAX_ROUNDS}, and not {self.rounds}.")
        check_weight(self.weight, MAX_WEIGHT, "The weight")
        if not 0 < self.sampling <= 1:
            raise InputError(f"The sampling factor must be above 0 and at most 1, and not {self.sampling}.")
        if self.budget_correction and not self.paper:
            raise InputError(
                "A budget correction belongs to the paper's method; otherwise the budget is a ceiling."
            )
        if self.guidance_text is not None and self.guidance not in (None, "own"):
            raise InputError(f"Give either your own guidance text or the {self.guidance} guidance, not both.")

    @property
    def guidance_name(self) -> str:
        if self.guidance_text is not None:
            return "own"
        return self.guidance or ("none" if self.paper else "predicted")

    def needs(self, text: Literal["advisor", "reference"]) -> bool:
        return text in (self.budget, reads(self.guidance))


def default_budget(source_words: int, usual: int = DEFAULT_BUDGET) -> int:
    return max(1, min(usual, int(DEFAULT_SHARE * source_words)))


def model_name(model: object) -> str:
    if not isinstance(model, str | Path) or not str(model).strip():
        raise InputError(f"Name a model, or {NO_MODEL} to use the source's own sentences.")
    return str(model)


def check_weight(weight: object, most: float, name: str) -> None:
    if not isinstance(weight, Real) or not 0 <= float(weight) <= most:
        raise InputError(f"{name} must be from 0 to {most:g}, and not {weight!r}.")


def is_whole(value: object, most: int) -> bool:
    return isinstance(value, Integral) and 1 <= int(value) <= most
