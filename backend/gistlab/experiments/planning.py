"""From what was asked to a plan: checks the systems against the dataset, and signs the models."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from gistlab.engine import checkpoint
from gistlab.errors import InputError
from gistlab.experiments.data import Survey, is_file, survey
from gistlab.experiments.plan import OF_VIEWS, Cell, Plan, measures_of_summaries
from gistlab.experiments.presets import Preset, preset_of
from gistlab.experiments.setup import Setup
from gistlab.factorsum import predictor
from gistlab.factorsum.batch import fit_budget_correction
from gistlab.factorsum.options import DEFAULT_BUDGET, MAX_BUDGET
from gistlab.settings import DEFAULT_MODEL
from gistlab.systems import SYSTEMS
from gistlab.systems.names import Named, parse_system
from gistlab.three_m import stored
from gistlab.three_m.options import DEFAULT_BUDGET as CLUSTER_BUDGET

_REVISION = "1"  # raise it when a change to a system or a measure changes results
_VALIDATION_RECORDS = 1_000  # as in the paper


def defaults_of(setup: Setup) -> dict[str, Any]:
    return {"model": setup.model, "seed": setup.seed, "advisor": next(iter(setup.advisors), None)}


def named_systems(setup: Setup, summaries: Iterable[str]) -> dict[str, Named | None]:
    """Every system of the run. None stands for one of the dataset's own `summaries`."""
    preset, own = preset_of(setup), list(summaries)
    names = [*preset.systems(setup), *setup.systems, *(own if preset.with_outputs else ())]
    return {name: None if name in own else parse_system(name, **defaults_of(setup)) for name in names}


def make_plan(setup: Setup, name: str, path: Path, validation: Path | None) -> Plan:
    preset = preset_of(setup)
    foreign = [name for name in setup.systems if name.partition(":")[0] not in SYSTEMS]
    sheet = bool(foreign or setup.advisors or preset.with_outputs)
    data = survey(path, setup.limit, sheet)
    systems = named_systems(setup, data.summaries)
    if not data.references and (preset.of_views or any(map(_uses_reference, systems.values()))):
        raise InputError(f"These settings need references, and {path} has none.")
    budgets = setup.budgets or preset.budgets
    sources = {"gistlab version": _REVISION, "data": data.digest}
    if validation:
        if preset.correction == "never":
            raise InputError("A validation file is for the presets that fit a budget correction.")
        if len(budgets) > 1:
            raise InputError("A budget correction is fitted for one budget, and there are several.")
        held_out = survey(validation, _validation_limit(setup))
        if not held_out.references:
            raise InputError(f"Cannot fit a budget correction on {validation}: it has no references.")
        budgets = budgets or (min(round(held_out.reference_words / held_out.references), MAX_BUDGET),)
        sources["validation data"] = held_out.digest
    if not preset.of_views:
        sources["models"] = _sign_models(filter(None, systems.values()), data)
    usual = CLUSTER_BUDGET if data.clusters else DEFAULT_BUDGET
    cells = [
        Cell(system=system, budget=budget, uses_reference=_uses_reference(named))
        for system, named in systems.items()
        for budget in (
            [None] if preset.of_views or not named or named.settings.length else budgets or [usual]
        )
    ]
    notes = [] if preset.of_views else [*_notes(systems, data, preset, bool(validation)), *data.notes]
    if not budgets and any(cell.budget for cell in cells):
        notes.append(f"The budget is {usual} words, or 30% of the source where that is less.")
    return Plan(
        name=Path(name).name if is_file(name) or Path(name).is_dir() else name,
        path=str(path.resolve()),
        sheet=sheet,
        records=data.records,
        summaries=tuple(data.summaries),
        cells=tuple(cells),
        measures=OF_VIEWS if preset.of_views else measures_of_summaries(data.references > 0),
        default_budget=not budgets,
        defaults=defaults_of(setup),
        axis=preset.axis if len(budgets) < 2 else "budget",
        notes=tuple(dict.fromkeys(notes)),
        sources=sources,
    )


def with_corrections(plan: Plan, setup: Setup, validation: Path) -> Plan:
    """Fitted for each system that is the paper's combiner on views, and has no correction of its own."""
    budgets, corrections = {cell.system: cell.budget for cell in plan.cells}, {}
    for name, named in named_systems(setup, plan.summaries).items():
        if named and named.system.paper:
            settings = named.settings
            if not (settings.members or settings.correction or settings.ranker == "textrank"):
                options = settings.for_document(budgets[name])
                corrections[name] = fit_budget_correction(validation, options, _validation_limit(setup))
    fitted = "; ".join(f"{name} {words:+d}" for name, words in corrections.items())
    note = f"Budget corrections in words, fitted on {validation.name}: {fitted}."
    return plan.model_copy(update={"corrections": corrections, "notes": (*plan.notes, note)})


def _validation_limit(setup: Setup) -> int:
    return min(setup.limit or _VALIDATION_RECORDS, _VALIDATION_RECORDS)


def _uses_reference(named: Named | None) -> bool:
    return named is not None and named.settings.uses_reference


def _sign_models(systems: Iterable[Named], data: Survey) -> str:
    """By content, so that it is the same on any computer. It downloads the models that are missing."""
    folders = [predictor.SHIPPED, stored.SHIPPED]
    for named in systems:
        for name in named.models(data.summaries):
            backbone, trained = stored.locate(name) if named.system.follows_main else (name, None)
            folders += [checkpoint.fetch(backbone), *([trained.folder] if trained else [])]
    whole = hashlib.sha256(os.environ.get("GISTLAB_PRECISION", "").encode())
    for folder in dict.fromkeys(folders):
        if folder.parent.name == "snapshots":  # the Hub's cache, where a folder's name is its commit
            whole.update(folder.name.encode())
            continue
        for path in sorted([*folder.glob("*.safetensors"), *folder.glob("*.json")]):
            with path.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()


def _notes(systems: dict[str, Named | None], data: Survey, preset: Preset, fitted: bool) -> Iterator[str]:
    """What a reader of the table should be told."""
    for name, named in systems.items():
        if named is None:
            if name in SYSTEMS:
                yield f"{name} is the dataset's own summaries, and not gistlab's system of that name."
            continue
        settings = named.settings
        runs_model = settings.model in named.models(data.summaries)
        if named.system.paper and runs_model and settings.model == DEFAULT_MODEL:
            yield f"Unlike the paper's model, {DEFAULT_MODEL} was not trained on views."
        if named.system.follows_main and runs_model:
            if (trained := stored.locate(settings.model)[1]) is None:
                yield f"3M's own parts have not been trained for {settings.model}."
            elif trained.design.switched(settings.ablation, settings.input_length) != trained.design:
                yield "Ablations and input lengths are switches on one model, which was not trained again."
    if preset.correction != "never" and not fitted:
        yield "There was no validation file, so budgets were not corrected."
    if not data.references:
        yield "The dataset has no references, so there is no ROUGE."
