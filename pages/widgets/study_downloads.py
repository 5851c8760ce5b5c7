"""The server's one store, and the route of a study's exports, which always needs the token."""

from functools import cache
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from gistlab.errors import GistlabError
from pages.widgets.access import has_token

if TYPE_CHECKING:
    from gistlab.study.store import Store


@cache
def store() -> "Store":
    from gistlab.study.store import Store  # only now, so that the server starts quickly

    return Store()


def _download(request: Request) -> Response:
    if not has_token(request.cookies):
        return PlainTextResponse("This app is private.", status_code=403)
    from gistlab.study.export import EXPORTS, export
    from gistlab.study.results import Results

    what, headers = (
        request.path_params["what"],
        {"cache-control": "no-store", "x-content-type-options": "nosniff"},
    )
    try:
        study = store().study(request.path_params["study"])
        data = export(Results(store().archive(study.id)), what)
    except GistlabError as error:
        return PlainTextResponse(str(error), 404, headers)
    headers["content-disposition"] = f'attachment; filename="{what}-{study.id}{EXPORTS[what].suffix}"'
    return Response(data, headers=headers, media_type="application/octet-stream")


DOWNLOADS = Route("/export/{study}/{what}", _download)
