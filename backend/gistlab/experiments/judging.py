"""A run as a best-worst study, so that volunteers can judge its summaries."""

from gistlab.errors import InputError
from gistlab.experiments.store import Run
from gistlab.study.definition import MAX_SYSTEMS, Definition, Item, make_settings, tidy
from gistlab.study.design import design
from gistlab.validation import validating

ITEMS = 50


def study_budgets(run: Run) -> list[int]:
    """The run's budgets, with the one nearest to the middle first."""
    budgets = sorted({cell.budget for cell in run.plan.cells if cell.budget})
    return sorted(budgets, key=lambda budget: abs(budgets.index(budget) - (len(budgets) - 1) / 2))


def as_study(run: Run, budget: int | None = None, items: int = ITEMS) -> Definition:
    """Of the first documents for which every system wrote something, at one budget."""
    plan, budget = run.plan, budget or next(iter(study_budgets(run)), None)
    cells = {tidy(cell.name): n for n, cell in enumerate(plan.cells) if cell.budget in (budget, None)}
    if not plan.writes or not 2 <= len(cells) <= MAX_SYSTEMS:
        raise InputError(f"A study compares the summaries of 2 to {MAX_SYSTEMS} systems.")
    written = run.values("words")[:, list(cells.values())].min(1) > 0
    if not (numbers := [number for number, whole in zip(run.scored, written, strict=True) if whole][:items]):
        raise InputError("No document has a summary by every system at this budget.")
    with validating():
        made = [
            Item(
                id=tidy(record.id),
                documents=record.documents,
                references=record.references,
                summaries={name: outcome.summary(cell) for name, cell in cells.items()},
            )
            for record, outcome in run.sources(set(numbers))
        ]
    length = f" at {budget} words" if budget else ""
    provenance = f"The summaries are those of gistlab's run {plan.signature} on {plan.name}{length}."
    return design(made, make_settings(name=f"{plan.name[:150]}{length}"), provenance)
