"""Which task a volunteer gets next, and in which order. The caller holds the study's lock."""

import random
import time
from collections import Counter

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from gistlab.study.definition import Definition
from gistlab.study.design import rotated
from gistlab.study.tables import AssignmentRow, VolunteerRow


def lease(session: Session, definition: Definition, volunteer: VolunteerRow) -> AssignmentRow | None:
    """A check if one is due, or else the least-covered task, or None if none is left for them."""
    settings, now, real = definition.settings, time.time(), definition.real_tasks
    position, checks = len(volunteer.assignments) + 1, len(definition.tasks) - real
    if position > definition.screens:
        return None
    counting = (
        select(AssignmentRow.task)
        .join(VolunteerRow)
        .where(VolunteerRow.study_id == volunteer.study_id, VolunteerRow.excluded == "")
        .where(
            AssignmentRow.answered.is_not(None) | (AssignmentRow.leased > now - 60 * settings.lease_minutes)
        )
    )
    covered: Counter[int] = Counter(
        dict(iter(session.execute(counting.add_columns(func.count()).group_by("task")).all()))
    )
    seen = {assignment.task for assignment in volunteer.assignments}
    chance = random.Random(f"{settings.seed} {volunteer.number} {position}")
    due = [1 + (number + 1) * definition.screens // (checks + 1) for number in range(checks)]
    owed = [task for task in range(real, real + checks) if task not in seen]
    if owed and position in due:
        task = owed[0]
    elif wanting := [t for t in range(real) if t not in seen and covered[t] < settings.judgements]:
        task = min(wanting, key=lambda t: (covered[t], chance.random()))
    elif owed and seen:  # the others took the last tasks, but what this volunteer judged still needs checking
        task = owed[0]
    else:
        return None
    earlier = counting.with_only_columns(AssignmentRow.shown).where(AssignmentRow.task == task)
    used, options = Counter(map(tuple, session.scalars(earlier))), definition.tasks[task].options
    shown = min((rotated(options, turns) for turns in range(len(options))), key=used.__getitem__)
    assignment = AssignmentRow(
        position=position, task=task, is_check=task >= real, shown=list(shown), leased=now, comment=""
    )
    volunteer.assignments.append(assignment)
    session.flush()
    return assignment
