"""A study as files. In each, what people wrote stays text. A new export is one entry in `EXPORTS`."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from gistlab.errors import InputError
from gistlab.study.answers import neutralised
from gistlab.study.methods import methods
from gistlab.study.results import Results
from gistlab.study.scoring import BestWorst, Identification

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # After a line's end, either would be an argument.
    "*": "{*}",
    "−": "$-$",
}


def score_table(scores: BestWorst | Identification) -> list[list[str]]:
    """The table for a paper, with its header first."""
    if isinstance(scores, Identification):
        accuracy = f"{scores.accuracy:.1%} [{scores.low:.1%}, {scores.high:.1%}]"
        p = f"{scores.p:.3f}" if scores.p >= 0.001 else "< 0.001"
        return [
            ["Accuracy", "Chance", "p", "Correct", "Judgements"],
            [accuracy, f"{scores.chance:.1%}", p, str(scores.correct), str(scores.shown)],
        ]
    cells = {(s.item, s.criterion): f"{s.score:z.2f} [{s.low:z.2f}, {s.high:z.2f}]" for s in scores.scores}
    systems, criteria = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    rows = [[name, *(cells.get((name, c), "").replace("-", "−") for c in criteria)] for name in systems]
    return [["System", *criteria], *rows]


def _caption(results: Results) -> str:
    what = (
        "Best-worst scores, from −1 to 1" if results.definition.best_worst else "Main-document identification"
    )
    excluded = ", ".join(v.label for v in results.archive.volunteers if v.excluded) or "none"
    return (
        f"{what}, with 95% intervals. Volunteers: {len(results.judges)}. Judgements: {results.judgements}. "
        f"Excluded: {excluded}."
    )


def _csv(table: pd.DataFrame) -> str:
    """The mark at the start tells Excel that this is UTF-8."""
    return "\ufeff" + neutralised(table).to_csv(index=False, lineterminator="\r\n")


def _latex(results: Results) -> str:
    def escaped(text: str) -> str:
        return " ".join(text.split()).translate(str.maketrans(_LATEX))

    table = score_table(results.scores)
    header, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in table)
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table*}",
            r"\centering\footnotesize",
            rf"\begin{{tabular}}{{l{'c' * (len(table[0]) - 1)}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}",
            rf"\caption{{{escaped(_caption(results))}}}",
            "\\end{table*}\n",
        ]
    )


def _markdown(results: Results) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_<>|&$~!(]|:(?=/)", r"\\\g<0>", " ".join(text.split()))

    header, *rows = ([escaped(cell) for cell in row] for row in score_table(results.scores))
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
    return "\n".join([*lines, "", _caption(results), ""])


@dataclass(frozen=True)
class Export:
    label: str
    suffix: str
    write: Callable[[Results], str]
    needs: str  # the attribute of `Results` that must not be empty

    def ready(self, results: Results) -> bool:
        return len(getattr(results, self.needs)) > 0 if self.needs else True


EXPORTS = {
    "answers": Export("Answers (CSV)", ".csv", lambda results: _csv(pd.DataFrame(results.rows)), "rows"),
    "study": Export(
        "Whole study (JSON)", ".json", lambda results: results.archive.model_dump_json(indent=1), ""
    ),
    "latex": Export("Table (LaTeX)", ".tex", _latex, "judges"),
    "markdown": Export("Table (Markdown)", ".md", _markdown, "judges"),
    "methods": Export("Methods paragraph", ".txt", lambda results: methods(results) + "\n", "judges"),
    "volunteers": Export("Volunteers (CSV)", ".csv", lambda results: _csv(results.volunteers), "volunteers"),
}


def export(results: Results, what: str) -> bytes:
    if what not in EXPORTS:
        raise InputError(f"The exports are {', '.join(EXPORTS)}, and not {what}.")
    if not EXPORTS[what].ready(results):
        raise InputError("This study has no answers to export yet.")
    return EXPORTS[what].write(results).encode()
