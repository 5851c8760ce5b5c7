"""A run as files. In each, what came from the dataset stays text."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from gistlab.experiments.plan import label
from gistlab.experiments.plot import pictures
from gistlab.experiments.statistics import comparisons, matrix, results_table
from gistlab.experiments.store import Run, write_whole
from gistlab.experiments.tables import caption, headline_measures, matrix_table, score_table
from gistlab.saving import replacing
from gistlab.tables import as_csv, as_latex

FILES = (
    "summaries.jsonl",
    "skipped.jsonl",
    "results.csv",
    "comparisons.csv",
    "results.tex",
    "plot.png",
    "plot.pdf",
    "matrix.csv",
    "matrix.tex",
)


def results_csv(table: pd.DataFrame) -> str:
    small = {"p", "p_holm"} & set(table)  # which four decimals would round to zero
    return as_csv(
        table.assign(**{c: table[c].map("{:.4g}".format, na_action="ignore") for c in small}), "%.4f"
    )


def summary_lines(run: Run) -> Iterator[str]:
    """A JSON line for each record and cell, in the dataset's order."""
    for number in run.scored:
        outcome = run.outcome(number)
        for place, (cell, values) in enumerate(zip(run.plan.cells, outcome.values, strict=True)):
            row = {"id": outcome.id, "record": number + 1, **vars(cell), "summary": outcome.summary(place)}
            yield json.dumps(row | dict(zip(run.plan.measures, values, strict=True))) + "\n"


def write_files(run: Run) -> None:
    folder, results, measures = run.folder, results_table(run), headline_measures(run.plan)
    with replacing(folder / "summaries.jsonl") as partial, partial.open("w", encoding="utf-8") as file:
        file.writelines(summary_lines(run))
    write_whole(folder / "skipped.jsonl", "".join(json.dumps(asdict(bad)) + "\n" for bad in run.skipped))
    write_whole(folder / "results.csv", results_csv(results))
    write_whole(folder / "comparisons.csv", results_csv(comparisons(run)))
    write_whole(folder / "results.tex", as_latex(score_table(run.plan, results, measures), caption(run)))
    png, pdf = pictures(run, results, measures, run.plan.axis, ("png", "pdf"))
    write_whole(folder / "plot.png", png)
    write_whole(folder / "plot.pdf", pdf)


def write_matrix(runs: Sequence[Run], folder: Path) -> None:
    measure = headline_measures(runs[0].plan)[0]
    notes = dict.fromkeys([f"{label(measure)}.", *(note for run in runs for note in caption(run))])
    write_whole(folder / "matrix.csv", results_csv(matrix(runs)))
    write_whole(folder / "matrix.tex", as_latex(matrix_table(runs, measure), list(notes)))
