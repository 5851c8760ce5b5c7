"""Small things that every page needs: its files, safe messages, and results kept between reruns."""

import html
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

ASSETS = Path(__file__).resolve().parents[2] / "assets"

_T = TypeVar("_T")


def page_heading(title: str) -> DeltaGenerator:
    """Returns the place beside the title for progress, whose coming and going then moves nothing."""
    st.html(ASSETS / "page.css")
    st.sidebar.title("gistlab")
    row = st.container(horizontal=True, vertical_alignment="center", gap="large", key="heading")
    row.subheader(title, anchor=False, width="content")
    return row.container()


@cache
def component(name: str, drawer: str, *parts: str) -> Any:
    """A component made of the assets of these names. `drawer` is the JS class that draws it."""

    def joined(kind: str) -> str:
        files = (ASSETS / f"{part}.{kind}" for part in ("drawing", *parts, name))
        return "\n".join(file.read_text(encoding="utf-8") for file in files if file.exists())

    script = f"{joined('js')}\nexport default mount({drawer});"
    return st.components.v2.component(name, html=f"<div>{joined('html')}</div>", css=joined("css"), js=script)


def show_problem(message: str) -> None:
    """`st.error` renders Markdown, and a message may quote a file's or a model's name."""
    style = "padding:.7rem 1rem;border-radius:.5rem;background:#d55e0022;border-left:4px solid #d55e00"
    st.html(f'<div role="alert" style="{style}">{html.escape(message)}</div>')


def remember(slot: str, key: object, compute: Callable[[], _T]) -> _T:
    """The last result for this slot in this session, computed again only when the key changes."""
    kept = st.session_state.get(f"remembered {slot}")
    if kept is None or kept[0] != key:
        kept = st.session_state[f"remembered {slot}"] = (key, compute())
    return kept[1]
