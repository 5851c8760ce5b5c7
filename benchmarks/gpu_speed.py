"""Views on a GPU: gistlab beside transformers, both in bf16, in one run. Needs no download.

The weights are random, in the shapes of bart-large-cnn. Both programs do all their work, but their logits
are pushed towards the tokens that the real model wrote, so that lengths and accepted drafts are real.
`--record` writes those tokens again, from the real model and the samples.
"""

import argparse
import gc
import json
import statistics
import tempfile
import time
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial, wraps
from pathlib import Path

import torch
import transformers
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, BartConfig, BartForConditionalGeneration

from gistlab.engine.bart import Bart
from gistlab.engine.cache import Cache
from gistlab.engine.device import indices
from gistlab.engine.network import Network

RECORDING = Path(__file__).with_suffix(".json")
SAMPLES = Path(__file__).parents[1] / "assets" / "samples"
ARTICLES = ("street-trees", "rural-buses", "salt-marsh")  # the first has 3,000 words
SEARCHES = {"greedy": 1, "beam 4": 4}
WORKLOADS = {"article": ARTICLES[:1], "dataset": ARTICLES * 4}
NEW_TOKENS = 128
PAD = 1


def save_random_bart(folder, **shapes):
    """A checkpoint with bart-large-cnn's shapes and generation settings, and no tokenizer."""
    torch.manual_seed(0)
    config = BartConfig(vocab_size=50264, **shapes)  # its defaults are the large model's
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
        model = BartForConditionalGeneration(config)
    model.generation_config.update(
        num_beams=4, min_length=56, max_length=142, no_repeat_ngram_size=3, length_penalty=2.0,
        early_stopping=True, forced_bos_token_id=0, forced_eos_token_id=2,
    )  # fmt: skip
    model.to(torch.bfloat16).save_pretrained(folder)


def written(network, sources, beams):
    steps = (step for steps in network.write(sources, beams, NEW_TOKENS) for step in steps)
    return [step.tokens for step in sorted(step for step in steps if step.done)]


def record():
    from gistlab.engine.model import Model
    from gistlab.factorsum.options import Options
    from gistlab.factorsum.views import document_views, view_texts
    from gistlab.settings import DEFAULT_MODEL
    from gistlab.text.document import parse_document

    model, recorded = Model(DEFAULT_MODEL), {}
    for name in ARTICLES:
        document = parse_document((SAMPLES / f"{name}.txt").read_text(encoding="utf-8"))
        views = document_views(document, model, Options())
        sources = model.encode(view_texts(document, views))
        outputs = {search: written(model.network, sources, beams) for search, beams in SEARCHES.items()}
        recorded[name] = {"sources": sources} | outputs
    RECORDING.write_text(json.dumps(recorded, separators=(",", ":")) + "\n")


def script_of(outputs, device):
    """Each output's token at each position, and the push that it gets there.

    The push fades, so that the other beams branch anew from the best at every step, which is the most that
    a cache can be reordered. The last is the strongest, so that all beams end together.
    """
    tokens, pushes = (
        torch.full((len(outputs), NEW_TOKENS + 1), PAD),
        torch.zeros(len(outputs), NEW_TOKENS + 1),
    )
    for row, output in enumerate(outputs):
        tokens[row, : len(output)] = torch.tensor(output)
        pushes[row, : len(output)] = 2000 - 10 * torch.arange(len(output))
        pushes[row, len(output) - 1] = 4000
    return tokens.to(device), pushes.to(device)


def pushed(logits, script, places):
    """`places` holds each row's output and position, as a place in the flattened script."""
    tokens, pushes = (table.take(places)[:, None] for table in script)
    return logits.scatter_add_(1, tokens, pushes)


@dataclass
class TrackedCache(Cache):
    outputs: list = field(default_factory=list)  # which of the batch each view is

    def drop(self, view, length):
        super().drop(view, length)
        self.outputs[view] = self.outputs[-1]
        self.outputs.pop()


