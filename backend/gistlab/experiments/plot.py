"""The plot as a picture, for a paper."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

import pandas as pd

from gistlab.experiments.curves import Line, axis_label, is_one_column, lines
from gistlab.experiments.plan import label
from gistlab.experiments.statistics import with_reference
from gistlab.experiments.store import Run
from gistlab.experiments.tables import DAGGER
from gistlab.metrics.traits import TRAITS

_DASHES = ("-", "--", ":", "-.")
_MARKERS = "os^D"
_STYLE: Any = {
    "text.parse_math": False,  # a "$" in a system's name is text
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e8e8e8",
    "axes.axisbelow": True,
}


def pictures(
    run: Run, results: pd.DataFrame, measures: Sequence[str], axis: str, formats: Sequence[str]
) -> list[bytes]:
    """A panel for each measure, in each of the formats, such as "png" or "pdf"."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    plan, columns = run.plan, min(2, len(measures))
    rows, in_rows = -(-len(measures) // columns), is_one_column(plan, axis)
    with rc_context(_STYLE), warnings.catch_warnings(action="ignore"):  # of glyphs that the font lacks
        height = 0.8 + 0.25 * len(plan.systems) if in_rows else 2.9
        figure = Figure((3 + 3.2 * columns, 0.4 + rows * height), layout="constrained")
        for number, measure in enumerate(measures, 1):
            panel, drawn = figure.add_subplot(rows, columns, number), lines(plan, results, measure, axis)
            if in_rows:
                _draw_rows(panel, drawn, results, named=(number - 1) % columns == 0)
                panel.set_xlabel(label(measure))
            else:
                handles = [_draw_line(panel, line) for line in drawn]
                panel.set(xlabel=axis_label(axis), ylabel=label(measure))
        if not in_rows:
            figure.legend(handles, [line.name for line in drawn], loc="outside right center", frameon=False)
        unfair = f"\n{DAGGER}" if any(cell.uses_reference for cell in plan.cells) else ""
        documents = len(run.scored) if set(measures) <= set(TRAITS) else with_reference(run)
        figure.suptitle(f"{plan.name}: {documents:,} documents, 95% intervals{unfair}", fontsize=9)
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)  # or each file would be laid out again, and drawn twice
        files = [io.BytesIO() for _ in formats]
        for file, kind in zip(files, formats, strict=True):
            figure.savefig(file, format=kind, dpi=150)
    return [file.getvalue() for file in files]


def _draw_line(panel: Any, line: Line) -> Any:
    points, turn = line.points, line.turn % len(_DASHES)
    if len(points) > 1:
        panel.fill_between(points["x"], points["low"], points["high"], color=line.colour, alpha=0.13, lw=0)
    else:
        panel.vlines(points["x"], points["low"], points["high"], color=line.colour)
    style = {"linestyle": _DASHES[turn], "markersize": 3} if len(points) > 1 else {"linestyle": ""}
    return panel.plot(points["x"], points["y"], color=line.colour, marker=_MARKERS[turn], **style)[0]


def _draw_rows(panel: Any, drawn: Sequence[Line], results: pd.DataFrame, named: bool) -> None:
    for row, line in enumerate(drawn):
        places = [row] * len(line.points)
        panel.hlines(places, line.points["low"], line.points["high"], color=line.colour)
        panel.plot(line.points["y"], places, "o", color=line.colour)
    names = [f"{line.name}, {words:.0f} words" for line, words in zip(drawn, results["words"], strict=True)]
    panel.set_yticks(range(len(drawn)), names if named else [""] * len(drawn))
    panel.set_ylim(len(drawn) - 0.5, -0.5)
