"""Where a document comes from: a sample, a file or the clipboard."""

from dataclasses import dataclass
from functools import cache

import streamlit as st

from gistlab.text.files import READERS, read_document, read_file
from pages.widgets.common import ASSETS, remember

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
    origin = st.segmented_control(
        "Document", ["Sample", "Upload", "Paste"], default="Sample", required=True, key="from",
        bind="query-params", width="stretch",
    )  # fmt: skip
    if origin == "Sample":
        name = st.selectbox(
            "Sample", list(_SAMPLES), format_func=_SAMPLES.__getitem__, key="sample", bind="query-params",
            help="The samples and their references are model-written fiction.",
        )  # fmt: skip
        return _sample(name)
    if origin == "Paste":
        text = st.text_area("Your text", height=200, key="pasted", persist_state="session")
        return Given(text) if text else None
    file = st.file_uploader("Text, Markdown, PDF, Word or HTML", type=list(READERS))
    if file is None:
        return None
    return remember("upload", file.file_id, lambda: Given(read_document(file.getvalue(), file.name)))


@cache
def _sample(name: str) -> Given:
    folder = ASSETS / "samples"
    return Given(read_file(folder / f"{name}.txt"), read_file(folder / f"{name}.reference.txt").strip())
