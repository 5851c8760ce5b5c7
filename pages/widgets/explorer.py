"""The curve, the slider, the source and the summary: one component, so that dragging needs no server.

Python sends every budget's choice for every guidance. The browser only draws, and reports back.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from gistlab.factorsum.analysis import Analysis, Wishes
from gistlab.factorsum.candidates import Candidate
from gistlab.factorsum.curves import budget_grid, curves
from gistlab.factorsum.guidance import GUIDANCES, MISSING
from gistlab.factorsum.options import MAX_BUDGET
from gistlab.factorsum.summary import USES_REFERENCE, starting_budget
from gistlab.text.abbreviations import definitions, unexplained
from gistlab.text.document import Document, Sentence
from pages.widgets.common import component, remember

_KEY = "explorer"
_PARAGRAPH_SENTENCES = 30  # at most, so that the browser can skip what is off screen


@dataclass
class Marks:
    """What the user has done to one document."""

    pinned: list[Candidate] = field(default_factory=list)
    banned: set[int] = field(default_factory=set)

    def apply(self, action: dict[str, Any], candidates: Sequence[Candidate]) -> None:
        kind, sentence = action.get("kind"), action.get("sentence")
        matches = [c for c in candidates if c.sentence == sentence and action.get("text") in (None, c.text)]
        was_pinned = any(c.sentence == sentence for c in self.pinned)
        self.pinned = [c for c in self.pinned if c.sentence != sentence and kind != "reset"]
        if kind == "reset":
            self.banned.clear()
        elif kind == "ban" and matches:
            self.banned ^= {matches[0].sentence}
        elif kind == "pin" and matches and not was_pinned:
            self.banned.discard(matches[0].sentence)
            self.pinned.append(matches[0])


def chosen_guidance() -> str | None:
    return st.query_params.get("guidance")


def select_guidance(name: str) -> None:
    """Move the browser's selection, which otherwise only the user moves."""
    st.query_params["guidance"] = name
    st.session_state["selections"] = st.session_state.get("selections", 0) + 1


def asked_budget() -> int | None:
    asked = st.query_params.get("budget", "")
    return int(asked) if asked.isdecimal() and len(asked) < 7 and 1 <= int(asked) <= MAX_BUDGET else None


def keep_settings(key: str, *names: str) -> None:
    """Put what a component reports into the address."""
    st.query_params.update(
        {name: str(value) for name, value in st.session_state[key]["settings"].items() if name in names}
    )


def explorer(analysis: Analysis, wishes: Wishes, marks: Marks, origin: str, notes: Sequence[str]) -> None:
    """`origin` says what made the summary. It and the notes also go with a download."""
    document = analysis.source.document
    budget = asked_budget() or remember("budget", analysis, lambda: starting_budget(analysis))
    budgets = budget_grid(document.words, budget)
    source = remember("source", document, lambda: _source(document))
    data = remember(
        "lines", (analysis, wishes, budgets), lambda: _lines(analysis, wishes, budgets, source["glossary"])
    )
    component(_KEY, "Explorer")(
        key=_KEY,
        data={
            **source,
            **data,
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


def paragraphs_of(text: str, sentences: Sequence[Sentence], first: int = 0) -> list[Any]:
    """Paragraphs of [sentence number, text]. What is not summarized, such as a heading, is a plain string."""
    paragraphs: list[Any] = []
    end = 0
    for number, sentence in enumerate(sentences, first):
        if between := text[end : sentence.span[0]].strip():
            paragraphs.append(between)
        if (
            between
            or not paragraphs
            or sentence.opens_paragraph
            or len(paragraphs[-1]) == _PARAGRAPH_SENTENCES
        ):
            paragraphs.append([])
        paragraphs[-1].append((number, sentence.text))
        end = sentence.span[1]
    return [*paragraphs, text[end:].strip()]


def _source(document: Document) -> dict[str, Any]:
    return {
        "document": str(hash(document.text)),
        "paragraphs": paragraphs_of(document.text, document.sentences),
        "sourceWords": document.words,
        "glossary": definitions(document.text),
    }


def _lines(
    analysis: Analysis, wishes: Wishes, budgets: list[int], glossary: dict[str, str]
) -> dict[str, Any]:
    lines, pool = curves(analysis, wishes, budgets), analysis.pool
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
        "budgets": budgets,
        "paper": analysis.paper,
        "guidances": guidances,
        "candidates": candidates,
        "estimated": not wishes.texts.reference,
        "pinned": [candidate.sentence for candidate in wishes.pinned],
        "banned": sorted(wishes.banned),
    }
