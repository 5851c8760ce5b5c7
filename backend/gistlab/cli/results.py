"""Prints summaries, of one input or of a dataset's records."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import typer

from gistlab.cli.console import print_json, print_text, progress_bar, tell
from gistlab.errors import InputError

Describe = Callable[[Any], str]  # a summary as plain text


def number_or_name(value: str | None) -> Any:
    try:
        return value and int(value)
    except ValueError:
        return value


def refuse_reference(dataset: Path, reference: Path | None) -> None:
    if reference:
        raise InputError(
            f"{dataset} is a dataset, whose records hold their own references; leave out --reference."
        )


def show(summary: Any, as_json: bool, describe: Describe = str, **fields: Any) -> None:
    """`fields` are added to the JSON."""
    _show(summary, as_json, describe, fields)
    for note in summary.notes:
        tell(note)


def show_records(
    results: Iterator[Any],
    total: int | None,
    as_json: bool,
    notes_on_settings: Sequence[str],
    describe: Describe = str,
) -> None:
    """Each is a record with its summary, or a bad record. Any bad one makes the exit status 1.

    A note on the file or the settings is told once, and any other with its record's id.
    """
    from gistlab.text.datasets import BadRecord

    good, told = True, set()
    for result in _counted(results, total):
        if isinstance(result, BadRecord):
            good = False
            tell(result.error)
            if as_json:
                print_json(asdict(result))
            else:
                print_text(f"== {result.id} ==\n[Error: {result.error}]\n")
            continue
        record, summary = result
        _show(summary, as_json, describe, {"id": record.id}, f"== {record.id} ==\n", "\n")
        for note in (*record.notes, *summary.notes):
            if note not in (*record.notes, *notes_on_settings):
                tell(f"Record {record.id}: {note}")
            elif note not in told:
                told.add(note)
                tell(note)
    if not good:
        raise typer.Exit(1)


def _counted(results: Iterator[Any], total: int | None) -> Iterator[Any]:
    """With a progress bar, unless the results themselves are appearing on the terminal."""
    with progress_bar(wanted=not sys.stdout.isatty()) as report:
        for done, result in enumerate(results, 1):
            report("Records", done, total)
            yield result


def _show(
    summary: Any, as_json: bool, describe: Describe, fields: dict[str, Any], before: str = "", after: str = ""
) -> None:
    from gistlab.factorsum.summary import USES_REFERENCE

    if as_json:
        values = {name: value for name, value in asdict(summary).items() if value is not None}
        if "abbreviations" in values:
            values["abbreviations"] = dict(summary.abbreviations)
        print_json(fields | values)
        return
    disclosure = f"\n[{USES_REFERENCE}]" if summary.settings.uses_reference else ""
    print_text(before + describe(summary) + disclosure + after)
    if scores := summary.rouge:
        tell(", ".join(f"{name} {100 * score.f1:.2f}" for name, score in vars(scores).items()))
