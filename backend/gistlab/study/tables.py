"""The store's tables. Any change here needs a new file in migrations/versions."""

from typing import Any

from sqlalchemy import JSON, Double, ForeignKey, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

_NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


class Base(DeclarativeBase):
    type_annotation_map = {float: Double}  # noqa: RUF012


class StudyRow(Base):
    __tablename__ = "studies"

    id: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(unique=True)  # the secret in the volunteers' link
    name: Mapped[str]
    kind: Mapped[str]
    state: Mapped[str]
    created: Mapped[float]  # Times are seconds since 1970.
    revision: Mapped[int]  # of the definition, which changes only in a draft
    changes: Mapped[int] = mapped_column(server_default="0")  # It rises with every write.
    wanted: Mapped[int]  # judgements
    joined: Mapped[int]  # volunteers, with those who withdrew
    definition: Mapped[dict[str, Any]] = mapped_column(JSON, deferred=True)


class VolunteerRow(Base):
    __tablename__ = "volunteers"
    __table_args__ = (UniqueConstraint("study_id", "number"), _NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True)
    study_id: Mapped[str] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"))
    number: Mapped[int]
    browser: Mapped[str] = mapped_column(index=True)  # a hash of the cookie
    prolific_id: Mapped[str]
    consented: Mapped[float]
    stage: Mapped[str]  # instructions, practice, tasks or done
    excluded: Mapped[str]  # the reason, or blank
    assignments: Mapped[list["AssignmentRow"]] = relationship(
        order_by="AssignmentRow.position", cascade="all, delete-orphan", passive_deletes=True
    )


class AssignmentRow(Base):
    """A lease on a task, and then its answer. So there is one row for an answer, however often it is sent."""

    __tablename__ = "assignments"
    __table_args__ = (
        UniqueConstraint("volunteer_id", "position"),
        UniqueConstraint("volunteer_id", "task"),
        _NEVER_REUSE_IDS,
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    volunteer_id: Mapped[int] = mapped_column(ForeignKey("volunteers.id", ondelete="CASCADE"))
    position: Mapped[int]  # among the volunteer's screens, from 1
    task: Mapped[int]
    is_check: Mapped[bool]
    shown: Mapped[list[str]] = mapped_column(JSON)  # the task's options, in the order of the screen
    leased: Mapped[float]
    answered: Mapped[float | None]  # when first
    choices: Mapped[Any] = mapped_column(JSON(none_as_null=True), nullable=True)
    comment: Mapped[str]
