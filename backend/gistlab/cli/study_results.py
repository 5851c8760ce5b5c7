"""`gistlab study export`, `score` and `plan`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gistlab.cli.console import JsonOption, print_json, print_table, print_text, tell
from gistlab.errors import InputError
from gistlab.saving import replacing

if TYPE_CHECKING:
    from gistlab.study.store import Store

StudyId = Annotated[str, Argument(metavar="STUDY_ID")]


def open_store() -> "Store":
    from gistlab.study.store import Store

    return Store()


def export(
    study_id: StudyId,
    out: Annotated[
        Path,
        Option(help="Answers as .csv, the whole study as .json, the table as .tex or .md, methods as .txt."),
    ],
    volunteers: Annotated[
        bool, Option("--volunteers", help="Write each volunteer's quality, as CSV.")
    ] = False,
) -> None:
    """Write a study's answers, table or methods paragraph, or all of it."""
    from gistlab.study.export import EXPORTS, export
    from gistlab.study.results import Results

    fitting = [name for name, kind in EXPORTS.items() if kind.suffix == out.suffix.lower()]
    if not fitting:
        raise InputError(f"Cannot write {out}: its name must end in .csv, .json, .tex, .md or .txt.")
    data = export(Results(open_store().archive(study_id)), "volunteers" if volunteers else fitting[0])
    try:
        with replacing(out) as partial:
            partial.write_bytes(data)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.") from error


def score(
    answers_file: Path,
    reliability: Annotated[
        bool, Option("--reliability", help="Also report agreement and position bias.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Score a CSV or Excel file of answers, with 95% intervals."""
    from gistlab.study.answers import read_answers
    from gistlab.study.export import score_table
    from gistlab.study.scoring import BestWorst, score_answers

    result = score_answers(answers := read_answers(answers_file))
    if as_json:
        for row in result.scores if isinstance(result, BestWorst) else [result]:
            print_json(asdict(row))
    else:
        print_table(score_table(result))
        if isinstance(result, BestWorst) and result.comparisons:
            found = [c for c in result.comparisons if c.significant]
            print_text(
                f"\nPairs that differ, with Holm's correction: {len(found)} of {len(result.comparisons)}"
            )
            for c in found:
                print_text(f"{c.criterion}: {c.better} over {c.worse} by {c.difference:.2f}, p = {c.p:.2g}")
    for note in result.notes:
        tell(note)
    if reliability:
        from gistlab.study import reliability as measures

        for measure in (measures.reliability, measures.position_bias)[: 1 + isinstance(result, BestWorst)]:
            (tell if as_json else print_text)("\n" + measure(answers).round(3).to_string(index=False))


def plan(
    gap: Annotated[float, Option(help="The difference between two systems' scores that matters.")] = 0.4,
    systems: int = 4,
    volunteers: Annotated[list[int] | None, Option(help="A number to try; repeat it for more.")] = None,
    documents: Annotated[list[int] | None, Option(help="Likewise.")] = None,
    taste: Annotated[float, Option(help="How much volunteers differ; a judgement's noise is 1.")] = 0.3,
    variation: Annotated[float, Option(help="How much a system varies between documents.")] = 0.6,
    studies: Annotated[int, Option(min=10, max=100_000, help="Simulated for each size.")] = 100,
) -> None:
    """Simulate how often a study of each size would find a difference."""
    from gistlab.study.planner import DOCUMENTS, VOLUNTEERS, Population, power

    population, sizes = Population(gap, systems, taste, variation), documents or DOCUMENTS
    rows = [
        [f"{people} volunteers", *(f"{power(population, people, size, studies):.1%}" for size in sizes)]
        for people in volunteers or VOLUNTEERS
    ]
    print_table([["Simulated", *(f"{size} documents" for size in sizes)], *rows])