class ScriptedBart(Bart):
    script = None

    def allocate(self, source_lengths, beams, length):
        cache = super().allocate(source_lengths, beams, length)
        return TrackedCache(**vars(cache), outputs=list(range(len(source_lengths))))

    def step(self, cache, fed, starts):
        logits, places = super().step(cache, fed, starts), []
        for row, (start, tokens) in enumerate(zip(starts, fed, strict=True)):
            first = cache.outputs[row // cache.beams] * (NEW_TOKENS + 1) + start + 1
            places += range(first, first + len(tokens))
        return pushed(logits, self.script, indices(places, logits.device))


def ours(folder, graphs=True):
    network = Network(folder, AutoConfig.from_pretrained(folder), sample=[])
    network.bart = ScriptedBart(network.bart.config, network.bart.weights, sample=[])
    network.bart.caches.static = graphs

    def write(sources, beams, script):
        network.bart.script, network.batch_size = script, len(sources)
        return written(network, sources, beams)

    return write


def theirs(folder, device, cudnn=False, compiled=False):
    model = BartForConditionalGeneration.from_pretrained(folder, dtype=torch.bfloat16).to(device)
    others = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    options = {"max_new_tokens": NEW_TOKENS, "max_length": None}
    if compiled:  # `generate` would compile only for greedy search, so the decoder is compiled here for both
        torch.compiler.reset()
        options |= {"cache_implementation": "static", "disable_compile": True}
        plain, fast = model.forward, torch.compile(model.forward, mode="reduce-overhead", dynamic=False)
        passes = 0

        @wraps(plain)
        def forward(*arguments, **named):
            nonlocal passes
            passes += 1
            return (plain if passes == 1 else fast)(*arguments, **named)  # the first fills the cache

        model.forward = forward

    def write(sources, beams, script):
        nonlocal passes
        passes = 0
        ids = pad_sequence(list(map(torch.tensor, sources)), batch_first=True, padding_value=PAD).to(device)
        firsts = torch.arange(len(sources), device=device).repeat_interleave(beams) * (NEW_TOKENS + 1)
        with nullcontext() if cudnn else sdpa_kernel(others):
            outputs = model.generate(
                ids, attention_mask=(ids != PAD).long(), num_beams=beams, **options,
                logits_processor=[lambda so_far, logits: pushed(logits, script, firsts + so_far.shape[1])],
            )  # fmt: skip
        return [output[: output.index(2, 1) + 1] for output in outputs.tolist()]

    return write


def timed(write, sources, beams, outputs, device, repeats):
    """The seconds of the first call, and the median of those after the second."""
    script, seconds = script_of(outputs, device), []
    for _ in range(2 + repeats):
        start = time.perf_counter()
        replayed = write(sources, beams, script)  # tokens on the host, so the GPU has finished
        seconds.append(time.perf_counter() - start)
        if replayed != outputs:
            raise RuntimeError("The program did not write the recorded tokens.")
    return seconds[0], statistics.median(seconds[2:])


def compare(folder, device, arguments):
    programs = {
        "gistlab": ours,
        "gistlab, no graphs": partial(ours, graphs=False),
        "transformers": partial(theirs, device=device, cudnn=True),
        "transformers, no cuDNN": partial(theirs, device=device),
        "transformers, static cache, compiled": partial(theirs, device=device, compiled=True),
    }
    if arguments.no_compile:
        programs.popitem()
    recorded = json.loads(RECORDING.read_text())
    print("| Work | Search | Program | First call, s | Later calls, s | Times gistlab's | Peak GiB |")
    for workload in arguments.work:
        for search, beams in SEARCHES.items():
            sources, outputs = (
                [tokens for name in WORKLOADS[workload] for tokens in recorded[name][key]]
                for key in ("sources", search)
            )
            later = {}
            for name, load in programs.items():
                gc.collect()
                torch.cuda.reset_peak_memory_stats()
                first, later[name] = timed(load(folder), sources, beams, outputs, device, arguments.repeats)
                peak = torch.cuda.max_memory_allocated() / 2**30
                figures = (
                    f"{first:.3f} | {later[name]:.3f} | {later[name] / later['gistlab']:.1f} | {peak:.1f}"
                )
                print(f"| {workload} | {search} | {name} | {figures} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true")
    parser.add_argument("--work", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--no-compile", action="store_true", help="spare the minutes that compiling takes")
    arguments = parser.parse_args()
    if arguments.record:
        record()
    elif not torch.cuda.is_available():
        parser.error("torch finds no CUDA GPU")
    else:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        print(
            torch.cuda.get_device_name(), "torch", torch.__version__, "transformers", transformers.__version__
        )
        with tempfile.TemporaryDirectory() as folder:
            save_random_bart(folder)
            compare(Path(folder), "cuda", arguments)


if __name__ == "__main__":
    main()
