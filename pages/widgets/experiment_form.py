"""Setting an experiment up, and starting it."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from gistlab.errors import InputError
from gistlab.experiments.data import absolute, is_file, survey
from gistlab.experiments.planning import named_systems
from gistlab.experiments.presets import OWN_CHOICE, PRESETS, Preset
from gistlab.experiments.saved import new_folder, start, write_setup
from gistlab.experiments.setup import Setup, make_setup, parse_budgets
from gistlab.settings import DEFAULT_MODEL
from gistlab.systems.names import variants
from gistlab.text.datasets import DATASET_SUFFIXES
from gistlab.text.files import read_file
from gistlab.text.sentences import split_sentences
from pages.widgets.common import ASSETS, remember
from pages.widgets.model_jobs import model_version

_SAMPLE = "samples.jsonl"
_SYSTEMS = ["extractive", "lead", "lexrank", "textrank"]
_BUDGETS = "50:300:25"
_PEEK = 200  # records, for the names of their summaries
_TYPES = DATASET_SUFFIXES

Given = UploadedFile | str  # a string is a path, a name on the Hub, or the sample


def start_sample() -> None:
    _start(make_setup(datasets=[_SAMPLE], systems=_SYSTEMS, budgets=parse_budgets([_BUDGETS])), [_SAMPLE], [])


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
    own = remember("own summaries", _identity(datasets), lambda: _summaries_in(datasets))
    fields |= {} if preset.of_views else _system_inputs(name, preset, own)
    fields["limit"] = st.number_input("Only the first records", 1, None, None, placeholder="All", key="limit")
    validation = [] if preset.correction == "never" else _validation_inputs(preset)
    fields |= _model_inputs(preset, own)
    if not datasets:
        st.button("Run", type="primary", width="stretch", disabled=True)
        return
    fields |= {"datasets": _identity(datasets), "validation": _identity(validation)}
    setup = make_setup(preset=None if preset is OWN_CHOICE else name, **fields)
    ready = _has_default_model(setup, preset, own if all(map(_is_local, datasets)) else None)
    if st.button("Run", type="primary", width="stretch", disabled=not ready):
        st.query_params["run"] = _start(setup, datasets, validation).name


def _dataset_inputs() -> tuple[list[Given], dict[str, Any]]:
    origin = st.segmented_control(
        "Dataset", ["Sample", "Upload", "Name"], default="Sample", required=True, key="data",
        bind="query-params", width="stretch",
    )  # fmt: skip
    if origin == "Sample":
        st.caption("Three model-written documents: enough to look around, too few to conclude from.")
        return [_SAMPLE], {}
    if origin == "Upload":
        return [*st.file_uploader("JSON, CSV, Excel or Parquet", _TYPES, accept_multiple_files=True)], {}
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


def _system_inputs(name: str, preset: Preset, own: list[str]) -> dict[str, Any]:
    free = preset is OWN_CHOICE
    systems = st.multiselect(
        "Systems" if free else "More systems", list(dict.fromkeys([*own, *variants()])),
        _SYSTEMS if free else [], accept_new_options=True, key=f"systems {free}", persist_state="session",
        help="You can also type one, such as `seq2seq:google/pegasus-pubmed` or `factorsum:lead,views=10`.",
    )  # fmt: skip
    budgets = st.text_input(
        "Budgets, in words", _BUDGETS if free else "", key=f"budgets {name}", persist_state="session",
        placeholder="The default", help="Such as `100, 200`, or `50:400:50` for every 50 from 50 to 400.",
    )  # fmt: skip
    return {"systems": systems, "budgets": parse_budgets([budgets])}


def _validation_inputs(preset: Preset) -> list[Given]:
    about = "The budget and its correction are fitted on it. One for each dataset, in the same order."
    label = "Validation file" + " (optional)" * (preset.correction == "optional")
    uploads = st.file_uploader(label, _TYPES, accept_multiple_files=True, help=about)
    return [*uploads] or [*map(absolute, _lines(st.text_area("Or its path", height=68)))]


def _model_inputs(preset: Preset, own: list[str]) -> dict[str, Any]:
    with st.expander("Models and seed", expanded=bool(preset.asks)):
        about = "A name on the Hugging Face Hub, or a folder. The run downloads what is missing."
        fields: dict[str, Any] = {}
        if "checkpoints" in preset.asks:
            fields["checkpoints"] = _lines(st.text_area("Checkpoints, one a line", help=about))
        model = st.text_input("Model", placeholder=DEFAULT_MODEL, help=about, key="run model").strip()
        fields["model"] = absolute(model) if model else None
        fields["advisors"] = st.multiselect(
            "Advisors", own, accept_new_options=True, placeholder="The same model",
            help="Choose among the dataset's summaries, or type a model's name.",
        )  # fmt: skip
        return fields | {"seed": st.number_input("Seed", 0, 2**31, key="run seed")}


def _has_default_model(setup: Setup, preset: Preset, own: list[str] | None) -> bool:
    """Checks the systems too. With `own` unknown, a strange name may be one of the dataset's summaries."""
    strange = [name for name in setup.systems if name.partition(":")[0] not in variants()]
    systems = named_systems(setup, strange if own is None else own)
    models = [name for named in systems.values() if named for name in named.models(own or ())]
    return preset.of_views or DEFAULT_MODEL not in models or model_version(DEFAULT_MODEL, "model") is not None


def _summaries_in(datasets: list[Given]) -> list[str]:
    if not datasets or not _is_local(datasets[0]):
        return []
    with tempfile.TemporaryDirectory() as folder:
        try:
            return list(survey(Path(_keep(datasets[0], Path(folder))), _PEEK, sheet=True).summaries)
        except InputError as error:
            raise InputError(str(error).replace(f"{Path(folder)}/", "")) from error


def _start(setup: Setup, datasets: list[Given], validation: list[Given]) -> Path:
    folder = new_folder()
    kept = {
        field: tuple(_keep(given, folder / "data" / f"{field}-{n}") for n, given in enumerate(files, 1))
        for field, files in (("datasets", datasets), ("validation", validation))
    }
    write_setup(folder, setup.model_copy(update=kept))
    start(folder)
    return folder


def _keep(given: Given, folder: Path) -> str:
    """Where the run can read it. An upload and the sample are written into `folder`."""
    if isinstance(given, str) and given != _SAMPLE:
        return given
    folder.mkdir(parents=True, exist_ok=True)
    with (path := folder / (given if isinstance(given, str) else Path(given.name).name)).open("wb") as file:
        if isinstance(given, str):
            file.write(_sample_dataset().encode())
        else:
            given.seek(0)
            shutil.copyfileobj(given, file)
    return str(path)


def _sample_dataset() -> str:
    texts = {path.stem: read_file(path) for path in sorted((ASSETS / "samples").glob("*.txt"))}
    records = (
        {"id": name, "document": text, "reference": split_sentences(texts[f"{name}.reference"])}
        for name, text in texts.items()
        if f"{name}.reference" in texts
    )
    return "".join(json.dumps(record) + "\n" for record in records)


def _is_local(given: Given) -> bool:
    return not isinstance(given, str) or is_file(given)


def _identity(files: list[Given]) -> list[str]:
    return [given if isinstance(given, str) else given.file_id for given in files]


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
