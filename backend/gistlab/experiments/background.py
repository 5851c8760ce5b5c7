"""Starts a run in a process of its own, which outlives this one and gives way to all other work."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from gistlab.experiments.status import LOG, Status, read_status, write_status

_HEAD_START_SECONDS = 5.0  # at normal priority, so that even on a busy computer it starts
_NICE = 19


def start(folder: Path) -> None:
    """Run or resume the experiment in this folder."""
    if read_status(folder).active:
        return
    write_status(folder, Status(state="starting", message="Starting"))
    # -P keeps the current folder, which may be anyone's downloads, off the import path.
    command = [sys.executable, "-P", "-m", "gistlab", "evaluate", "--out", str(folder)]
    # While one of its threads waits for a core, the others would spin on theirs.
    environment = {"OMP_WAIT_POLICY": "PASSIVE"} | dict(os.environ)
    flags = 0
    if sys.platform == "win32":
        flags = (
            subprocess.IDLE_PRIORITY_CLASS | subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        )
    with (folder / LOG).open("wb") as log:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment,
            start_new_session=True, creationflags=flags,
        )  # fmt: skip
    threading.Thread(target=_watch, args=(process,), daemon=True).start()


def _watch(process: "subprocess.Popen[bytes]") -> None:
    try:
        process.wait(_HEAD_START_SECONDS)
    except subprocess.TimeoutExpired:
        _give_way(process.pid)
        process.wait()


def _give_way(leader: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PGRP, leader, _NICE)  # on Linux, PRIO_PROCESS would reach one thread
            # Linux may share the cores among sessions first, and a session has a niceness of its own.
            Path(f"/proc/{leader}/autogroup").write_text(str(_NICE))
