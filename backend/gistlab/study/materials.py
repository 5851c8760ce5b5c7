"""A study's texts: read from a dataset or a sheet and checked, then joined by gistlab's own summaries."""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from gistlab.errors import InputError
from gistlab.factorsum.options import MAX_BUDGET, NO_MODEL
from gistlab.settings import DEFAULT_MODEL
from gistlab.study.columns import doubtful_columns, is_prose, systems_in
from gistlab.study.definition import LETTERS, MAX_CHARACTERS, MAX_ITEMS, MAX_SYSTEMS, Item, Kind, tidy
from gistlab.systems import SYSTEMS
from gistlab.systems.names import Named, parse_system, variants
from gistlab.systems.subject import Subject
from gistlab.text.datasets import BadRecord, Record, read_dataset
from gistlab.text.formats import FORMATS, suffix_of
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
    keep: tuple[str, ...] = ()  # columns that are systems, though they look like something else

    @property
    def own(self) -> tuple[str, ...]:
        """Blend also runs with no model, and its name then says so."""
        names = self.add or (("3m",) if self.kind == "main-document" else ())
        plain = {"blend": f"blend:model={NO_MODEL}"} if self.model == NO_MODEL else {}
        return tuple(dict.fromkeys(plain.get(name, name) for name in names))

    def systems(self, main: int | None = None) -> dict[str, Named]:
        defaults = {"model": self.model, "seed": self.seed, "main": main or "auto"}
        return {name: parse_system(name, **defaults) for name in self.own if name != REFERENCE}

    def models(self, summaries: Collection[str] = ()) -> list[str]:
        """An advisor that is one of the file's `summaries` is no model."""
        return sorted({model for named in self.systems().values() for model in named.models(summaries)})

    def provenance(self, summaries: Collection[str] = ()) -> str:
        """For the methods paragraph."""
        if not (systems := self.systems()):
            return ""
        models = " and ".join(f"the model {name}" for name in self.models(summaries)) or "no language model"
        budget = f"a budget of {self.budget} words" if self.budget else "the default budget"
        text = f"gistlab wrote the summaries of {', '.join(systems)}, with {models} and {budget}."
        if helped := [name for name, named in systems.items() if named.settings.uses_reference]:
            text += f" The reference was used by {', '.join(helped)}."
        return text


def offered_systems(kind: Kind) -> list[str]:
    if kind == "main-document":
        return [name for name, system in SYSTEMS.items() if system.follows_main]
    return [*SYSTEMS, REFERENCE, *(name for name in variants() if name not in SYSTEMS)]


def is_sheet(path: Path) -> bool:
    return suffix_of(path) in FORMATS and FORMATS[suffix_of(path)].is_table


def read_records(path: Path, limit: int | None = None, name: str | None = None) -> list[Record]:
    records, problems, size = [], [], 0
    for number, record in enumerate(islice(read_dataset(path, sheet=True, name=name), limit), 1):
        if isinstance(record, BadRecord):
            problems.append(record.error)
        else:
            records.append(record)
            size += sum(map(len, (*record.documents, *record.references, *record.summaries.values())))
        if number > MAX_ITEMS or size > MAX_CHARACTERS:
            raise InputError(
                f"{name or path} is too large for a study, which holds up to {MAX_ITEMS:,} items and "
                f"{MAX_CHARACTERS:,} characters; set a limit to take its first records."
            )
    _refuse(problems)
    return records


def make_items(records: Sequence[Record], recipe: Recipe, sheet: bool = False) -> list[Item]:
    """The items, as yet without gistlab's summaries. InputError lists what is wrong, row by row.

    In a `sheet`, nothing but its looks says that a column is a system's.
    """
    kept = _kept_systems(systems_in(records), recipe)
    _refuse(list(_problems(records, kept, recipe, sheet)))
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
    """What to tell the researcher of fields that were not read, and of records that gave no item."""
    made = {item.id for item in items}
    places = [record.place for record in records if tidy(record.id) not in made]
    notes = dict.fromkeys(note for record in records for note in record.notes)
    lost = [f"Left out {place}: fewer than two of its documents could be the main one." for place in places]
    return [*notes, *_shortened(lost)]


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
        summaries, systems = dict(item.summaries), recipe.systems(item.main)
        subject = Subject(item.documents, item.references, item.summaries)
        for number, name in enumerate(recipe.own):
            yield (len(finished) + number / len(recipe.own)) / len(items), []
            try:
                summaries[name] = _write(systems.get(name), subject, recipe.budget)
            except InputError as error:
                raise InputError(f"{name} cannot summarize the record with id {item.id}: {error}") from error
        finished.append(item.model_copy(update={"summaries": summaries}))
    yield 1.0, finished


