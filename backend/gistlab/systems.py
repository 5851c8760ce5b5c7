"""gistlab's own systems by name. A new one is one function and one entry in `SYSTEMS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

from gistlab.factorsum.options import NO_MODEL, Options, default_budget
from gistlab.factorsum.summary import write_summary
from gistlab.settings import DEFAULT_MODEL
from gistlab.text.document import parse_document
from gistlab.text.words import count_words


@dataclass(frozen=True)
class Request:
    documents: Sequence[str]
    budget: int | None = None
    model: str = DEFAULT_MODEL
    seed: int = 0
    main: int | None = None  # from 1; by default the system chooses

    @property
    def text(self) -> str:
        return "\n\n".join(self.documents)


@dataclass(frozen=True)
class System:
    write: Callable[[Request], str]  # a sentence a line
    uses_model: bool = True
    follows_main: bool = False


def _factorsum(request: Request, paper: bool = False, model: str | None = None) -> str:
    options = Options(request.budget, model=model or request.model, seed=request.seed, paper=paper)
    return write_summary(request.text, options).summary


def _around_main(request: Request, method: str) -> str:
    from gistlab.three_m.summary import summarize_cluster

    return summarize_cluster(
        list(request.documents),
        budget=request.budget,
        main=request.main or "auto",
        method=method,
        model=request.model,
        seed=request.seed,
    ).summary


def _lead(request: Request) -> str:
    """The opening sentences that fit the budget, and at least one."""
    document = parse_document(request.text)
    sentences = [sentence.text for sentence in document.sentences]
    budget = request.budget or default_budget(document.words)
    fitting = sum(words <= budget for words in accumulate(map(count_words, sentences)))
    return "\n".join(sentences[: max(1, fitting)])


SYSTEMS = {
    "factorsum": System(_factorsum),
    "factorsum-paper": System(partial(_factorsum, paper=True)),
    "extractive": System(partial(_factorsum, model=NO_MODEL), uses_model=False),
    "3m": System(partial(_around_main, method="3m"), follows_main=True),
    "blend": System(partial(_around_main, method="blend"), follows_main=True),
    "lead": System(_lead, uses_model=False),
}
