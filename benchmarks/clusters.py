"""ROUGE on whole Multi-News clusters at 260 words: Blend, 3M, its ablations and their baselines."""

import argparse
from dataclasses import replace
from functools import cache

import numpy as np
from common import difference, heading, records, row

from gistlab.metrics.rouge import rouge
from gistlab.settings import DEFAULT_MODEL
from gistlab.three_m.blend import Blend
from gistlab.three_m.design import ABLATIONS
from gistlab.three_m.main_document import choose_main
from gistlab.three_m.options import DEFAULT_BUDGET, ClusterOptions
from gistlab.three_m.reading import ClusterReading
from gistlab.three_m.summary import compose
from gistlab.three_m.writing import Writing, write

BLEND, ALONE = ClusterOptions(), ClusterOptions(method="3m")
SYSTEMS = {
    "headline": {
        "3M alone, auto": ALONE,
        "3M alone, oracle": replace(ALONE, main="oracle"),
        "Blend, auto": BLEND,
        "Blend, oracle": replace(BLEND, main="oracle"),
        "Blend, auto, weight 0": replace(BLEND, weight=0),
    },
    "ablations": {
        "3M alone, auto": ALONE,
        **{name: replace(ALONE, ablation=name) for name in ABLATIONS},
        "random main document": replace(ALONE, main="random"),
    },
    "paper": {"3M alone, auto": ALONE, "--paper": replace(ALONE, paper=True)},
    "extractive": {"Blend, auto, --model none": replace(BLEND, model="none")},
}


@cache
def reading_of(documents):
    return ClusterReading(documents)


def written(record, main, options):
    """3M's summary. The home folder keeps it, so the tables and benchmarks share it."""
    if options.model == "none":
        return Writing()
    *_, writing = write(reading_of(record.documents), main, DEFAULT_BUDGET, options)
    return writing


def summary(record, options):
    reading = reading_of(record.documents)
    main = choose_main(reading, options.main, record.references[0]).document
    chosen = compose(reading, main, written(record, main, options), options, DEFAULT_BUDGET)
    return "\n".join(candidate.text for candidate in chosen)


def baselines(record):
    reading = reading_of(record.documents)
    cluster = reading.cluster
    auto, oracle = (choose_main(reading, wish, record.references[0]).document for wish in ("auto", "oracle"))

    def lead(sentences):
        return "\n".join(
            cluster.quoted[i].text
            for i, n in zip(sentences, cluster.words[sentences].cumsum(), strict=True)
            if n <= DEFAULT_BUDGET
        )

    return {
        "Lead of the auto main document": lead(cluster.members[auto].sentences),
        "Lead of the oracle main document": lead(cluster.members[oracle].sentences),
        "Blend, auto, weight 1, --model none": lead(Blend(reading, auto).chooser(1.0)(DEFAULT_BUDGET)),
    }


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--dataset", default="clusters/multinews_full_test")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--limit", type=int)
    return parser


def main():
    parser = arguments(__doc__)
    parser.add_argument("--table", choices=SYSTEMS, default="headline")
    given = parser.parse_args()
    systems = {
        n: o if o.model == "none" else replace(o, model=given.model) for n, o in SYSTEMS[given.table].items()
    }
    scores = {}
    for record in records(given.dataset, given.limit):
        summaries = {name: summary(record, options) for name, options in systems.items()}
        for name, text in (summaries | baselines(record)).items():
            found = rouge(text, record.references)
            f1 = [100 * score.f1 for score in (found.rouge1, found.rouge2, found.rougeSU4)]
            scores.setdefault(name, []).append([*f1, len(text.split())])
    first = np.array(next(iter(scores.values())))
    heading(f"{len(first)} clusters", "R-1", "R-2", "R-SU4", "Words", "R-1 against the first row, 95%")
    for name, values in scores.items():
        *means, words = np.mean(values, 0)
        row(name, *means, round(words), difference(np.array(values)[:, 0], first[:, 0]))


if __name__ == "__main__":
    main()
