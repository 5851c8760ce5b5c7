"""The Long document page: FactorSum, live."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gistlab.errors import GistlabError
from gistlab.factorsum.analysis import Analysis, Reading, Wishes
from gistlab.factorsum.guidance import Texts, reads
from gistlab.factorsum.options import MAX_ROUNDS, NO_MODEL, Options
from gistlab.factorsum.summary import caveats, for_language
from gistlab.metrics.rouge import script_notes
from gistlab.settings import DEFAULT_MODEL
from pages.widgets.access import is_researcher, require_access
from pages.widgets.common import page_heading, remember, show_problem
from pages.widgets.document_input import (
    GUIDE_CHARACTERS,
    Given,
    check_visitor,
    document_input,
    document_reference,
)
from pages.widgets.explorer import chosen_guidance, explorer, select_guidance
from pages.widgets.exploring import Marks
from pages.widgets.live_views import give_up_jobs, is_writing_views, list_views, live_advice, live_views

VISITOR_ROUNDS = 3


def most_rounds() -> int:
    return MAX_ROUNDS if is_researcher() else VISITOR_ROUNDS


def steering_inputs(given: Given) -> tuple[str, str, float]:
    own = st.text_area(
        "Your words",
        key="own",
        persist_state="session",
        height=68,
        max_chars=GUIDE_CHARACTERS,
        placeholder="Keywords, or a text to steer by",
        on_change=lambda: select_guidance("own" if st.session_state["own"].strip() else "predicted"),
    )
    weight = st.slider(
        "Steering",
        0.0,
        4.0,
        1.0,
        0.25,
        key="weight",
        bind="query-params",
        help="How hard the lead, the advisor, your words or the reference pull on the summary.",
    )
    reference = document_reference(given)
    return own.strip(), reference, weight


def expert_inputs() -> tuple[Options, str]:
    """The settings of the views, and the advisor's name."""
    model = advisor = ""
    with st.expander("Expert settings"):
        if is_researcher():
            about = "A name on the Hugging Face Hub, or a folder."
            model = st.text_input(
                "Model",
                key="model",
                bind="query-params",
                placeholder=DEFAULT_MODEL,
                help=f"{about} Type none for no model.",
            )
            advisor = st.text_input(
                "Advisor", key="advisor", bind="query-params", placeholder="The same model", help=about
            )
        rounds = st.number_input(
            "Rounds of views",
            1,
            most_rounds(),
            key="rounds",
            bind="query-params",
            help="Each round reads every sentence once.",
        )
        seed = st.number_input("Seed", 0, 2**31, key="seed", bind="query-params")
        paper = st.toggle(
            "As published",
            key="paper",
            bind="query-params",
            help="Twenty random views with beam search, and only their sentences, unchecked.",
        )
    model = model.strip() or DEFAULT_MODEL
    advisor = advisor.strip() or (DEFAULT_MODEL if model == NO_MODEL else model)
    return Options(model=model, rounds=rounds, seed=seed, paper=paper), advisor


def more_views() -> None:
    st.session_state["rounds"] += 1


def workbench(given: Given, status: DeltaGenerator) -> None:
    with st.sidebar:
        own, reference, weight = steering_inputs(given)
        options, advisor = expert_inputs()
    check_visitor(given.text)
    options = for_language(options, given.text)
    reading = remember("reading", given.text, lambda: Reading(given.text))
    marks = Marks.of("marks", reading)
    advised: set[str] = remember("advised", reading, set)  # the advisors that were asked about this document
    if reads(chosen_guidance()) == "advisor":
        advised.add(advisor)

    with status:
        views = live_views(reading.source.document, options)
        advice = live_advice(given.text, advisor if advisor in advised else None)
    paper = options.paper and (bool(views) or options.model == NO_MODEL)
    analysis = remember("analysis", (reading, views, paper), lambda: Analysis(reading, views, paper))
    wishes = Wishes(Texts(own or None, advice, reference or None), weight, marks.pinned, marks.banned)
    if views:
        method = "FactorSum as published" if paper else "FactorSum"
        origin = f"{method}, with {len(views)} view{'s' * (len(views) > 1)} by {options.model}"
    else:
        origin = "Extractive draft: the document's own sentences, with no views by a model"
    used = Options(model=options.model if views else NO_MODEL, paper=paper, guidance_text=own or None)
    notes = remember("notes", (reading, used), lambda: caveats(used, reading))
    explorer(analysis, wishes, marks, origin, notes + script_notes([reference]))

    label = "Views: what the model wrote about each sample of sentences"
    with (shown := st.expander(label, key="views shown", on_change="rerun")):
        if shown.open:  # redrawing them takes processor time from the model
            list_views(advice)
        busy = not views or is_writing_views()
        st.button("Write more views", on_click=more_views, disabled=busy or options.rounds >= most_rounds())
    marks.catch_up()


def page() -> None:
    require_access()
    status = page_heading("Long document")
    try:
        with st.sidebar:
            given = document_input()
        if given:
            workbench(given, status)
            return
        st.info("Upload or paste a document in the sidebar, and its summary appears here.")
    except GistlabError as error:
        show_problem(str(error))
    give_up_jobs()


page()
