"""The views of 3,000-word articles: gistlab beside CTranslate2 int8 and transformers, in one run.

All get the same tokens and the checkpoint's own rules. Loading is left out, and nothing is cached.
"""

import argparse
import os
import tempfile
from collections import Counter

import torch
from common import ctranslate, heading, records, row, timed
from transformers import AutoModelForSeq2SeqLM

import gistlab
from gistlab.engine.model import load_model
from gistlab.factorsum.options import Options
from gistlab.factorsum.views import PAPER_BEAMS, document_views, view_texts
from gistlab.settings import DEFAULT_MODEL
from gistlab.text.document import parse_document

NEW_TOKENS = 128


def articles(number):
    """The test articles that are nearest to 3,000 words."""
    documents = [parse_document(record.documents[0]) for record in records("long/pubmed_test")]
    return sorted(documents, key=lambda document: abs(document.words - 3000))[:number]


def views_of(document, model, **options):
    return model.encode(view_texts(document, document_views(document, model, Options(**options))))


def programs(model, with_transformers):
    """Each writes the views with so many beams, and returns how many tokens it wrote."""
    settings = model.network.settings

    def ours(sources, beams):
        passes = model.network.write(sources, beams, NEW_TOKENS)
        return sum(len(step.tokens) - 1 for steps in passes for step in steps if step.done)

    def peer(workers):
        write = ctranslate(model, workers)
        rules = {
            "max_decoding_length": NEW_TOKENS - 1,
            "min_decoding_length": settings.min_length - 1,
            "no_repeat_ngram_size": settings.no_repeat_ngram_size,
            "length_penalty": settings.length_penalty,
        }
        return lambda sources, beams: sum(len(out) + 1 for out in write(sources, beam_size=beams, **rules))

    def generate(sources, beams):
        batch = model.tokenizer.pad({"input_ids": sources}, return_tensors="pt")
        written = plain.generate(**batch, num_beams=beams, max_new_tokens=NEW_TOKENS)
        return int((written[:, 1:] != settings.pad_token_id).sum())

    found = {
        f"gistlab, {model.network.bart.placement.precision}": ours,
        "CTranslate2, int8": peer(1),
        "CTranslate2, int8, a worker a core": peer(torch.get_num_threads()),
    }
    if with_transformers:  # in bf16 where the processor has it
        dtype = model.network.bart.placement.attention_dtype
        plain = AutoModelForSeq2SeqLM.from_pretrained(model.folder, dtype=dtype)
        found[f"transformers, {str(dtype).removeprefix('torch.')}"] = generate
    return found


def compare(contenders, inputs, beams):
    seconds, tokens = Counter(), Counter()
    for sources in inputs:  # in turns, so that a change in the machine's speed falls on all
        for name, write in contenders.items():
            written, took = timed(write, sources, beams)
            tokens[name] += written
            seconds[name] += took
    search, ours = f"Five views, {'greedy' if beams == 1 else f'beam {beams}'}", next(iter(seconds.values()))
    for name in contenders:
        row(search, name, seconds[name] / len(inputs), tokens[name], seconds[name] / ours)
    return seconds


def recipe(document, model, name, peer):
    """Only the peer's twenty views are timed, and not the combiner that would follow them."""
    _, ours = timed(gistlab.summarize, document.text)
    tokens, theirs = timed(peer, views_of(document, model, paper=True), PAPER_BEAMS)
    row("A document to its summary", "gistlab, default settings", ours, "", 1.0)
    row("The paper's twenty views, beam 4", name, theirs, tokens, theirs / ours)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=2)
    parser.add_argument("--quick", action="store_true", help="only the five views, and only CTranslate2")
    arguments, model = parser.parse_args(), load_model(DEFAULT_MODEL)
    documents, contenders = articles(arguments.articles), programs(model, not arguments.quick)
    inputs = [views_of(document, model) for document in documents]
    for write in contenders.values():
        write([[*inputs[0][0][:60], 2]], 1)  # warm up
    heading("Work", "Program", "Seconds an article", "Tokens written", "Times gistlab's")
    compare(contenders, inputs, 1)
    seconds = compare(contenders, inputs, PAPER_BEAMS)
    if not arguments.quick:
        fastest = min((name for name in seconds if name.startswith("CTranslate2")), key=seconds.get)
        gistlab.summarize(documents[-1].text, model="none")
        recipe(documents[0], model, fastest, contenders[fastest])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["GISTLAB_HOME"] = home  # an empty cache
        main()
