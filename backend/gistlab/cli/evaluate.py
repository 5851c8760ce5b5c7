"""`gistlab evaluate`: systems over a dataset, at many budgets."""

import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from gistlab.cli.console import print_table, print_text, progress_bar, tell
from gistlab.cli.study_results import open_store
from gistlab.errors import InputError

if TYPE_CHECKING:
    from gistlab.experiments.store import Run

_ERRORS_SHOWN = 100


def evaluate(
    out: Annotated[Path, Option(metavar="FOLDER", help="For the run. Alone, it resumes the run in there.")],
    datasets: Annotated[
        list[str] | None, Argument(metavar="DATASET...", help="A file, or a name on the Hugging Face Hub.")
    ] = None,
    system: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="factorsum, factorsum-paper, extractive, 3m, blend, lead, lexrank, textrank, mmr, "
            "seq2seq:MODEL or one of the dataset's summaries. Settings follow a colon: factorsum:lead.",
        ),
    ] = None,
    budget: Annotated[
        list[str] | None, Option(metavar="WORDS", help="One or more, or a range such as 50:400:50.")
    ] = None,
    limit: Annotated[int | None, Option(min=1, help="Only the first records.")] = None,
    preset: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="A paper's experiment: factorsum-guidance, factorsum-domains, factorsum-ensemble, "
            "factorsum-coverage, factorsum-sampling, factorsum-budgets, 3m-baselines, 3m-ablations or "
            "3m-input-length.",
        ),
    ] = None,
    model: Annotated[str | None, Option(metavar="NAME_OR_FOLDER")] = None,
    advisor: Annotated[
        list[str] | None, Option(metavar="MODEL_OR_KEY", help="By default the model. Some presets take more.")
    ] = None,
    checkpoint: Annotated[
        list[str] | None, Option(metavar="NAME_OR_FOLDER", help="A row of the domain matrix.")
    ] = None,
    validation: Annotated[
        list[str] | None, Option(metavar="FILE", help="For a preset's budget and its correction.")
    ] = None,
    seed: int | None = None,
    split: Annotated[str | None, Option(help="Of a Hub dataset; by default test.")] = None,
    config: Annotated[str | None, Option(help="Of a Hub dataset.")] = None,
    study: Annotated[bool, Option("--study", help="Then make a draft study of the summaries.")] = False,
    background: Annotated[bool, Option("--background", hidden=True)] = False,
) -> None:
    """Run systems over a dataset, and write their summaries, a results table and the plot."""
    from gistlab.experiments import runner, saved
    from gistlab.experiments.background import give_way
    from gistlab.experiments.data import absolute
    from gistlab.experiments.setup import make_setup, parse_budgets
    from gistlab.experiments.team import join_team

    # In `--budget 100 200`, the 200 arrives among the datasets.
    more = [word for word in datasets or () if budget and word.isdecimal()]
    fields = {
        "datasets": [absolute(name) for name in datasets or () if name not in more] or None,
        "systems": system,
        "budgets": parse_budgets([*budget, *more]) if budget else None,
        "limit": limit,
        "preset": preset,
        "model": model and absolute(model),
        "advisors": advisor,
        "checkpoints": checkpoint,
        "validation": validation and list(map(absolute, validation)),
        "seed": seed,
        "split": split,
        "config": config,
    }
    if all(value is None for value in fields.values()):
        setup, out = saved.read_setup(out), out.resolve()
        with suppress(OSError):  # if that folder is gone, a model that it held is reported
            os.chdir(setup.started_in)
    elif fields["datasets"]:
        setup = make_setup(**fields)
    else:
        raise InputError("Name a dataset, or give --out alone to resume the run in that folder.")
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    if background:
        give_way()
    team = join_team()
    try:
        with progress_bar(team.rank == 0) as show:
            runs = runner.evaluate(
                setup, out, lambda s: show(f"{s.message} {s.time_left}", s.done, s.total or None), team
            )
    except KeyboardInterrupt:
        tell(f"Stopped. To go on: gistlab evaluate --out {out}")
        raise typer.Exit(130) from None
    for run in runs:
        _show(run)
        if study:
            _make_study(run)
    if any(run.skipped for run in runs):
        raise typer.Exit(1)


def _show(run: "Run") -> None:
    from gistlab.experiments.statistics import results_table
    from gistlab.experiments.tables import caption, headline_measures, score_table

    for bad in run.skipped[:_ERRORS_SHOWN]:
        tell(bad.error)
    if len(run.skipped) > _ERRORS_SHOWN:
        tell(f"The rest are in {run.folder / 'skipped.jsonl'}.")
    print_table(score_table(run.plan, results_table(run), headline_measures(run.plan)))
    print_text("\n".join(["", *caption(run)]))
    tell(f"The files are in {run.folder}.")


def _make_study(run: "Run") -> None:
    from gistlab.experiments.judging import as_study

    study = open_store().create(as_study(run))
    print_text(f"Study {study.id} is a draft. To let volunteers in: gistlab study open {study.id}")
