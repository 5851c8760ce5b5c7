"""`gistlab study`: making studies and managing them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from gistlab import settings
from gistlab.cli import study_results
from gistlab.cli.console import (
    JsonOption,
    print_json,
    print_table,
    print_text,
    progress_bar,
    read_input,
    tell,
)
from gistlab.cli.study_results import StudyId, open_store

if TYPE_CHECKING:
    from gistlab.study.tables import StudyRow

app = typer.Typer(help="Have volunteers judge summaries, and score their answers.", no_args_is_help=True)


@app.command()
def create(
    dataset: Annotated[Path, Argument(help="A dataset with summaries, or a sheet with a column per system.")],
    name: Annotated[str | None, Option(help="Volunteers never see it. By default the file's.")] = None,
    kind: Literal["best-worst", "main-document"] = "best-worst",
    system: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Add a system, named as for `evaluate`, or `reference`."),
    ] = None,
    without: Annotated[list[str] | None, Option(metavar="NAME", help="Leave out a system or column.")] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A column is a system, though it looks like titles or notes."),
    ] = None,
    budget: Annotated[int | None, Option(metavar="WORDS", help="For gistlab's systems.")] = None,
    model: Annotated[str, Option(metavar="NAME_OR_FOLDER")] = settings.DEFAULT_MODEL,
    limit: Annotated[int | None, Option(min=1, help="Only the first records.")] = None,
    criterion: Annotated[
        list[str] | None, Option(metavar="'NAME: DEFINITION'", help="In place of the paper's five.")
    ] = None,
    instructions: Annotated[Path | None, Option(help="A file with your own instructions.")] = None,
    consent: Annotated[Path | None, Option(help="A file with your own consent text.")] = None,
    judgements: Annotated[int | None, Option(help="Of each item; by default 5.")] = None,
    per_volunteer: Annotated[int | None, Option(help="The most items for one; by default 20.")] = None,
    checks: Annotated[int | None, Option(help="Attention checks for each volunteer; by default 2.")] = None,
    lease_minutes: Annotated[int | None, Option(help="How long an item is held; by default 30.")] = None,
    completion_code: Annotated[str | None, Option(help="Prolific's code, shown at the end.")] = None,
    seed: int = 0,
    draft: Annotated[bool, Option("--draft", help="Do not open it yet.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Make a study, open it, and print the volunteers' link."""
    from gistlab.study.definition import make_settings, parse_criteria
    from gistlab.study.design import design
    from gistlab.study.looks import giveaways
    from gistlab.study.materials import Recipe, add_summaries, is_sheet, left_out, make_items, read_records

    chosen = make_settings(
        name=name or dataset.name.partition(".")[0] or None,
        kind=kind,
        criteria=parse_criteria(criterion) if criterion else None,
        instructions=instructions and read_input(instructions),
        consent=consent and read_input(consent),
        judgements=judgements,
        per_volunteer=per_volunteer,
        checks=checks,
        lease_minutes=lease_minutes,
        completion_code=completion_code,
        seed=seed,
    )
    recipe = Recipe(kind, tuple(system or ()), tuple(without or ()), budget, model, seed, tuple(keep or ()))
    records = read_records(dataset, limit)
    items, store = make_items(records, recipe, is_sheet(dataset)), open_store()
    for note in left_out(records, items):
        tell(note)
    with progress_bar() as report:
        for share, finished in add_summaries(items, recipe):
            report("Summaries", round(share * len(items)), len(items))
            items = finished or items
    definition = design(items, chosen, recipe.provenance(items[0].summaries))
    tell(f"Items: {len(items)}. Systems: {', '.join(definition.systems)}.")
    for warning in giveaways(definition):
        tell(f"Looks could give a system away. {warning}")
    _show(store.create(definition, "draft" if draft else "open"), as_json)


@app.command("list")
def list_studies(as_json: JsonOption = False) -> None:
    """List the studies, newest first."""
    studies = open_store().studies()
    if as_json:
        for study, answered in studies:
            _show(study, True, judgements=answered, wanted=study.wanted)
    else:
        rows = [[s.id, s.state, f"{answered} of {s.wanted}", s.name, _link(s)] for s, answered in studies]
        print_table([["id", "state", "judgements", "name", "link"], *rows])


@app.command("open")
def open_study(study_id: StudyId) -> None:
    """Let volunteers in. From now on the study's texts and settings are frozen."""
    _show(open_store().set_state(study_id, "open"))


@app.command()
def pause(study_id: StudyId) -> None:
    """Take no answers for now, and ask volunteers to come back."""
    _show(open_store().set_state(study_id, "paused"))


@app.command()
def close(study_id: StudyId) -> None:
    """Take no more answers."""
    _show(open_store().set_state(study_id, "closed"))


@app.command()
def exclude(
    study_id: StudyId,
    volunteer: Annotated[int, Argument(min=1, max=10**9, help="3 for the volunteer v3.")],
    reason: Annotated[str, Option(help="Listed in the exports. An empty one takes them back in.")],
) -> None:
    """Leave a volunteer's answers out of the results, and keep them."""
    open_store().exclude(study_id, volunteer, reason)


@app.command("import")
def import_study(file: Path, as_json: JsonOption = False) -> None:
    """Add a study that was exported as JSON, closed and under a new link."""
    from gistlab.errors import naming
    from gistlab.study.archive import read_archive

    with naming(file):
        data = file.read_bytes()
    _show(open_store().restore(read_archive(data, str(file))), as_json)


for _command in (study_results.export, study_results.score, study_results.plan):
    app.command()(_command)


def _link(study: "StudyRow") -> str:
    from gistlab.study.store import link

    return (settings.public_url() or "http://127.0.0.1:8501") + link(study)


def _show(study: "StudyRow", as_json: bool = False, **more: int) -> None:
    from gistlab.study.store import link

    if as_json:
        print_json({"id": study.id, "link": link(study), "name": study.name, "state": study.state} | more)
        return
    print_text(f"Study {study.id} is {'a draft' if study.state == 'draft' else study.state}.")
    if study.state == "open":
        print_text(f"While `gistlab serve` runs, volunteers open {_link(study)}")
