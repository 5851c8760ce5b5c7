"""Where several documents come from: the sample, or files and pasted texts that are added one by one."""

import secrets
from dataclasses import dataclass
from functools import cache

import streamlit as st

from gistlab.errors import InputError
from gistlab.text.files import DOCUMENT_LABEL, READERS, read_document, read_file
from gistlab.text.limits import check_cluster, check_document
from pages.widgets.common import ASSETS, show_problem

_TITLE_CHARACTERS = 90
_OPENED = "opened documents"


@dataclass(frozen=True)
class Documents:
    names: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    reference: str = ""
    ids: tuple[str, ...] = ()  # of the user's own, by which they are removed: places shift between clicks

    @property
    def event(self) -> object:
        """What the documents are about. It stays the same while the user adds and removes their own."""
        return st.session_state["own event"] if self.ids else self.texts


def cluster_input() -> Documents:
    opened = st.session_state.get(_OPENED)
    origin = st.segmented_control(
        "Documents", ["Sample", "Your own", *(["Run"] if opened else [])], default="Sample", required=True,
        key="documents", bind="query-params", width="stretch", on_change=_forget_main,
        size="small" if opened else None,
    )  # fmt: skip
    if opened and origin == "Run":
        return opened
    if origin == "Sample":
        st.caption("Three reports of one ferry fire. They and their reference are model-written fiction.")
        return _sample()
    # The uploader is emptied once its files are cards, by giving it a new key.
    uploader = f"files {st.session_state.get('uploads', 0)}"
    st.file_uploader(
        DOCUMENT_LABEL, type=list(READERS), accept_multiple_files=True, key=uploader,
        on_change=_add_files, args=(uploader,),
    )  # fmt: skip
    with st.form("paste", border=False):
        st.text_area("Or paste one", height=110, key="pasted document")
        st.form_submit_button("Add", on_click=_add_pasted)
    for problem in st.session_state.get("input problems", ()):
        show_problem(problem)
    if _own():
        st.button("Remove all", type="tertiary", on_click=_remove_all)
    own = _own().values()
    return Documents(tuple(name for name, _ in own), tuple(text for _, text in own), ids=tuple(_own()))


def open_documents(texts: tuple[str, ...], reference: str, **query: str) -> None:
    """From another page. The user's own documents here are kept."""
    st.session_state[_OPENED] = Documents(tuple(map(_title, texts)), texts, reference)
    st.switch_page("pages/multiple_documents.py", query_params={"documents": "Run", **query})


def remove_document(id: object) -> None:
    """The main document stays the same one, unless it is the one removed."""
    if not (isinstance(id, str) and id in _own()):
        return
    number = list(_own()).index(id) + 1
    del _own()[id]
    main = st.query_params.get("main", "")
    if main == str(number):
        _forget_main()
    elif main.isdecimal() and int(main[:4]) > number:
        st.query_params["main"] = str(int(main[:4]) - 1)


def _own() -> dict[str, tuple[str, str]]:
    return st.session_state.setdefault("own documents", {})


def _forget_main() -> None:
    st.query_params.pop("main", None)


def _remove_all() -> None:
    _own().clear()
    _forget_main()


def _add(name: str, text: str) -> None:
    check_cluster([*(other for _, other in _own().values()), text])
    id = secrets.token_hex(8)
    if not _own():
        st.session_state["own event"] = id
    _own()[id] = name, text


def _add_files(uploader: str) -> None:
    problems = st.session_state["input problems"] = []
    for file in st.session_state[uploader]:
        try:
            _add(file.name, read_document(file.getvalue(), file.name))
        except InputError as error:
            problems.append(str(error))
    st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1


def _add_pasted() -> None:
    """The text stays in its box if it cannot be added."""
    text = st.session_state["pasted document"]
    try:
        check_document(text, "The pasted text")
        _add(_title(text), text)
        st.session_state.update({"pasted document": "", "input problems": []})
    except InputError as error:
        st.session_state["input problems"] = [str(error)]


def _title(text: str) -> str:
    line = text.strip().partition("\n")[0].strip()
    return line if len(line) <= _TITLE_CHARACTERS else line[:_TITLE_CHARACTERS] + "…"


@cache
def _sample() -> Documents:
    folder = ASSETS / "samples"
    texts = tuple(map(read_file, sorted((folder / "cluster").glob("*.txt"))))
    return Documents(tuple(map(_title, texts)), texts, read_file(folder / "cluster.reference.txt").strip())
