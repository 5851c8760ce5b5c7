"""The Studies page: the list of studies, a new one, or one study's progress and results."""

from datetime import datetime

import streamlit as st

from gistlab.errors import GistlabError
from gistlab.study.archive import read_archive
from gistlab.study.database import StoreError
from gistlab.study.demo import demo_study
from pages.widgets.access import require_access
from pages.widgets.common import ASSETS, page_heading, show_problem
from pages.widgets.study_form import KINDS, go_to, new_study
from pages.widgets.study_planner import planner
from pages.widgets.study_store import store
from pages.widgets.study_view import state_badge, study_view


def study_list() -> None:
    studies = store().studies()
    for study, answered in studies:
        with st.container(border=True, horizontal=True, vertical_alignment="center", gap="medium"):
            with st.container(gap=None):
                st.text(study.name)
                st.caption(
                    f"{KINDS[study.kind]} · {datetime.fromtimestamp(study.created):%d %B %Y} · {study.id}"
                )
            state_badge(study.state)
            st.progress(
                min(1.0, answered / study.wanted), f"{answered:,} of {study.wanted:,} judgements", width=200
            )
            if st.button("View", key=f"view {study.id}"):
                go_to(study=study.id)
    if not studies:
        st.info(
            "A study shows summaries to volunteers, unnamed, and turns their choices into a table with "
            "intervals. Make one from a file of summaries, or try the demo."
        )


def actions() -> None:
    if st.button("New study", type="primary", width="stretch"):
        go_to(view="new")
    if st.button("Make a demo study", width="stretch"):
        with st.spinner("Summarizing the samples…"):
            go_to(study=store().create(demo_study(ASSETS / "samples"), "open").id)


def sidebar(on_list: bool) -> None:
    if not on_list:
        if st.button("All studies", width="stretch"):
            go_to()
        actions()
    if st.button("Plan a study's size", width="stretch"):
        go_to(view="plan")
    with st.expander("Import a study"):
        file = st.file_uploader("A whole study, exported as JSON", type=["json"])
        if file and st.button("Import"):
            go_to(study=store().restore(read_archive(file.getvalue(), file.name)).id)


def page() -> None:
    require_access(researcher=True)
    views = {"new": ("New study", new_study), "plan": ("Plan a study's size", planner)}
    title, view = views.get(st.query_params.get("view", ""), ("Studies", study_list))
    page_heading(title)
    st.html(ASSETS / "studies.css")
    on_list = view is study_list and "study" not in st.query_params
    try:
        with st.sidebar:
            sidebar(on_list)
        if on_list:  # A phone hides the sidebar.
            with st.container(horizontal=True, width=420):
                actions()
        study_view(st.query_params["study"]) if "study" in st.query_params else view()
    except GistlabError as error:
        for line in str(error).splitlines():
            show_problem(line)
        if isinstance(error, StoreError):
            st.button("Try again")


page()
