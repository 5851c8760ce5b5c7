"""The documents behind a point, best or worst first, and the way to each one's summarizing page."""

import pandas as pd
import streamlit as st

from gistlab.experiments.plan import label
from gistlab.experiments.store import Run
from gistlab.experiments.writing import systems_of
from gistlab.factorsum.options import NO_MODEL, Options
from gistlab.text.datasets import Record
from gistlab.three_m.options import METHODS, ClusterOptions
from pages.widgets.cluster_input import open_documents
from pages.widgets.common import remember
from pages.widgets.document_input import Given, open_document
from pages.widgets.experiment_tables import Showing, show_lines

_OPENING = "That page summarizes it live: with this system if it has it, or else as `extractive` does."


def choose_cell(run: Run, cell: int) -> None:
    st.session_state[f"cell {run.folder}"] = cell


def documents(showing: Showing) -> None:
    run, name = showing.run, label(showing.measure)
    if not run.scored:
        return
    left, right = st.columns([2, 3], gap="large")
    with left:
        cells = run.plan.cells
        cell = st.selectbox(
            "Point", range(len(cells)), format_func=lambda n: str(cells[n]), key=f"cell {run.folder}",
            help="Or click a point in the plot.",
        )  # fmt: skip
        order = st.segmented_control(
            "Order", ["Best first", "Worst first"], default="Best first", required=True,
            label_visibility="collapsed",
        )  # fmt: skip
        columns = {"Document": [run.entries[number].id for number in run.scored]}
        shown = [measure for measure in (showing.measure, "words") if measure in run.plan.measures]
        table = pd.DataFrame(columns | {label(m): run.values(m)[:, cell].round(2) for m in shown}, run.scored)
        table = table.sort_values(name, ascending=order != "Best first", kind="stable")
        chosen = st.dataframe(
            table, hide_index=True, height=min(300, 38 + 35 * len(table)), on_select="rerun",
            selection_mode="single-row-required", key=f"rows {run.folder} {cell} {order} {name}",
        ).selection.rows  # fmt: skip
    with right:
        _document(run, int(table.index[chosen[0] if chosen else 0]), cell)


def _document(run: Run, number: int, cell: int) -> None:
    row = st.container(horizontal=True, vertical_alignment="center")
    row.text(run.entries[number].id, width="stretch")
    summary, reference = st.columns(2)
    with summary:
        if written := run.outcome(number).summary(cell):
            st.markdown("**Summary**")
            show_lines(written.split("\n"), "prose")
    record = remember("record", (run, number), lambda: [*run.sources({number})][0][0])  # noqa: RUF015
    with reference:
        if record.references:
            st.markdown("**Reference**")
            show_lines(record.references[0].split("\n"), "prose")
    if row.button("Open in its page", type="primary", help=_OPENING):
        _open(run, record, cell)


def _open(run: Run, record: Record, number: int) -> None:
    """With the budget. A page gets a system's settings and model only if it is the page of that system."""
    plan, cell = run.plan, run.plan.cells[number]
    named = systems_of(plan)[cell.system]
    options, several = named and named.options, len(record.documents) > 1
    query: dict[str, object] = {"three_m" if several else "model": NO_MODEL}
    if isinstance(options, ClusterOptions):
        several = True
        query = {"three_m": options.model, "method": METHODS[options.method_name], "main": options.main}
        query |= {"ablation": options.ablation, "published": options.paper and "true"}
    elif isinstance(options, Options) and not several:
        query = {"model": options.model, "guidance": options.guidance, "seed": options.seed}
        query |= {
            "paper": options.paper and "true",
            "advisor": options.advisor not in plan.summaries and options.advisor,
        }
    query["budget"] = None if plan.default_budget else cell.budget
    given = {name: str(value) for name, value in query.items() if value}
    reference = next(iter(record.references), "")
    if several:
        open_documents(record.documents, reference, **given)
    open_document(Given(record.documents[0], reference), **given)
