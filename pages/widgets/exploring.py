"""What the two explorers share: the user's marks, the settings in the address, and the source's layout."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from gistlab.factorsum.candidates import Candidate
from gistlab.factorsum.options import MAX_BUDGET
from gistlab.text.document import Sentence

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
