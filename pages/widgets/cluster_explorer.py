"""The explorer for several documents. Python sends each main document's summary at every budget."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from gistlab.factorsum.candidates import Candidate
from gistlab.factorsum.curves import Point, budget_grid
from gistlab.factorsum.options import MAX_BUDGET
from gistlab.text.words import count_words
from gistlab.three_m.blend import Blend
from gistlab.three_m.main_document import Main, eligible
from gistlab.three_m.options import CHOICES_OF_MAIN, ClusterOptions
from gistlab.three_m.reading import ClusterReading
from gistlab.three_m.summary import compose
from gistlab.three_m.writing import Writing
from pages.widgets.cluster_input import Documents, remove_document
from pages.widgets.common import component, remember
from pages.widgets.exploring import Marks, keep_settings, paragraphs_of
from pages.widgets.live_three_m import colour_of

_KEY = "cluster"
_LINES = 8  # main documents that are ready before they are clicked, and compared side by side
_DRAFT = "Extractive draft: the documents' own sentences, with nothing by 3M yet"


@dataclass(frozen=True)
class Showing:
    """All that the explorer draws."""

    documents: Documents
    reading: ClusterReading
    main: Main
    options: ClusterOptions
    budget: int
    reference: str
    marks: Marks
    writings: Mapping[int, Writing]
    notes: Sequence[str]


def asked_main() -> int | str:
    asked = st.query_params.get("main", "")
    return (
        int(asked) if asked.isdecimal() and len(asked) < 5 else asked if asked in CHOICES_OF_MAIN else "auto"
    )


def draws() -> int:
    """How often the user has let a rule choose. It seeds the random one."""
    return st.session_state.get("draws", 0)


def side_by_side() -> bool:
    return st.query_params.get("view") == "all"


def compared(reading: ClusterReading, main: int) -> list[int]:
    """The main document, and those that could be."""
    return list(dict.fromkeys([main, *eligible(reading.cluster)[:_LINES]]))


def cluster_explorer(showing: Showing) -> None:
    reading, marks, alone = showing.reading, showing.marks, showing.options.method_name == "3m"
    source = remember("cluster source", reading, lambda: _source(reading))
    budgets = budget_grid(source["sourceWords"], showing.budget)
    numbers: dict[Candidate, int] = {}
    cards = [_card(showing, number) for number in range(len(reading.cluster.members))]
    for main in compared(reading, showing.main.document):
        cards[main] |= _line(showing, main, budgets, numbers)
    rule = showing.options.main if isinstance(showing.options.main, str) else None
    component(_KEY, "ClusterExplorer", "explorer")(
        key=_KEY,
        data={
            **source,
            "guidances": cards,
            "candidates": [
                vars(c) | {"words": count_words(c.text), "document": int(reading.cluster.owner[c.sentence])}
                for c in numbers
            ],
            "budgets": budgets,
            "budget": showing.budget,
            "mostBudget": MAX_BUDGET,
            "guidance": str(showing.main.document + 1),
            "rule": rule,
            "selection": f"{source['document']} {draws()} {rule and showing.main}",
            "view": "all" if side_by_side() else "one",
            "alone": alone,
            "paper": alone,  # which takes no pins
            "weight": None if alone else showing.options.weight,
            "estimated": not showing.reference,
            "pinned": [] if alone else [candidate.sentence for candidate in marks.pinned],
            "banned": [] if alone else sorted(marks.banned),
            "notes": list(showing.notes),
        },
        on_settings_change=lambda: keep_settings(_KEY, "budget", "main", "view"),
        on_action_change=lambda: _act(showing, [*reading.cluster.quoted, *numbers]),
    )


def _act(showing: Showing, candidates: Sequence[Candidate]) -> None:
    action = st.session_state[_KEY]["action"] or {}
    if action.get("kind") == "choose":
        st.query_params["main"], st.session_state["draws"] = str(action.get("rule")), draws() + 1
    elif action.get("kind") == "remove":
        remove_document(action.get("document"))
    elif showing.options.method_name != "3m":
        showing.marks.apply(action, candidates)


def _source(reading: ClusterReading) -> dict[str, Any]:
    members, sentences = reading.cluster.members, reading.cluster.source.document.sentences
    return {
        "document": str(hash(tuple(member.text for member in members))),
        "paragraphs": [
            paragraphs_of(m.text, [sentences[i] for i in m.sentences], m.sentences.start)
            if m.sentences
            else []
            for m in members
        ],
        "sourceWords": reading.cluster.source.document.words,
        "disputed": list(reading.disagreements.opposed),
        "disputes": [
            [{"document": s.document, "sentence": s.sentence, "figure": s.figure.text} for s in group]
            for group in reading.disagreements.groups()
        ],
    }


def _card(showing: Showing, number: int) -> dict[str, Any]:
    cluster = showing.reading.cluster
    member, usable = cluster.members[number], bool(cluster.usable(number))
    flaw = member.flaw or (None if usable else "no whole sentence")
    return {
        "name": str(number + 1),
        "label": showing.documents.names[number],
        "id": showing.documents.ids[number] if showing.documents.ids else None,
        "facts": f"{count_words(member.text):,} words" + (f" · {flaw}" if flaw else ""),
        "usable": usable,
        "about": showing.main.reason if number == showing.main.document else "",
        "colour": colour_of(number),
        "points": [],
    }


def _line(showing: Showing, main: int, budgets: list[int], numbers: dict[Candidate, int]) -> dict[str, Any]:
    """Blend's summary at each budget. For 3M alone, that is the draft of what it has not written yet."""
    options, writing, marks = showing.options, showing.writings.get(main, Writing()), showing.marks
    alone = options.method_name == "3m"
    written = writing.candidates if writing.done and not alone else []
    candidates, points = marks.line(
        f"line {main}",
        (showing.reading, written, options.weight, showing.reference, budgets),
        lambda: _blend(showing, main, written, budgets),
        selected=main == showing.main.document,
    )
    chosen = [[candidates[c] for c in point.chosen] for point in points]
    origins: dict[int | str, str] = {"other": f"Blend, with 3M on {options.model}" if written else _DRAFT}
    if alone and (writing.done or writing.sentences or writing.unfinished):
        chosen[budgets.index(showing.budget)] = compose(
            showing.reading, main, writing, options, showing.budget
        )
        origins[showing.budget] = f"3M{' as published' * options.paper}, on {options.model}"
    return {
        "points": [
            vars(point) | {"chosen": [numbers.setdefault(candidate, len(numbers)) for candidate in own]}
            for point, own in zip(points, chosen, strict=True)
        ],
        "origins": origins,
        "unfinished": " ".join(word for word, _ in writing.unfinished) if alone else "",
    }


def _blend(
    showing: Showing, main: int, written: list[Candidate], budgets: list[int]
) -> tuple[list[Candidate], list[Point]]:
    marks, blend = showing.marks, Blend(showing.reading, main, written)
    choose = blend.chooser(showing.options.weight, marks.pinned, marks.banned)
    return blend.pool.candidates, blend.curve(choose, showing.reference, budgets)
