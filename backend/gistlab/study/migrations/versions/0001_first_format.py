"""The first format: studies, volunteers and assignments."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _required(**types: type) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def upgrade() -> None:
    op.create_table(
        "studies",
        sa.Column("id", sa.String, primary_key=True),
        *_required(key=sa.String, name=sa.String, kind=sa.String, state=sa.String, created=sa.Double),
        *_required(revision=sa.Integer, wanted=sa.Integer, joined=sa.Integer, definition=sa.JSON),
        sa.UniqueConstraint("key"),
    )
    op.create_table(
        "volunteers",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("study_id", sa.String, sa.ForeignKey("studies.id", ondelete="CASCADE"), nullable=False),
        *_required(number=sa.Integer, browser=sa.String, prolific_id=sa.String, consented=sa.Double),
        *_required(stage=sa.String, excluded=sa.String),
        sa.UniqueConstraint("study_id", "number"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_volunteers_browser", "volunteers", ["browser"])
    op.create_table(
        "assignments",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column(
            "volunteer_id", sa.Integer, sa.ForeignKey("volunteers.id", ondelete="CASCADE"), nullable=False
        ),
        *_required(position=sa.Integer, task=sa.Integer, is_check=sa.Boolean, shown=sa.JSON),
        *_required(leased=sa.Double, comment=sa.String),
        sa.Column("answered", sa.Double),
        sa.Column("choices", sa.JSON),
        sa.UniqueConstraint("volunteer_id", "position"),
        sa.UniqueConstraint("volunteer_id", "task"),
        sqlite_autoincrement=True,
    )
