"""Small studies and simulated volunteers, for the tests and the benchmarks."""

import random

from gistlab.study.definition import Item, Settings
from gistlab.study.design import design
from gistlab.study.visit import Visit

SYSTEMS = ("aardvark-net", "bison-net", "cobra-net", "dingo-net")


def summary(item, rank):
    """Its text says how good it is, so that a volunteer can judge from the screen alone."""
    return f"This is a summary of grade {rank} about event {item}.\nIt has a second sentence too."


def made_study(items=4, systems=SYSTEMS, **settings):
    made = [
        Item(
            id=f"d{item}",
            documents=(f"The source tells of event {item} at length.",),
            references=(summary(item, 0) + " It is the reference.",),
            summaries={name: summary(item, rank) for rank, name in enumerate(systems)},
        )
        for item in range(items)
    ]
    return design(made, Settings(**settings))


def by_grade(texts):
    """The places of the best and the worst. A spoiled text is worse than any."""
    grades = [int(t.split()[6]) if t.startswith("This is a summary of grade") else 99 for t in texts]
    return [grades.index(min(grades)), grades.index(max(grades))]


def answer(visit, screen, judge=by_grade, **more):
    choices = [judge(screen.options) for _ in visit.definition.settings.criteria]
    kind = "practise" if screen.name == "practice" else "answer"
    return visit.act({"kind": kind, "ticket": screen.ticket, "choices": choices} | more)


def join(store, study, cookie, prolific_id=""):
    """A volunteer who is past the practice item."""
    visit = Visit(store, study, cookie, prolific_id)
    visit.act({"kind": "consent"})
    answer(visit, visit.act({"kind": "begin"}))
    return visit


def finish(visit, judge=by_grade, **more):
    screen = visit.resume()
    while screen.name == "task":
        screen = answer(visit, screen, judge, **more)
    return screen


def guessing(seed):
    chance = random.Random(seed)
    return lambda texts: chance.sample(range(len(texts)), 2)


def stored(store, study):
    """The answers that the store holds, checks among them."""
    return [a for v in store.archive(study.id).volunteers for a in v.assignments if a.choices]
