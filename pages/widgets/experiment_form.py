"""Setting an experiment up, and starting it."""

import json
from collections import Counter
from functools import cache
from typing import Any

import streamlit as st

from gistlab.experiments.background import start
from gistlab.experiments.data import Survey, absolute, is_file
from gistlab.experiments.planning import named_systems
from gistlab.experiments.presets import OWN_CHOICE, PRESETS, Preset
from gistlab.experiments.saved import Given, Upload, new_experiment, peek
from gistlab.experiments.setup import Setup, make_setup, parse_budgets
from gistlab.settings import DEFAULT_MODEL
from gistlab.systems import SYSTEMS
from gistlab.systems.names import variants
from gistlab.text.datasets import DATASET_LABEL, DATASET_SUFFIXES
from gistlab.text.files import read_file
from gistlab.text.sentences import split_sentences
from pages.widgets.common import ASSETS, remember
from pages.widgets.model_jobs import model_version

_SYSTEMS = ["extractive", "lead", "lexrank", "textrank"]
_BUDGETS = "50:300:25"


def start_sample() -> None:
    setup = make_setup(datasets=[_sample().name], systems=_SYSTEMS, budgets=parse_budgets([_BUDGETS]))
    start(new_experiment(setup, [_sample()]))


def experiment_form() -> None:
    presets: dict[str, Preset] = {"own": OWN_CHOICE} | PRESETS
    name = st.selectbox(
        "Experiment", list(presets), format_func=lambda name: presets[name].label, key="preset",
        bind="query-params",
    )  # fmt: skip
    preset = presets[name]
    if preset.about:
        st.caption(preset.about)
    datasets, fields = _dataset_inputs()
    data = remember("peeked", datasets, lambda: [*map(peek, datasets), None][0])
    own = list(data.summaries) if data else []
    fields |= {} if preset.of_views else _system_inputs(name, preset, data or Survey())
    fields["limit"] = st.number_input("Only the first records", 1, None, None, placeholder="All", key="limit")
    validation = [] if preset.correction == "never" else _validation_inputs(preset)
    fields |= _model_inputs(preset, own)
    if not datasets:
        st.button("Run", type="primary", width="stretch", disabled=True)
        return
    fields |= {"datasets": [*map(str, datasets)], "validation": [*map(str, validation)]}
    setup = make_setup(preset=None if preset is OWN_CHOICE else name, **fields)
    ready = _has_default_model(setup, preset, data)
    if st.button("Run", type="primary", width="stretch", disabled=not ready):
        start(folder := new_experiment(setup, datasets, validation))
        st.query_params["run"] = folder.name


def _dataset_inputs() -> tuple[list[Given], dict[str, Any]]:
    origin = st.segmented_control(
        "Dataset", ["Sample", "Upload", "Name"], default="Sample", required=True, key="data",
        bind="query-params", width="stretch",
    )  # fmt: skip
    if origin == "Sample":
        st.caption("Three model-written documents: enough to look around, too few to conclude from.")
        return [_sample()], {}
    if origin == "Upload":
        about = (
            "A record has a `document` or `documents`, and may have a `reference`. Your own systems' outputs "
            "go under `summaries`, or in a column each. PubMed, arXiv and Multi-News are read as they are."
        )
        return _uploads(DATASET_LABEL, about), {}
    typed = st.text_area(
        "A file's path or a Hub name", height=68, key="named", persist_state="session",
        placeholder="ccdv/pubmed-summarization", help="One a line. A path has no limit on its file's size.",
    )  # fmt: skip
    names, fields = _lines(typed), {}
    if not all(map(is_file, names)):
        with st.container(horizontal=True):
            fields["split"] = st.text_input("Split", "test", width=110).strip() or None
            fields["config"] = st.text_input("Configuration", width=110).strip() or None
    return [*map(absolute, names)], fields


def _system_inputs(name: str, preset: Preset, data: Survey) -> dict[str, Any]:
    free = preset is OWN_CHOICE
    usual = list(dict.fromkeys([*_SYSTEMS, *data.outputs])) if free else []
    systems = st.multiselect(
        "Systems" if free else "More systems", list(dict.fromkeys([*data.summaries, *variants()])),
        usual, accept_new_options=True, key=f"systems {usual}", persist_state="session",
        help="".join(f"- `{base}`: {system.about}\n" for base, system in SYSTEMS.items())
        + "\nSettings follow a colon. You can type your own, such as `seq2seq:google/pegasus-pubmed`.",
    )  # fmt: skip
    for note in data.left_out(systems) if free else ():
        st.text(note)
    budgets = st.text_input(
        "Budgets, in words", _BUDGETS if free else "", key=f"budgets {name}", persist_state="session",
        placeholder="The default", help="Such as `100, 200`, or `50:400:50` for every 50 from 50 to 400.",
    )  # fmt: skip
    return {"systems": systems, "budgets": parse_budgets([budgets])}


def _validation_inputs(preset: Preset) -> list[Given]:
    about = (
        "Other records of the same kind. Their references' length gives the budget, and a correction is "
        "fitted on them so that summaries meet it on average. One for each dataset, in the same order."
    )
    needed = preset.correction == "needed"
    with st.expander("Budget correction" + " (optional)" * (not needed), expanded=needed):
        uploads = _uploads("Validation file", about)
        return uploads or [*map(absolute, _lines(st.text_area("Or its path", height=68)))]


def _model_inputs(preset: Preset, own: list[str]) -> dict[str, Any]:
    with st.expander("Models and seed", expanded=bool(preset.asks)):
        about = "A name on the Hugging Face Hub, or a folder. The run downloads what is missing."
        fields: dict[str, Any] = {}
        if "checkpoints" in preset.asks:
            fields["checkpoints"] = _lines(st.text_area("Checkpoints, one a line", help=about))
        model = st.text_input("Model", placeholder=DEFAULT_MODEL, help=about, key="run model").strip()
        fields["model"] = absolute(model) if model else None
        several = "advisors" in preset.asks
        fields["advisors"] = st.multiselect(
            "Advisors" if several else "Advisor", own, accept_new_options=True, placeholder="The same model",
            max_selections=None if several else 1,
            help="Its summary steers FactorSum's. Choose one of the dataset's, or type a model's name.",
        )  # fmt: skip
        return fields | {"seed": st.number_input("Seed", 0, 2**31, key="run seed")}


def _has_default_model(setup: Setup, preset: Preset, data: Survey | None) -> bool:
    """Checks the systems too. Until the dataset is fetched, a strange name may be one of its summaries."""
    strange = [name for name in setup.systems if name.partition(":")[0] not in SYSTEMS]
    data = data or Survey(records=1, summaries=Counter(strange))
    systems = named_systems(setup, data)
    models = [name for named in systems.values() if named for name in named.models(data.summaries)]
    return preset.of_views or DEFAULT_MODEL not in models or model_version(DEFAULT_MODEL, "model") is not None


@cache
def _sample() -> Upload:
    texts = {path.stem: read_file(path) for path in sorted((ASSETS / "samples").glob("*.txt"))}
    records = (
        {"id": name, "document": text, "reference": split_sentences(texts[f"{name}.reference"])}
        for name, text in texts.items()
        if f"{name}.reference" in texts
    )
    return Upload("samples.jsonl", "".join(json.dumps(record) + "\n" for record in records).encode())


def _uploads(label: str, about: str) -> list[Given]:
    files = st.file_uploader(label, DATASET_SUFFIXES, accept_multiple_files=True, help=about)
    return [Upload(file.name, file.getvalue()) for file in files]


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
