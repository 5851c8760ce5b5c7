"""The Experiments page: a dataset, systems and budgets in; curves and tables out."""

from datetime import datetime
from pathlib import Path

import streamlit as st

from gistlab.errors import GistlabError, InputError
from gistlab.experiments.saved import SETUP, saved_experiments, shelf
from gistlab.experiments.status import read_status
from pages.widgets.access import require_access
from pages.widgets.common import ASSETS, page_heading, show_problem
from pages.widgets.experiment_form import experiment_form, start_sample
from pages.widgets.experiment_view import experiment_view, title


def chosen_experiment() -> Path | None:
    """The one that the address names, or else the latest."""
    saved = {folder.name: folder for folder in saved_experiments()}
    asked = st.query_params.get("run")
    if asked and asked not in saved:
        raise InputError("There is no such run; it may have been deleted.")
    return saved[asked] if asked else next(iter(saved.values()), None)


def saved_list() -> None:
    for folder in saved_experiments():
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container(gap=None):
                st.text(title(folder))
                started = datetime.fromtimestamp((folder / SETUP).stat().st_mtime)
                st.caption(f"{started:%d %B %Y, %H:%M} · {read_status(folder).state}")
            if st.button("View", key=f"view {folder.name}"):
                st.query_params.from_dict({"run": folder.name})
                st.session_state["visits"] = st.session_state.get("visits", 0) + 1  # which closes the list
                st.rerun()


def page() -> None:
    require_access(researcher=True)
    heading = page_heading("Experiments")
    st.html(ASSETS / "studies.css")
    st.html(ASSETS / "experiments.css")
    if not shelf().exists():
        start_sample()
    with st.sidebar:
        try:
            experiment_form()
        except GistlabError as error:
            show_problem(str(error))
    bar = heading.container(horizontal=True, vertical_alignment="center", horizontal_alignment="right")
    try:
        if folder := chosen_experiment():
            experiment_view(folder, bar)
        else:
            st.info("Choose a dataset and systems in the sidebar, and press Run.")
    except GistlabError as error:
        show_problem(str(error))
    with bar.popover("Saved runs", key=f"saved {st.session_state.get('visits', 0)}"):
        saved_list()


page()
