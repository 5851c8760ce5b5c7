"""The tabs of a study's results."""

import html
from collections.abc import Callable

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from plotly.subplots import make_subplots

from gistlab.study.export import EXPORTS, score_table
from gistlab.study.methods import methods
from gistlab.study.results import Results
from gistlab.study.scoring import BestWorst, Identification
from pages.widgets.study_downloads import store

_BLUE = "#2b8fd6"


def _table(table: pd.DataFrame, name: str, about: str = "") -> None:
    """Plain HTML, escaped. Screen readers can read it, and no cell is taken for Markdown."""
    st.markdown(f"**{name}**")
    if about:
        st.caption(about)
    markup = table.to_html(index=False, border=0, na_rep="–", float_format=lambda value: f"{value:z.2f}")
    st.html(f'<div class="results" role="region" tabindex="0" aria-label="{name}">{markup}</div>')


def _plot(scores: BestWorst | Identification) -> go.Figure:
    if isinstance(scores, BestWorst):
        points, line, scale = pd.DataFrame(scores.scores), 0.0, [-1.05, 1.05]
    else:
        point = {"criterion": "Accuracy (the line is chance)", "item": "", "score": scores.accuracy}
        points, line, scale = pd.DataFrame([vars(scores) | point]), scores.chance, [-0.02, 1.02]
    points[["criterion", "item"]] = points[["criterion", "item"]].map(lambda s: html.escape(s, quote=False))
    panels = dict(iter(points.groupby("criterion", sort=False)))
    figure = make_subplots(1, len(panels), shared_yaxes=True, subplot_titles=list(panels))
    for column, part in enumerate(panels.values(), 1):
        above, below = part["high"] - part["score"], part["score"] - part["low"]
        bars = {"array": above, "arrayminus": below}
        figure.add_scatter(x=part["score"], y=part["item"], error_x=bars, mode="markers", row=1, col=column)
    figure.update_traces(marker={"size": 10, "color": _BLUE}, hovertemplate="%{y}: %{x:.2f}<extra></extra>")
    order = points.groupby("item")["score"].mean().sort_values().index
    figure.add_vline(line, line={"color": "gray", "dash": "dot", "width": 1})
    figure.update_xaxes(range=scale, showgrid=True).update_annotations(font_size=14)
    figure.update_yaxes(type="category", categoryorder="array", categoryarray=order)
    return figure.update_layout(showlegend=False, height=90 + 38 * len(order), margin={"t": 30, "b": 20})


def _scores(_id: str, results: Results) -> None:
    scores = results.scores
    st.plotly_chart(_plot(scores), config={"displayModeBar": False})
    header, *rows = score_table(scores)
    _table(pd.DataFrame(rows, columns=header), "Scores", f"With 95% intervals. {' '.join(scores.notes)}")
    if isinstance(scores, Identification):
        return
    pairs = pd.DataFrame(scores.comparisons)
    pairs["p"] = pairs["p"].map(lambda p: f"{p:.3f}" if p >= 0.001 else "< 0.001")
    with st.expander(f"Pairs that differ: {pairs['significant'].sum()} of {len(pairs)}"):
        pairs["significant"] = pairs["significant"].map({True: "yes", False: "no"})
        _table(pairs, "Pairwise tests", "With Holm's correction within each criterion, at the 5% level.")
    with st.expander("Counts, and the Bradley-Terry fit"):
        counts = pd.DataFrame(scores.scores).rename(
            columns={"item": "system", "bradley_terry": "Bradley-Terry"}
        )
        _table(counts, "Counts", "The fit gives log strengths, and allows for which systems met.")


def _reliability(_id: str, results: Results) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        about = "0 is chance and 1 is full agreement. Both need items that were judged more than once."
        _table(results.reliability, "Agreement", about)
    with right:
        about = "A place on the screen draws choices if its 95% interval leaves out the expected value."
        _table(results.position_bias, "Position bias", about)
    if results.definition.best_worst and len(results.rouge_agreement):
        about = "Kendall's τ between stemmed F1 and the volunteers' scores, leaving out references."
        _table(results.rouge_agreement, "Does ROUGE agree with the volunteers?", about)


def _volunteers(id: str, results: Results) -> None:
    people = {volunteer.label: volunteer for volunteer in results.archive.volunteers}
    if not people:
        st.info("Nobody has joined yet.")
        return
    about = "Agreement is the correlation with the others' mean. Nobody is excluded unless you say so."
    _table(results.volunteers, "Volunteers", about)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        volunteer = people[st.selectbox("Volunteer", list(people), key="volunteer", width=160)]
        reason = "" if volunteer.excluded else st.text_input("Reason, for the exports").strip()
        if st.button("Include again" if volunteer.excluded else "Exclude"):
            store().exclude(id, volunteer.number, "" if volunteer.excluded else reason or "no reason given")
            st.rerun()
    if len(results.comments):
        _table(results.comments, "Comments")


def _exports(id: str, results: Results) -> None:
    with st.container(horizontal=True):
        for name, export in EXPORTS.items():
            st.link_button(export.label, f"/export/{id}/{name}", disabled=not export.ready(results))
    if results.judges:
        st.code(methods(results), language=None, wrap_lines=True)


Tab = Callable[[str, Results], None]


def _once_judged(tab: Tab) -> Tab:
    def show(id: str, results: Results) -> None:
        tab(id, results) if results.judges else st.info("Results appear here as answers come in.")

    return show


TABS: dict[str, Tab] = {
    "Scores": _once_judged(_scores),
    "Reliability": _once_judged(_reliability),
    "Volunteers": _volunteers,
    "Export": _exports,
}
