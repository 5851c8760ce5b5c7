"""The paper's budget correction (§4.1): what to add to a budget, so that summaries meet it on average."""

from pathlib import Path

import numpy as np

from gistlab.errors import InputError
from gistlab.experiments.data import records
from gistlab.experiments.plan import Plan
from gistlab.experiments.setup import Setup
from gistlab.experiments.writing import Trial, systems_of, trials
from gistlab.text.words import count_words

_RECORDS = 1_000  # as in the paper
_MOST_ROUNDS = 8  # under an advisor, lengths cling to its summary's, and follow the budget slowly


def validation_limit(setup: Setup) -> int:
    return min(setup.limit or _RECORDS, _RECORDS)


def with_corrections(plan: Plan, setup: Setup, validation: Path) -> Plan:
    """Fitted for each system that is the paper's combiner on views, and has no correction of its own."""
    fitted = [
        name
        for name, named in systems_of(plan).items()
        if named and named.system.paper and named.settings.ranker == "combiner"
        if not (named.settings.members or named.settings.correction)
    ]
    tried: dict[str, dict[int, float]] = {name: {} for name in fitted}  # each correction, with its gap
    for _ in range(_MOST_ROUNDS):
        guesses = {name: guess for name in fitted if (guess := _next_guess(tried[name])) not in tried[name]}
        if not guesses:
            break
        cells = tuple(cell for cell in plan.cells if cell.system in guesses)
        trying = plan.model_copy(update={"cells": cells, "corrections": guesses})
        for name, gap in zip(guesses, _mean_gaps(trying, validation, validation_limit(setup)), strict=True):
            tried[name][guesses[name]] = gap
    corrections = {name: _best(gaps) for name, gaps in tried.items()}
    listed = "; ".join(f"{name} {words:+d}" for name, words in corrections.items())
    note = f"Budget corrections in words, fitted on {validation.name}: {listed}."
    return plan.model_copy(update={"corrections": corrections, "notes": (*plan.notes, note)})


def _best(tried: dict[int, float]) -> int:
    return min(tried, key=lambda correction: abs(tried[correction]))


def _next_guess(tried: dict[int, float]) -> int:
    """A word for each word of the gap, until the answer is hemmed in; then the middle."""
    if not tried or abs(tried[_best(tried)]) < 1:
        return _best(tried) if tried else 0
    short, long = ([c for c, gap in tried.items() if sign * gap > 0] for sign in (1, -1))
    if short and long:
        return (max(short) + min(long)) // 2
    farthest = max(short) if short else min(long)
    return farthest + round(tried[farthest])


def _mean_gaps(plan: Plan, validation: Path, limit: int) -> list[float]:
    """How far each cell falls short of its budget or, if it has none, of the reference's length."""
    gaps, cause = [], ""
    for trial in trials(plan, records(validation, limit, plan.sheet)):
        if isinstance(trial, Trial) and trial.record.references:
            cause = cause or trial.error
            if not trial.error:
                wanted = [cell.budget or count_words(trial.record.references[0]) for cell in plan.cells]
                gaps.append(np.subtract(wanted, trial.words))
    if not gaps:
        raise InputError(f"Cannot fit a budget correction. {cause}")
    return np.mean(gaps, 0).tolist()
