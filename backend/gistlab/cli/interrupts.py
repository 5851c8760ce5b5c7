"""Ctrl-C. The first stops the command in good order, and a second ends the process at once."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

STATUS = 130

_pressed = _put_off = False


@contextmanager
def stopping_quietly() -> Iterator[None]:
    """For the whole of a process. A library that is interrupted as it loads may raise anything at all."""
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as it is in a background job
        signal.signal(signal.SIGINT, _on_press)
    sys.unraisablehook = _on_unraisable
    try:
        yield
    finally:
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # libraries take a while to shut down
        if _pressed:
            print("Stopped.", file=sys.stderr)
            sys.exit(STATUS)


@contextmanager
def put_off() -> Iterator[Callable[[], bool]]:
    """Within it, Ctrl-C interrupts nothing. It gives a function that says whether it has been pressed."""
    global _put_off
    _put_off = True
    try:
        yield lambda: _pressed
    finally:
        _put_off = False


def _on_press(*_: object) -> None:
    global _pressed
    _pressed = True
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if not _put_off:
        raise KeyboardInterrupt


def _on_unraisable(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python would print an interrupt that lands in a finalizer, and carry on."""
    if isinstance(unraisable.exc_value, KeyboardInterrupt):
        os.write(2, b"Stopped.\n")
        os._exit(STATUS)
    sys.__unraisablehook__(unraisable)
