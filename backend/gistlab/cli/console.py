"""What the commands share: reading an input, results to standard output, and all else to standard error."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from gistlab.errors import GistlabError

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, one line per result.")]
LimitOption = Annotated[int | None, typer.Option(min=1, help="Only a dataset's first records.")]
ReferenceOption = Annotated[Path | None, typer.Option(help="A reference summary, to score against.")]

_CLOSED_PIPE = 141  # the status that a shell gives any program whose reader has left

# A document's control characters would be commands to the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def read_input(path: Path) -> str:
    from gistlab.text.files import STANDARD_INPUT, read_document, read_file
    from gistlab.text.limits import MAX_FILE_BYTES

    if str(path) == "-":
        return read_document(sys.stdin.buffer.read(MAX_FILE_BYTES + 1), STANDARD_INPUT)
    return read_file(path)


def print_text(text: str) -> None:
    _print(_CONTROL.sub("", text))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print_text("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))


def print_json(value: object) -> None:
    _print(json.dumps(value))


def _print(line: str) -> None:
    try:
        print(line, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again as it exits
        if isinstance(error, BrokenPipeError):
            sys.exit(_CLOSED_PIPE)
        raise GistlabError(f"Cannot write the results: {error.strerror}.") from error


def tell(message: str) -> None:
    print(_CONTROL.sub("", message), file=sys.stderr)


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Callable[[str, float, float | None], None]]:
    """A function to report progress with. It draws only on a terminal, and leaves nothing behind."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda what, done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda what, done, total: bar.update(task, description=what, completed=done, total=total)
