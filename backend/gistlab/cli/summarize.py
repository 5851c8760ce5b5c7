import sys
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from gistlab.cli.console import JsonOption, print_json, print_text, progress_bar, read_input, tell
from gistlab.errors import InputError
from gistlab.settings import DEFAULT_MODEL

if TYPE_CHECKING:
    from gistlab.factorsum.options import Options
    from gistlab.factorsum.summary import Summary


def summarize(
    path: Annotated[Path, Argument(metavar="INPUT", help="A document, a dataset, or - for standard input.")],
    budget: Annotated[
        str | None,
        Option(
            metavar="WORDS",
            help="The most words, or `advisor` or `reference` for that text's length. "
            "By default 200, or 30% of the source if that is less.",
        ),
    ] = None,
    guidance: Annotated[
        str | None,
        Option(metavar="NAME", help="predicted (the default), consensus, none, lead, advisor or reference."),
    ] = None,
    guidance_file: Annotated[Path | None, Option(help="Your own text or keywords, as guidance.")] = None,
    weight: Annotated[float, Option(help="How hard lead, advisor, reference or your own text steers.")] = 1.0,
    reference: Annotated[Path | None, Option(help="A reference summary, to score against.")] = None,
    advisor: Annotated[
        str | None,
        Option(metavar="MODEL_OR_KEY", help="A model, or one of a dataset's summaries. By default --model."),
    ] = None,
    model: Annotated[
        str,
        Option(metavar="NAME_OR_FOLDER", help="Writes the views. `none` uses the document's own sentences."),
    ] = DEFAULT_MODEL,
    rounds: Annotated[int, Option(help="Rounds of views. Each reads every sentence once.")] = 1,
    views: Annotated[int | None, Option(help="An exact number of views, in place of whole rounds.")] = None,
    seed: Annotated[int, Option(help="Decides which sentences share a view.")] = 0,
    paper: Annotated[bool, Option("--paper", help="FactorSum as published.")] = False,
    budget_correction: Annotated[
        str,
        Option(
            metavar="WORDS_OR_DATASET",
            help="With --paper: words to add to the budget, or a validation set to fit them on.",
        ),
    ] = "0",
    predictor: Annotated[Path | None, Option(help="A folder from `gistlab train guidance`.")] = None,
    limit: Annotated[int | None, Option(min=1, help="Only a dataset's first records.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Summarize a long document, or each document of a dataset, with FactorSum."""
    from gistlab.factorsum.batch import fit_budget_correction
    from gistlab.factorsum.options import Options
    from gistlab.factorsum.summary import check_options
    from gistlab.text.datasets import is_dataset

    options = Options(
        budget=_number_or_name(budget),
        guidance=guidance,
        guidance_text=read_input(guidance_file) if guidance_file else None,
        weight=weight,
        advisor=advisor,
        model=model,
        rounds=rounds,
        views=views,
        seed=seed,
        paper=paper,
        predictor=predictor,
    )
    check_options(options)
    correction = _number_or_name(budget_correction)
    if isinstance(correction, str):
        # Options refuses a correction without --paper: let it do so before the slow fitting.
        correction = fit_budget_correction(Path(correction), replace(options, budget_correction=1), limit)
        tell(f"The fitted budget correction is {correction:+} words.")
    options = replace(options, budget_correction=correction)
    if not is_dataset(path):
        _summarize_document(path, reference, options, as_json)
    elif reference:
        raise InputError(
            f"{path} is a dataset, whose records hold their own references; leave out --reference."
        )
    elif not _summarize_dataset(path, options, limit, as_json):
        raise typer.Exit(1)


def _number_or_name(value: str | None) -> Any:
    try:
        return value and int(value)
    except ValueError:
        return value


def _summarize_document(path: Path, reference: Path | None, options: "Options", as_json: bool) -> None:
    from gistlab.factorsum.summary import write_summary

    text, references = read_input(path), [read_input(reference)] if reference else []
    if options.needs("reference") and not references:
        raise InputError(f"These settings need a reference for {path}; give one with --reference.")
    with progress_bar() as report:
        summary = write_summary(text, options, references, progress=report)
    _show(summary, as_json, id=path.name, text=text)
    for note in summary.notes:
        tell(note)


def _summarize_dataset(path: Path, options: "Options", limit: int | None, as_json: bool) -> bool:
    """Whether every record was good."""
    from gistlab.factorsum.batch import summarize_dataset
    from gistlab.text.datasets import BadRecord

    good, told = True, set()
    for result in _counted(summarize_dataset(path, options, limit), limit):
        if isinstance(result, BadRecord):
            good = False
            tell(result.error)
            if as_json:
                print_json(asdict(result))
            else:
                print_text(f"== {result.id} ==\n[Error: {result.error}]\n")
            continue
        record, summary = result
        _show(summary, as_json, f"== {record.id} ==\n", "\n", id=record.id)
        for note in summary.notes:
            if note not in told:
                told.add(note)
                tell(note)
    return good


def _counted(results: Iterator[Any], total: int | None) -> Iterator[Any]:
    """With a progress bar, unless the results themselves are appearing on the terminal."""
    with progress_bar(wanted=not sys.stdout.isatty()) as report:
        for done, result in enumerate(results, 1):
            report("Records", done, total)
            yield result


def _show(summary: "Summary", as_json: bool, before: str = "", after: str = "", **fields: str) -> None:
    from gistlab.factorsum.summary import USES_REFERENCE

    if as_json:
        values = asdict(summary) | {"abbreviations": dict(summary.abbreviations)}
        print_json(fields | {name: value for name, value in values.items() if value is not None})
        return
    disclosure = f"\n[{USES_REFERENCE}]" if summary.settings.uses_reference else ""
    print_text(before + summary.summary + disclosure + after)
    if scores := summary.rouge:
        tell(", ".join(f"{name} {100 * score.f1:.2f}" for name, score in vars(scores).items()))
