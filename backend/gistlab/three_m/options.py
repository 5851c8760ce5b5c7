"""Every setting of a cluster's summary, in one frozen object."""

from dataclasses import dataclass
from numbers import Integral
from pathlib import Path

from gistlab.errors import InputError
from gistlab.factorsum.options import MAX_BUDGET, NO_MODEL, check_weight, is_whole, model_name
from gistlab.settings import DEFAULT_MODEL
from gistlab.three_m.design import PAPER_INPUT_LENGTH, Design
from gistlab.three_m.stored import Trained

DEFAULT_BUDGET = 260
DEFAULT_WEIGHT = 0.65
METHODS = {"blend": "Blend", "3m": "3M"}
CHOICES_OF_MAIN = ("auto", "random", "oracle")


@dataclass(frozen=True)
class ClusterOptions:
    budget: int | None = None
    main: int | str = "auto"  # a number from 1, or one of CHOICES_OF_MAIN
    method: str | None = None  # by default `blend`, or `3m` for the paper
    weight: float = DEFAULT_WEIGHT  # in Blend, how much the main document counts: from 0 to 1
    model: str = DEFAULT_MODEL  # a folder from `gistlab train 3m`, or a BART
    paper: bool = False
    ablation: str | None = None
    input_length: int | None = None
    seed: int = 0
    predictor: Path | None = None  # a folder from `gistlab train guidance --clusters`

    def __post_init__(self) -> None:
        object.__setattr__(self, "model", model_name(self.model))
        if self.budget is not None and not is_whole(self.budget, MAX_BUDGET):
            raise InputError(
                f"The budget must be from 1 to {MAX_BUDGET:,} whole words, and not {self.budget!r}."
            )
        if not isinstance(self.main, Integral) and self.main not in CHOICES_OF_MAIN:
            raise InputError(
                f"The main document must be {', '.join(CHOICES_OF_MAIN)} or a number, and not {self.main!r}."
            )
        if self.method not in (None, *METHODS):
            raise InputError(f"The method must be {' or '.join(METHODS)}, and not {self.method!r}.")
        check_weight(self.weight, 1, "The main document's weight")
        if self.input_length is not None and not is_whole(self.input_length, 10**9):
            raise InputError(
                f"The input length must be a whole number of tokens, and not {self.input_length!r}."
            )
        if self.paper and self.method == "blend":
            raise InputError("Blend is not in the paper, whose method is 3m.")
        if self.model == NO_MODEL and (self.method_name == "3m" or self.ablation or self.input_length):
            raise InputError("3M is a model, and cannot run without one; Blend can.")
        self.design(None)

    @property
    def method_name(self) -> str:
        return self.method or ("3m" if self.paper else "blend")

    def design(self, trained: Trained | None) -> Design:
        """As the model was trained, but for the switches that are set here."""
        length = self.input_length or (PAPER_INPUT_LENGTH if self.paper else None)
        return (trained.design if trained else Design()).switched(self.ablation, length)
