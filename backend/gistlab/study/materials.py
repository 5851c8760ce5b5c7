"""A study's texts: read from a dataset or a sheet and checked, then joined by gistlab's own summaries."""

import random
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from gistlab.errors import InputError
from gistlab.factorsum.options import NO_MODEL
from gistlab.settings import DEFAULT_MODEL
from gistlab.study.definition import LETTERS, MAX_CHARACTERS, MAX_ITEMS, MAX_SYSTEMS, Item, Kind, tidy
from gistlab.systems import SYSTEMS, Request
from gistlab.text.datasets import BadRecord, Record, read_dataset
from gistlab.three_m.cluster import Cluster
from gistlab.three_m.main_document import eligible

REFERENCE = "reference"  # The dataset's reference can be judged as one more system.
_PROBLEMS_SHOWN = 10


@dataclass(frozen=True)
class Recipe:
    """Which summaries a study compares."""

    kind: Kind = "best-worst"
    add: tuple[str, ...] = ()  # gistlab's systems
    without: tuple[str, ...] = ()  # the file's systems or columns
    budget: int | None = None
    model: str = DEFAULT_MODEL
    seed: int = 0

    @property
    def own(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.add)) or (("3m",) if self.kind == "main-document" else ())

    @property
    def needs_model(self) -> bool:
        return self.model != NO_MODEL and any(SYSTEMS[n].uses_model for n in self.own if n in SYSTEMS)

    def __str__(self) -> str:
        """For the methods paragraph."""
        if not (written := [name for name in self.own if name != REFERENCE]):
            return ""
        model = f"the model {self.model}" if self.needs_model else "no language model"
        budget = f"a budget of {self.budget} words" if self.budget else "the default budget"
        return f"gistlab wrote the summaries of {', '.join(written)}, with {model} and {budget}."


def offered_systems(kind: Kind) -> list[str]:
    if kind == "main-document":
        return [name for name, system in SYSTEMS.items() if system.follows_main]
    return [*SYSTEMS, REFERENCE]


def read_records(path: Path, limit: int | None = None) -> list[Record]:
    records, problems, size = [], [], 0
    for number, record in enumerate(islice(read_dataset(path, sheet=True), limit), 1):
        if isinstance(record, BadRecord):
            problems.append(record.error)
        else:
            records.append(record)
            size += sum(map(len, (*record.documents, *record.references, *record.summaries.values())))
        if number > MAX_ITEMS or size > MAX_CHARACTERS:
            raise InputError(
                f"{path} is too large for a study, which holds up to {MAX_ITEMS:,} items and "
                f"{MAX_CHARACTERS:,} characters; set a limit to take its first records."
            )
    _refuse(problems)
    return records


def systems_in(records: Sequence[Record]) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in record.summaries))


def make_items(records: Sequence[Record], recipe: Recipe) -> list[Item]:
    """The items, as yet without gistlab's summaries. InputError lists what is wrong, row by row."""
    kept = _kept_systems(systems_in(records), recipe)
    _refuse(list(_problems(records, kept, recipe)))
    if recipe.kind == "main-document":
        records = _with_rival_documents(records)
    chance = random.Random(recipe.seed)
    return [
        Item(
            id=tidy(record.id),
            documents=record.documents,
            references=record.references,
            summaries={tidy(name): record.summaries[name] for name in kept},
            main=chance.randint(1, len(record.documents)) if recipe.kind == "main-document" else None,
        )
        for record in records
    ]


def left_out(records: Sequence[Record], items: Sequence[Item]) -> list[str]:
    """What to tell the researcher of records that gave no item."""
    made = {item.id for item in items}
    places = [record.place for record in records if tidy(record.id) not in made]
    return _shortened(
        [f"Left out {place}: fewer than two of its documents could be the main one." for place in places]
    )


def _with_rival_documents(records: Sequence[Record]) -> list[Record]:
    """An empty, repeated or boilerplate document is neither a right answer nor a fair wrong one."""
    kept = []
    for record in records:
        with suppress(InputError):  # no document has a story
            documents = tuple(record.documents[d] for d in eligible(Cluster(record.documents)))
            if len(documents) > 1:
                kept.append(replace(record, documents=documents))
    if not kept:
        raise InputError("Main-document identification needs clusters of two or more different reports.")
    return kept


