"""Trains the predictor without each corpus in turn, and compares it with `consensus` on that corpus."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from common import records, row

import gistlab
from gistlab.training.guidance import Example, Recipe, train_predictor

# For each corpus: what is trained on, what is scored, and the budget.
CORPORA = {
    "PubMed": ("long/pubmed_train", "long/pubmed_test", 205),
    "arXiv": ("long/arxiv_train", "long/arxiv_test", 165),
    "eLife": ("long/elife_train", "long/elife_test", 200),
    "ACL": ("long/acl_train", "long/acl_train", 110),
    "Multi-News": ("clusters/multinews_500_train", "clusters/multinews_full_test", 260),
    "NeuS": ("clusters/neus_train", "clusters/neus_test", 70),
    "GovReport": (None, "long/govreport_test", 260),
}


def pairs(name, limit):
    return [("\n\n".join(record.documents), record.references[0]) for record in records(name, limit)]


def scores(dataset, budget, **options):
    results = [
        gistlab.summarize(text, budget, reference=gold, model="none", **options).rouge
        for text, gold in dataset
    ]
    return 100 * np.mean([(result.rouge1.f1, result.rouge2.f1) for result in results], 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--members", type=int, default=1, help="fewer than the shipped predictor's, for time")
    parser.add_argument("corpora", nargs="*", default=list(CORPORA))
    arguments = parser.parse_args()
    recipe = Recipe(members=arguments.members)
    examples = {
        name: [Example.of(record) for record in records(train, 1000)]
        for name, (train, _, _) in CORPORA.items()
        if train
    }
    row("Left out", "Documents", "Budget", "Predicted R-1", "R-2", "Consensus R-1", "R-2")
    for name in arguments.corpora:
        train, test, budget = CORPORA[name]
        with tempfile.TemporaryDirectory() as folder:
            train_predictor([corpus for other, corpus in examples.items() if other != name], recipe).save(
                Path(folder)
            )
            dataset = pairs(test, 100 if test == train else None)  # ACL has no test set of its own
            row(
                name,
                len(dataset),
                budget,
                *scores(dataset, budget, predictor=Path(folder)),
                *scores(dataset, budget, guidance="consensus"),
            )


if __name__ == "__main__":
    main()
