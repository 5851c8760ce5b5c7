"""The peak memory of `gistlab evaluate`, on datasets of growing size. A small corpus is repeated."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from common import records, row

from gistlab.experiments.store import Run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[500, 5000])
    parser.add_argument("--dataset", default="clusters/multinews_500_train")
    given = parser.parse_args()
    row("Documents", "Peak MB", "The results' MB")
    for size in given.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            path, out = Path(scratch) / "data.jsonl", Path(scratch) / "run"
            with path.open("w") as file:
                for record in islice(cycle(records(given.dataset, size)), size):
                    print(
                        json.dumps({"documents": record.documents, "references": record.references}),
                        file=file,
                    )
            command = [sys.executable, "-m", "gistlab", "evaluate", path, "--budget=50:250:50", "--out", out]
            process = subprocess.Popen(
                [*command, "--system=extractive", "--system=lexrank"], stdout=subprocess.DEVNULL
            )
            usage = os.wait4(process.pid, 0)[2]
            run = Run(out)
            assert run.complete
            row(
                len(run.scored),
                usage.ru_maxrss / 1e3,
                sum(e.values.nbytes for e in run.entries.values()) / 1e6,
            )


if __name__ == "__main__":
    main()
