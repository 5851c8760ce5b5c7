"""Each feature through the command and through Python, at each size, with peak memory. Linux only.

The command is cold: a new process with an empty cache. Python is warm: a later call, on other text.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from common import cluster_of, heading, records, row, text_of, timed
from rouge_score.rouge_scorer import RougeScorer
from study_sizes import simulated_study

import gistlab
from gistlab.factorsum.analysis import Analysis, Reading, Wishes
from gistlab.factorsum.curves import budget_grid, curves
from gistlab.factorsum.guidance import Texts
from gistlab.settings import database_url, home
from gistlab.study.export import export
from gistlab.study.results import Results
from gistlab.study.store import Store

WORDS, DOCUMENTS, ANSWERS = (300, 3000, 30_000, 300_000), (2, 10, 50), (100, 100_000)
# The kernel's count for a child starts from its parent's, so the command reports its own.
REPORTING = """
import atexit, runpy, sys
atexit.register(lambda: sys.stderr.writelines(line for line in open("/proc/self/status") if "VmHWM" in line))
runpy.run_module("gistlab", run_name="__main__")
"""


def command(*arguments):
    """Seconds and peak gigabytes."""
    words = [sys.executable, "-c", REPORTING, *map(str, arguments)]
    done, seconds = timed(subprocess.run, words, capture_output=True, text=True, check=True)
    return seconds, int(done.stderr.split()[-2]) * 1024 / 1e9


def saved(*texts):
    files = [home() / f"{number}.txt" for number in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_text(text, encoding="utf-8")
    return files


def summaries(label, documents, sizes, **options):
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    gistlab.summarize(text_of(300, skip=40), **options)
    for words in documents:
        cold = command("summarize", *saved(text_of(words, skip=1)), *flags)
        row(
            f"{words:,} words, {label}",
            *cold,
            timed(gistlab.summarize, text_of(words, skip=25), **options)[1],
        )
    gistlab.summarize_cluster(cluster_of(2, skip=200), **options)
    for size in sizes:
        cold = command("multi", *saved(*cluster_of(size, skip=size)), *flags)
        warm = timed(gistlab.summarize_cluster, cluster_of(size, skip=100 + size), **options)[1]
        row(f"{size} documents, {label}", *cold, warm)


def studies():
    files = {"Ruddit's 6,000 items": Path(os.environ["GISTLAB_TEST_DATA"]) / "bws" / "ruddit.csv.gz"}
    for answers in ANSWERS:
        archive = Store(database_url()).archive(simulated_study(database_url(), answers))
        (file := home() / f"{answers}.csv").write_bytes(export(Results(archive), "answers"))
        files[f"{answers:,} simulated answers"] = file
    gistlab.score_best_worst(home() / f"{ANSWERS[0]}.csv")
    for name, file in files.items():
        row(f"Scoring {name}", *command("study", "score", file), timed(gistlab.score_best_worst, file)[1])


def all_budgets():
    """After the document is read and its guidance predicted, which is timed apart."""
    references = [record.references[0] for record in records("long/elife_test", 16)]
    times = {"Reading and predicting": [], "59 budgets, 4 guidances": [], "59 budgets, all 7, with ROUGE": []}
    for run in range(5):
        known = Wishes(Texts("cell growth", references[3 * run + 1], references[3 * run]))
        reading, parsing = timed(Reading, text_of(10_000, skip=3 * run))
        took = [parsing + timed(lambda r=reading: (r.quoted, r.predicted))[1]]
        took += [
            timed(lambda r=reading, w=wishes: curves(Analysis(r), w, budget_grid(10_000, 200)))[1]
            for wishes in (Wishes(), known)
        ]
        for column, seconds in zip(times.values(), took, strict=True):
            column.append(1000 * seconds)
    heading("10,000 words, in Python", "Median of five, ms", "Worst")
    for name, column in times.items():
        row(name, round(median(column)), round(max(column)))


def rouge():
    pairs = [
        (r.documents[0][:1500].replace(". ", ".\n"), r.references[0].replace(". ", ".\n"))
        for r in records("long/arxiv_test")
    ]
    peer = RougeScorer(["rouge1", "rouge2", "rougeLsum"], use_stemmer=True)
    ours = timed(lambda: [gistlab.rouge(summary, reference) for summary, reference in pairs])[1]
    theirs = timed(lambda: [peer.score(reference, summary) for summary, reference in pairs])[1]
    heading(f"ROUGE of {len(pairs)} unrelated summaries", "Seconds", "Times gistlab's")
    row("`gistlab.rouge`, with SU4 too", ours, 1.0)
    row("rouge-score", theirs, theirs / ours)


def main():
    heading("Work", "Command, cold, s", "Its peak, GB", "Python, warm, s")
    row("`--help`", *command("--help"), "")
    summaries("no model", WORDS, DOCUMENTS, model="none")
    studies()
    summaries("default model", WORDS[:2], DOCUMENTS)
    all_budgets()
    rouge()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GISTLAB_HOME"] = scratch
        os.environ.pop("GISTLAB_DATABASE_URL", None)
        main()
