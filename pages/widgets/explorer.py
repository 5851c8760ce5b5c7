"""The curve, the slider, the source and the summary: one component, so that dragging needs no server.

Python sends every budget's choice for every guidance. The browser only draws, and reports back.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from gistlab.factorsum.analysis import Analysis, Wishes
from gistlab.factorsum.curves import Point, budget_grid, curve
from gistlab.factorsum.guidance import GUIDANCES, MISSING
from gistlab.factorsum.options import MAX_BUDGET
from gistlab.factorsum.summary import USES_REFERENCE, starting_budget
from gistlab.text.abbreviations import definitions, unexplained
from gistlab.text.document import Document
from pages.widgets.common import component, remember
from pages.widgets.exploring import Marks, asked_budget, keep_settings, paragraphs_of

_KEY = "explorer"


def chosen_guidance() -> str | None:
    return st.query_params.get("guidance")


def select_guidance(name: str) -> None:
    """Move the browser's selection, which otherwise only the user moves."""
    st.query_params["guidance"] = name
    st.session_state["selections"] = st.session_state.get("selections", 0) + 1


def explorer(analysis: Analysis, wishes: Wishes, marks: Marks, origin: str, notes: Sequence[str]) -> None:
    """`origin` says what made the summary. It and the notes also go with a download."""
    document = analysis.source.document
    budget = asked_budget() or remember("budget", analysis, lambda: starting_budget(analysis))
    budgets = budget_grid(document.words, budget)
    source = remember("source", document, lambda: _source(document))
    lines: dict[str, list[Point]] = {}
    for name in GUIDANCES:
        points = marks.line(
            f"guidance {name}",
            (analysis, wishes.texts, wishes.weight, budgets),
            partial(curve, analysis, wishes, budgets, name),
            selected=name == chosen_guidance() or not (chosen_guidance() or lines),
        )
        if points:
            lines[name] = points
    data = remember(
        "lines", (analysis, wishes, lines), lambda: _drawn(analysis, wishes, lines, source["glossary"])
    )
    component(_KEY, "Explorer")(
        key=_KEY,
        data={
            **source,
            **data,
            "budgets": budgets,
            "budget": budget,
            "mostBudget": MAX_BUDGET,
            "guidance": chosen_guidance(),
            "selection": f"{source['document']} {st.session_state.get('selections', 0)}",
            "origin": origin,
            "notes": list(notes),
        },
        on_settings_change=lambda: keep_settings(_KEY, "budget", "guidance"),
        on_action_change=lambda: marks.apply(
            st.session_state[_KEY]["action"] or {}, analysis.pool.candidates
        ),
    )


def _source(document: Document) -> dict[str, Any]:
    return {
        "document": str(hash(document.text)),
        "paragraphs": paragraphs_of(document.text, document.sentences),
        "sourceWords": document.words,
        "glossary": definitions(document.text),
    }


def _drawn(
    analysis: Analysis, wishes: Wishes, lines: dict[str, list[Point]], glossary: dict[str, str]
) -> dict[str, Any]:
    pool = analysis.pool
    guidances = [
        {
            "name": name,
            "label": guidance.label,
            "about": guidance.about if name in lines else MISSING[str(guidance.reads)],
            "note": USES_REFERENCE if guidance.reads == "reference" else "",
            "colour": number,
            "points": [vars(point) for point in lines.get(name, ())],
        }
        for number, (name, guidance) in enumerate(GUIDANCES.items())
        if guidance.in_paper or not analysis.paper
    ]
    shown = {c for points in lines.values() for point in points for c in point.chosen}
    candidates = {
        c: vars(pool.candidates[c])
        | {"words": int(pool.words[c]), "terms": list(unexplained(pool.candidates[c].text, glossary))}
        for c in shown
    }
    return {
        "paper": analysis.paper,
        "guidances": guidances,
        "candidates": candidates,
        "estimated": not wishes.texts.reference,
        "pinned": [candidate.sentence for candidate in wishes.pinned],
        "banned": sorted(wishes.banned),
    }
