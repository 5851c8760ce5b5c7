"""From what was asked to a plan: checks the systems against the dataset, and signs the models."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from gistlab.engine import checkpoint
from gistlab.errors import InputError
from gistlab.experiments.corrections import validation_limit
from gistlab.experiments.data import Survey, survey
from gistlab.experiments.plan import OF_VIEWS, Cell, Plan, measures_of_summaries
from gistlab.experiments.presets import Preset, preset_of
from gistlab.experiments.setup import Setup
from gistlab.factorsum import predictor
from gistlab.factorsum.options import DEFAULT_BUDGET, MAX_BUDGET
from gistlab.factorsum.summary import USES_REFERENCE
from gistlab.systems import SYSTEMS
from gistlab.systems.names import Named, parse_system
from gistlab.three_m import stored
from gistlab.three_m.options import DEFAULT_BUDGET as CLUSTER_BUDGET

_REVISION = "3"  # raise it when a change to a system or a measure changes results
_PEEK = 50  # records, for the names of a sheet's columns


def defaults_of(setup: Setup) -> dict[str, Any]:
    if preset_of(setup).of_views:  # which runs no model
        return {"seed": setup.seed}
    return {"model": setup.model, "seed": setup.seed, "advisor": next(iter(setup.advisors), None)}


def named_systems(setup: Setup, data: Survey) -> dict[str, Named | None]:
    """Every system of the run. None stands for one of the dataset's own summaries."""
    preset, defaults = preset_of(setup), defaults_of(setup)
    names = [*preset.systems(setup), *setup.systems, *(data.outputs if preset.with_outputs else ())]
    return {name: None if name in data.summaries else parse_system(name, **defaults) for name in names}


def make_plan(setup: Setup, name: str, path: Path, validation: Path | None) -> Plan:
    preset, sheet = preset_of(setup), _wants_columns(setup, path)
    data = survey(path, setup.limit, sheet)
    systems = named_systems(setup, data)
    if not data.references and (preset.of_views or any(map(_uses_reference, systems.values()))):
        raise InputError(f"These settings need references, and {path} has none.")
    budgets = setup.budgets or preset.budgets
    sources = {"gistlab version": _REVISION, "data": data.digest}
    used = {*setup.advisors, *_words(systems)}
    sources |= {f"column {name}": str(checksum) for name, checksum in data.unsigned.items() if name in used}
    if validation:
        if len(budgets) > 1:
            raise InputError("A budget correction is fitted for one budget, and there are several.")
        held_out = survey(validation, validation_limit(setup), sheet)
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
        single = f" for a cluster and {DEFAULT_BUDGET} for one document" * data.clusters
        notes.append(f"The budget is {usual} words{single}, or 30% of the source where that is less.")
    return Plan(
        name=name,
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


def _wants_columns(setup: Setup, path: Path) -> bool:
    """Whether a table's other columns are read. Unless they are needed, they may hold anything."""
    preset = preset_of(setup)
    names = [*preset.systems(setup), *setup.systems]
    if preset.with_outputs or setup.advisors or any(name.partition(":")[0] not in SYSTEMS for name in names):
        return True
    with suppress(InputError):  # a column may be named like a system, or in its settings as an advisor
        return not _words(names).isdisjoint(survey(path, _PEEK, sheet=True).summaries)
    return False


def _words(systems: Iterable[str]) -> set[str]:
    """Their names, and their settings' values."""
    return {word for name in systems for word in (name, *re.split("[=,+]", name)[1:])}


def _uses_reference(named: Named | None) -> bool:
    return named is not None and named.settings.uses_reference


def _sign_models(systems: Iterable[Named], data: Survey) -> str:
    """By content, so that it is the same on any computer. It downloads the models that are missing."""
    folders = [predictor.SHIPPED, stored.SHIPPED]
    for named in systems:
        for name in named.models(data.summaries):
            backbone, trained = stored.locate(name)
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
        if named:
            yield from (note for note in named.notes() if note != USES_REFERENCE)  # the dagger says that
        elif name in SYSTEMS:
            yield f"{name} is the dataset's own summaries, and not gistlab's system of that name."
    if preset.with_outputs:
        yield from data.left_out(systems)
    if preset.correction != "never" and not fitted:
        yield "There was no validation file, so budgets were not corrected."
    if not data.references:
        yield "The dataset has no references, so there is no ROUGE."
