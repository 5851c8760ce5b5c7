"""The route of a run's summaries, which may be too large to hold in memory."""

from itertools import islice
from pathlib import Path
from urllib.parse import quote

from gistlab.errors import InputError
from pages.widgets.downloads import File, download_route

_LINES_AT_ONCE = 500


def summaries_link(experiment: Path, run: Path) -> str:
    return f"/summaries/{quote(experiment.name)}/{quote(run.name)}"


def _summaries(experiment: str, run: str) -> File:
    from gistlab.experiments.export import summary_lines  # only now, so that the server starts quickly
    from gistlab.experiments.saved import saved_experiments
    from gistlab.experiments.store import Run, runs_in

    folders = [folder for folder in saved_experiments() if folder.name == experiment]
    places = [place for folder in folders for place in runs_in(folder) if place.name == run]
    if not places:
        raise InputError("There is no such run.")
    lines = summary_lines(Run(places[0]))
    return "summaries.jsonl", iter(lambda: "".join(islice(lines, _LINES_AT_ONCE)), "")


SUMMARIES = download_route("/summaries/{experiment}/{run}", _summaries)
