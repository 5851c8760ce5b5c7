from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from gistlab.cli.console import print_text, progress_bar, tell
from gistlab.cli.interrupts import put_off
from gistlab.errors import InputError
from gistlab.settings import DEFAULT_MODEL

if TYPE_CHECKING:
    from gistlab.training.runs import Task

app = typer.Typer(help="Train the models that gistlab ships, on your own data.", no_args_is_help=True)

Datasets = Annotated[list[Path], Argument(metavar="DATASET...", help="Records with references.")]
Out = Annotated[Path, Option(help="The folder to write; pass it as --model. Run again to resume.")]
Minutes = Annotated[float | None, Option(min=0.01, help="The most time to spend on fitting.")]
Limit = Annotated[int | None, Option(min=1, help="The most records to take from each dataset.")]
Backbone = Annotated[str, Option(metavar="NAME_OR_FOLDER", help="The model to start from.")]
Epochs = Annotated[float, Option(min=0.001, help="The most passes over the examples.")]
Batch = Annotated[int, Option(min=1, help="Examples in a step, for each process.")]
Rate = Annotated[float | None, Option(min=0, help="At its peak. The default depends on --weights.")]
Checkpoint = Annotated[float, Option(min=0, help="Seconds between checkpoints.")]


@app.command()
def guidance(
    datasets: Annotated[list[Path], Argument(metavar="DATASET...", help="Each counts as one corpus.")],
    out: Annotated[Path, Option(help="The folder to write; pass it as --predictor.")],
    minutes: Minutes = None,
    limit: Annotated[int, Option(min=1, help="The most records to take from each dataset.")] = 1000,
    clusters: Annotated[
        bool, Option("--clusters", help="For Blend, on records of several documents.")
    ] = False,
    seed: int = 0,
) -> None:
    """Train the predictor of the `predicted` guidance on documents with references."""
    from dataclasses import replace

    from gistlab.training.corpus import Corpus
    from gistlab.training.folder import writing_to
    from gistlab.training.guidance import CLUSTER_RECIPE, Example, Recipe, train_predictor

    _make(out)
    recipe = replace(CLUSTER_RECIPE if clusters else Recipe(), seconds=minutes and 60 * minutes, seed=seed)
    corpus, corpora = Corpus(limit), []
    for path in datasets:
        records = corpus.read(path, lambda record: [Example.of(record, recipe.kind)])
        corpora.append([example for (example,) in records])
        tell(f"{path}: {len(records)} {'clusters' if clusters else 'documents'}")
    for problem in corpus.problems:
        tell(problem)
    with progress_bar() as report:
        predictor = train_predictor(corpora, recipe, lambda done: report("Training", 100 * done, 100))
    with writing_to(out):
        saved = predictor.save(out)
    print_text(str(saved))
    raise typer.Exit(int(bool(corpus.problems)))


@app.command()
def views(
    datasets: Datasets,
    out: Out,
    minutes: Minutes = None,
    model: Backbone = DEFAULT_MODEL,
    weights: Annotated[Literal["lora", "full"], Option(help="What is trained.")] = "lora",
    limit: Limit = None,
    epochs: Epochs = 1.0,
    batch: Batch = 2,
    learning_rate: Rate = None,
    checkpoint: Checkpoint = 120.0,
    seed: int = 0,
) -> None:
    """Train a model to write FactorSum's summary views, on long documents with references."""
    from gistlab.training.runs import views_task

    schedule = {"epochs": epochs, "batch": batch, "checkpoint_seconds": checkpoint, "seed": seed}
    _fit(views_task(weights), model, datasets, limit, out, minutes, learning_rate, schedule)


@app.command("3m")
def three_m(
    datasets: Datasets,
    out: Out,
    minutes: Minutes = None,
    model: Backbone = DEFAULT_MODEL,
    weights: Annotated[
        Literal["lora", "full", "scratch"], Option(help="What is trained; scratch is the paper's own size.")
    ] = "lora",
    targets: Annotated[
        Literal["supported", "references"],
        Option(help="What the sources support, or the references as they are."),
    ] = "supported",
    main: Annotated[Literal["oracle", "random"], Option(help="Each example's main document.")] = "oracle",
    ablation: Annotated[str | None, Option(help="As for `gistlab multi`.")] = None,
    input_length: Annotated[int | None, Option(min=1, help="Cut each cluster to this many tokens.")] = None,
    least_main_words: Annotated[int, Option(min=0, help="Skip clusters whose main document is shorter.")] = 0,
    limit: Limit = None,
    epochs: Epochs = 1.0,
    batch: Batch = 2,
    learning_rate: Rate = None,
    checkpoint: Checkpoint = 120.0,
    seed: int = 0,
) -> None:
    """Train 3M on clusters of documents with references."""
    from gistlab.three_m.design import Design
    from gistlab.training.runs import three_m_task
    from gistlab.training.three_m import Recipe

    recipe = Recipe(Design().switched(ablation, input_length), weights, targets, main, least_main_words)
    schedule = {"epochs": epochs, "batch": batch, "checkpoint_seconds": checkpoint, "seed": seed}
    _fit(three_m_task(recipe), model, datasets, limit, out, minutes, learning_rate, schedule)


def _fit(
    task: "Task",
    model: str,
    datasets: list[Path],
    limit: int | None,
    out: Path,
    minutes: float | None,
    learning_rate: float | None,
    settings: dict[str, Any],
) -> None:
    from gistlab.training.loop import Schedule
    from gistlab.training.runs import Run

    _make(out)
    schedule = Schedule(learning_rate or task.learning_rate, seconds=minutes and 60 * minutes, **settings)
    run = Run(task, model, datasets, limit, schedule.seed)
    speaks, validated = run.accelerator.is_main_process, None
    say = tell if speaks else lambda message: None
    processes = run.accelerator.num_processes
    for message in (
        *run.corpus.problems,
        f"{len(run.examples):,} examples, and {len(run.validation)} to validate"
        + f", in {processes} processes" * (processes > 1),
    ):
        say(message)
    progress = None
    with progress_bar(speaks) as report, put_off() as stopping:
        for progress in run.fit(schedule, out, stopping):
            report(f"Training, loss {progress.loss:.3f}", 100 * progress.done, 100)
            if validated is None and progress.step > 1:
                say(f"Resumed after step {progress.step - 1}.")
            if progress.validated > (validated or 0):
                say(str(progress))
            validated = progress.validated
    if progress is None:
        say(f"This run has already finished in {out}.")
    elif progress.done < 1:
        say(f"Step {progress.step} is saved. Run the same command again to go on.")
        return
    if speaks:
        print_text(str(out))
    raise typer.Exit(int(bool(run.corpus.problems)))


def _make(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
