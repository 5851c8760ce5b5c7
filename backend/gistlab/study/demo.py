"""A study of the samples, which needs no model."""

from pathlib import Path

from gistlab.study.definition import Definition, Settings
from gistlab.study.design import design
from gistlab.study.materials import REFERENCE, Recipe, add_summaries, make_items
from gistlab.text.datasets import Record
from gistlab.text.files import read_file


def demo_study(samples: Path) -> Definition:
    records = []
    for path in sorted(samples.glob("*.txt")):
        if (reference := path.with_suffix(".reference.txt")).exists():
            records.append(Record(path.stem, (read_file(path),), (read_file(reference),)))
    recipe = Recipe(add=("extractive", "lead", REFERENCE), budget=180)
    *_, (_, items) = add_summaries(make_items(records, recipe), recipe)
    settings = Settings(name="Demo on the model-written samples", checks=1)
    return design(items, settings, f"{recipe.provenance()} The documents and references are model-written.")
