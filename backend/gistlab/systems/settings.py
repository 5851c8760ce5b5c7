"""What may follow a system's name, as in `factorsum:lead` or `3m:oracle,input-length=500`."""

from collections.abc import Collection
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from gistlab.baselines.seq2seq import NEW_TOKENS
from gistlab.factorsum.guidance import GUIDANCES, reads
from gistlab.factorsum.options import MAX_BUDGET, NO_MODEL, SAMPLING_FACTOR, Options
from gistlab.settings import DEFAULT_MODEL
from gistlab.three_m.design import ABLATIONS
from gistlab.three_m.options import CHOICES_OF_MAIN, DEFAULT_WEIGHT, ClusterOptions


def bare_values(takes: Collection[str]) -> dict[str, tuple[str, str]]:
    """The values of these settings that need no "setting=" before them, each with its setting and value."""
    values = {
        "guidance": [name for name in GUIDANCES if reads(name) != "own"],
        "main": CHOICES_OF_MAIN,
        "ablation": ABLATIONS,
    }
    bare = {value: (setting, value) for setting in values if setting in takes for value in values[setting]}
    return bare | ({"paper": ("paper", "true")} if "paper" in takes else {})


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True)

    model: str = Field(default=DEFAULT_MODEL, min_length=1)
    seed: int = 0
    paper: bool = False
    length: Literal["reference", "advisor", "natural"] | None = None  # in place of the budget
    weight: float | None = None
    # FactorSum's
    guidance: str | None = None
    advisor: str | None = None  # a model, or one of the record's summaries
    views: int | None = None
    sampling: float = SAMPLING_FACTOR
    correction: int = 0
    ensemble: str = ""  # advisors joined by "+", whose summaries stand in for the views
    ranker: Literal["combiner", "textrank"] = "combiner"
    # 3M's and Blend's
    main: int | str = Field(default="auto", union_mode="left_to_right")
    ablation: str | None = None
    input_length: int | None = None
    draft: int | None = Field(default=None, ge=1, le=MAX_BUDGET)  # the budget at which 3M writes for Blend
    # A seq2seq model's
    tokens: int = Field(default=NEW_TOKENS, ge=1, le=MAX_BUDGET)

    @property
    def uses_reference(self) -> bool:
        return "reference" in (reads(self.guidance), self.length) or self.main == "oracle"

    @property
    def guide(self) -> str | None:
        """The advisor, if the guidance or the length follows one."""
        return (self.advisor or self.model) if "advisor" in (reads(self.guidance), self.length) else None

    @property
    def members(self) -> list[str]:
        return self.ensemble.split("+") if self.ensemble else []

    @property
    def without_model(self) -> "Settings":
        """An advisor may still be one."""
        return self.model_copy(update={"model": NO_MODEL, "advisor": self.guide})

    def for_document(self) -> Options:
        return Options(
            budget=None if self.length == "natural" else self.length,
            guidance=self.guidance,
            weight=1.0 if self.weight is None else self.weight,
            advisor=self.guide,
            model=NO_MODEL if self.members else self.model,
            views=self.views,
            seed=self.seed,
            paper=self.paper,
            budget_correction=self.correction,
            sampling=self.sampling,
        )

    def for_cluster(self, method: str) -> ClusterOptions:
        return ClusterOptions(
            main=self.main,
            method=method,
            weight=DEFAULT_WEIGHT if self.weight is None else self.weight,
            model=self.model,
            paper=self.paper,
            ablation=self.ablation,
            input_length=self.input_length,
            seed=self.seed,
        )
