"""The route of a study's exports, which always needs the token."""

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from gistlab.errors import GistlabError, InputError
from pages.widgets.access import has_token
from pages.widgets.study_store import results_of, store


def _download(request: Request) -> Response:
    if not has_token(request.cookies):
        return PlainTextResponse("This app is private.", status_code=403)
    from gistlab.study.export import EXPORTS, export

    what, headers = (
        request.path_params["what"],
        {"cache-control": "no-store", "x-content-type-options": "nosniff"},
    )
    try:
        study = store().study(request.path_params["study"])
        data = export(results_of(study), what)
    except GistlabError as error:
        return PlainTextResponse(str(error), 404 if isinstance(error, InputError) else 503, headers)
    headers["content-disposition"] = f'attachment; filename="{what}-{study.id}{EXPORTS[what].suffix}"'
    return Response(data, headers=headers, media_type="application/octet-stream")


DOWNLOADS = Route("/export/{study}/{what}", _download)
