"""Starts a run in a process of its own, which outlives this one and gives way to all other work."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from gistlab.experiments.status import LOG, Status, forget_cancel, read_status, write_status

_HEAD_START_SECONDS = 8  # of processor time, so that even on a busy computer a small run finishes
_NICE = 19


def start(folder: Path) -> None:
    """Run or resume the experiment in this folder."""
    if read_status(folder).active:
        return
    forget_cancel(folder)
    write_status(folder, Status(state="starting", message="Starting"))
    # -P keeps the current folder, which may be anyone's downloads, off the import path.
    command = [sys.executable, "-P", "-m", "gistlab", "evaluate", "--background", "--out", str(folder)]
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
    threading.Thread(target=process.wait, daemon=True).start()


def give_way() -> None:
    """For the process that `start` made: after a head start, it takes only the time that no other wants."""

    def lower() -> None:
        while time.process_time() < _HEAD_START_SECONDS:
            time.sleep(0.2)
        with suppress(OSError):
            os.setpriority(os.PRIO_PGRP, 0, _NICE)  # on Linux, PRIO_PROCESS would reach only this thread
            # Linux may share the cores among sessions first, and a session has a niceness of its own.
            Path("/proc/self/autogroup").write_text(str(_NICE))

    if sys.platform != "win32" and os.getsid(0) == os.getpid():
        threading.Thread(target=lower, daemon=True).start()
