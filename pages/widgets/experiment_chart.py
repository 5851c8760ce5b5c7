"""A run's curves with their bands, in which a point can be clicked."""

import html
from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from gistlab.experiments.curves import Line, axis_label, is_one_column, lines
from gistlab.experiments.plan import Plan, label

_DASHES = ("solid", "dash", "dot", "dashdot")
_MARKERS = ("circle", "square", "triangle-up", "cross")
_STEADY = {"marker": {"opacity": 1}}  # Plotly would fade every point but the chosen one


def chart(plan: Plan, results: pd.DataFrame, measure: str, axis: str, bands: bool) -> go.Figure:
    """A point's first custom datum is the number of its cell."""
    figure, drawn = go.Figure(), lines(plan, results, measure, axis)
    if is_one_column(plan, axis):
        for row, line in enumerate(drawn):
            bars = _bars(line) | {"visible": bands}
            figure.add_scatter(x=line.points["y"], y=[row], error_x=bars, **_look(line, results, 11))
        names = [html.escape(line.name, quote=False) for line in drawn]
        figure.update_yaxes(
            tickvals=list(range(len(names))), ticktext=names, autorange="reversed", zeroline=False
        )
        figure.update_layout(xaxis_title=label(measure), showlegend=False, height=130 + 36 * len(names))
    else:
        _draw_curves(figure, drawn, results, bands)
        figure.update_layout(xaxis_title=axis_label(axis), yaxis_title=label(measure), height=380)
        figure.update_layout(legend={"orientation": "h", "yanchor": "bottom", "y": 1})
    return figure.update_xaxes(showgrid=True).update_layout(
        margin={"t": 10, "b": 10}, hovermode="closest", dragmode=False, uirevision=f"{plan.signature}{axis}"
    )


def _draw_curves(figure: go.Figure, drawn: Sequence[Line], results: pd.DataFrame, bands: bool) -> None:
    for line in drawn:
        points = line.points
        if bands and len(points) > 1:
            figure.add_scatter(
                x=[*points["x"], *points["x"][::-1]], y=[*points["high"], *points["low"][::-1]], mode="none",
                fill="toself", fillcolor=f"rgba{(*hex_to_rgb(line.colour), 0.12)}", hoverinfo="skip",
                legendgroup=line.name, showlegend=False,
            )  # fmt: skip
    for line in drawn:
        alone = len(line.points) == 1
        bars, look = _bars(line) | {"visible": bands and alone}, _look(line, results, 12 if alone else 7)
        figure.add_scatter(x=line.points["x"], y=line.points["y"], error_y=bars, **look)


def _bars(line: Line) -> dict:
    points = line.points
    return {"array": points["high"] - points["y"], "arrayminus": points["y"] - points["low"], "width": 0}


def _look(line: Line, results: pd.DataFrame, size: int) -> dict:
    points, turn, name = line.points, line.turn % len(_DASHES), html.escape(line.name, quote=False)
    lengths = [
        f"<br>{results['words'][cell]:.0f} words" if "words" in results else "" for cell in points.index
    ]
    return {
        "name": name,
        "legendgroup": line.name,
        "mode": "lines+markers" if len(points) > 1 else "markers",
        "line": {"color": line.colour, "dash": _DASHES[turn], "width": 2},
        "marker": {"color": line.colour, "symbol": _MARKERS[turn], "size": size},
        "selected": {"marker": {"size": size + 6}},
        "unselected": _STEADY,
        "customdata": [[int(cell)] for cell in points.index],
        "hoverinfo": "text",
        "hovertext": [
            f"{name}<br>{point.y:.2f} [{point.low:.2f}, {point.high:.2f}]{length}".replace(" [nan, nan]", "")
            for point, length in zip(points.itertuples(), lengths, strict=True)
        ],
    }
