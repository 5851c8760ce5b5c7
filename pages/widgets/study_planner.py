"""The planner: how often studies of each size would find a difference."""

import pandas as pd
import streamlit as st

from gistlab.study.definition import MAX_SYSTEMS
from gistlab.study.planner import DOCUMENTS, STUDIES, VOLUNTEERS, Population, power

_power = st.cache_data(show_spinner=False, max_entries=1000)(power)


def planner(systems: int = 4) -> None:
    with st.form("planner", border=False):
        with st.container(horizontal=True):
            gap = st.number_input("Difference in score to detect", 0.05, 1.5, 0.4, 0.05)
            systems = st.number_input("Systems", 2, MAX_SYSTEMS, systems)
            about = "A spread, where that of the noise in one judgement is 1."
            taste = st.number_input("How much volunteers differ", 0.0, 2.0, Population.taste, 0.1, help=about)
            variation = st.number_input(
                "How much documents differ", 0.0, 2.0, Population.variation, 0.1, help=about
            )
        asked = st.form_submit_button("Simulate", type="primary")
    st.caption(
        f"The share of {STUDIES} simulated studies that find the difference, give or take 10 points. "
        "80% is the usual aim. Each volunteer judges each document once, and the test is that of the results."
    )
    if asked:
        population, place = Population(gap, systems, taste, variation), st.empty()
        table = pd.DataFrame(
            "…", [f"{n} volunteers" for n in VOLUNTEERS], [f"{n} documents" for n in DOCUMENTS]
        )
        for row, volunteers in enumerate(VOLUNTEERS):
            for column, documents in enumerate(DOCUMENTS):
                share = _power(population, volunteers, documents)
                table.iloc[row, column] = f"**{share:.0%}** ✓" if share >= 0.8 else f"{share:.0%}"
                place.table(table)
