"""The lines and points of a plot, whoever draws them."""

import re
from dataclasses import dataclass

import pandas as pd

from gistlab.experiments.plan import Cell, Plan

# Okabe and Ito's colours, as in the other pages.
_COLOURS = ("#1f86cf", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8c8c8c")
_AXES = {
    "budget": "Budget, in words",
    "words": "Mean length, in words",
    "views": "Views for each document",
    "input-length": "Input length, in tokens",
}


@dataclass(frozen=True)
class Line:
    name: str
    colour: str
    turn: int  # how often the colours have been used up, and so which dashes and marker it takes
    points: pd.DataFrame  # x, y, low and high, indexed by cell


def axis_label(axis: str) -> str:
    return _AXES[axis]


def lines(plan: Plan, results: pd.DataFrame, measure: str, axis: str) -> list[Line]:
    """Along the budget, a system that has none stands at its real length. Along a setting, it is level."""
    if axis in ("budget", "words"):
        names = [cell.name for cell in plan.cells]
        pairs = zip(plan.cells, results["words"], strict=True)
        places = [[(axis == "budget" and cell.budget) or words] for cell, words in pairs]
    else:
        names, values = map(list, zip(*(_without(cell, axis) for cell in plan.cells), strict=True))
        given = [value for value in values if value] or [1]
        places = [[value] if value else sorted({min(given), max(given)}) for value in values]
    limits = {"y": results[measure], "low": results[f"{measure}_low"], "high": results[f"{measure}_high"]}
    table = pd.DataFrame({"name": names, "x": places, **limits}).explode("x").astype({"x": float})
    return [
        Line(
            str(name),
            _COLOURS[n % len(_COLOURS)],
            n // len(_COLOURS),
            points.sort_values("x").dropna(subset="y"),
        )
        for n, (name, points) in enumerate(table.groupby("name", sort=False))
    ]


def _without(cell: Cell, setting: str) -> tuple[str, int | None]:
    """Its name without this setting, and the setting's value."""
    found = re.search(rf"(?<=[:,]) *{setting.replace('-', '[-_]')}= *(\d+) *(?:,|$)", cell.system)
    if not found:
        return cell.name, None
    rest = cell.system.replace(found[0], "", 1).rstrip(":,")
    return cell.model_copy(update={"system": rest}).name, int(found[1])


def is_one_column(plan: Plan, axis: str) -> bool:
    """At one budget there is no curve, and each system is better given a row of its own."""
    return axis == "budget" and len(plan.cells) == len(plan.systems)
