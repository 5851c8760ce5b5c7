"""The `gistlab` command, and how it ends. It imports next to nothing before it can take a Ctrl-C."""

import io
import sys

from gistlab.cli.interrupts import stopping_quietly
from gistlab.errors import GistlabError


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with stopping_quietly():
            from gistlab.cli.commands import app

            app()
    except GistlabError as error:
        _fail(str(error))
    except OSError as error:  # such as a full disk, which any command may meet
        _fail(f"Cannot use {error.filename or 'a file'}: {error.strerror or error}.")


def _fail(message: str) -> None:
    from gistlab.cli.console import tell

    tell(message)
    sys.exit(2)
