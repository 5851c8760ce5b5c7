"""One run of `gistlab train views` or `gistlab train 3m`: its data, its model and the loop."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from gistlab.engine.model import Model, load_model
from gistlab.text.datasets import Record
from gistlab.training import loop, three_m, views
from gistlab.training.backbone import LEARNING_RATES, Weights
from gistlab.training.corpus import Corpus, hold_out


@dataclass(frozen=True)
class Task:
    settings: object  # all that sets it apart, for the signature
    learning_rate: float
    examples: Callable[[Model], Callable[[Record], list[Any]]]
    trainee: Callable[[Model], loop.Trainee]


def views_task(weights: Weights) -> Task:
    return Task(
        weights, LEARNING_RATES[weights], views.Examples, lambda model: views.ViewsTrainee(model, weights)
    )


def three_m_task(recipe: three_m.Recipe) -> Task:
    return Task(
        recipe,
        LEARNING_RATES[recipe.weights],
        lambda model: three_m.Examples(model, recipe),
        lambda m: three_m.ThreeMTrainee(m, recipe),
    )


class Run:
    def __init__(
        self, task: Task, model: str, datasets: Sequence[Path], limit: int | None, seed: int
    ) -> None:
        self.accelerator, self.corpus = loop.start(), Corpus(limit)
        with self.accelerator.main_process_first():  # which downloads for the others
            backbone = load_model(model)
        examples_of = task.examples(backbone)
        records = [record for path in datasets for record in self.corpus.read(path, examples_of)]
        self.examples, self.validation = hold_out(records, seed)
        torch.manual_seed(seed)
        self.trainee = task.trainee(backbone)
        facts = task.settings, model, len(self.examples), self.validation
        self.signature = hashlib.sha256(repr(facts).encode()).hexdigest()

    def fit(
        self, schedule: loop.Schedule, folder: Path, stopping: Callable[[], bool] = lambda: False
    ) -> Iterator[loop.Progress]:
        parts = self.accelerator, self.trainee, self.examples, self.validation
        return loop.fit(*parts, schedule, folder, self.signature, stopping)
