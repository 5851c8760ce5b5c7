"""A study's results at one moment. Each is computed when first asked for."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from statistics import median
from typing import Any

import pandas as pd

from gistlab.metrics.rouge import Scorer
from gistlab.study.answers import counted, neutralised, read_answers
from gistlab.study.archive import Archive, Assignment, Volunteer
from gistlab.study.definition import Task, passes
from gistlab.study.reliability import agreement, correlation, position_bias, reliability
from gistlab.study.scoring import BestWorst, Identification, Judgements, by_criterion, score_answers
from gistlab.text.sentences import split_written

_METRICS = {"rouge1": "ROUGE-1", "rouge2": "ROUGE-2", "rougeLsum": "ROUGE-Lsum"}


class Results:
    def __init__(self, archive: Archive) -> None:
        self.archive, self.definition = archive, archive.definition

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """The answers as they are exported: without the checks, and with excluded volunteers marked."""
        return [
            choice
            | {"annotator": volunteer.label, "document": self.definition.items[self._task(given).item].id}
            | {
                "seconds": _seconds(given),
                "comment": given.comment,
                "excluded": "yes" * bool(volunteer.excluded),
            }
            | {"exclusion_reason": volunteer.excluded}
            for volunteer in self.archive.volunteers
            for given in _answered(volunteer, checks=False)
            for choice in self._choices(given)
        ]

    @cached_property
    def answers(self) -> pd.DataFrame:
        """Read as the exported file would be, so that the two give one result."""
        return read_answers(neutralised(pd.DataFrame(self.rows)))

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
        return position_bias(self.answers.assign(place=[row.get("place") for row in self.rows]))

    @cached_property
    def volunteers(self) -> pd.DataFrame:
        agrees = agreement(self.answers) if self.rows else {}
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
            {
                "volunteer": v.label,
                "document": self.definition.items[self._task(a).item].id,
                "comment": a.comment,
            }
            for v in self.archive.volunteers
            for a in v.assignments
            if a.comment
        )

    @cached_property
    def rouge_agreement(self) -> pd.DataFrame:
        """Kendall's τ between ROUGE F1 and the volunteers' scores: within documents, and of systems."""
        items, rows = {item.id: item for item in self.definition.items if item.references}, []
        for criterion, part in by_criterion(counted(self.answers)) if self.definition.best_worst else []:
            judged = Judgements.of(part)
            shown = pd.DataFrame({"system": judged.names[judged.shown].ravel(), "vote": judged.votes.ravel()})
            shown["id"] = part["document"].to_numpy().repeat(judged.shown.shape[1])
            human = shown.groupby(["id", "system"])["vote"].mean()
            keys = [
                (i, s)
                for i, s in human.index
                if i in items and items[i].summaries[s] not in items[i].references
            ]
            for metric, label in _METRICS.items() if keys else []:
                f1 = [_f1(metric, items[i].summaries[s], items[i].references) for i, s in keys]
                both = human[keys].to_frame().assign(f1=f1)
                within = pd.Series([_tau(texts) for _, texts in both.groupby("id")])
                rows.append(
                    (criterion, label, within.mean(), within.count(), _tau(both.groupby("system").mean()))
                )
        return pd.DataFrame(
            rows, columns=["criterion", "metric", "τ within documents", "documents", "τ of systems"]
        )

    def checks(self, volunteer: Volunteer) -> list[bool]:
        return [passes(self._task(a), a.shown, a.choices or ()) for a in _answered(volunteer, checks=True)]

    def _task(self, given: Assignment) -> Task:
        return self.definition.tasks[given.task]

    def _choices(self, given: Assignment) -> Iterator[dict[str, Any]]:
        shown, choices = given.shown, given.choices or ()
        if not self.definition.best_worst:
            main, place = self.definition.items[self._task(given).item].main, choices[0][0]
            yield {"documents": len(shown), "main": main, "chosen": int(shown[place]), "place": place + 1}
            return
        items = {f"item{number}": name for number, name in enumerate(shown, 1)}
        for criterion, (best, worst) in zip(self.definition.settings.criteria, choices, strict=True):
            yield items | {"best": shown[best], "worst": shown[worst], "criterion": criterion.name}


def _answered(volunteer: Volunteer, checks: bool) -> list[Assignment]:
    return [given for given in volunteer.assignments if given.choices and given.is_check == checks]


def _seconds(given: Assignment) -> float:
    return round((given.answered or given.leased) - given.leased, 1)


def _tau(both: pd.DataFrame) -> float:
    return correlation(both["vote"], both["f1"], "kendall")


@lru_cache(maxsize=30_000)
def _f1(metric: str, summary: str, references: tuple[str, ...]) -> float:
    summary, *lined = ("\n".join(split_written(text)) for text in (summary, *references))
    return Scorer(metric, lined)(summary).f1
