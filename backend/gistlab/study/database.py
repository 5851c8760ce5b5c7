"""Connections, transactions and migrations, for SQLite and PostgreSQL. It knows nothing of studies."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Engine, StaticPool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, SQLAlchemyError
from sqlalchemy.orm import Session

from gistlab.errors import GistlabError

IN_MEMORY = "sqlite://"
_WAIT_SECONDS = 5
# Left to the system, a server that has dropped off the network is awaited for many minutes.
_POSTGRES_PATIENCE = {
    "connect_timeout": _WAIT_SECONDS,
    "keepalives_idle": _WAIT_SECONDS,
    "keepalives_interval": _WAIT_SECONDS,
    "tcp_user_timeout": 3000 * _WAIT_SECONDS,  # in milliseconds
}
_MIGRATING = threading.Lock()  # Alembic keeps its state in globals.
_MIGRATION_LOCK = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(1735)"}


class StoreError(GistlabError):
    """The database cannot be reached, read or written."""


class Database:
    def __init__(self, url: str) -> None:
        with _explained():
            self.engine = _engine(url)
            with _MIGRATING, self.engine.begin() as connection:
                connection.exec_driver_sql(_MIGRATION_LOCK[self.engine.name])
                config = Config(attributes={"connection": connection})
                config.set_main_option("script_location", "gistlab.study:migrations")
                command.upgrade(config, "head")
        self._file = self._identity()

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        # An open SQLite connection would go on writing answers to a file that nobody can find again.
        if self._identity() != self._file:
            raise StoreError(
                f"The studies' database {self.engine.url.database} has been moved, replaced or deleted; "
                "put it back, or start gistlab again."
            )
        with _explained(), Session(self.engine, expire_on_commit=False) as session, session.begin():
            yield session

    def _identity(self) -> int | None:
        """Which file SQLite's path leads to, if any."""
        with suppress(OSError):
            if self.engine.name == "sqlite" and (path := self.engine.url.database):
                return Path(path).stat().st_ino
        return None


def _engine(address: str) -> Engine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):  # whose message may quote the password
        raise StoreError("GISTLAB_DATABASE_URL is not a well-formed URL.") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
        return create_engine(url, pool_pre_ping=True, connect_args=_POSTGRES_PATIENCE)
    if url.get_backend_name() != "sqlite":
        raise StoreError("GISTLAB_DATABASE_URL must start with sqlite:/// or postgresql://.")
    if url.database:
        url = url.set(database=str(Path(url.database).expanduser()))
    arguments = {"timeout": _WAIT_SECONDS, "check_same_thread": False}
    engine = create_engine(url, connect_args=arguments, poolclass=None if url.database else StaticPool)
    event.listen(engine, "connect", _set_up_sqlite)
    return engine


def _set_up_sqlite(connection: Any, _record: Any) -> None:
    # When two processes switch a new file to WAL together, SQLite refuses one without waiting.
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    for pragma in ("synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except CommandError as error:
        raise StoreError("The studies' database was made by a newer gistlab; upgrade to open it.") from error
    except SQLAlchemyError as error:
        cause = str(getattr(error, "orig", error)).splitlines()[0].rstrip(".")
        raise StoreError(f"The studies' database cannot be used: {cause}.") from error
