"""The tabs of a study's results."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from gistlab.study.export import EXPORTS, score_table
from gistlab.study.methods import methods
from gistlab.study.results import Results
from gistlab.study.scoring import Identification
from gistlab.tables import Table, as_html, figure, p_text
from pages.widgets.study_plot import score_plot
from pages.widgets.study_store import store

_ROWS_SHOWN = 200


def _table(table: pd.DataFrame | Table, name: str, about: str = "") -> None:
    """Plain HTML, escaped. Screen readers can read it, and no cell is taken for Markdown."""
    if isinstance(table, pd.DataFrame):
        rows = table.itertuples(index=False)
        table = [[*map(_heading, table)], *([*map(_cell, row)] for row in rows)]
    st.markdown(f"**{name}**")
    if about:
        st.caption(about)
    st.html(as_html(table, name))


def _heading(label: str) -> str:
    return label[0].upper() + label[1:] if label[0].isascii() else label


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return figure(value) if isinstance(value, float) else "–" if value is None else str(value)


def _scores(_id: str, results: Results) -> None:
    scores = results.scores
    st.html(score_plot(scores))
    if isinstance(scores, Identification):
        about = "How often volunteers found the main document. p tests that against guessing."
    else:
        about = "A score runs from −1, always the worst, to 1, always the best."
    _table(
        score_table(scores), "Scores", f"{about} In brackets is its 95% interval. {' '.join(scores.notes)}"
    )
    if isinstance(scores, Identification):
        return
    pairs = pd.DataFrame(map(vars, scores.comparisons))
    pairs["p"] = pairs["p"].map(p_text)
    with st.expander(f"Pairs that differ: {pairs['significant'].sum()} of {len(pairs)}"):
        about = "Significant means p under 0.05, after Holm's correction for a criterion's several pairs."
        _table(pairs.rename(columns={"p": "corrected p"}), "Pairwise tests", about)
    with st.expander("Counts, and the Bradley-Terry fit"):
        counts = pd.DataFrame(map(vars, scores.scores))
        about = "The fit is a second score, a log strength, which allows for which systems met."
        _table(counts.rename(columns={"item": "system", "bradley_terry": "Bradley-Terry"}), "Counts", about)


def _reliability(_id: str, results: Results) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        about = (
            "Split-half ρ is how alike two random halves of the answers rank the summaries. α is how alike "
            "single volunteers are. 0 is chance and 1 is full agreement. Both need items judged twice."
        )
        _table(results.reliability, "Agreement", about)
    with right:
        about = "A place on the screen draws choices if its 95% interval leaves out the expected value."
        _table(results.position_bias, "Position bias", about)
    if results.definition.best_worst and len(results.rouge_agreement):
        about = (
            "ROUGE counts the words that a summary shares with the reference. Kendall's τ is 1 if it ranks "
            "as the volunteers do, 0 if unrelated, and −1 if opposite."
        )
        _table(results.rouge_agreement, "Does ROUGE agree with the volunteers?", about)


def _volunteers(id: str, results: Results) -> None:
    people = {volunteer.label: volunteer for volunteer in results.archive.volunteers}
    if not people:
        st.info("Nobody has joined yet.")
        return
    about = "Agreement is the correlation with the others' choices. Nobody is excluded unless you say so."
    table = results.volunteers
    again = table[table["Prolific ID"].duplicated(keep=False) & (table["Prolific ID"] != "")]
    for _, labels in again.head(_ROWS_SHOWN).groupby("Prolific ID")["volunteer"]:
        st.warning(f"{', '.join(labels)} gave one Prolific ID, from different browsers.")
    if len(table) > _ROWS_SHOWN:
        table = table.sort_values("agreement").head(_ROWS_SHOWN)
        about += f" These are the {_ROWS_SHOWN} who agree least; the export has all."
    _table(
        table.drop(columns="Prolific ID" if (table["Prolific ID"] == "").all() else []), "Volunteers", about
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        volunteer = people[st.selectbox("Volunteer", list(people), key="volunteer", width=160)]
        reason = "" if volunteer.excluded else st.text_input("Reason, for the exports").strip()
        if st.button("Include again" if volunteer.excluded else "Exclude"):
            store().exclude(id, volunteer.number, "" if volunteer.excluded else reason or "no reason given")
            st.rerun()
    if len(results.comments):
        about = f"The last {_ROWS_SHOWN}; the export has all." * (len(results.comments) > _ROWS_SHOWN)
        _table(results.comments.tail(_ROWS_SHOWN), "Comments", about)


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
