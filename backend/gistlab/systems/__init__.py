"""gistlab's own systems by name. A new one is one function in `writers` and one entry in `SYSTEMS`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from gistlab.baselines.rankers import lexrank, mmr, textrank
from gistlab.factorsum.options import Options
from gistlab.systems import checks, writers
from gistlab.systems.settings import Settings
from gistlab.systems.subject import Subject
from gistlab.three_m.options import ClusterOptions

_GUIDED = ("guidance", "advisor", "length")
_AROUND_MAIN = ("model", "seed", "main", "ablation", "input_length")


@dataclass(frozen=True)
class System:
    writer: Callable[[Subject, Settings], writers.Writer]
    takes: tuple[str, ...] = ()  # the settings that it heeds
    check: Callable[[Settings], Options | ClusterOptions | None] = lambda settings: None
    about: str = ""  # for someone who has not read its paper
    paper: bool = False
    bare: str | None = None  # the setting that any value without a name fills

    @property
    def uses_model(self) -> bool:
        return "model" in self.takes

    @property
    def follows_main(self) -> bool:
        return "main" in self.takes


SYSTEMS = {
    "factorsum": System(
        writers.factorsum,
        (*_GUIDED, "model", "seed", "views", "weight"),
        checks.factorsum,
        "A model summarizes samples of the document, its views. The best of those sentences and of the "
        "source's fill the budget.",
    ),
    "factorsum-paper": System(
        writers.factorsum,
        (*_GUIDED, "model", "seed", "views", "sampling", "correction", "ensemble", "ranker"),
        checks.factorsum,
        "FactorSum as published: only the views' sentences, unchecked, and the budget as a target.",
        paper=True,
    ),
    "extractive": System(
        writers.extractive,
        (*_GUIDED, "weight"),
        checks.extractive,
        "gistlab's choice among the source's own sentences, with no model.",
    ),
    "3m": System(
        writers.three_m,
        (*_AROUND_MAIN, "paper"),
        checks.three_m,
        "A model writes around one main document of a cluster, with details from the others.",
    ),
    "blend": System(
        writers.blend,
        (*_AROUND_MAIN, "weight", "draft"),
        checks.blend,
        "The best of 3M's sentences and of the sources' fill the budget.",
    ),
    "lead": System(writers.lead, about="The opening sentences."),
    "lexrank": System(
        partial(writers.ranked, lexrank), about="The sentences that are most like the others, by TF-IDF."
    ),
    "textrank": System(
        partial(writers.ranked, textrank), about="The sentences that share the most words with the others."
    ),
    "mmr": System(
        partial(writers.ranked, mmr), about="Sentences that are like the whole text, and unlike those chosen."
    ),
    "seq2seq": System(
        writers.seq2seq,
        ("model", "tokens", "length"),
        checks.seq2seq,
        "A model's own summary of the document's opening, cut to the budget.",
        bare="model",
    ),
}
