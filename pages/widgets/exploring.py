"""What the two explorers share: the user's marks, the settings in the address, and the source's layout."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import streamlit as st

from gistlab.factorsum.candidates import Candidate
from gistlab.factorsum.options import MAX_BUDGET
from gistlab.text.document import Sentence
from pages.widgets.common import remember

_PARAGRAPH_SENTENCES = 30  # at most, so that the browser can skip what is off screen
_SECONDS_TO_DRAW = 0.08  # a rerun at once would hold up the sending and drawing of this run

_T = TypeVar("_T")


@dataclass(frozen=True)
class Marks:
    """What the user had done to one document as this run began. A run that is given up may still be going."""

    latest: list["Marks"] = field(compare=False, repr=False)  # holds the next run's
    pinned: tuple[Candidate, ...] = ()
    banned: frozenset[int] = frozenset()
    just_changed: bool = field(default=False, compare=False)

    @classmethod
    def of(cls, slot: str, reading: object) -> "Marks":
        latest: list[Marks] = remember(slot, reading, list)
        marks = latest[0] if latest else cls(latest)
        latest[:] = [replace(marks, just_changed=False)]
        return marks

    def apply(self, action: dict[str, Any], candidates: Sequence[Candidate]) -> None:
        kind, sentence, old = action.get("kind"), action.get("sentence"), self.latest[0]
        matches = [c for c in candidates if c.sentence == sentence and action.get("text") in (None, c.text)]
        pinned, banned = tuple(c for c in old.pinned if c.sentence != sentence), old.banned
        if kind == "reset":
            pinned, banned = (), frozenset()
        elif kind == "ban" and matches:
            banned ^= {matches[0].sentence}
        elif kind == "pin" and matches and pinned == old.pinned:
            pinned, banned = (*pinned, matches[0]), banned - {matches[0].sentence}
        self.latest[0] = Marks(self.latest, pinned, banned, just_changed=True)

    def line(self, slot: str, key: object, compute: Callable[[], _T], selected: bool) -> _T:
        """As `remember`, for these marks. After a click, lines not `selected` wait for `catch_up`."""
        kept: list[tuple[Marks, _T]] = remember(slot, key, list)
        for marks, line in kept[:]:
            if marks == self or (self.just_changed and not selected):
                return line
        kept[:] = [(self, line := compute())]
        return line

    def catch_up(self) -> None:
        """For the end of a page."""
        if self.just_changed:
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
