"""A study's results at one moment. Each is computed when first asked for."""

from functools import cached_property
from itertools import chain
from statistics import median

import numpy as np
import pandas as pd

from gistlab.study.answers import counted, read_answers
from gistlab.study.archive import Archive, Assignment, Volunteer
from gistlab.study.definition import Item, Task, passes
from gistlab.study.reliability import agreement, position_bias, reliability
from gistlab.study.rouge_agreement import f1_table, rouge_agreement
from gistlab.study.scoring import BestWorst, Identification, score_answers
from gistlab.tables import neutralised


class Results:
    def __init__(self, archive: Archive, earlier: "Results | None" = None) -> None:
        """`earlier` results of the same texts lend their ROUGE scores, which no answer changes."""
        self.archive, self.definition = archive, archive.definition
        self._f1: pd.DataFrame | None = earlier._f1 if earlier else None

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The answers as they are exported: without the checks, and with excluded volunteers marked."""
        pairs = [(v, given) for v in self.archive.volunteers for given in _answered(v, checks=False)]
        if not pairs:
            return pd.DataFrame()
        about = pd.DataFrame(
            [
                (v.label, self._item(a).id, _seconds(a), a.comment, "yes" * bool(v.excluded), v.excluded)
                for v, a in pairs
            ],
            columns=["annotator", "document", "seconds", "comment", "excluded", "exclusion_reason"],
            dtype=object,
        )
        choices = self._best_and_worst if self.definition.best_worst else self._main_documents
        return choices([given for _, given in pairs]).join(about).reset_index(drop=True)

    @cached_property
    def answers(self) -> pd.DataFrame:
        """Read as the exported file would be, so that the two give one result."""
        return read_answers(neutralised(self.rows.drop(columns=["seconds", "comment"], errors="ignore")))

    @cached_property
    def judges(self) -> list[Volunteer]:
        """Those whose answers count."""
        return [v for v in self.archive.volunteers if not v.excluded and _answered(v, checks=False)]

    @cached_property
    def judgements(self) -> int:
        return sum(len(_answered(volunteer, checks=False)) for volunteer in self.judges)

    @cached_property
    def scores(self) -> BestWorst | Identification:
        return score_answers(self.answers)

    @cached_property
    def reliability(self) -> pd.DataFrame:
        return reliability(self.answers)

    @cached_property
    def position_bias(self) -> pd.DataFrame:
        places = {} if self.definition.best_worst else {"place": self.rows["place"].to_numpy()}
        return position_bias(self.answers.assign(**places))

    @cached_property
    def volunteers(self) -> pd.DataFrame:
        agrees = agreement(self.answers).to_dict() if len(self.rows) else {}
        return pd.DataFrame(
            {
                "volunteer": volunteer.label,
                "Prolific ID": volunteer.prolific_id,
                "answers": len(answered := _answered(volunteer, checks=False)),
                "finished": volunteer.stage == "done",
                "median seconds": median(map(_seconds, answered)) if answered else None,
                "checks passed": sum(checks := self.checks(volunteer)),
                "checks seen": len(checks),
                "agreement": agrees.get(volunteer.label),
                "excluded": volunteer.excluded,
            }
            for volunteer in self.archive.volunteers
        )

    @cached_property
    def comments(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"volunteer": v.label, "document": self._item(a).id, "comment": a.comment}
            for v in self.archive.volunteers
            for a in v.assignments
            if a.comment
        )

    @cached_property
    def rouge_agreement(self) -> pd.DataFrame:
        if self._f1 is None:
            self._f1 = f1_table(self.definition.items)
        return rouge_agreement(counted(self.answers), self._f1)

    def checks(self, volunteer: Volunteer) -> list[bool]:
        return [passes(self._task(a), a.shown, a.choices or ()) for a in _answered(volunteer, checks=True)]

    def _task(self, given: Assignment) -> Task:
        return self.definition.tasks[given.task]

    def _item(self, given: Assignment) -> Item:
        return self.definition.items[self._task(given).item]

    def _best_and_worst(self, answers: list[Assignment]) -> pd.DataFrame:
        """A row for each criterion of each answer, which the index numbers."""
        criteria = [criterion.name for criterion in self.definition.settings.criteria]
        index = np.arange(len(answers)).repeat(len(criteria))
        shown = pd.DataFrame([given.shown for given in answers], dtype=object).to_numpy()[index]
        pairs = chain.from_iterable(given.choices or () for given in answers)
        places = np.fromiter(chain.from_iterable(pairs), int).reshape(-1, 2)
        cells = np.hstack([shown, np.take_along_axis(shown, places, 1)])
        names = [*(f"item{number + 1}" for number in range(shown.shape[1])), "best", "worst"]
        table = pd.DataFrame(cells, index, names, dtype=object)
        return table.assign(criterion=pd.Series(criteria * len(answers), index, dtype=object))

    def _main_documents(self, answers: list[Assignment]) -> pd.DataFrame:
        rows = [
            (len(given.shown), self._item(given).main, int(given.shown[place]), place + 1)
            for given in answers
            for (place,) in given.choices or ()
        ]
        return pd.DataFrame(rows, columns=["documents", "main", "chosen", "place"])


def _answered(volunteer: Volunteer, checks: bool) -> list[Assignment]:
    return [given for given in volunteer.assignments if given.choices and given.is_check == checks]


def _seconds(given: Assignment) -> float:
    return round((given.answered or given.leased) - given.leased, 1)
