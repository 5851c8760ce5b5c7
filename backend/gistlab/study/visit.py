"""One volunteer's way through a study. Their place is in the store, so any tab on any server resumes it."""

import hashlib
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from gistlab.errors import InputError
from gistlab.study.definition import LETTERS, Choices, Task, passes, tidy
from gistlab.study.leases import lease
from gistlab.study.store import Store
from gistlab.study.tables import StudyRow, VolunteerRow

MAX_COMMENT = 2_000
MAX_VOLUNTEERS = 20_000


@dataclass(frozen=True)
class Screen:
    """All that a browser learns of a task. It has no system's name, and does not say what is a check."""

    name: str  # consent, instructions, practice, feedback, task, done, full, withdrawn, or a study's state
    joined: bool = True
    ticket: int = 0  # sent back with the answer
    position: int = 0
    context: tuple[str, ...] = ()  # the sources, or the summary whose main document is sought
    options: tuple[str, ...] = ()
    choices: Choices = ()
    comment: str = ""
    expected: str = ""  # in feedback: the right letter
    passed: bool = False


class Visit:
    def __init__(self, store: Store, study: StudyRow, cookie: str, prolific_id: str = "") -> None:
        self.store, self.id, self.definition = store, study.id, store.definition(study)
        self.browser = hashlib.sha256(f"{study.key} {cookie}".encode()).hexdigest()
        # This also drops the placeholder {{%PROLIFIC_PID%}}, which would make everyone one person.
        self.prolific_id = prolific_id if re.fullmatch(r"[A-Za-z0-9_-]{1,64}", prolific_id) else ""

    def resume(self) -> Screen:
        with self.store.locked(self.id) as (session, study):
            return self._next(session, study, self._find(session))

    def act(self, action: Mapping[str, Any]) -> Screen:
        """Do what the browser asks, commit it, and give the screen that follows. Repeats are harmless."""
        kind = action.get("kind")
        with self.store.locked(self.id) as (session, study):
            volunteer = self._find(session)
            if kind == "withdraw":
                if volunteer:
                    session.delete(volunteer)
                return Screen("withdrawn", joined=False)
            if kind == "answer" and (study.state != "open" or volunteer is None):
                cause = f"the study is {study.state}" if volunteer else "you have withdrawn"
                raise InputError(f"This answer was not saved, because {cause}.")
            if study.state == "open" and volunteer:
                if screen := self._step(volunteer, action):
                    return screen
            elif study.state == "open" and kind == "consent":
                volunteer = self._join(session, study)
            return self._next(session, study, volunteer)

    def _find(self, session: Session) -> VolunteerRow | None:
        """By the cookie. A Prolific ID is no secret, so it only tells apart those who share a browser."""
        query = select(VolunteerRow).filter_by(study_id=self.id, browser=self.browser)
        if self.prolific_id:
            query = query.filter_by(prolific_id=self.prolific_id)
        return session.scalar(query.order_by(-VolunteerRow.number).limit(1))

    def _join(self, session: Session, study: StudyRow) -> VolunteerRow:
        if study.joined >= MAX_VOLUNTEERS:
            raise InputError(f"This study has reached its limit of {MAX_VOLUNTEERS:,} volunteers.")
        study.joined += 1
        volunteer = VolunteerRow(
            study_id=study.id,
            number=study.joined,
            browser=self.browser,
            prolific_id=self.prolific_id,
            consented=time.time(),
            stage="instructions",
            excluded="",
        )
        session.add(volunteer)
        return volunteer

    def _step(self, volunteer: VolunteerRow, action: Mapping[str, Any]) -> Screen | None:
        """A screen other than the volunteer's first unfinished one, if the action leads to such."""
        kind, practice = action.get("kind"), self.definition.practice
        if kind == "begin" and volunteer.stage == "instructions":
            volunteer.stage = "practice"
        elif kind == "practise" and volunteer.stage in ("practice", "tasks"):
            choices = self.definition.check_choices(action.get("choices"), len(practice.options))
            volunteer.stage = "tasks"
            return replace(
                self._show("feedback", practice, practice.options),
                choices=choices,
                expected=LETTERS[practice.options.index(practice.expected)],
                passed=passes(practice, practice.options, choices),
            )
        elif kind == "answer":
            return self._revisit(volunteer, self._save(volunteer, action) + 1)
        elif kind == "back":
            return self._revisit(volunteer, action.get("to"))
        return None

    def _save(self, volunteer: VolunteerRow, action: Mapping[str, Any]) -> int:
        """Even after the lease has run out, since the work was done."""
        given = next((a for a in volunteer.assignments if a.id == action.get("ticket")), None)
        if given is None:
            raise InputError("This answer was not saved, because the page is out of date; please reload it.")
        comment = tidy(str(action.get("comment") or ""))
        if len(comment) > MAX_COMMENT:
            raise InputError(f"Please keep the comment within {MAX_COMMENT:,} characters.")
        given.choices = self.definition.check_choices(action.get("choices"), len(given.shown))
        given.comment, given.answered = comment, given.answered or time.time()
        return given.position

    def _revisit(self, volunteer: VolunteerRow, position: object) -> Screen | None:
        given = next((a for a in volunteer.assignments if a.position == position), None)
        if given is None:
            return None
        return replace(
            self._show("task", self.definition.tasks[given.task], given.shown),
            ticket=given.id,
            position=given.position,
            choices=given.choices or (),
            comment=given.comment,
        )

    def _next(self, session: Session, study: StudyRow, volunteer: VolunteerRow | None) -> Screen:
        if volunteer and volunteer.stage == "done":
            return Screen("done", position=len(volunteer.assignments) + 1 if study.state == "open" else 0)
        if study.state != "open":
            return Screen(study.state, joined=volunteer is not None)
        if volunteer is None:
            return Screen("consent", joined=False)
        if volunteer.stage == "instructions":
            return Screen("instructions")
        if volunteer.stage == "practice":
            return self._show("practice", self.definition.practice, self.definition.practice.options)
        waiting = next((a for a in volunteer.assignments if a.answered is None), None)
        if given := waiting or lease(session, self.definition, volunteer):
            return self._revisit(volunteer, given.position) or Screen("full")
        if not volunteer.assignments:
            return Screen("full")
        volunteer.stage = "done"
        return self._next(session, study, volunteer)

    def _show(self, name: str, task: Task, shown: Sequence[str]) -> Screen:
        item = self.definition.items[task.item]
        if self.definition.best_worst:
            texts = item.summaries | {task.expected or "": task.planted}
            return Screen(name, context=item.documents, options=tuple(_paragraph(texts[s]) for s in shown))
        summary = task.planted or next(iter(item.summaries.values()))
        documents = tuple(item.documents[int(number) - 1] for number in shown)
        return Screen(name, context=(_paragraph(summary),), options=documents)


def _paragraph(summary: str) -> str:
    """Line breaks would give a system away."""
    return " ".join(summary.split())
