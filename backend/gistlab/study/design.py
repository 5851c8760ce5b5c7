"""From texts to tasks: which systems meet, in which order, and the practice item and attention checks."""

import random
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from gistlab.errors import InputError
from gistlab.study.definition import MAX_CHARACTERS, Definition, Item, Settings, Task, options_of
from gistlab.validation import validating

TUPLE_SIZE = 4
_COPIED_WORDS = 80


def design(items: Sequence[Item], settings: Settings, provenance: str = "") -> Definition:
    texts = (text for item in items for text in (*item.documents, *item.references, *item.summaries.values()))
    if sum(map(len, texts)) > MAX_CHARACTERS:
        raise InputError(f"A study holds up to {MAX_CHARACTERS:,} characters; take fewer documents.")
    chance = random.Random(settings.seed)
    with validating():
        tasks = list(_real_tasks(items, settings, chance))
        checks = min(settings.checks, len(tasks), settings.per_volunteer)
        models = chance.sample(tasks * 2 if checks == len(tasks) else tasks, checks + 1)
        practice, *planted = (_plant(task, items[task.item], settings, chance) for task in models)
        return Definition(
            settings=settings,
            items=tuple(_with_distinct_ids(items)),
            tasks=(*tasks, *planted),
            practice=practice,
            provenance=provenance,
        )


def rotated(options: Sequence[str], turns: int) -> tuple[str, ...]:
    turns %= len(options)
    return (*options[turns:], *options[:turns])


def balanced_tuples(systems: int, items: int, seed: int = 0) -> Iterator[tuple[int, list[int]]]:
    """For each item, the fewest 4-tuples that show every system.

    Each is the one that best evens out, in turn: the item's systems, the study's, and the study's pairs.
    """
    candidates = np.array(list(combinations(range(systems), min(systems, TUPLE_SIZE))))
    candidates = np.random.default_rng(seed).permutation(candidates)
    met = np.zeros((systems, systems), int)  # the diagonal counts appearances
    for item in range(items):
        here = np.zeros(systems, int)
        for _ in range(-(-systems // TUPLE_SIZE)):
            pairs = met[candidates[:, :, None], candidates[:, None, :]].sum((1, 2))
            chosen = candidates[
                np.lexsort((pairs, met.diagonal()[candidates].sum(1), here[candidates].sum(1)))[0]
            ]
            here[chosen] += 1
            met[np.ix_(chosen, chosen)] += 1
            yield item, chosen.tolist()


def _with_distinct_ids(items: Sequence[Item]) -> Iterator[Item]:
    """The statistics know a document by its id."""
    given, used = {item.id for item in items}, {""}
    for number, item in enumerate(items, 1):
        id = item.id
        while id in used or (id != item.id and id in given):
            id = f"{id} ({number})".strip()
        used.add(id)
        yield item.model_copy(update={"id": id})


def _real_tasks(items: Sequence[Item], settings: Settings, chance: random.Random) -> Iterator[Task]:
    if settings.kind == "main-document":
        for number, item in enumerate(items):
            options = options_of(item, settings)
            yield Task(item=number, options=tuple(chance.sample(options, len(options))))
        return
    systems = list(items[0].summaries)
    for turn, (number, chosen) in enumerate(balanced_tuples(len(systems), len(items), settings.seed)):
        if turn % len(chosen) == 0:  # Each block of tasks is a Latin square of a fresh order.
            ranks = chance.sample(range(len(systems)), len(systems))
        order = [systems[system] for system in sorted(chosen, key=ranks.__getitem__)]
        yield Task(item=number, options=rotated(order, turn))


def _plant(task: Task, item: Item, settings: Settings, chance: random.Random) -> Task:
    expected = chance.choice(task.options)
    if settings.kind == "best-worst":
        planted = spoil(item.summaries[expected], chance)
    else:
        planted = " ".join(item.documents[int(expected) - 1].split()[:_COPIED_WORDS])
    return task.model_copy(update={"expected": expected, "planted": planted})


def spoil(summary: str, chance: random.Random) -> str:
    """About as long, but with its words shuffled, and its first sentence of them said three times."""
    words = summary.split()
    chance.shuffle(words)
    repeated = words[: min(10, max(2, len(words) // 4))]
    sentence = " ".join(repeated).rstrip(".") + "."
    return " ".join([sentence] * 3 + words[3 * len(repeated) :])
