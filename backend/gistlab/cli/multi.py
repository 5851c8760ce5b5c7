from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gistlab.cli.console import JsonOption, LimitOption, ReferenceOption, progress_bar, read_input, tell
from gistlab.cli.results import number_or_name, refuse_reference, show, show_records
from gistlab.errors import InputError, NoWordsError
from gistlab.settings import DEFAULT_MODEL

if TYPE_CHECKING:
    from gistlab.three_m.summary import ClusterSummary


def multi(
    paths: Annotated[list[Path], Argument(metavar="INPUT...", help="One file a document, or one dataset.")],
    main: Annotated[
        str,
        Option(
            metavar="auto|random|oracle|N",
            help="The main document. N counts from 1; oracle reads the reference.",
        ),
    ] = "auto",
    method: Annotated[str | None, Option(metavar="blend|3m", help="By default blend.")] = None,
    budget: Annotated[
        int | None,
        Option(
            metavar="WORDS", help="The most words. By default 260, or 30% of the sources if that is less."
        ),
    ] = None,
    weight: Annotated[
        float | None,
        Option(help="In Blend, how much the main document counts: 0 no more than the others, 1 alone."),
    ] = None,
    reference: ReferenceOption = None,
    model: Annotated[
        str,
        Option(
            metavar="NAME_OR_FOLDER",
            help="A folder from `gistlab train 3m`. `none` uses the documents' own sentences.",
        ),
    ] = DEFAULT_MODEL,
    paper: Annotated[
        bool, Option("--paper", help="3M as published: beam search, and its text unchecked.")
    ] = False,
    ablation: Annotated[
        str | None,
        Option(metavar="NAME", help="static-mmr, no-minor-documents, no-discrimination or copy-transformer."),
    ] = None,
    input_length: Annotated[
        int | None, Option(help="The most tokens that 3M reads. With --paper, 1000.")
    ] = None,
    seed: Annotated[int, Option(help="Decides a random main document.")] = 0,
    predictor: Annotated[
        Path | None, Option(help="A folder from `gistlab train guidance --clusters`.")
    ] = None,
    cite: Annotated[bool, Option("--cite", help="Put each sentence's document after it, as [2].")] = False,
    limit: LimitOption = None,
    as_json: JsonOption = False,
) -> None:
    """Summarize several documents around a main one, or each cluster of a dataset."""
    from gistlab.text.datasets import is_dataset
    from gistlab.three_m.options import DEFAULT_WEIGHT, ClusterOptions
    from gistlab.three_m.summary import notes_on_settings, summarize_clusters, write_summary

    options = ClusterOptions(
        budget=budget,
        main=number_or_name(main),
        method=method,
        weight=DEFAULT_WEIGHT if weight is None else weight,
        model=model,
        paper=paper,
        ablation=ablation,
        input_length=input_length,
        seed=seed,
        predictor=predictor,
    )
    describe = _cited if cite else str
    if dataset := next(filter(is_dataset, paths), None):
        if len(paths) > 1:
            raise InputError(f"{dataset} is a dataset, and must be the only input.")
        refuse_reference(dataset, reference)
        results = summarize_clusters(dataset, options, limit)
        show_records(results, limit, as_json, notes_on_settings(options), describe)
        return
    if options.main == "oracle" and not reference:
        raise InputError("The oracle main document is chosen by the reference; give one with --reference.")
    texts, references = [_document(path) for path in paths], [read_input(reference)] if reference else []
    with progress_bar() as report:
        summary = write_summary(texts, options, references, report)
    show(summary, as_json, describe, id=", ".join(path.name for path in paths), text=texts)
    if not as_json:
        tell(f"Main: {paths[summary.main - 1]}. {summary.reason}")
        for figures in summary.disagreements:
            tell(
                "They disagree: "
                + "; ".join(f"{f.figure} in {paths[f.document - 1].name}" for f in figures)
                + "."
            )


def _document(path: Path) -> str:
    """An empty file keeps its place, so that the others keep their numbers."""
    try:
        return read_input(path)
    except NoWordsError:
        return ""


def _cited(summary: "ClusterSummary") -> str:
    return "\n".join(f"{sentence.text} [{sentence.document}]" for sentence in summary.sentences)
