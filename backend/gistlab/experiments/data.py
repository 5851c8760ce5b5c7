"""A run's dataset: where it is, and what one pass over it tells."""

import gzip
import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from zlib import crc32

from gistlab.errors import InputError
from gistlab.experiments.setup import Setup
from gistlab.metrics.rouge import script_notes
from gistlab.saving import replacing
from gistlab.text.datasets import DATASET_SUFFIXES, BadRecord, Record, read_dataset
from gistlab.text.sentences import split_sentences
from gistlab.text.words import count_words

_SAMPLED = 20  # records, whose references are looked at closely
_SUMMARY_WORDS = 15  # less is a title, an address or a label
_NEARLY_ALL = 0.9


@dataclass
class Survey:
    digest: str = ""
    records: int = 0  # with the bad ones
    clusters: bool = False
    bad: int = 0
    summaries: Counter[str] = field(default_factory=Counter)  # by each name, the texts of a summary's length
    unsigned: dict[str, int] = field(default_factory=dict)  # a checksum, by each system that `digest` misses
    references: int = 0  # the records that have one
    reference_words: int = 0
    notes: dict[str, None] = field(default_factory=dict)

    @property
    def outputs(self) -> list[str]:
        """The names under which nearly every record has a summary."""
        least = _NEARLY_ALL * (self.records - self.bad)
        return [name for name, count in self.summaries.items() if count >= least]

    def left_out(self, systems: Collection[str]) -> Iterator[str]:
        """A note on the summaries that are neither among the `outputs` nor asked for, if there are any."""
        if names := ", ".join(name for name in self.summaries if name not in (*systems, *self.outputs)):
            yield f"Left out, as too few records have a summary there: {names}. Name one to add it."


def is_file(name: str) -> bool:
    """Otherwise it is for the `datasets` library: a name on the Hub, or a folder."""
    path = Path(name).expanduser()
    return path.is_file() or (not path.is_dir() and path.suffix.lower() in DATASET_SUFFIXES)


def absolute(name: str) -> str:
    """A local path as it can be found from any folder. A name on the Hub stays as it is."""
    path = Path(name).expanduser()
    return str(path.resolve()) if path.exists() else name


def short_names(names: Sequence[str]) -> list[str]:
    """A path's last part, with as many of its folders as tell it from the others. A Hub name stays whole."""
    paths = {Path(name).parts for name in names}

    def short(parts: tuple[str, ...]) -> str:
        ends = (parts[-size:] for size in range(1, len(parts)))
        own = (end for end in ends if all(other[-len(end) :] != end for other in paths - {parts}))
        return Path(*next(own, parts)).as_posix()

    return [short(Path(name).parts) if is_file(name) or Path(name).is_absolute() else name for name in names]


def locate(name: str, setup: Setup, folder: Path) -> Path:
    """The dataset as a file. What the `datasets` library gives is copied into `folder`, once."""
    if is_file(name):
        return Path(name).expanduser()
    wanted = hashlib.sha256(repr((name, setup.config, setup.split, setup.limit)).encode()).hexdigest()
    if not (path := folder / f"dataset-{wanted[:8]}.jsonl.gz").exists():
        with replacing(path) as partial, gzip.open(partial, "wt", encoding="utf-8", compresslevel=1) as file:
            file.writelines(json.dumps(row, default=str) + "\n" for row in _library_rows(name, setup))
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


def records(
    path: Path, limit: int | None, sheet: bool, name: str | None = None
) -> Iterator[tuple[int, Record | BadRecord]]:
    """Each with its number, from 0."""
    return enumerate(islice(read_dataset(path, sheet, name), limit))


def digest(record: Record) -> str:
    """Saved runs hold these, so it is of the summaries as they are written. A `Survey` signs the rest."""
    written = {
        name: text for name, text in {**record.summaries, **record.written}.items() if text is not None
    }
    content = record.id, record.documents, record.references, sorted(written.items())
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def survey(path: Path, limit: int | None, sheet: bool = False, name: str | None = None) -> Survey:
    found, whole, first_error = Survey(), hashlib.sha256(), ""
    for number, record in records(path, limit, sheet, name):
        found.records += 1
        if isinstance(record, BadRecord):
            found.bad, first_error = found.bad + 1, first_error or record.error
            whole.update(b"bad")
            continue
        whole.update(digest(record).encode())
        for system in record.written:
            read = json.dumps([number, record.summaries.get(system)]).encode()
            found.unsigned[system] = crc32(read, found.unsigned.get(system, 0))
        found.notes |= dict.fromkeys(record.notes)
        found.clusters |= len(record.documents) > 1
        for name, text in record.summaries.items():
            found.summaries[name] += count_words(text) >= _SUMMARY_WORDS
        if record.references:
            found.references += 1
            found.reference_words += count_words(record.references[0])
            if number < _SAMPLED:
                found.notes |= dict.fromkeys(_notes(record.references[0]))
    if found.bad == found.records:
        raise InputError(first_error)
    found.digest = whole.hexdigest()
    return found


def _notes(reference: str) -> Iterator[str]:
    yield from script_notes([reference])
    if "\n" not in reference.strip() and len(split_sentences(reference)) > 2:
        yield (
            "ROUGE-Lsum takes a line for a sentence. Some references are not divided into lines, "
            "so it is lower than in papers that divide them."
        )
