"""A whole run from cached views, against rouge-score's time just to score that run's summaries.

rouge-score is timed on one summary in seven, which takes in every system and budget, and that is scaled up.
Views that the cache lacks are written first, and are not timed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from common import heading, records, row, timed
from rouge_score.rouge_scorer import RougeScorer

from gistlab.experiments.runner import evaluate
from gistlab.experiments.setup import make_setup, parse_budgets
from gistlab.settings import DEFAULT_MODEL

GUIDANCES = ["predicted", "consensus", "none", "lead"]
METRICS = ["rouge1", "rouge2", "rougeLsum"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", default="long/pubmed_test")
    parser.add_argument("--budgets", default="30:600:30")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--limit", type=int, default=100)
    parser.add_argument("--every", type=int, default=7, help="1 gives rouge-score all the summaries")
    given = parser.parse_args()
    systems = [f"factorsum:{guidance},model={given.model}" for guidance in GUIDANCES]
    path = str(Path(os.environ["GISTLAB_TEST_DATA"]) / f"{given.dataset}.jsonl.gz")
    common = {"datasets": [path], "limit": given.limit}
    command = [sys.executable, "-m", "gistlab", "evaluate", path, f"--limit={given.limit}"]
    command += [f"--budget={given.budgets}", *(f"--system={s}" for s in systems)]
    with tempfile.TemporaryDirectory() as scratch:
        views, cold, warm = (Path(scratch) / name for name in ("views", "cold", "warm"))
        evaluate(make_setup(**common, systems=systems[:1]), views)
        setup = make_setup(**common, systems=systems, budgets=parse_budgets([given.budgets]))
        times = {
            "The command": timed(subprocess.run, [*command, "--out", cold], check=True, capture_output=True)[
                1
            ],
            "The run, with its libraries imported": timed(evaluate, setup, warm)[1],
        }
        rows = [json.loads(line) for line in (cold / "summaries.jsonl").read_text().splitlines()]
    references = {record.id: record.references[0] for record in records(given.dataset, given.limit)}
    scorer, theirs, sample = RougeScorer(METRICS, use_stemmer=True), [], rows[:: given.every]
    peer = timed(lambda: theirs.extend(scorer.score(references[r["id"]], r["summary"]) for r in sample))[1]
    peer *= len(rows) / len(sample)
    heading(
        f"{len(rows):,} summaries", "Seconds", f"rouge-score's, scaled from {len(sample):,}", "Times as fast"
    )
    for name, seconds in times.items():
        row(name, seconds, peer, peer / seconds)
    gap = max(abs(r[m] - 100 * t[m].fmeasure) for r, t in zip(sample, theirs, strict=True) for m in METRICS)
    print(f"The largest difference from rouge-score's F1, from 0 to 100: {gap:.1e}")


if __name__ == "__main__":
    main()
