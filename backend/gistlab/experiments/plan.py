"""What one run does on one dataset. It is stored as JSON, so only add fields with defaults."""

import hashlib
import json
from typing import Any

from pydantic import BaseModel, ConfigDict

from gistlab.metrics.rouge import METRICS
from gistlab.metrics.traits import TRAITS

FORMAT = 1

# The names of the measures, in the order in which they are computed. A metric's bare name is its F1.
ROUGE = tuple(f"{metric}{part}" for metric in METRICS for part in ("_precision", "_recall", ""))
OF_VIEWS = ("coverage", "view_sentences")
LABELS = {
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeLsum": "ROUGE-Lsum",
    "rougeSU4": "ROUGE-SU4",
    "coverage": "Oracle coverage %",
    "view_sentences": "Sentences a view",
    "words": "Words",
    "support": "Supported %",
    "novel1": "Novel words %",
    "novel2": "Novel bigrams %",
    "repetition": "Repeated trigrams %",
    "position": "Source position %",
}


def measures_of_summaries(references: bool) -> tuple[str, ...]:
    return ("words", *(ROUGE if references else ()), *TRAITS)


def label(measure: str) -> str:
    metric, _, part = measure.partition("_")
    return f"{LABELS[metric]} {part or 'F1'}" if metric in METRICS else LABELS[measure]


class Cell(BaseModel):
    """A system at one budget: a row of the table, and a point of the plot."""

    model_config = ConfigDict(frozen=True)

    system: str
    budget: int | None  # None for a system that has a length of its own
    uses_reference: bool = False

    @property
    def name(self) -> str:
        return self.system + " †" * self.uses_reference

    def __str__(self) -> str:
        return self.name + (f" at {self.budget} words" if self.budget else "")


class Plan(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    name: str  # the dataset's
    path: str
    sheet: bool  # a table's other columns are systems' summaries
    records: int
    summaries: tuple[str, ...]  # the dataset's own systems
    cells: tuple[Cell, ...]
    measures: tuple[str, ...]
    default_budget: bool  # a short record gets less than its cell's budget
    defaults: dict[str, Any]  # the settings that all systems start from
    axis: str
    notes: tuple[str, ...]
    sources: dict[str, str]  # a digest of each dataset, model and program that the results depend on
    corrections: dict[str, int] = {}  # of each system's budget, as fitted

    @property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(cell.system for cell in self.cells))

    @property
    def writes(self) -> bool:
        """Summaries; or else it only measures document views."""
        return "words" in self.measures

    @property
    def signed(self) -> dict[str, Any]:
        """All that decides the results, by the words that a message uses for it."""
        cells = [(cell.system, cell.budget) for cell in self.cells]
        return {
            "systems or budgets": [cells, self.default_budget],
            "settings": [self.defaults, self.measures],
            **self.sources,
        }

    @property
    def signature(self) -> str:
        return hashlib.sha256(json.dumps(self.signed, sort_keys=True).encode()).hexdigest()[:12]
