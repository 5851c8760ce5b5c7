"""The lines and points of a plot, whoever draws them."""

import re
from dataclasses import dataclass

import pandas as pd

from gistlab.experiments.plan import Plan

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
    """Along the budget, a system that has none stands at its real length. Along a setting, at 1."""
    names, places = [], []
    for number, cell in enumerate(plan.cells):
        if axis in ("budget", "words"):
            names.append(cell.name)
            places.append((axis == "budget" and cell.budget) or results["words"][number])
        else:
            setting = re.search(rf",{axis}=(\d+)", cell.name)
            names.append(cell.name.replace(setting[0], "") if setting else cell.name)
            places.append(int(setting[1]) if setting else 1)
    limits = {"y": results[measure], "low": results[f"{measure}_low"], "high": results[f"{measure}_high"]}
    groups = pd.DataFrame({"name": names, "x": places, **limits}).groupby("name", sort=False)
    return [
        Line(
            str(name),
            _COLOURS[n % len(_COLOURS)],
            n // len(_COLOURS),
            points.sort_values("x").dropna(subset="y"),
        )
        for n, (name, points) in enumerate(groups)
    ]


def is_one_column(plan: Plan, axis: str) -> bool:
    """At one budget there is no curve, and each system is better given a row of its own."""
    return axis == "budget" and len(plan.cells) == len(plan.systems)
