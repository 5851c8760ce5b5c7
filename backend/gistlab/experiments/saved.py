"""Experiments on disk: each one's setup, those in the home folder, and starting one in the background."""

import secrets
import subprocess
import sys
import threading
import time
from pathlib import Path

from gistlab.errors import InputError, naming
from gistlab.experiments.setup import Setup
from gistlab.experiments.status import STATE, Status, read_status, write_status
from gistlab.experiments.store import write_whole
from gistlab.settings import home
from gistlab.study.definition import validating

SETUP = "setup.json"


def read_setup(folder: Path) -> Setup:
    if not (folder / SETUP).exists():
        raise InputError(f"{folder} holds no run.")
    with naming(folder / SETUP), validating():
        return Setup.model_validate_json((folder / SETUP).read_bytes())


def write_setup(folder: Path, setup: Setup) -> None:
    write_whole(folder / SETUP, setup.model_dump_json(indent=1))


def shelf() -> Path:
    return home() / "runs"


def saved_experiments() -> list[Path]:
    """Those in the home folder, the latest to be started first."""
    setups = sorted(shelf().glob(f"*/{SETUP}"), key=lambda path: -path.stat().st_mtime)
    return [path.parent for path in setups]


def new_folder() -> Path:
    folder = shelf() / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
    folder.mkdir(parents=True)
    return folder


def start(folder: Path) -> None:
    """Run or resume it in a process of its own, which outlives this one."""
    if read_status(folder).active:
        return
    write_status(folder, Status(state="starting", message="Starting"))
    # -P keeps the current folder, which may be anyone's downloads, off the import path.
    command = [sys.executable, "-P", "-m", "gistlab", "evaluate", "--out", str(folder)]
    with (folder / STATE / "log.txt").open("wb") as log:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
    threading.Thread(target=process.wait, daemon=True).start()
