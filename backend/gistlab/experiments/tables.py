"""Results in words and rounded figures, for the terminal, the page and LaTeX. A header comes first."""

import math
from collections.abc import Sequence

import pandas as pd

from gistlab.experiments.plan import LABELS, Plan
from gistlab.experiments.statistics import results_table, with_reference
from gistlab.experiments.store import Run
from gistlab.metrics.rouge import METRICS
from gistlab.metrics.traits import TRAITS
from gistlab.tables import Table, figure, interval, p_text

DAGGER = "† looks at the reference, so its scores are not a fair test."


def headline_measures(plan: Plan) -> list[str]:
    """Those that a paper would report."""
    return [measure for measure in (*METRICS, "coverage") if measure in plan.measures] or list(TRAITS)


def score_table(plan: Plan, results: pd.DataFrame, measures: Sequence[str]) -> Table:
    """Systems at the same budget stand together."""
    pairs = zip(plan.cells, results.to_dict("records"), strict=True)
    size = "words" if plan.writes else "view_sentences"
    header = ["System", "Budget", LABELS[size], *(LABELS[measure.partition("_")[0]] for measure in measures)]
    rows = [
        [cell.name, str(cell.budget or "–"), figure(row[size], 1), *(_estimate(row, m) for m in measures)]
        for cell, row in sorted(pairs, key=lambda pair: pair[0].budget or math.inf)
    ]
    budgeted = any(cell.budget for cell in plan.cells)
    return [row if budgeted else [row[0], *row[2:]] for row in (header, *rows)]


def comparison_table(plan: Plan, comparisons: pd.DataFrame) -> Table:
    """For one metric."""
    names = {cell.system: cell.name for cell in plan.cells}
    rows = [["System", "Words", "The other's words", "Difference", "p, corrected"]]
    for row in comparisons.to_dict("records"):
        gap = interval(row["difference"], row["low"], row["high"], signed=True)
        p = p_text(row["p_holm"])
        lengths = figure(row["words"], 1), figure(row["against_words"], 1)
        rows.append([names[row["system"]], *lengths, gap if row["documents"] else "lengths differ", p])
    return rows


def matrix_table(runs: Sequence[Run], measure: str) -> Table:
    """A column for each dataset. A system's budgets are told apart only if it has several."""
    cells: dict[str, dict[int, str]] = {}
    for column, run in enumerate(runs):
        plan = run.plan
        for cell, row in zip(plan.cells, results_table(run).to_dict("records"), strict=True):
            name = cell.name if len(plan.cells) == len(plan.systems) else str(cell)
            length = f", {row['words']:.0f} words" if row.get("words", 0) > 0 else ""
            cells.setdefault(name, {})[column] = _estimate(row, measure) + length if measure in row else "–"
    rows = [[name, *(row.get(column, "–") for column in range(len(runs)))] for name, row in cells.items()]
    return [["System", *(run.plan.name for run in runs)], *rows]


def caption(run: Run) -> list[str]:
    """What the figures rest on, and then the notes."""
    plan, scored, referenced = run.plan, len(run.scored), with_reference(run)
    counts = f"Documents: {scored:,}" + ("" if run.complete else f" so far, of {plan.records:,}")
    counts += f" ({referenced:,} with a reference)" if 0 < referenced < scored else ""
    first = f"{plan.name}. {counts}. Skipped: {len(run.skipped):,}. Signature: {plan.signature}."
    unfair = [DAGGER] if any(cell.uses_reference for cell in plan.cells) else []
    return [f"{first} Means, with 95% intervals.", *unfair, *plan.notes]


def _estimate(row: dict, measure: str) -> str:
    return interval(row[measure], row[f"{measure}_low"], row[f"{measure}_high"])
