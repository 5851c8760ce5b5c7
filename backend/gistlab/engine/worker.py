"""The process that runs the models for the app, so that the server stays quick and survives a crash.

It reads a generator function and its arguments from standard input, and writes what that yields to
standard output. After each value it is told whether to go on, or first given other jobs to run.
Only its parent can reach these pipes.
"""

import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Generator
from contextlib import closing, suppress
from typing import IO, Any

from gistlab.errors import GistlabError

_SECONDS_BETWEEN_REPORTS = 0.15
_SECONDS_TO_TIDY = 2  # after the server has gone


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def unexpected(error: Exception) -> str:
    return f"The model failed with {type(error).__name__}; the server's log has the details."


def _serve(requests: IO[bytes], replies: IO[bytes]) -> bool:
    """Run the jobs that come, until told whether the one that they interrupted goes on."""
    while not isinstance(message := pickle.load(requests), bool):
        function, arguments = message
        send(replies, _run(function(*arguments), requests, replies))
    return message


def _run(values: Generator[Any, None, None], requests: IO[bytes], replies: IO[bytes]) -> tuple[str, Any]:
    value, reported = None, 0.0
    try:
        with closing(values):
            for value in values:
                if time.monotonic() - reported >= _SECONDS_BETWEEN_REPORTS:
                    send(replies, ("running", value))
                    if not _serve(requests, replies):
                        return "cancelled", value
                    reported = time.monotonic()
    except (EOFError, BrokenPipeError):
        raise
    except GistlabError as error:
        return "failed", str(error)
    except Exception as error:
        traceback.print_exc()
        return "failed", unexpected(error)
    return "done", value


def _leave_after(server: int) -> None:
    """The closed pipes are noticed only between values, and loading a model yields none for a long time."""
    while os.getppid() == server:
        time.sleep(0.5)
    time.sleep(_SECONDS_TO_TIDY)
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C stops the server, which closes the pipes
    threading.Thread(target=_leave_after, args=[os.getppid()], daemon=True).start()
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not enter the replies
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        _serve(requests, replies)
    os._exit(0)  # without flushing to the closed pipe


if __name__ == "__main__":
    main()
