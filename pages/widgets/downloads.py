"""Routes that serve files, which always need the token."""

from collections.abc import Callable, Iterable

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from gistlab.errors import GistlabError, InputError
from pages.widgets.access import has_token

_HEADERS = {"cache-control": "no-store", "x-content-type-options": "nosniff"}

File = tuple[str, Iterable[str | bytes]]  # its name, and its content in parts


def download_route(path: str, make: Callable[..., File]) -> Route:
    """`make` is given the path's parameters."""

    def respond(request: Request) -> Response:
        if not has_token(request.cookies):
            return PlainTextResponse("This app is private.", 403)
        try:
            name, parts = make(**request.path_params)
        except GistlabError as error:
            return PlainTextResponse(str(error), 404 if isinstance(error, InputError) else 503, _HEADERS)
        headers = _HEADERS | {"content-disposition": f'attachment; filename="{name}"'}
        return StreamingResponse(parts, headers=headers, media_type="application/octet-stream")

    return Route(path, respond)
