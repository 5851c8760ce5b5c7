"""The process that runs the models for the app, so that the server stays quick and survives a crash.

It reads a generator function and its arguments from standard input, and writes what that yields to
standard output. After each value it is told whether to go on. Only its parent can reach these pipes.
"""

import os
import pickle
import signal
import sys
import time
import traceback
from collections.abc import Generator
from contextlib import closing, suppress
from typing import IO, Any

from gistlab.errors import GistlabError

_SECONDS_BETWEEN_REPORTS = 0.15


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _run(values: Generator[Any, None, None], requests: IO[bytes], replies: IO[bytes]) -> tuple[str, Any]:
    value, reported = None, 0.0
    try:
        with closing(values):
            for value in values:
                if time.monotonic() - reported >= _SECONDS_BETWEEN_REPORTS:
                    send(replies, ("running", value))
                    reported = time.monotonic()
                    if not pickle.load(requests):
                        return "cancelled", value
    except (EOFError, BrokenPipeError):
        raise
    except GistlabError as error:
        return "failed", str(error)
    except Exception as error:
        traceback.print_exc()
        return "failed", f"The model failed with {type(error).__name__}; the server's log has the details."
    return "done", value


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C stops the server, which closes the pipes
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not enter the replies
    with suppress(EOFError, BrokenPipeError):
        while True:
            function, arguments = pickle.load(requests)
            send(replies, _run(function(*arguments), requests, replies))


if __name__ == "__main__":
    main()
