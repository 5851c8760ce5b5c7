"""Making a study in the page, and editing a draft's settings."""

import tempfile
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from gistlab.factorsum.options import MAX_BUDGET
from gistlab.settings import DEFAULT_MODEL
from gistlab.study.columns import doubtful_columns, systems_in
from gistlab.study.definition import INSTRUCTIONS, MAX_ITEMS, Item, Settings, make_settings, parse_criteria
from gistlab.study.design import design
from gistlab.study.materials import (
    Recipe,
    add_summaries,
    is_sheet,
    left_out,
    make_items,
    offered_systems,
    read_records,
)
from gistlab.systems import SYSTEMS
from gistlab.text.datasets import DATASET_SUFFIXES, Record
from pages.widgets.common import remember
from pages.widgets.model_jobs import Slot, model_version
from pages.widgets.study_store import store

KINDS = {"best-worst": "Best-worst scaling", "main-document": "Main-document identification"}
_ABOUT_KINDS = {
    "best-worst": "Volunteers read a source and up to four summaries of it, and pick the best and the worst.",
    "main-document": "Volunteers read several reports of one event, and say which a summary follows.",
}
_ABOUT_SYSTEMS = "\n".join(
    [
        *(f"- `{name}`: {system.about}" for name, system in SYSTEMS.items()),
        "- `reference`: The file's own reference summary.",
        "\nYou can also type a name with settings, such as `seq2seq:MODEL`.",
    ]
)


def go_to(**query: str) -> NoReturn:
    Slot.named("summaries").clear()
    st.session_state.pop("creating", None)
    st.query_params.from_dict(query)
    st.rerun()


def settings_inputs(old: Settings) -> dict[str, Any]:
    """The arguments of `make_settings`."""
    fields: dict[str, Any] = {"kind": old.kind, "seed": old.seed}
    fields["name"] = st.text_input("Name", old.name, max_chars=200, help="Volunteers never see it.")
    with st.container(horizontal=True):
        for name, label, least, most, about in [
            ("judgements", "Judgements per item", 1, 1000, "How many volunteers see each item."),
            ("per_volunteer", "Items per volunteer", 1, 1000, "The most that one volunteer is asked for."),
            ("checks", "Attention checks", 0, 10, "Extra items with a plain answer, to find careless work."),
        ]:
            fields[name] = st.number_input(label, least, most, getattr(old, name), help=about)
    with st.expander("Criteria, instructions, consent and Prolific"):
        if old.kind == "best-worst":
            lines = "\n".join(map(str, old.criteria))
            fields["criteria"] = st.text_area("Criteria, one a line, as Name: definition", lines, height=140)
        fields["instructions"] = st.text_area("Instructions", old.instructions or INSTRUCTIONS[old.kind])
        fields["consent"] = st.text_area("Consent", old.consent, height=130)
        fields["completion_code"] = st.text_input("Prolific's completion code", old.completion_code)
        fields["lease_minutes"] = st.number_input(
            "Minutes until an unanswered item goes to someone else", 1, 10_080, old.lease_minutes
        )
    return fields


def checked_settings(fields: dict[str, Any]) -> Settings:
    criteria = parse_criteria(fields["criteria"].splitlines()) if "criteria" in fields else None
    return make_settings(**fields | {"criteria": criteria})


def new_study() -> None:
    left, right = st.columns(2, gap="large")
    with left:
        captions = list(_ABOUT_KINDS.values())
        kind: Any = st.radio("Kind", list(KINDS), format_func=KINDS.__getitem__, captions=captions)
        file = st.file_uploader("A dataset, or a CSV or Excel sheet", type=DATASET_SUFFIXES)
        if file is None:
            st.caption(
                "A sheet has a column named `document`, one column for each system, and optionally `id` and "
                "`reference`. A dataset's records hold `document` or `documents`, and `summaries` by system. "
                "If you have only documents, gistlab's own systems can write the summaries."
            )
            return
        limit = st.number_input("Only the first records", 1, MAX_ITEMS, None, placeholder="All")
        records = remember("records", (file.file_id, limit), lambda: _read(file, limit))
        sheet = is_sheet(Path(file.name))
        doubts = remember("doubts", (file.file_id, limit), lambda: doubtful_columns(records) if sheet else {})
        recipe = _recipe_inputs(kind, systems_in(records), doubts)
    with right:
        fields = settings_inputs(
            Settings(name=file.name.partition(".")[0].strip()[:200] or "Study", kind=kind)
        )
    items = remember("items", (file.file_id, limit, recipe), lambda: make_items(records, recipe))
    for note in left_out(records, items):
        st.text(note)
    settings = checked_settings(fields)
    version = _versions(recipe.models(items[0].summaries))
    if st.button(f"Create a draft of {len(items)} items", type="primary", disabled=version is None):
        st.session_state["creating"] = items
    if st.session_state.get("creating") is not items:
        Slot.named("summaries").clear()
    elif finished := _summarized(items, recipe, version or ""):
        go_to(study=store().create(design(finished, settings, recipe.provenance(items[0].summaries))).id)


def _versions(models: list[str]) -> str | None:
    """None until all are here. Their downloads are offered one at a time."""
    versions = []
    for model in models:
        if (version := model_version(model, "model")) is None:
            return None
        versions.append(version)
    return " ".join(versions)


def _recipe_inputs(kind: Any, present: list[str], doubts: dict[str, str]) -> Recipe:
    if kind == "best-worst":
        likely = [name for name in present if name not in doubts]
        kept = st.multiselect("Systems in the file", present, likely) if present else []
        for name, doubt in doubts.items():
            if name not in kept:
                st.text(f'The column "{name}" is left out: {doubt}. If it is a system, add it above.')
        add = st.multiselect(
            "Add gistlab's systems",
            [name for name in offered_systems(kind) if name not in kept],
            accept_new_options=True,
            help=_ABOUT_SYSTEMS,
        )
    else:
        kept, add = present, [st.selectbox("Written around a random main document by", offered_systems(kind))]
        st.caption(SYSTEMS[add[0]].about)
    budget, model = None, ""
    if add:
        with st.container(horizontal=True):
            budget = st.number_input("Their budget, in words", 1, MAX_BUDGET, None, placeholder="The default")
            model = st.text_input("Their model", placeholder=DEFAULT_MODEL, help="A name, a folder, or none.")
    without = tuple(name for name in present if name not in kept)
    return Recipe(kind, tuple(add), without, budget, model.strip() or DEFAULT_MODEL)


def _summarized(items: list[Item], recipe: Recipe, version: str) -> list[Item]:
    """Empty until the worker has written them all."""
    if not recipe.own:
        return items
    slot = Slot.named("summaries")
    job = slot.follow(add_summaries, items, recipe, version=version, gives_way=True)
    slot.show(lambda value: (value[0] if value else 0.0, "Writing summaries; keep this tab open…"))
    return job.value[1] if job.state == "done" else []


def _read(file: UploadedFile, limit: int | None) -> list[Record]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / Path(file.name).name
        path.write_bytes(file.getvalue())
        return read_records(path, limit, path.name)
