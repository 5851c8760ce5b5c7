"""gistlab's own systems by name. A new one is one function in `writers` and one entry in `SYSTEMS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from gistlab.baselines.rankers import lexrank, mmr, textrank
from gistlab.settings import DEFAULT_MODEL
from gistlab.systems import writers
from gistlab.systems.settings import Settings
from gistlab.systems.subject import Subject

_GUIDED = ("guidance", "advisor", "length")
_AROUND_MAIN = ("model", "seed", "main", "ablation", "input_length")


@dataclass(frozen=True)
class Request:
    documents: Sequence[str]
    budget: int | None = None
    model: str = DEFAULT_MODEL
    seed: int = 0
    main: int | None = None  # from 1; by default the system chooses


@dataclass(frozen=True)
class System:
    writer: Callable[[Subject, Settings], writers.Writer]
    takes: tuple[str, ...] = ()  # the settings that it heeds
    paper: bool = False

    @property
    def uses_model(self) -> bool:
        return "model" in self.takes

    @property
    def follows_main(self) -> bool:
        return "main" in self.takes

    def write(self, request: Request) -> str:
        """One summary, a sentence a line."""
        main = request.main or "auto"
        settings = Settings(model=request.model, seed=request.seed, main=main, paper=self.paper)
        return self.writer(Subject(request.documents), settings)(request.budget)


SYSTEMS = {
    "factorsum": System(writers.factorsum, (*_GUIDED, "model", "seed", "views", "weight")),
    "factorsum-paper": System(
        writers.factorsum,
        (*_GUIDED, "model", "seed", "views", "sampling", "correction", "ensemble", "ranker"),
        paper=True,
    ),
    "extractive": System(writers.extractive, (*_GUIDED, "weight")),
    "3m": System(writers.three_m, (*_AROUND_MAIN, "paper")),
    "blend": System(writers.blend, (*_AROUND_MAIN, "weight", "draft")),
    "lead": System(writers.lead),
    "lexrank": System(partial(writers.ranked, lexrank)),
    "textrank": System(partial(writers.ranked, textrank)),
    "mmr": System(partial(writers.ranked, mmr)),
    "seq2seq": System(writers.seq2seq, ("model", "tokens", "length")),
}
