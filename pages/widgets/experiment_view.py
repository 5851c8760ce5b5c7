"""One experiment: its progress, its plot, and the tabs under that."""

import shutil
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gistlab.errors import GistlabError
from gistlab.experiments.background import start
from gistlab.experiments.plan import LABELS, Plan
from gistlab.experiments.presets import PRESETS
from gistlab.experiments.saved import read_setup
from gistlab.experiments.statistics import results_table
from gistlab.experiments.status import Status, cancel, is_cancelled, read_status
from gistlab.experiments.store import PLAN, Run, runs_in
from gistlab.experiments.tables import headline_measures, matrix_table
from gistlab.metrics.rouge import METRICS
from pages.widgets.common import remember, show_problem
from pages.widgets.experiment_chart import chart
from pages.widgets.experiment_documents import choose_cell, documents
from pages.widgets.experiment_tables import (
    Showing,
    differences,
    exports,
    glossary,
    scores,
    show_table,
    traits,
)
from pages.widgets.experiment_terms import about_measure

_PROGRESS_SECONDS = 1
_RESULTS_SECONDS = 3
_TITLE_LETTERS = 70
_PARTS = {"F1": "", "Precision": "_precision", "Recall": "_recall"}
_TABS = {
    "Scores": scores,
    "Differences": differences,
    "Without a reference": traits,
    "Documents": documents,
    "Export": exports,
    "Terms": glossary,
}


def title(folder: Path) -> str:
    try:
        setup = read_setup(folder)
    except GistlabError:
        return folder.name
    what = PRESETS[setup.preset].label if setup.preset in PRESETS else ", ".join(setup.systems)
    whole = f"{', '.join(Path(name).name for name in setup.datasets)}: {what}"
    return whole if len(whole) <= _TITLE_LETTERS else whole[:_TITLE_LETTERS] + "…"


def experiment_view(folder: Path, bar: DeltaGenerator) -> None:
    status = read_status(folder)
    bar.text(title(folder), width="stretch")
    places = runs_in(folder)
    key = [(place, (place / PLAN).stat().st_mtime_ns) for place in places]
    runs = remember("runs", key, lambda: [Run(place) for place in places])

    # Only these parts are drawn again, so that the form stays still. Cancel never waits for the plot.
    @st.fragment(run_every=_PROGRESS_SECONDS)
    def progress() -> None:
        if not (now := read_status(folder)).active or runs_in(folder) != places:
            st.rerun()
        _progress(folder, now)

    @st.fragment(run_every=_RESULTS_SECONDS if status.active else None)
    def results() -> None:
        for run in runs:
            run.refresh()
        try:
            if any(run.entries for run in runs):
                _results(folder, runs)
        except GistlabError as error:
            show_problem(str(error))

    with st.container():  # so that the plot keeps its place when this comes or goes
        if status.active:
            progress()
        else:
            _idle_controls(folder, status, bar)
    results()


def _idle_controls(folder: Path, status: Status, bar: DeltaGenerator) -> None:
    if status.state != "finished":
        failed = status.state == "failed"
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.container():
                if failed:
                    show_problem(status.message)
                else:
                    st.info("This run was stopped. It can go on from its last finished document.")
            if st.button("Try again" if failed else "Resume", type="primary"):
                start(folder)
                st.rerun()
    with bar.popover("Delete", key=f"delete {folder.name}"):
        if st.button("Delete this run and its files"):
            shutil.rmtree(folder)
            st.query_params.pop("run", None)
            st.rerun()


def _progress(folder: Path, status: Status) -> None:
    count = f"{status.done:,} of {status.total:,}" if status.total else ""
    text = " · ".join(filter(None, [status.message or "Starting", count, status.time_left]))
    with st.container(horizontal=True, vertical_alignment="center"):
        stopping = is_cancelled(folder)
        text = "Stopping…" if stopping else f"{text}. It goes on if you close this tab."
        st.progress(status.done / max(status.total, 1), text)
        st.button("Cancel", on_click=cancel, args=(folder,), disabled=stopping)


def _results(folder: Path, runs: list[Run]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        run = runs[0]
        if len(runs) > 1:
            names = [each.plan.name for each in runs]
            run = runs[
                st.selectbox("Dataset shown", range(len(runs)), format_func=names.__getitem__, width=240,
                             label_visibility="collapsed")
            ]  # fmt: skip
        measure, axis, bands = _plot_inputs(run.plan)
    st.caption(f"{about_measure(measure)} Click a point to see its documents.")
    results = remember("results", (run, len(run.entries)), lambda: results_table(run))
    key = f"chart {run.folder}"
    st.plotly_chart(
        chart(run.plan, results, measure, axis, bands), key=key, selection_mode="points",
        on_select=lambda: _clicked(run, key), config={"displayModeBar": False},
    )  # fmt: skip
    if len(runs) > 1:
        show_table(matrix_table(runs, measure), "All datasets")
    names = [name for name in _TABS if run.plan.writes or name in ("Scores", "Documents", "Export", "Terms")]
    # A tab is computed only while it is open.
    for name, tab in zip(names, st.tabs(names, key="tab", on_change="rerun"), strict=True):
        if tab.open:
            with tab:
                _TABS[name](Showing(folder, run, results, measure, axis))


def _plot_inputs(plan: Plan) -> tuple[str, str, bool]:
    def choice(name: str, options: list[str], key: str, **more: Any) -> str:
        return st.segmented_control(
            name, options, default=options[0], required=True, key=key, bind="query-params",
            label_visibility="collapsed", **more,
        )  # fmt: skip

    measure, axis = choice("Measure", headline_measures(plan), "measure", format_func=LABELS.get), plan.axis
    if measure in METRICS:
        measure += _PARTS[choice("Part", list(_PARTS), "part")]
    if axis == "budget" and choice("Along", ["Budget", "Real length"], "along") != "Budget":
        axis = "words"
    return measure, axis, st.toggle("95% bands", True, key="bands", bind="query-params")


def _clicked(run: Run, key: str) -> None:
    for point in st.session_state[key].selection.points:
        if "customdata" in point:
            choose_cell(run, int(point["customdata"][0]))
            st.session_state["tab"] = "Documents"
