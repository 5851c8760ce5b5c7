"""One study in the page: its link and state, and the tabs of its results."""

from typing import Any
from urllib.parse import urlsplit

import streamlit as st

from gistlab.settings import public_url
from gistlab.study.definition import Definition, State
from gistlab.study.looks import giveaways
from gistlab.study.results import Results
from gistlab.study.store import link
from gistlab.study.tables import StudyRow
from pages.widgets.common import remember, show_problem
from pages.widgets.study_downloads import store
from pages.widgets.study_form import KINDS, checked_settings, go_to, settings_inputs
from pages.widgets.study_planner import planner
from pages.widgets.study_results import TABS

_POLL_SECONDS = 5
_COLOURS: dict[str, Any] = {"draft": "gray", "open": "blue", "paused": "orange", "closed": "violet"}
_MOVES: dict[str, dict[str, State]] = {
    "draft": {"Open the study": "open"},
    "open": {"Pause": "paused", "Close": "closed"},
    "paused": {"Resume": "open", "Close": "closed"},
    "closed": {"Reopen": "open"},
}


def state_badge(state: str) -> None:
    st.badge(state.capitalize(), color=_COLOURS[state])


def study_view(id: str) -> None:
    study = store().study(id)
    definition = store().definition(study)
    _controls(study, definition)
    if study.state == "draft":
        _draft(study, definition)
        return
    archive = store().archive(study.id)
    results = remember("results", (study.id, archive.joined, archive.volunteers), lambda: Results(archive))

    @st.fragment(run_every=_POLL_SECONDS if study.state == "open" else None)
    def progress() -> None:
        if store().archive(study.id).volunteers != archive.volunteers:
            st.rerun()
        text = f"{results.judgements} of {study.wanted} judgements. Volunteers: {len(results.judges)}."
        st.progress(min(1.0, results.judgements / study.wanted), text)

    progress()
    names = [*TABS, *["Planner"] * definition.best_worst]
    for name, tab in zip(names, st.tabs(names, key="tab", on_change="rerun"), strict=True):
        if tab.open:
            with tab:
                TABS[name](study.id, results) if name in TABS else planner(len(definition.systems))


def _controls(study: StudyRow, definition: Definition) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            st.text(study.name)
            systems = ", ".join(definition.systems)
            st.text(f"{KINDS[study.kind]} of {systems}, on {len(definition.items)} items")
        state_badge(study.state)
        st.link_button(
            "Preview", f"{link(study)}&preview=1", help="As a volunteer sees it. Nothing is saved."
        )
        for label, state in _MOVES[study.state].items():
            kind: Any = "primary" if study.state == "draft" else "secondary"
            if st.button(label, type=kind):
                store().set_state(study.id, state)
                st.rerun()
        if study.state in ("draft", "closed"):
            with st.popover("Delete"):
                if st.button("Delete this study and its answers, for good"):
                    store().delete(study.id)
                    go_to()
    if study.state in ("open", "paused"):
        here = urlsplit(st.context.url or "")
        st.code(
            (public_url() or f"{here.scheme}://{here.netloc}") + link(study), language=None, wrap_lines=True
        )
        if not public_url():
            st.caption("The volunteers' link. For people elsewhere, start the server with `--public-url`.")


def _draft(study: StudyRow, definition: Definition) -> None:
    for warning in remember("giveaways", (study.id, study.revision), lambda: list(giveaways(definition))):
        show_problem(f"Looks may unblind this study. {warning}")
    settings = definition.settings
    needed = max(settings.judgements, -(-study.wanted // settings.per_volunteer))
    st.caption(
        f"It needs {study.wanted} judgements, from at least {needed} volunteers. Opening it freezes it."
    )
    with st.form("settings"):
        fields = settings_inputs(settings)
        if st.form_submit_button("Save the settings"):
            store().revise(study.id, checked_settings(fields))
            st.rerun()
