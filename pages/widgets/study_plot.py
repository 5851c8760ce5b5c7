"""Scores with their intervals, a panel for each criterion. As HTML, so that the panels wrap on any screen."""

import html
from collections import defaultdict
from statistics import mean

from gistlab.study.scoring import BestWorst, Identification
from gistlab.tables import interval


def score_plot(scores: BestWorst | Identification) -> str:
    if isinstance(scores, Identification):
        row = _row("Volunteers", scores.accuracy, scores.low, scores.high, least=0)
        panels = [_panel("Accuracy; the dotted line is chance", [row], ("0%", "50%", "100%"), scores.chance)]
    else:
        of_system, rows = defaultdict(list), defaultdict(list)
        for score in scores.scores:
            of_system[score.item].append(score.score)
        for s in sorted(scores.scores, key=lambda s: (-mean(of_system[s.item]), s.item)):
            rows[s.criterion].append(_row(s.item, s.score, s.low, s.high, least=-1))
        criteria = dict.fromkeys(score.criterion for score in scores.scores)
        panels = [_panel(name, rows[name], ("−1", "0", "1"), 0.5) for name in criteria]
    return f'<div class="plot" role="img" aria-label="A plot of the table below">{"".join(panels)}</div>'


def _panel(title: str, rows: list[str], ticks: tuple[str, ...], line: float) -> str:
    axis = "".join(f"<span>{tick}</span>" for tick in ticks)
    return (
        f'<div class="panel" style="--line:{line:.1%}"><strong>{html.escape(title)}</strong>{"".join(rows)}'
        f'<span></span><div class="axis">{axis}</div></div>'
    )


def _row(name: str, score: float, low: float, high: float, least: int) -> str:
    at, start, end = ((value - least) / (1 - least) for value in (score, low, high))
    style, figures = f"--at:{at:.1%};--low:{start:.1%};--high:{end:.1%}", interval(score, low, high)
    track = f'<div class="track" title="{figures}" style="{style}"><i></i></div>'
    return f'<span class="name">{html.escape(name)}</span>{track}'
