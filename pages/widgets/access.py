"""Who may use the app. The researcher's link carries a token, which becomes a cookie at once.

A volunteer needs no token, and is known by a random cookie.
"""

import hashlib
import os
import secrets
import threading
import webbrowser
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import cache
from urllib.parse import quote, urlencode

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gistlab import settings

_COOKIE_DAYS = 90
_VOLUNTEER = "gistlab_volunteer"
_token = cache(settings.token)


def _cookie() -> tuple[str, str]:
    """Its name and value. Browsers share cookies between ports, so each token has a name of its own."""
    digest = hashlib.sha256(_token().encode()).hexdigest()
    return f"gistlab_{hashlib.sha256(digest.encode()).hexdigest()[:8]}", digest


def has_token(cookies: Mapping[str, str]) -> bool:
    name, value = _cookie()
    return secrets.compare_digest(cookies.get(name, "").encode(), value.encode())


def _may_summarize(cookies: Mapping[str, str]) -> bool:
    return bool(os.environ.get("GISTLAB_PUBLIC_DEMO")) or has_token(cookies)


def is_researcher() -> bool:
    return has_token(st.context.cookies)


def may_summarize() -> bool:
    return _may_summarize(st.context.cookies)


def volunteer_cookie() -> str:
    return st.context.cookies.get(_VOLUNTEER, "")


def require_access(researcher: bool = False) -> None:
    """Stop the page here for anyone who may not summarize or, if asked, who lacks the token."""
    if not (is_researcher() if researcher else may_summarize()):
        st.title("gistlab")
        st.info(
            "This app is private. Open the link, with its token, that was printed when the server started."
        )
        st.stop()


class TokenMiddleware:
    """Takes the token out of the address bar, and keeps strangers from the routes that no page guards."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = None
        if scope["type"] == "http":
            response = self._answer(request := Request(scope))
            if request.url.path.rstrip("/").endswith("/volunteer"):
                send = _naming_volunteer(request, send)
        await (response or self.app)(scope, receive, send)

    def _answer(self, request: Request) -> Response | None:
        if (given := request.query_params.get("token")) is not None:
            rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
            path = "/" + quote(request.url.path.strip("/"))  # never "//", which would name another host
            response = RedirectResponse(f"{path}?{rest}" if rest else path, status_code=303)
            if secrets.compare_digest(given.encode(), _token().encode()):
                _set_cookie(response, request, *_cookie())
            return response
        guarded = "/_stcore/upload_file" in request.url.path or request.url.path.startswith("/media/")
        if guarded and not _may_summarize(request.cookies):
            return PlainTextResponse("This app is private.", status_code=403)
        return None


def _set_cookie(response: Response, request: Request, name: str, value: str) -> None:
    secure = request.url.scheme == "https"
    response.set_cookie(name, value, max_age=_COOKIE_DAYS * 86400, httponly=True, secure=secure)


def _naming_volunteer(request: Request, send: Send) -> Send:
    """Adds the volunteer's cookie, and keeps the page out of caches and its link out of referrers."""
    extra = Response()
    _set_cookie(extra, request, _VOLUNTEER, request.cookies.get(_VOLUNTEER) or secrets.token_hex(24))

    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.append("set-cookie", extra.headers["set-cookie"])
            headers.update({"cache-control": "no-store", "referrer-policy": "same-origin"})
        await send(message)

    return sending


@asynccontextmanager
async def announce(_app: object) -> AsyncIterator[None]:
    """Print the researcher's link as the server starts, and open it if `gistlab serve` says so."""
    host = st.get_option("server.address")
    host = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    query = "/?" + urlencode({"token": _token()})
    link = f"http://{host}:{st.get_option('server.port')}{query}"
    print(f"gistlab is running at {link}", flush=True)
    if public := settings.public_url():
        print(f"From elsewhere, your link is {public}{query}", flush=True)
    if os.environ.get("GISTLAB_OPEN_BROWSER"):
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
    yield
