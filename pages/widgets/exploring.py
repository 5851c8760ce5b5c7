"""What the two explorers share: the user's marks, the settings in the address, and the source's layout."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from gistlab.factorsum.candidates import Candidate
from gistlab.factorsum.options import MAX_BUDGET
from gistlab.text.document import Sentence
from pages.widgets.common import remember

_PARAGRAPH_SENTENCES = 30  # at most, so that the browser can skip what is off screen
_SECONDS_TO_DRAW = 0.08  # a rerun at once would hold up the sending and drawing of this run

_T = TypeVar("_T")


@dataclass
class Marks:
    """What the user has done to one document."""

    pinned: list[Candidate] = field(default_factory=list)
    banned: set[int] = field(default_factory=set)
    just_changed: bool = False

    def apply(self, action: dict[str, Any], candidates: Sequence[Candidate]) -> None:
        self.just_changed = True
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

    def line(self, slot: str, key: object, compute: Callable[[], _T], selected: bool) -> _T:
        """As `remember`, for these marks. After a click, lines not `selected` wait for `catch_up`."""
        kept: dict[object, _T] = remember(slot, key, dict)
        marks = tuple(self.pinned), frozenset(self.banned)
        if marks not in kept and (selected or not kept or not self.just_changed):
            kept.clear()
            kept[marks] = compute()
        return next(iter(kept.values()))

    def catch_up(self) -> None:
        """For the end of a page."""
        if self.just_changed:
            self.just_changed = False
            time.sleep(_SECONDS_TO_DRAW)
            st.rerun()


def asked_budget() -> int | None:
    asked = st.query_params.get("budget", "")
    return int(asked) if asked.isdecimal() and len(asked) < 7 and 1 <= int(asked) <= MAX_BUDGET else None


def keep_settings(key: str, *names: str) -> None:
    """Put what a component reports into the address."""
    st.query_params.update(
        {name: str(value) for name, value in st.session_state[key]["settings"].items() if name in names}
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
