"""How the time to read and score a study grows with its answers, which are simulated.

An answer is one screen: the best and worst of four summaries, on five criteria. So it is five exported rows.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

import numpy as np

from gistlab.study.archive import Archive, Volunteer
from gistlab.study.definition import CRITERIA, Item, Settings
from gistlab.study.design import design, rotated
from gistlab.study.export import export
from gistlab.study.results import Results
from gistlab.study.scoring import score_best_worst
from gistlab.study.store import Store

SAMPLE = Path(__file__).parents[1] / "assets/samples/street-trees.txt"
QUALITY = {"system-a": 0.6, "system-b": 0.2, "system-c": 0.0, "system-d": -0.6}
PER_VOLUNTEER, MOST_ITEMS = 20, 500


def simulated_study(database_url, answers):
    """Adds a closed study with about so many answers to that store, and returns its id."""
    people = max(1, round(answers / PER_VOLUNTEER))
    count = min(MOST_ITEMS, max(PER_VOLUNTEER, answers // 5))
    settings = Settings(name="Simulated answers", checks=0, judgements=-(-people * PER_VOLUNTEER // count))
    definition, chance, volunteers = design(list(_items(count)), settings), np.random.default_rng(0), []
    for number in range(people):
        turns = [divmod(number * PER_VOLUNTEER + place, count) for place in range(PER_VOLUNTEER)]
        shown = [rotated(definition.tasks[task].options, lap) for lap, task in turns]
        quality = np.array([[QUALITY[name] for name in names] for names in shown])[:, None]
        ranks = (quality + chance.normal(size=(PER_VOLUNTEER, len(CRITERIA), len(QUALITY)))).argsort()
        given = [
            {"position": place + 1, "task": turns[place][1], "is_check": False, "shown": shown[place]}
            | {"leased": 60.0 * place, "answered": 60.0 * place + 50, "choices": choices, "comment": ""}
            for place, choices in enumerate(ranks[..., [-1, 0]].tolist())
        ]
        volunteers.append(
            Volunteer(
                number=number + 1, prolific_id="", consented=0, stage="done", excluded="", assignments=given
            )
        )
    archive = Archive(state="closed", joined=people, definition=definition, volunteers=volunteers)
    return Store(database_url).restore(archive).id


def _items(count):
    chance, source = random.Random(0), SAMPLE.read_text(encoding="utf-8")
    sentences = [f"{sentence}." for sentence in " ".join(source.split()).split(". ")]
    for number in range(count):
        reference, *texts = (" ".join(chance.sample(sentences, 8)) for _ in range(1 + len(QUALITY)))
        summaries = dict(zip(QUALITY, texts, strict=True))
        yield Item(id=str(number), documents=(source,), references=(reference,), summaries=summaries)


def measure(answers, folder):
    def timed(what, work):
        start, result = time.process_time(), work()
        print(f"{answers:>8,} answers  {time.process_time() - start:7.3f} s  {what}", flush=True)
        return result

    store = Store(url := f"sqlite:///{folder / 'studies.sqlite'}")
    id = timed("simulate and store", lambda: simulated_study(url, answers))
    results = timed("read from the store", lambda: Results(store.archive(id)))
    for part in ("scores", "reliability", "position_bias", "volunteers", "rouge_agreement"):
        timed(part.replace("_", " "), lambda part=part: getattr(results, part))
    (file := folder / "answers.csv").write_bytes(timed("export as CSV", lambda: export(results, "answers")))
    timed("score that file", lambda: score_best_worst(file))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=int, nargs="*", default=[100, 10_000, 100_000])
    with tempfile.TemporaryDirectory() as scratch:
        print("Processor time. The first size includes imports.")
        for size in parser.parse_args().answers:
            measure(size, Path(scratch))
