"""Where a document comes from: a sample, a file or the clipboard. And its reference."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import streamlit as st

from gistlab.errors import InputError
from gistlab.text.abstract import find_abstract
from gistlab.text.files import DOCUMENT_LABEL, READERS, read_document, read_file
from gistlab.text.words import count_words
from pages.widgets.access import is_researcher
from pages.widgets.common import ASSETS, remember

VISITOR_WORDS = 30_000
GUIDE_CHARACTERS = 20_000
_OPENED = "opened document"
_SAMPLES = {
    "street-trees": "Research article",
    "rural-buses": "Audit report",
    "salt-marsh": "Magazine feature",
}


@dataclass(frozen=True)
class Given:
    text: str
    reference: str = ""


def document_input() -> Given | None:
    """None until the user has given something. Raises InputError for a file that cannot be read."""
    opened = st.session_state.get(_OPENED)
    origin = st.segmented_control(
        "Document", ["Sample", "Upload", "Paste", *(["Run"] if opened else [])], default="Sample",
        required=True, key="from", bind="query-params", width="stretch", size="small" if opened else None,
    )  # fmt: skip
    if origin == "Run":
        return opened
    if origin == "Sample":
        name = st.selectbox(
            "Sample", list(_SAMPLES), format_func=_SAMPLES.__getitem__, key="sample", bind="query-params",
            help="The samples and their references are model-written fiction.",
        )  # fmt: skip
        return _sample(name)
    if origin == "Paste":
        text = st.text_area("Your text", height=200, key="pasted", persist_state="session")
        return Given(text) if text else None
    shown = st.file_uploader(DOCUMENT_LABEL, type=list(READERS), key="file", on_change=_keep_file)
    if (file := st.session_state.get("kept file")) is None:
        return None
    if shown is None:
        st.text(file.name)
    given = remember("upload", file.file_id, lambda: Given(read_document(file.getvalue(), file.name)))
    st.download_button(
        "The text as read", given.text, f"{Path(file.name).stem}.read.txt", icon=":material/download:",
        type="tertiary", on_click="ignore",
        help="The source pane shows the same: the file without its headers, footnotes and tables. "
        "What is grey there, such as the abstract and the references, is not summarized.",
    )  # fmt: skip
    return given


def _keep_file() -> None:
    """The uploader forgets its file whenever it is off the screen."""
    st.session_state["kept file"] = st.session_state["file"]


def open_document(given: Given, **query: str) -> None:
    """From another page. What the user has pasted here is kept."""
    st.session_state[_OPENED] = given
    st.switch_page("pages/long_document.py", query_params={"from": "Run", **query})


def document_reference(given: Given) -> str:
    """It starts as the reference that came with the document, or else as the document's own abstract."""
    about = "Only the Reference guidance and the curve read it."
    if not given.reference and (abstract := find_abstract(given.text)):
        return reference_input(given.text, abstract.text, about, "Reference (its own abstract)")
    return reference_input(given.text, given.reference, about)


def reference_input(source: object, known: str, about: str, label: str = "Reference") -> str:
    """Each source has a reference of its own, so a new one never keeps the last one's."""
    return st.text_area(
        label, known, key=f"reference {hash(source)}", height=100, max_chars=GUIDE_CHARACTERS,
        placeholder="Paste a summary to see real ROUGE", help=about, persist_state="session",
    ).strip()  # fmt: skip


def check_visitor(*texts: str) -> None:
    if not is_researcher() and sum(map(count_words, texts)) > VISITOR_WORDS:
        raise InputError(f"This public demo takes documents of up to {VISITOR_WORDS:,} words.")


@cache
def _sample(name: str) -> Given:
    folder = ASSETS / "samples"
    return Given(read_file(folder / f"{name}.txt"), read_file(folder / f"{name}.reference.txt").strip())
