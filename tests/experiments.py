"""Small datasets for the tests of experiments. All of their text is model-written."""

import csv
import json

from clusters import FERRY, REFERENCE, retellings
from conftest import SAMPLES

from gistlab.experiments.runner import evaluate
from gistlab.experiments.setup import make_setup
from gistlab.text.sentences import split_sentences


def documents(number, sentences=14):
    """Stretches of one article. Each has a reference, and summaries by two made-up systems."""
    article = [s for s in split_sentences((SAMPLES / "street-trees.txt").read_text("utf-8")) if len(s) > 60]
    reference = split_sentences((SAMPLES / "street-trees.reference.txt").read_text("utf-8"))
    stretches = ((article * 2)[5 * n % len(article) :][:sentences] for n in range(number))
    return [
        {
            "id": f"d{n}",
            "document": " ".join(text),
            "reference": "\n".join(reference[n % 3 :][:3]),
            "summaries": {"ours": " ".join(text[1:3]), "theirs": " ".join(text[-3:])},
        }
        for n, text in enumerate(stretches)
    ]


def clusters():
    return [
        {"id": "c0", "documents": FERRY, "reference": REFERENCE},
        {"id": "c1", "documents": retellings(2), "reference": REFERENCE},
    ]


def dataset(folder, records, name="data.jsonl"):
    """A string among the records is written as it is."""
    lines = (record if isinstance(record, str) else json.dumps(record) for record in records)
    (folder / name).write_text("\n".join(lines) + "\n", "utf-8")
    return str(folder / name)


def run_on(folder, records, **fields):
    (run,) = evaluate(make_setup(datasets=[dataset(folder, records)], **fields), folder / "out")
    return run


def json_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
