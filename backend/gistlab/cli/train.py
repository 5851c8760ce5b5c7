from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gistlab.cli.console import print_text, progress_bar, tell
from gistlab.errors import InputError

app = typer.Typer(help="Train one of the small models that gistlab ships.", no_args_is_help=True)


@app.command()
def guidance(
    datasets: Annotated[list[Path], Argument(metavar="DATASET...", help="Each counts as one corpus.")],
    out: Annotated[Path, Option(help="The folder to write; pass it to `summarize --predictor`.")],
    minutes: Annotated[float | None, Option(min=0.01, help="The most time to spend on fitting.")] = None,
    limit: Annotated[int, Option(min=1, help="The most records to take from each dataset.")] = 1000,
    seed: int = 0,
) -> None:
    """Train the predictor of the `predicted` guidance on documents with references."""
    from gistlab.training.guidance import Recipe, read_corpus, train_predictor

    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {out}: {error.strerror}.") from error
    corpora, bad = [], False
    for path in datasets:
        examples, problems = read_corpus(path, limit)
        for message in (*problems, f"{path}: {len(examples)} documents"):
            tell(message)
        corpora.append(examples)
        bad |= bool(problems)
    recipe = Recipe(seconds=minutes and 60 * minutes, seed=seed)
    with progress_bar() as report:
        predictor = train_predictor(corpora, recipe, lambda done: report("Training", 100 * done, 100))
    print_text(str(predictor.save(out)))
    raise typer.Exit(int(bad))
