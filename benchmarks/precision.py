"""What this machine's default precision costs against fp32, on the same articles."""

import argparse
import os

import numpy as np
from common import difference, heading, records, row

import gistlab
from gistlab.factorsum.analysis import Analysis, Reading
from gistlab.factorsum.options import Options
from gistlab.factorsum.views import write_views

MEASURES = ("Summary's R-1", "Summary's R-2", "A view's R-1", "Generated sentences that the source supports")


def measured(record):
    (text,), reading = record.documents, Reading(record.documents[0])
    scores = gistlab.summarize(text, 205, reference=record.references).rouge
    *_, views = write_views(reading.source.document, Options())
    of_views = np.mean([gistlab.rouge(view.text, record.references).rouge1.f1 for view in views])
    generated = sum(candidate.generated for candidate in Analysis(reading, views).from_views)
    return 100 * scores.rouge1.f1, 100 * scores.rouge2.f1, 100 * of_views, generated


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=int, default=40)
    dataset = records("long/pubmed_test", parser.parse_args().limit)
    default = np.array([measured(record) for record in dataset])
    os.environ["GISTLAB_PRECISION"] = "fp32"
    exact = np.array([measured(record) for record in dataset])
    heading(f"{len(dataset)} articles", "Default", "fp32", "Difference, 95%")
    for name, ours, theirs in zip(MEASURES, default.T, exact.T, strict=True):
        row(name, ours.mean(), theirs.mean(), difference(ours, theirs))


if __name__ == "__main__":
    main()
