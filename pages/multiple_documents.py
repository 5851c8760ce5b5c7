"""The Multiple documents page: 3M and Blend, live, around the document that the user makes the main one."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gistlab.errors import GistlabError, InputError
from gistlab.factorsum.options import NO_MODEL
from gistlab.metrics.rouge import script_notes
from gistlab.settings import DEFAULT_MODEL
from gistlab.three_m.design import ABLATIONS
from gistlab.three_m.main_document import Main, choose_main
from gistlab.three_m.options import DEFAULT_WEIGHT, METHODS, ClusterOptions
from gistlab.three_m.reading import ClusterReading
from gistlab.three_m.summary import caveats, for_language, model_budget, starting_budget
from pages.widgets.access import is_researcher, require_access
from pages.widgets.cluster_explorer import (
    Showing,
    asked_main,
    cluster_explorer,
    compared,
    draws,
    side_by_side,
)
from pages.widgets.cluster_input import Documents, cluster_input
from pages.widgets.common import page_heading, remember, show_problem
from pages.widgets.document_input import check_visitor, reference_input
from pages.widgets.exploring import Marks, asked_budget
from pages.widgets.live_three_m import give_up_writing, insides, live_writings


def settings_inputs(documents: Documents) -> tuple[ClusterOptions, str]:
    method = st.segmented_control(
        "Method", list(METHODS), format_func=METHODS.__getitem__, default="blend", required=True,
        key="method", bind="query-params", width="stretch",
        help="3M writes around the main document. Blend picks from its sentences and the documents' own.",
    )  # fmt: skip
    weight = st.slider(
        "How much the main document counts", 0.0, 1.0, DEFAULT_WEIGHT, 0.05, format="percent", key="counts",
        bind="query-params", disabled=method == "3m",
        help="It first fills this share of the budget. At 0% all count alike; at 100% it stands alone.",
    )  # fmt: skip
    reference = reference_input(documents.event, documents.reference, "The curve and the oracle read it.")
    model = ""
    with st.expander("Expert settings"):
        if is_researcher():
            model = st.text_input(
                "Model", key="three_m", bind="query-params", placeholder=DEFAULT_MODEL,
                help="A folder from `gistlab train 3m`. Type none for no model.",
            ).strip()  # fmt: skip
        ablation = st.selectbox(
            "Ablation", ["none", *ABLATIONS], key="ablation", bind="query-params", disabled=model == NO_MODEL,
            help="Switches a part of the trained 3M off.",
        )  # fmt: skip
        paper = st.toggle(
            "As published", key="published", bind="query-params", disabled=method != "3m",
            help="3M reads 1,000 tokens and uses beam search, and its text is not checked.",
        )  # fmt: skip
    options = ClusterOptions(
        main=asked_main(),
        method=method,
        weight=weight,
        model=model or DEFAULT_MODEL,
        paper=paper and method == "3m",
        ablation=None if ablation == "none" or model == NO_MODEL else ablation,
        seed=draws(),
    )
    return options, reference


def main_document(
    reading: ClusterReading, options: ClusterOptions, reference: str
) -> tuple[Main, ClusterOptions]:
    """An address may ask for a main document that these documents cannot give."""
    try:
        return choose_main(reading, options.main, reference or None, options.seed), options
    except InputError as error:
        main = choose_main(reading, "auto")
        return replace(main, reason=f"{error} {main.reason}"), replace(options, main="auto")


def workbench(documents: Documents, status: DeltaGenerator) -> None:
    with st.sidebar:
        options, reference = settings_inputs(documents)
    check_visitor(*documents.texts)
    reading = remember("cluster", documents.texts, lambda: ClusterReading(documents.texts))
    cluster, marks = reading.cluster, Marks.of("cluster marks", reading)
    options = for_language(options, cluster)
    main, options = remember(
        "main", (reading, options, reference), lambda: main_document(reading, options, reference)
    )
    budget = asked_budget() or starting_budget(cluster)
    mains = compared(reading, main.document) if side_by_side() else [main.document]
    with status:
        writings = live_writings(documents.texts, mains, model_budget(cluster, options, budget), options)
    notes = caveats(cluster, main.document, options) + script_notes([reference])
    cluster_explorer(Showing(documents, reading, main, options, budget, reference, marks, writings, notes))
    if options.model != NO_MODEL:
        with st.expander("Inside 3M", expanded=True):
            insides(cluster, writings.get(main.document))
    marks.catch_up()


def page() -> None:
    require_access()
    status = page_heading("Multiple documents")
    try:
        with st.sidebar:
            documents = cluster_input()
        if documents.texts:
            workbench(documents, status)
            return
        st.info(
            "Upload or paste several reports of one event in the sidebar, and their summary appears here."
        )
    except GistlabError as error:
        show_problem(str(error))
    give_up_writing()


page()
