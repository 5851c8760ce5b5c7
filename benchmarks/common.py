"""What the benchmarks share. Each takes the folder of the corpora from GISTLAB_TEST_DATA."""

import os
from itertools import islice
from pathlib import Path

from gistlab.text.datasets import read_dataset


def records(name, limit=None):
    """Such as `records("long/pubmed_test")`."""
    return list(islice(read_dataset(Path(os.environ["GISTLAB_TEST_DATA"]) / f"{name}.jsonl.gz"), limit))


def row(*cells):
    """A line of a Markdown table."""
    print(
        "| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |",
        flush=True,
    )
