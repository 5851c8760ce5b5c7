from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gistlab.cli.console import JsonOption, LimitOption, ReferenceOption, progress_bar, read_input, tell
from gistlab.cli.results import number_or_name, refuse_reference, show, show_records
from gistlab.errors import InputError
from gistlab.settings import DEFAULT_MODEL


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
    reference: ReferenceOption = None,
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
    limit: LimitOption = None,
    as_json: JsonOption = False,
) -> None:
    """Summarize a long document, or each document of a dataset, with FactorSum."""
    from gistlab.factorsum.batch import fit_budget_correction, summarize_dataset
    from gistlab.factorsum.options import Options
    from gistlab.factorsum.summary import check_options, notes_on_settings, write_summary
    from gistlab.text.abstract import find_abstract
    from gistlab.text.datasets import is_dataset

    options = Options(
        budget=number_or_name(budget),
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
    correction = number_or_name(budget_correction)
    if isinstance(correction, str):
        # Options refuses a correction without --paper: let it do so before the slow fitting.
        correction = fit_budget_correction(Path(correction), replace(options, budget_correction=1), limit)
        tell(f"The fitted budget correction is {correction:+} words.")
    options = replace(options, budget_correction=correction)
    if is_dataset(path):
        refuse_reference(path, reference)
        show_records(summarize_dataset(path, options, limit), limit, as_json, notes_on_settings(options))
        return
    text, references = read_input(path), [read_input(reference)] if reference else []
    if options.needs("reference") and not references and not find_abstract(text):
        raise InputError(f"These settings need a reference for {path}; give one with --reference.")
    with progress_bar() as report:
        summary = write_summary(text, options, references, progress=report)
    show(summary, as_json, id=path.name, text=text)
