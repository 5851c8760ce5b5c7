"""A study as files. In each, what people wrote stays text. A new export is one entry in `EXPORTS`."""

from collections.abc import Callable
from dataclasses import dataclass

from gistlab.errors import InputError
from gistlab.study.methods import methods
from gistlab.study.results import Results
from gistlab.study.scoring import BestWorst, Identification
from gistlab.tables import Table, as_csv, as_latex, as_markdown, interval, p_text


def score_table(scores: BestWorst | Identification) -> Table:
    """The table for a paper."""
    if isinstance(scores, Identification):
        accuracy = f"{scores.accuracy:.1%} [{scores.low:.1%}, {scores.high:.1%}]"
        return [
            ["Accuracy", "Chance", "p", "Correct", "Judgements"],
            [accuracy, f"{scores.chance:.1%}", p_text(scores.p), str(scores.correct), str(scores.shown)],
        ]
    cells = {(s.item, s.criterion): interval(s.score, s.low, s.high) for s in scores.scores}
    systems, criteria = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    rows = [[name, *(cells.get((name, c), "") for c in criteria)] for name in systems]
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


def _latex(results: Results) -> str:
    return as_latex(score_table(results.scores), [_caption(results)])


def _markdown(results: Results) -> str:
    return as_markdown(score_table(results.scores), [_caption(results)])


@dataclass(frozen=True)
class Export:
    label: str
    suffix: str
    write: Callable[[Results], str]
    needs: str  # the attribute of `Results` that must not be empty

    def ready(self, results: Results) -> bool:
        return len(getattr(results, self.needs)) > 0 if self.needs else True


EXPORTS = {
    "answers": Export("Answers (CSV)", ".csv", lambda results: as_csv(results.rows), "rows"),
    "study": Export(
        "Whole study (JSON)", ".json", lambda results: results.archive.model_dump_json(indent=1), ""
    ),
    "latex": Export("Table (LaTeX)", ".tex", _latex, "judges"),
    "markdown": Export("Table (Markdown)", ".md", _markdown, "judges"),
    "methods": Export("Methods paragraph", ".txt", lambda results: methods(results) + "\n", "judges"),
    "volunteers": Export(
        "Volunteers (CSV)", ".csv", lambda results: as_csv(results.volunteers), "volunteers"
    ),
}


def export(results: Results, what: str) -> bytes:
    if what not in EXPORTS:
        raise InputError(f"The exports are {', '.join(EXPORTS)}, and not {what}.")
    if not EXPORTS[what].ready(results):
        raise InputError("This study has no answers to export yet.")
    return EXPORTS[what].write(results).encode()
