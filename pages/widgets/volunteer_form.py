"""A volunteer's screen as one component. Python writes its HTML; the browser shows it and reports back."""

import hashlib
from collections.abc import Callable
from functools import cache
from typing import Any

import jinja2
import streamlit as st

from gistlab.study.definition import LETTERS, Definition
from gistlab.study.visit import MAX_COMMENT, Screen
from pages.widgets.common import ASSETS

_KEY = "form"


def _asset(suffix: str) -> str:
    return (ASSETS / f"volunteer{suffix}").read_text(encoding="utf-8")


@cache
def _component() -> Callable[..., Any]:
    return st.components.v2.component(
        "volunteer", html='<div class="screen"></div>', css=_asset(".css"), js=_asset(".js")
    )


@cache
def _template() -> jinja2.Template:
    return jinja2.Template(_asset(".html"), autoescape=True, trim_blocks=True, lstrip_blocks=True)


def volunteer_form(
    definition: Definition,
    screen: Screen,
    preview: bool,
    reply: dict[str, Any],
    act: Callable[[dict[str, Any]], None],
) -> None:
    html = _template().render(
        screen=screen,
        settings=definition.settings,
        best_worst=definition.best_worst,
        screens=definition.screens,
        letters=LETTERS[: len(screen.options)],
        max_comment=MAX_COMMENT,
        preview=preview,
    )

    def on_action() -> None:
        if isinstance(action := st.session_state[_KEY]["action"], dict):
            act(action)

    data = {"html": html, "version": hashlib.sha256(html.encode()).hexdigest(), "reply": reply}
    action = _component()(key=_KEY, data=data, on_action_change=on_action).action
    # After a restart, an action comes with a new session's first run, which is too early for a callback.
    if isinstance(action, dict) and action.get("id") != reply["to"]:
        act(action)
        st.rerun()
