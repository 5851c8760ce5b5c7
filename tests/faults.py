"""Ways to make a command's life hard."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")
_DYING = """
import os, sys
path = sys.argv.pop(1)
def die(event, _):
    if event in ("open", "os.rename") and os.path.exists(path) and os.path.getsize(path):
        os._exit(137)
sys.addaudithook(die)
import gistlab.__main__
"""


@contextmanager
def full_disk(room=0):
    """No file may grow past `room` bytes, in this process or in one that it starts meanwhile."""
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def die_after_writing(path, *arguments):
    """Runs `gistlab`, which ends as if killed when it next opens or renames a file after writing this one.

    A kill from outside would come too late for a short run on a fast computer.
    """
    assert subprocess.call([sys.executable, "-c", _DYING, *map(str, [path, *arguments])]) == 137


def assert_stops_on_ctrl_c(process):
    """Its pipes end only when every process that it started has. Returns what else it said."""
    os.killpg(process.pid, signal.SIGINT)
    _, said = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in said, "Stopped." in said) == (130, False, True), said
    return said


def assert_fails_with(process, *causes):
    _, said = process.communicate(timeout=120)
    assert process.returncode == 2 and "Traceback" not in said, said
    assert all(cause in said.splitlines()[-1] for cause in causes), said
