"""One study in the page: its link and state, and the tabs of its results."""

from typing import Any
from urllib.parse import urlsplit

import streamlit as st

from gistlab.errors import GistlabError, InputError
from gistlab.settings import public_url
from gistlab.study.database import StoreError
from gistlab.study.definition import Definition, State
from gistlab.study.looks import giveaways
from gistlab.study.store import link
from gistlab.study.tables import StudyRow
from pages.widgets.common import remember, show_problem
from pages.widgets.study_form import KINDS, checked_settings, go_to, settings_inputs
from pages.widgets.study_planner import planner
from pages.widgets.study_results import TABS
from pages.widgets.study_store import delete_study, results_of, store

_POLL_SECONDS = 5
_JUDGEMENTS_A_SECOND = 1_000  # A large study is read less often, so that its volunteers do not wait.
_COLOURS: dict[str, Any] = {"draft": "gray", "open": "blue", "paused": "orange", "closed": "violet"}
_MOVES: dict[str, dict[str, State]] = {
    "draft": {},
    "open": {"Pause": "paused", "Close": "closed"},
    "paused": {"Resume": "open", "Close": "closed"},
    "closed": {"Reopen": "open"},
}


def state_badge(state: str) -> None:
    st.badge(state.capitalize(), color=_COLOURS[state])


def study_view(id: str) -> None:
    study, problem = _latest(id)
    notice, definition = st.container(), store().definition(study)
    if problem:
        with notice:
            show_problem(f"{problem} This is the study as it last was; the page keeps trying.")
            _watch(id, None, _POLL_SECONDS)
    _controls(study, definition)
    if study.state == "draft":
        _draft(study, definition, not problem)
        return
    results = results_of(study)
    if study.state == "open" and not problem:
        with notice:
            _watch(id, study.changes, max(_POLL_SECONDS, results.judgements / _JUDGEMENTS_A_SECOND))
    text = f"{results.judgements:,} of {study.wanted:,} judgements. Volunteers: {len(results.judges):,}."
    st.progress(min(1.0, results.judgements / study.wanted), text)
    names = [*TABS, *["Planner"] * definition.best_worst]
    for name, tab in zip(names, st.tabs(names, key="tab", on_change="rerun"), strict=True):
        if tab.open:
            with tab:
                TABS[name](study.id, results) if name in TABS else planner(len(definition.systems))


def _latest(id: str) -> tuple[StudyRow, str]:
    """While the database is away, the study as it was last seen, so that a form keeps what was typed."""
    seen = st.session_state.get("seen study")
    try:
        seen = st.session_state["seen study"] = store().study(id)
    except StoreError as error:
        if seen is None or seen.id != id:
            raise
        return seen, str(error)
    return seen, ""


def _watch(id: str, changes: int | None, seconds: float) -> None:
    """Draws the page again when the study is written to, and when the database goes or comes back."""

    @st.fragment(run_every=seconds)
    def look() -> None:
        if st.session_state.pop("just drawn", False):
            return
        try:
            now = store().study(id).changes
        except GistlabError:
            now = None
        if now != changes:
            st.rerun()

    st.session_state["just drawn"] = True
    look()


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
            if st.button(label):
                store().set_state(study.id, state)
                st.rerun()
        if study.state in ("draft", "closed"):
            with st.popover("Delete"):
                if st.button("Delete this study and its answers, for good"):
                    delete_study(study.id)
                    go_to()
    if study.state in ("open", "paused"):
        here = urlsplit(st.context.url or "")
        st.code(
            (public_url() or f"{here.scheme}://{here.netloc}") + link(study), language=None, wrap_lines=True
        )
        if not public_url():
            st.caption("The volunteers' link. For people elsewhere, start the server with `--public-url`.")


def _draft(study: StudyRow, definition: Definition, reachable: bool) -> None:
    for warning in remember("giveaways", (study.id, study.revision), lambda: list(giveaways(definition))):
        show_problem(f"Looks could give a system away. {warning}")
    settings, unsaved = definition.settings, f"unsaved {study.id}"
    needed = max(settings.judgements, -(-study.wanted // settings.per_volunteer))
    st.caption(
        f"It needs {study.wanted} judgements, from at least {needed} volunteers. Once open, it is fixed."
    )
    with st.form("settings"):
        fields = settings_inputs(settings)
        with st.container(horizontal=True):
            saving = st.form_submit_button("Save the settings")
            opening = st.form_submit_button("Open the study", type="primary")
        if saving or opening:
            st.session_state[unsaved] = checked_settings(fields)
    if unsaved in st.session_state and reachable:
        try:
            store().revise(study.id, st.session_state[unsaved])
        except InputError:
            del st.session_state[unsaved]
            raise
        del st.session_state[unsaved]
        if opening:
            store().set_state(study.id, "open")
        st.rerun()
    elif unsaved in st.session_state:
        show_problem("These settings are not saved yet. Keep this tab open, and they will be.")