def _write(named: Named | None, subject: Subject, budget: int | None) -> str:
    if named is None:
        return subject.reference
    if not (summary := named.system.writer(subject, named.settings)(budget or subject.default_budget)):
        raise InputError("No sentence fits the budget.")
    return summary


def _kept_systems(present: Collection[str], recipe: Recipe) -> list[str]:
    for name in recipe.own:
        if name in present and name not in recipe.without and recipe.kind == "best-worst":
            raise InputError(f'The file already has summaries by "{name}", and they are included.')
    if unknown := [name for name in (*recipe.without, *recipe.keep) if name not in present]:
        raise InputError(f'The file has no system or column "{unknown[0]}"; it has {", ".join(present)}.')
    if recipe.budget is not None and not 1 <= recipe.budget <= MAX_BUDGET:
        raise InputError(f"A budget is from 1 to {MAX_BUDGET:,} words.")
    systems = recipe.systems(main=1)
    kept = [name for name in present if name not in recipe.without] * (recipe.kind == "best-worst")
    for name, named in systems.items():
        if lost := set(named.models()) & set(present) - set(kept):
            raise InputError(f"{name} needs the summaries by {min(lost)}, which this study leaves out.")
    if recipe.kind == "main-document":
        first = systems.get(recipe.own[0])
        if len(recipe.own) > 1 or not (first and first.system.follows_main) or _chooses_main(recipe):
            raise InputError(
                "Main-document identification takes one system, and chooses the main document for it: "
                f"{' or '.join(offered_systems(recipe.kind))}."
            )
    elif not 2 <= (count := len(kept) + len(recipe.own)) <= MAX_SYSTEMS:
        raise InputError(
            f"A study compares 2 to {MAX_SYSTEMS} systems, and this one has {count}; give a column or a key "
            f"of summaries for each, or add some of gistlab's: {', '.join([*SYSTEMS, REFERENCE])}."
        )
    return kept


def _chooses_main(recipe: Recipe) -> bool:
    return any(named.settings.main != main for main in (1, 2) for named in recipe.systems(main).values())


def _problems(records: Sequence[Record], systems: list[str], recipe: Recipe, sheet: bool) -> Iterator[str]:
    filled = Counter(name for record in records for name, text in record.summaries.items() if is_prose(text))
    strangers = [name for name in systems if 2 * filled[name] < len(records) or not name.strip()]
    doubts = doubtful_columns(records) if sheet else {}
    for name in systems:
        where = next((record for record in records if record.summaries.get(name)), records[0]).place
        if name in strangers:
            yield (
                f'Unknown column "{name}" in {where}: a system has a name, and a summary in every record, '
                f"and this has {filled[name]} of {len(records)}; mend it or leave it out."
            )
        elif name in doubts and name not in recipe.keep:
            yield (
                f'Unknown column "{name}" in {where}: {doubts[name]}; leave it out with --without, '
                "or make it a system with --keep."
            )
    referenced = REFERENCE in recipe.own or any(n.settings.uses_reference for n in recipe.systems().values())
    first: dict[str, Record] = {}
    for record in records:
        if first.setdefault(record.id, record) is not record:
            yield f'Duplicate id "{record.id}" in {record.place}: {first[record.id].place} has it too.'
        for name in systems:
            if name not in strangers and not is_prose(record.summaries.get(name, "")):
                yield f'Missing summary by "{name}" in {record.place}.'
        if referenced and not record.references:
            yield f"Missing reference in {record.place}."
        if recipe.kind == "main-document" and len(record.documents) > len(LETTERS):
            count = len(record.documents)
            yield f"A cluster has up to {len(LETTERS)} documents, and {record.place} has {count}."


def _refuse(problems: list[str]) -> None:
    if problems:
        raise InputError("\n".join(_shortened(problems)))


def _shortened(lines: list[str]) -> list[str]:
    more = [f"There are {len(lines) - _PROBLEMS_SHOWN} more."] * (len(lines) > _PROBLEMS_SHOWN)
    return lines[:_PROBLEMS_SHOWN] + more
