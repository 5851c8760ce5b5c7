"""A count of the writes to each study, so that a reader can tell cheaply whether its results are current."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("studies", sa.Column("changes", sa.Integer, nullable=False, server_default="0"))
