"""Runs a plan's systems on records, in the order that keeps the models busy."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from gistlab.engine.model import MODELS_KEPT, load_model
from gistlab.errors import InputError
from gistlab.experiments.plan import Plan
from gistlab.factorsum.options import NO_MODEL, Options
from gistlab.factorsum.views import documents_at_once, with_views_ahead
from gistlab.systems.names import Named, parse_system
from gistlab.systems.subject import Subject
from gistlab.text.datasets import BadRecord, Record
from gistlab.text.sentences import as_lines
from gistlab.text.words import count_words

_LARGEST_BLOCK = 24  # records; if a run stops within one, what its models wrote is still in their cache

Numbered = tuple[int, Record | BadRecord]


@dataclass
class Trial:
    """One record, with a summary and its length for each of the plan's cells, or else an error."""

    number: int
    record: Record
    subject: Subject
    summaries: list[str] = field(default_factory=list)
    words: list[int] = field(default_factory=list)
    error: str = ""

    def fail(self, error: InputError) -> None:
        """For all systems, so that all rows rest on the same records."""
        self.error = f"Cannot use {self.record.place}. {error}"


def systems_of(plan: Plan) -> dict[str, Named | None]:
    """None stands for one of the dataset's own summaries."""
    return {
        name: None
        if name in plan.summaries
        else parse_system(name, **plan.defaults, correction=plan.corrections.get(name, 0))
        for name in plan.systems
    }


def trials(plan: Plan, records: Iterable[Numbered]) -> Iterator[Trial | tuple[int, BadRecord]]:
    """A record at a time, unless a GPU can batch several or the models do not all stay loaded.

    Then the records come in blocks, which grow from one, and a block goes system by system.
    """
    systems, records, size = systems_of(plan) if plan.writes else {}, iter(records), 1
    models = {name for named in systems.values() if named for name in named.models(plan.summaries)}
    views = {name: options for name, named in systems.items() if (options := _views(named))}
    while block := list(islice(records, size)):
        yield from ((number, record) for number, record in block if isinstance(record, BadRecord))
        good = [_trial(plan, number, record) for number, record in block if isinstance(record, Record)]
        ahead = set(views.values() if len(good) > 1 else ())
        for name, named in systems.items():
            waiting = [trial for trial in good if not trial.error]
            ready: Iterable[object] = waiting
            if views.get(name) in ahead:
                ahead.remove(views[name])
                ready = with_views_ahead([trial.record for trial in waiting], views[name])
            for trial, _ in zip(waiting, ready, strict=True):
                try:
                    _write(trial, plan, name, named)
                except InputError as error:
                    trial.fail(error)
        yield from good
        together = len(models) > MODELS_KEPT or any(
            documents_at_once(load_model(model)) > 1 for model in {v.model for v in views.values()}
        )
        size = min(2 * size, _LARGEST_BLOCK) if together else 1


def _trial(plan: Plan, number: int, record: Record) -> Trial:
    given = {name: record.summaries.get(name, "") for name in plan.summaries}
    return Trial(number, record, Subject(record.documents, record.references, given))


def _views(named: Named | None) -> Options | None:
    """Only what decides its views, so that guidances share them."""
    if not (named and isinstance(given := named.options, Options)) or given.model == NO_MODEL:
        return None
    return Options(
        model=given.model, views=given.views, seed=given.seed, paper=given.paper, sampling=given.sampling
    )


def _write(trial: Trial, plan: Plan, name: str, named: Named | None) -> None:
    subject = trial.subject
    if named:
        write = named.system.writer(subject, named.settings)
        budgets = [cell.budget or 0 for cell in plan.cells if cell.system == name]
        texts = [write(min(b, subject.default_budget) if plan.default_budget else b) for b in budgets]
    else:
        texts = [as_lines(subject.advice(name).strip())]
    trial.summaries += texts
    if not named or named.settings.paper:  # whose text stays as it was written
        texts = [" ".join(map(subject.like_source, text.split("\n"))) for text in texts]
    trial.words += map(count_words, texts)
