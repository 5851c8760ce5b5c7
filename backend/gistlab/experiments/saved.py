"""Experiments on disk: each one's setup, and those that the page keeps in the home folder."""

import secrets
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gistlab.errors import InputError, naming
from gistlab.experiments.data import Survey, is_file, survey
from gistlab.experiments.setup import Setup
from gistlab.experiments.store import write_whole
from gistlab.settings import home
from gistlab.validation import validating

SETUP = "setup.json"
_PEEK = 200  # records


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes = field(repr=False)

    def __str__(self) -> str:
        return self.name


Given = Upload | str  # a string is a path, or a name on the Hub


def read_setup(folder: Path) -> Setup:
    if not (folder / SETUP).exists():
        raise InputError(f"{folder} holds no run.")
    with naming(folder / SETUP), validating():
        return Setup.model_validate_json((folder / SETUP).read_bytes())


def write_setup(folder: Path, setup: Setup) -> None:
    write_whole(folder / SETUP, setup.model_dump_json(indent=1))


def shelf() -> Path:
    return home() / "runs"


def saved_experiments() -> list[Path]:
    """Those in the home folder, the latest to be started first."""
    setups = sorted(shelf().glob(f"*/{SETUP}"), key=lambda path: -path.stat().st_mtime)
    return [path.parent for path in setups]


def peek(given: Given) -> Survey | None:
    """What a dataset's first records tell. None if it has still to be fetched."""
    if isinstance(given, str) and not is_file(given):
        return None
    with tempfile.TemporaryDirectory() as folder:
        return survey(Path(_keep(given, Path(folder))), _PEEK, sheet=True, name=str(given))


def new_experiment(setup: Setup, datasets: Sequence[Given], validation: Sequence[Given] = ()) -> Path:
    """Its folder on the shelf, which also holds what was uploaded."""
    folder = shelf() / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
    folder.mkdir(parents=True)
    kept = {
        name: tuple(_keep(given, folder / name / str(number)) for number, given in enumerate(files, 1))
        for name, files in (("datasets", datasets), ("validation", validation))
    }
    write_setup(folder, setup.model_copy(update=kept))
    return folder


def _keep(given: Given, folder: Path) -> str:
    if isinstance(given, str):
        return given
    folder.mkdir(parents=True, exist_ok=True)
    (path := folder / Path(given.name).name).write_bytes(given.content)
    return str(path)
