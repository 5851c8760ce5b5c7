"""The researcher's side of the store: adding, finding, changing and reading whole studies."""

import secrets
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.orm import Session

from gistlab.errors import InputError
from gistlab.settings import database_url
from gistlab.study.archive import Archive, Assignment, Volunteer
from gistlab.study.database import Database
from gistlab.study.definition import Definition, Settings, State, tidy
from gistlab.study.design import design
from gistlab.study.tables import AssignmentRow, StudyRow, VolunteerRow

_ASSIGNMENT = tuple(Assignment.model_fields)
_VOLUNTEER = tuple(name for name in Volunteer.model_fields if name != "assignments")


def link(study: StudyRow) -> str:
    """The path and query that volunteers open."""
    return f"/volunteer?study={study.key}"


class Store(Database):
    def __init__(self, url: str | None = None) -> None:
        super().__init__(url or database_url())
        self._definition = lru_cache(maxsize=8)(self._read_definition)

    def create(self, definition: Definition, state: State = "draft") -> StudyRow:
        return self._add(Archive(state=state, joined=0, definition=definition, volunteers=()), state)

    def restore(self, archive: Archive) -> StudyRow:
        """A copy under a new id and link, which takes no answers until it is opened."""
        return self._add(
            archive, "draft" if archive.state == "draft" and not archive.volunteers else "closed"
        )

    def studies(self) -> list[tuple[StudyRow, int]]:
        """Newest first, each with the number of its judgements that count."""
        counted = (
            select(func.count(AssignmentRow.answered))
            .join(VolunteerRow)
            .where(VolunteerRow.study_id == StudyRow.id, VolunteerRow.excluded == "", ~AssignmentRow.is_check)
        )
        with self.transaction() as session:
            rows = session.execute(select(StudyRow, counted.scalar_subquery()).order_by(-StudyRow.created))
            return [(study, count) for study, count in rows]

    def study(self, id: str) -> StudyRow:
        with self.transaction() as session:
            return _found(session.get(StudyRow, tidy(id)), id)

    def by_key(self, key: str) -> StudyRow | None:
        with self.transaction() as session:
            return session.scalar(select(StudyRow).where(StudyRow.key == tidy(key)))

    def definition(self, study: StudyRow) -> Definition:
        return self._definition(study.id, study.revision)

    def archive(self, id: str) -> Archive:
        study = self.study(id)
        query = select(VolunteerRow).where(VolunteerRow.study_id == study.id).order_by(VolunteerRow.number)
        answers = (
            select(AssignmentRow.volunteer_id, *(getattr(AssignmentRow, name) for name in _ASSIGNMENT))
            .join(VolunteerRow)
            .where(VolunteerRow.study_id == study.id)
            .order_by(AssignmentRow.volunteer_id, AssignmentRow.position)
        )
        given: dict[int, list[Assignment]] = defaultdict(list)
        with self.transaction() as session:
            # As plain rows: a large study's objects would take several times as long.
            for volunteer, *values in session.connection().execute(answers):
                given[volunteer].append(Assignment(**dict(zip(_ASSIGNMENT, values, strict=True))))
            volunteers = tuple(
                Volunteer(
                    assignments=tuple(given[row.id]), **{name: getattr(row, name) for name in _VOLUNTEER}
                )
                for row in session.scalars(query)
            )
        # Each answer was checked against its task on the way in.
        return Archive.model_construct(
            state=study.state, joined=study.joined, definition=self.definition(study), volunteers=volunteers
        )

    @contextmanager
    def locked(self, id: str) -> Iterator[tuple[Session, StudyRow]]:
        """One writer at a time for a study, among all threads and servers: a write takes either's lock."""
        with self.transaction() as session:
            touch = update(StudyRow).where(StudyRow.id == tidy(id)).values(changes=StudyRow.changes + 1)
            session.execute(touch, execution_options={"synchronize_session": False})
            yield session, _found(session.get(StudyRow, tidy(id)), id)

    def set_state(self, id: str, state: State) -> StudyRow:
        with self.locked(id) as (_, study):
            if state == "draft":
                raise InputError("A study cannot become a draft again.")
            study.state = state
            return study

    def revise(self, id: str, settings: Settings) -> None:
        with self.locked(id) as (_, study):
            if study.state != "draft":
                raise InputError("A study is frozen from the moment that it opens.")
            old = Definition.model_validate(study.definition)
            for name, value in _columns(design(old.items, settings, old.provenance)).items():
                setattr(study, name, value)
            study.revision += 1

    def exclude(self, id: str, number: int, reason: str) -> None:
        """A blank reason takes the volunteer back in. Their answers are kept either way."""
        with self.locked(id) as (session, study):
            volunteer = session.scalar(select(VolunteerRow).filter_by(study_id=study.id, number=number))
            if volunteer is None:
                raise InputError(f"Study {id} has no volunteer v{number}.")
            volunteer.excluded = tidy(reason)

    def delete(self, id: str) -> None:
        with self.locked(id) as (session, study):
            session.execute(delete(StudyRow).where(StudyRow.id == study.id))

    def _read_definition(self, id: str, _revision: int) -> Definition:
        with self.transaction() as session:
            return Definition.model_validate(_found(session.get(StudyRow, id), id).definition)

    def _add(self, archive: Archive, state: State) -> StudyRow:
        study = StudyRow(
            id=secrets.token_hex(4),
            key=secrets.token_hex(16),
            state=state,
            created=time.time(),
            revision=1,
            joined=max([archive.joined, *(volunteer.number for volunteer in archive.volunteers)]),
            **_columns(archive.definition),
        )
        with self.transaction() as session:
            session.add(study)
            session.flush()
            people = [
                VolunteerRow(study_id=study.id, browser="", **volunteer.model_dump(include=set(_VOLUNTEER)))
                for volunteer in archive.volunteers
            ]
            session.add_all(people)
            session.flush()
            if answers := [
                vars(given) | {"volunteer_id": row.id}
                for row, volunteer in zip(people, archive.volunteers, strict=True)
                for given in volunteer.assignments
            ]:
                session.connection().execute(insert(AssignmentRow), answers)
        return study


def _columns(definition: Definition) -> dict[str, Any]:
    settings = definition.settings
    return {
        "name": settings.name,
        "kind": settings.kind,
        "wanted": definition.real_tasks * settings.judgements,
        "definition": definition.model_dump(mode="json"),
    }


def _found(study: StudyRow | None, id: str) -> StudyRow:
    if study is None:
        raise InputError(f"There is no study with the id {id}.")
    return study
