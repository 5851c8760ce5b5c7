"""The tabs that hold a run's tables, and its exports."""

import html
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import streamlit as st

from gistlab.experiments.export import results_csv
from gistlab.experiments.judging import ITEMS, as_study, study_budgets
from gistlab.experiments.plan import label
from gistlab.experiments.plot import pictures
from gistlab.experiments.statistics import LENGTH_TOLERANCE, comparisons
from gistlab.experiments.store import Run
from gistlab.experiments.tables import caption, comparison_table, headline_measures, score_table
from gistlab.metrics.rouge import METRICS
from gistlab.metrics.traits import TRAITS
from gistlab.study.definition import MAX_ITEMS
from gistlab.tables import Table, as_html, as_latex
from pages.widgets.experiment_downloads import summaries_link
from pages.widgets.experiment_terms import about_measure, terms
from pages.widgets.study_store import store

_ERRORS_SHOWN = 200


@dataclass(frozen=True)
class Showing:
    experiment: Path
    run: Run
    results: pd.DataFrame
    measure: str
    axis: str

    @property
    def measures(self) -> list[str]:
        """The headline ones, as precision or recall if the plot shows that."""
        metric, joint, part = self.measure.partition("_")
        return [name + (joint + part) * (metric in METRICS) for name in headline_measures(self.run.plan)]


def show_table(table: Table, name: str) -> None:
    st.html(as_html(table, name))


def show_lines(lines: Iterable[str], style: str = "notes") -> None:
    st.html(f'<div class="{style}">{"".join(f"<p>{html.escape(line)}</p>" for line in lines)}</div>')


def scores(showing: Showing) -> None:
    run = showing.run
    show_lines(caption(run))
    if skipped := run.skipped:
        with st.expander(f"Skipped records: {len(skipped):,}"):
            show_lines((bad.error for bad in skipped[:_ERRORS_SHOWN]), "prose")
    show_table(score_table(run.plan, showing.results, showing.measures), "Scores")


def differences(showing: Showing) -> None:
    plan = showing.run.plan
    if len(plan.systems) < 2:
        st.info("A difference needs two systems.")
        return
    against = st.selectbox("Each system minus", plan.systems, key=f"against {plan.signature}", width=360)
    st.caption(
        f"{label(showing.measure)} on the same documents, with this system's curve read at the same mean "
        f"length; if no length within {LENGTH_TOLERANCE:.0%} was run, there is no test. Paired t-tests, with "
        "Holm's correction over the rows."
    )
    show_table(comparison_table(plan, comparisons(showing.run, against, [showing.measure])), "Differences")


def traits(showing: Showing) -> None:
    show_lines(f"{label(trait)}: {about_measure(trait)}" for trait in ("support", "position"))
    show_table(score_table(showing.run.plan, showing.results, TRAITS), "Without a reference")


def glossary(showing: Showing) -> None:
    with st.container(key="terms"):
        show_table(terms(showing.run.plan), "Terms")


def exports(showing: Showing) -> None:
    run, results, measures = showing.run, showing.results, showing.measures
    against = st.session_state.get(f"against {run.plan.signature}")

    def picture(kind: str) -> bytes:
        return pictures(run, results, [showing.measure], showing.axis, [kind])[0]

    files: dict[str, tuple[str, Callable[[], str | bytes]]] = {
        "Table (CSV)": ("results.csv", lambda: results_csv(results)),
        "Table (LaTeX)": (
            "results.tex",
            lambda: as_latex(score_table(run.plan, results, measures), [f"{_part(measures)}", *caption(run)]),
        ),
        "Differences (CSV)": ("comparisons.csv", lambda: results_csv(comparisons(run, against))),
        "Plot (PDF)": ("plot.pdf", lambda: picture("pdf")),
        "Plot (PNG)": ("plot.png", lambda: picture("png")),
    }
    with st.container(horizontal=True):
        for name, (file, make) in files.items():
            st.download_button(name, make, file, "application/octet-stream", on_click="ignore")
        st.link_button("Summaries (JSON lines)", summaries_link(showing.experiment, run.folder))
    show_lines([f"The run's folder is {run.folder}"])
    if run.plan.writes:
        _study_inputs(run)


def _part(measures: list[str]) -> str:
    return f"ROUGE is {measures[0].partition('_')[2]}." if "_" in measures[0] else ""


def _study_inputs(run: Run) -> None:
    st.markdown("**Have volunteers judge these summaries**")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        budgets = study_budgets(run)
        ordered = sorted(budgets)
        budget = (
            st.selectbox("At the budget", ordered, ordered.index(budgets[0]), width=150) if budgets else None
        )
        items = st.number_input("Documents, at most", 1, MAX_ITEMS, ITEMS, width=170)
        if st.button("Make a study", type="primary"):
            study = store().create(as_study(run, budget, items))
            st.switch_page("pages/studies.py", query_params={"study": study.id})
