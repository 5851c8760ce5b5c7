"""The one runner, for the command and the page. It does what a folder still lacks, so it also resumes."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import Timeout

from gistlab.errors import GistlabError, InputError
from gistlab.experiments.corrections import with_corrections
from gistlab.experiments.data import locate, records, short_names
from gistlab.experiments.export import FILES, write_files, write_matrix
from gistlab.experiments.measuring import outcomes
from gistlab.experiments.planning import make_plan
from gistlab.experiments.saved import SETUP, read_setup, write_setup
from gistlab.experiments.setup import Setup
from gistlab.experiments.status import (
    LOG,
    Status,
    at_work,
    cancellable,
    forget_cancel,
    lock,
    read_status,
    write_status,
)
from gistlab.experiments.store import PARTS, PLAN, Run, runs_in
from gistlab.experiments.team import ALONE, Team

_LOCK_SECONDS = 2  # the page holds it for an instant, to see whether it is free
_ABSENCE_SECONDS = 300  # for which the other processes may be missing, as they start
_PROGRESS_SECONDS = 0.5

Report = Callable[[Status], None]


def evaluate(
    setup: Setup, folder: Path, report: Report = lambda status: None, team: Team = ALONE
) -> list[Run]:
    """A finished run for each dataset. In a team, the first process waits for the rest, who return none."""
    tell = _telling(folder, report) if team.rank == 0 else lambda status: None
    with _at_work(folder, team, tell):
        with lock(folder, "plan"):
            runs = _prepare(setup, folder, report)
        total, began = sum(run.plan.records for run in runs), time.monotonic()
        before = sum(len(run.entries) for run in runs)
        for run in runs:
            for _ in _work(run, folder, team):
                done = sum(len(each.entries) for each in runs)
                left = (
                    (total - done) * (time.monotonic() - began) / (done - before) if done > before else None
                )
                tell(Status(state="running", message="Documents", done=done, total=total, seconds_left=left))
        if team.rank:
            return []
        tell(Status(state="running", message="Writing the results", done=total, total=total))
        for run in runs:
            if not run.scored:
                raise InputError(run.skipped[0].error)
            write_files(run)
        if len(runs) > 1:
            write_matrix(runs, folder)
        tell(Status(state="finished", done=total, total=total))
        return runs


def _telling(folder: Path, report: Report) -> Report:
    """Also writes the status into the folder. Mere progress is written less often, and may fail to be."""
    written = Status()

    def tell(status: Status) -> None:
        nonlocal written
        progress = (status.state, status.message) == (written.state, written.message)
        if not progress or abs(status.at - written.at) > _PROGRESS_SECONDS:
            with suppress(*[OSError] * progress):
                write_status(folder, written := status)
        report(status)

    return tell


@contextmanager
def _at_work(folder: Path, team: Team, tell: Report) -> Iterator[None]:
    """Holds this process's lock, and leaves word of a failure."""
    try:
        if not read_status(folder).active:  # a run from the page may be cancelled as it starts
            forget_cancel(folder)
        with lock(folder, team.rank).acquire(_LOCK_SECONDS), cancellable(folder):
            try:
                yield
            except Exception as error:
                if read_status(folder).state != "finished":
                    known = isinstance(error, GistlabError | OSError)
                    unknown = (
                        f"The run failed with {type(error).__name__}; see its output, or {folder / LOG}."
                    )
                    message = str(error) if known else unknown
                    tell(Status(state="failed", message=message))
                raise
            except KeyboardInterrupt:
                if (status := read_status(folder)).active:
                    tell(Status(state="stopped", done=status.done, total=status.total))
                raise
    except Timeout as error:
        raise InputError(f"A run is already at work in {folder}.") from error
    except OSError as error:
        raise InputError(f"Cannot keep the run in {folder}: {error.strerror or error}.") from error


def _prepare(setup: Setup, folder: Path, report: Report) -> list[Run]:
    used = (folder / SETUP).exists()
    if used and len(read_setup(folder).datasets) != len(setup.datasets) and runs_in(folder):
        raise InputError(f"{folder} holds a run with other datasets; choose another folder.")
    if not used and (ours := [n for n in (*FILES, PARTS) if (folder / n).exists()]):
        raise InputError(f"{folder} holds a {ours[0]} that no run of gistlab's wrote; choose another folder.")
    todo = []
    for number, (name, shown) in enumerate(zip(setup.datasets, short_names(setup.datasets), strict=True)):
        report(Status(state="running", message="Reading the dataset and finding the models"))
        validation = Path(setup.validation[number]) if setup.validation else None
        plan = make_plan(setup, shown, locate(name, setup, folder), validation)
        short = re.sub(r"[^\w-]+", "-", plan.name.partition(".")[0])[:40]
        place = folder / f"{number + 1:02}-{short}" if len(setup.datasets) > 1 else folder
        run = Run(place) if (place / PLAN).exists() else None
        if run and run.plan.signature != plan.signature:
            if run.scored:
                part = next((p for p in run.plan.signed if plan.signed.get(p) != run.plan.signed[p]), "data")
                raise InputError(f"{place} holds a run that differs in its {part}; choose another folder.")
            run = None
        todo.append((place, plan, run, validation))
    write_setup(folder, setup)
    runs = []
    for place, plan, run, validation in todo:
        place.mkdir(exist_ok=True)
        if run is None and validation:
            write_status(folder, status := Status(state="running", message="Fitting the budget corrections"))
            report(status)
            plan = with_corrections(plan, setup, validation)
        runs.append(run.reading_from(plan.path) if run else Run.create(place, plan))
    return runs


def _work(run: Run, folder: Path, team: Team) -> Iterator[None]:
    """Yields whenever `run` may have more entries."""
    plan = run.plan
    with run.appending(team.rank) as append:
        yield
        everything = () if run.complete else records(Path(plan.path), plan.records, plan.sheet, plan.name)
        todo = ((n, record) for n, record in everything if team.takes(n) and n not in run.entries)
        for outcome in outcomes(plan, todo):
            append(outcome)
            run.refresh()
            yield
    if any(number not in run.entries for number in range(team.rank, plan.records, team.size)):
        raise InputError(f"{plan.path} was cut short during the run.")
    seen = time.monotonic()
    while team.rank == 0 and not run.complete:
        if any(at_work(folder, other) for other in range(1, team.size)):
            seen = time.monotonic()
        elif time.monotonic() - seen > _ABSENCE_SECONDS:
            raise InputError(f"The other processes have stopped, or do not share the folder {folder}.")
        time.sleep(0.2)
        run.refresh()
        yield
