"""What the benchmarks share. Each takes the folder of the corpora from GISTLAB_TEST_DATA."""

import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

from gistlab.text.datasets import read_dataset

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # for the server and the browser


def records(name, limit=None):
    """Such as `records("long/pubmed_test")`."""
    return list(islice(read_dataset(Path(os.environ["GISTLAB_TEST_DATA"]) / f"{name}.jsonl.gz"), limit))


def row(*cells):
    """A line of a Markdown table."""
    print(
        "| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |",
        flush=True,
    )


def heading(*cells):
    """The top of a Markdown table."""
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def timed(work, *arguments, **options):
    """The result, and the seconds that it took."""
    start = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - start


@cache
def _articles():
    return [record.documents[0] for record in records("long/elife_test")]


def text_of(words, skip=0):
    """Test articles from eLife, end to end, cut to this many words."""
    return " ".join("\n\n".join(_articles()[skip:] + _articles()).split(" ")[:words]) + "."


def cluster_of(documents, skip=0):
    """So many news reports from the test clusters of Multi-News, in their order."""
    clusters = records("clusters/multinews_full_test", skip + documents + 5)[skip:]
    return [text for record in clusters for text in record.documents if len(text.split()) > 100][:documents]


def peak_gigabytes(*processes):
    """The sum of these processes' highest resident memory. Linux only."""
    lines = [line for pid in processes for line in Path(f"/proc/{pid}/status").read_text().splitlines()]
    return sum(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) * 1024 / 1e9


def ctranslate(model, workers=1):
    """CTranslate2 in int8, as a function from the model's tokens to those that it writes.

    It has a process of its own: in one that holds both its threads and torch's, torch is slower by half.
    """
    import torch

    process = ProcessPoolExecutor(1, get_context("spawn"))
    settings = model.folder, workers, torch.get_num_threads() // workers

    def write(sources, **options):
        tokens = [model.tokenizer.convert_ids_to_tokens(source) for source in sources]
        options |= {
            "target_prefix": [["<s>"]] * len(sources),  # without it, BART writes nonsense
            "max_batch_size": -(-len(sources) // workers),
        }
        written = process.submit(_translate, settings, tokens, options).result()
        return [model.tokenizer.convert_tokens_to_ids(output) for output in written]

    return write


def _translate(settings, tokens, options):
    return [result.hypotheses[0] for result in _translator(*settings).translate_batch(tokens, **options)]


@cache
def _translator(checkpoint, workers, threads):
    import ctranslate2
    import platformdirs

    folder = platformdirs.user_cache_path("gistlab") / f"ctranslate2-{checkpoint.name}"
    if not (folder / "config.json").exists():
        converter = ctranslate2.converters.TransformersConverter(str(checkpoint))
        converter.convert(str(folder), quantization="int8", force=True)
    return ctranslate2.Translator(
        str(folder), compute_type="int8", inter_threads=workers, intra_threads=threads
    )


def difference(ours, theirs):
    """The mean of the paired differences, with the half-width of its 95% interval by Student's t."""
    from scipy import stats

    result = stats.ttest_rel(ours, theirs).confidence_interval()
    return f"{(result.high + result.low) / 2:+.2f} ± {(result.high - result.low) / 2:.2f}"