def add_summaries(items: Sequence[Item], recipe: Recipe) -> Iterator[tuple[float, list[Item]]]:
    """Yields the share that is done, and at last the finished items as well."""
    finished: list[Item] = []
    for item in items:
        summaries = dict(item.summaries)
        for number, name in enumerate(recipe.own):
            yield (len(finished) + number / len(recipe.own)) / len(items), []
            summaries[name] = _write(name, item, recipe)
        finished.append(item.model_copy(update={"summaries": summaries}))
    yield 1.0, finished


def _write(name: str, item: Item, recipe: Recipe) -> str:
    if name == REFERENCE:
        return item.references[0]
    try:
        request = Request(item.documents, recipe.budget, recipe.model, recipe.seed, item.main)
        if not (summary := SYSTEMS[name].write(request)):
            raise InputError("No sentence fits the budget.")
    except InputError as error:
        raise InputError(f"{name} cannot summarize the record with id {item.id}: {error}") from error
    return summary


def _kept_systems(present: Collection[str], recipe: Recipe) -> list[str]:
    offered = offered_systems(recipe.kind)
    for name in recipe.own:
        if name not in offered and name not in present:
            raise InputError(f'"{name}" is no system for this study; gistlab has {", ".join(offered)}.')
        if name in present and name not in recipe.without and recipe.kind == "best-worst":
            raise InputError(f'The file already has summaries by "{name}", and they are included.')
    if unknown := [name for name in recipe.without if name not in present]:
        raise InputError(f'The file has no system or column "{unknown[0]}"; it has {", ".join(present)}.')
    if recipe.model == NO_MODEL and (named := {"factorsum", "factorsum-paper"} & set(recipe.own)):
        raise InputError(f"{min(named)} needs a model; without one, the system is named extractive.")
    if recipe.kind == "main-document":
        if len(recipe.own) > 1 or recipe.own[0] not in offered:
            raise InputError(f"Main-document identification takes one system: {' or '.join(offered)}.")
        return []
    kept = [name for name in present if name not in recipe.without]
    if not 2 <= (count := len(kept) + len(recipe.own)) <= MAX_SYSTEMS:
        raise InputError(
            f"A study compares 2 to {MAX_SYSTEMS} systems, and this one has {count}; give a column "
            f"or a key of summaries for each, or add some of gistlab's: {', '.join(offered)}."
        )
    return kept


def _problems(records: Sequence[Record], systems: list[str], recipe: Recipe) -> Iterator[str]:
    filled = Counter(name for record in records for name, text in record.summaries.items() if _is_prose(text))
    strangers = [name for name in systems if 2 * filled[name] < len(records) or not name.strip()]
    for name in strangers:
        where = next((record for record in records if record.summaries.get(name)), records[0]).place
        yield (
            f'Unknown column "{name}" in {where}: a system has a name, and a summary in every record, '
            f"and this has {filled[name]} of {len(records)}; mend it or leave it out."
        )
    first: dict[str, Record] = {}
    for record in records:
        if first.setdefault(record.id, record) is not record:
            yield f'Duplicate id "{record.id}" in {record.place}: {first[record.id].place} has it too.'
        for name in systems:
            if name not in strangers and not _is_prose(record.summaries.get(name, "")):
                yield f'Missing summary by "{name}" in {record.place}.'
        if REFERENCE in recipe.own and not record.references:
            yield f"Missing reference in {record.place}."
        if recipe.kind == "main-document" and len(record.documents) > len(LETTERS):
            count = len(record.documents)
            yield f"A cluster has up to {len(LETTERS)} documents, and {record.place} has {count}."


def _is_prose(text: str) -> bool:
    """Not blank, a number, a date, or one short word, such as #N/A or a remark."""
    one_word = re.fullmatch(r"[!-~]{0,20}", text.strip())
    return not one_word and any(map(str.isalpha, text))


def _refuse(problems: list[str]) -> None:
    if problems:
        raise InputError("\n".join(_shortened(problems)))


def _shortened(lines: list[str]) -> list[str]:
    more = [f"There are {len(lines) - _PROBLEMS_SHOWN} more."] * (len(lines) > _PROBLEMS_SHOWN)
    return lines[:_PROBLEMS_SHOWN] + more
