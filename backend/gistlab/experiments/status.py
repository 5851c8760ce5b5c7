"""What an experiment's processes say through its folder: who is at work, how far, and when to stop."""

import _thread
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, Field, ValidationError

from gistlab.experiments.store import write_whole

STATE = ".state"
LOG = f"{STATE}/log.txt"  # of a run in the background
_CANCEL = f"{STATE}/cancel"
_START_SECONDS = 60  # a process that has not taken its lock by then never will
_CANCEL_POLL_SECONDS = 0.3


class Status(BaseModel):
    state: Literal["starting", "running", "finished", "stopped", "failed"] = "stopped"
    message: str = ""
    done: int = 0
    total: int = 0
    seconds_left: float | None = None
    at: float = Field(default_factory=time.time)

    @property
    def active(self) -> bool:
        return self.state in ("starting", "running")

    @property
    def time_left(self) -> str:
        if self.seconds_left is None:
            return ""
        seconds = self.seconds_left
        size, unit = (3600, "h") if seconds > 10_000 else (60, "min") if seconds > 100 else (1, "s")
        return f"about {max(1, round(seconds / size))} {unit} left"


def lock(folder: Path, name: int | str) -> BaseFileLock:
    """Each process holds the lock of its number. The system frees it if the process dies."""
    (folder / STATE).mkdir(parents=True, exist_ok=True)
    return FileLock(folder / STATE / f"{name}.lock")


def at_work(folder: Path, process: int) -> bool:
    """It makes no file, so that a run in a read-only folder can be read."""
    path = folder / STATE / f"{process}.lock"
    try:
        if path.exists():
            with FileLock(path).acquire(blocking=False):
                pass
    except OSError as error:
        return isinstance(error, Timeout)
    return False


def write_status(folder: Path, status: Status) -> None:
    (folder / STATE).mkdir(parents=True, exist_ok=True)
    write_whole(folder / STATE / "status.json", status.model_dump_json())


def read_status(folder: Path) -> Status:
    alive = at_work(folder, 0)  # asked first: a process writes its last status before it lets go
    try:
        status = Status.model_validate_json((folder / STATE / "status.json").read_bytes())
    except (FileNotFoundError, ValidationError):
        status = Status(state="running")
    awaited = status.state == "starting" and time.time() - status.at < _START_SECONDS
    if status.active and not (alive or awaited):
        return status.model_copy(update={"state": "stopped", "message": "", "seconds_left": None})
    return status


def cancel(folder: Path) -> None:
    (folder / _CANCEL).touch()


def is_cancelled(folder: Path) -> bool:
    return (folder / _CANCEL).exists()


def forget_cancel(folder: Path) -> None:
    (folder / _CANCEL).unlink(missing_ok=True)


@contextmanager
def cancellable(folder: Path) -> Iterator[None]:
    """Within it, a `cancel` is a Ctrl-C, which stops even a model in mid-sentence."""
    over = threading.Event()

    def watch() -> None:
        while not over.wait(_CANCEL_POLL_SECONDS):
            if is_cancelled(folder):
                _thread.interrupt_main()
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        over.set()
