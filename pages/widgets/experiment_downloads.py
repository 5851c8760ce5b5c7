"""The route of a run's summaries, which may be too large to hold in memory. It always needs the token."""

from itertools import islice
from pathlib import Path
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from gistlab.errors import GistlabError
from pages.widgets.access import has_token

_HEADERS = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
_LINES_AT_ONCE = 500


def summaries_link(experiment: Path, run: Path) -> str:
    return f"/summaries/{quote(experiment.name)}/{quote(run.name)}"


def _download(request: Request) -> Response:
    if not has_token(request.cookies):
        return PlainTextResponse("This app is private.", status_code=403)
    from gistlab.experiments.export import summary_lines  # only now, so that the server starts quickly
    from gistlab.experiments.saved import saved_experiments
    from gistlab.experiments.store import Run, runs_in

    asked = request.path_params
    folders = [folder for folder in saved_experiments() if folder.name == asked["experiment"]]
    places = [place for folder in folders for place in runs_in(folder) if place.name == asked["run"]]
    if not places:
        return PlainTextResponse("There is no such run.", 404, _HEADERS)
    try:
        lines = summary_lines(Run(places[0]))
    except GistlabError as error:
        return PlainTextResponse(str(error), 404, _HEADERS)
    return StreamingResponse(
        iter(lambda: "".join(islice(lines, _LINES_AT_ONCE)), ""),
        headers=_HEADERS | {"content-disposition": 'attachment; filename="summaries.jsonl"'},
        media_type="application/octet-stream",
    )


SUMMARIES = Route("/summaries/{experiment}/{run}", _download)
