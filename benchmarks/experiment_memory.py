"""The peak memory of `gistlab evaluate`, on datasets of growing size. A small corpus is repeated."""

import argparse
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from common import records, row

from gistlab.experiments.store import Run

# The peak that `wait` gives for a child starts from its parent's size, so the child reads its own. On Linux.
MEASURED = r"""
import atexit, re
atexit.register(lambda: print(int(re.search(r"VmHWM:\s*(\d+)", open("/proc/self/status").read())[1]) / 1e3))
import gistlab.__main__
"""


def measure(given, size):
    with tempfile.TemporaryDirectory() as scratch:
        path, out = Path(scratch) / "data.jsonl", Path(scratch) / "run"
        with path.open("w") as file:
            for record in islice(cycle(records(given.dataset, size)), size):
                print(json.dumps({"documents": record.documents, "references": record.references}), file=file)
        words = ["evaluate", path, *(f"--system={name}" for name in given.systems), "--budget=50:250:50"]
        result = subprocess.run([sys.executable, "-c", MEASURED, *words, "--out", out], capture_output=True)
        run = Run(out)
        assert run.complete, result.stderr
        scores = sum(entry.values.nbytes for entry in run.entries.values())
        return len(run.scored), float(result.stdout.split()[-1]), scores / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[500, 5000])
    parser.add_argument("--dataset", default="clusters/multinews_500_train")
    parser.add_argument("--systems", nargs="+", default=["extractive", "lexrank"])
    given = parser.parse_args()
    row("Documents", "Peak MB", "Of that, the scores")
    with ThreadPoolExecutor() as pool:
        for figures in pool.map(partial(measure, given), given.sizes):
            row(*figures)


if __name__ == "__main__":
    main()
