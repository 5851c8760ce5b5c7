"""A run's dataset: where it is, and what one pass over it tells."""

import gzip
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from gistlab.errors import InputError
from gistlab.experiments.setup import Setup
from gistlab.metrics.rouge import blind_spot
from gistlab.text.datasets import DATASET_SUFFIXES, BadRecord, Record, read_dataset
from gistlab.text.sentences import split_sentences
from gistlab.text.words import count_words

_SAMPLED = 20  # records, whose references are looked at closely


@dataclass
class Survey:
    digest: str = ""
    records: int = 0  # with the bad ones
    clusters: bool = False
    summaries: dict[str, None] = field(default_factory=dict)  # the systems' names, in order
    references: int = 0  # the records that have one
    reference_words: int = 0
    notes: dict[str, None] = field(default_factory=dict)


def is_file(name: str) -> bool:
    """Otherwise it is for the `datasets` library: a name on the Hub, or a folder."""
    path = Path(name).expanduser()
    return path.is_file() or (not path.is_dir() and path.suffix.lower() in DATASET_SUFFIXES)


def absolute(name: str) -> str:
    """A local path as it can be found from any folder. A name on the Hub stays as it is."""
    path = Path(name).expanduser()
    return str(path.resolve()) if path.exists() else name


def locate(name: str, setup: Setup, folder: Path) -> Path:
    """The dataset as a file. What the `datasets` library gives is copied into `folder`, once."""
    if is_file(name):
        return Path(name).expanduser()
    wanted = hashlib.sha256(repr((name, setup.config, setup.split, setup.limit)).encode()).hexdigest()
    if not (path := folder / f"dataset-{wanted[:8]}.jsonl.gz").exists():
        partial = path.with_suffix(".partial")
        with gzip.open(partial, "wt", encoding="utf-8", compresslevel=1) as file:
            file.writelines(json.dumps(row, default=str) + "\n" for row in _library_rows(name, setup))
        partial.replace(path)
    return path


def _library_rows(name: str, setup: Setup) -> Iterator[object]:
    try:
        import datasets
    except ImportError as error:
        raise InputError(
            f'There is no dataset file {name}; to read one from the Hub, pip install "gistlab[datasets]".'
        ) from error
    datasets.disable_progress_bars()
    try:
        yield from islice(
            datasets.load_dataset(name, setup.config, split=setup.split, streaming=True), setup.limit
        )
    except Exception as error:  # the library raises its own, the Hub client's and Arrow's
        reason = " ".join(str(error).split())[:300].rstrip(".")
        raise InputError(f"Cannot read {name} as a file, a folder or a Hub dataset: {reason}.") from error


def records(path: Path, limit: int | None, sheet: bool) -> Iterator[tuple[int, Record | BadRecord]]:
    """Each with its number, from 0."""
    return enumerate(islice(read_dataset(path, sheet), limit))


def digest(record: Record) -> str:
    content = record.id, record.documents, record.references, sorted(record.summaries.items())
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def survey(path: Path, limit: int | None, sheet: bool = False) -> Survey:
    found, whole, errors, first_error = Survey(), hashlib.sha256(), 0, ""
    for number, record in records(path, limit, sheet):
        found.records += 1
        if isinstance(record, BadRecord):
            errors, first_error = errors + 1, first_error or record.error
            whole.update(b"bad")
            continue
        whole.update(digest(record).encode())
        found.clusters |= len(record.documents) > 1
        found.summaries |= dict.fromkeys(record.summaries)
        if record.references:
            found.references += 1
            found.reference_words += count_words(record.references[0])
            if number < _SAMPLED:
                found.notes |= dict.fromkeys(_notes(record.references[0]))
    if errors == found.records:
        raise InputError(first_error)
    found.digest = whole.hexdigest()
    return found


def _notes(reference: str) -> Iterator[str]:
    if warning := blind_spot(reference):
        yield warning
    if "\n" not in reference.strip() and len(split_sentences(reference)) > 2:
        yield (
            "ROUGE-Lsum takes a line for a sentence. Some references are not divided into lines, "
            "so it is lower than in papers that divide them."
        )
