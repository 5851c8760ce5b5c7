"""Five greedy views of 3,000-word articles: gistlab beside CTranslate2 int8 and transformers, in one run.

All get the same tokens and the checkpoint's own rules. Loading is left out, and nothing is cached.
"""

import argparse
import tempfile
import time

import ctranslate2
import torch
from common import records, row
from transformers import AutoModelForSeq2SeqLM

from gistlab.engine.model import Model
from gistlab.factorsum.options import Options
from gistlab.factorsum.views import document_views
from gistlab.settings import DEFAULT_MODEL
from gistlab.text.document import parse_document

NEW_TOKENS = 128


def articles(model, number):
    """The views of the test articles that are nearest to 3,000 words."""
    documents = [parse_document(record.documents[0]) for record in records("long/pubmed_test")]
    for document in sorted(documents, key=lambda document: abs(document.words - 3000))[:number]:
        views = document_views(document, model, Options())
        yield model.encode([" ".join(document.sentences[i].text for i in view) for view in views])


def programs(model, folder):
    """Each writes the views, and returns how many tokens it wrote."""
    threads, settings = torch.get_num_threads(), model.network.settings
    ctranslate2.converters.TransformersConverter(str(model.folder)).convert(
        folder, quantization="int8", force=True
    )
    plain = AutoModelForSeq2SeqLM.from_pretrained(model.folder, dtype=model.network.bart.placement.dtype)

    def ours(sources):
        passes = model.network.write(sources, 1, NEW_TOKENS)
        return sum(len(step.tokens) - 1 for steps in passes for step in steps if step.done)

    def ctranslate(workers):
        translator = ctranslate2.Translator(
            folder, compute_type="int8", inter_threads=workers, intra_threads=threads // workers
        )

        def write(sources):
            results = translator.translate_batch(
                [model.tokenizer.convert_ids_to_tokens(source) for source in sources],
                target_prefix=[["<s>"]] * len(sources),  # without it, BART writes nonsense
                beam_size=1,
                max_batch_size=-(-len(sources) // workers),
                max_decoding_length=NEW_TOKENS - 1,
                min_decoding_length=settings.min_length - 1,
                no_repeat_ngram_size=settings.no_repeat_ngram_size,
            )
            return sum(len(result.hypotheses[0]) + 1 for result in results)

        return write

    def generate(sources):
        batch = model.tokenizer.pad({"input_ids": sources}, return_tensors="pt")
        return int(
            (
                plain.generate(**batch, num_beams=1, max_new_tokens=NEW_TOKENS)[:, 1:]
                != settings.pad_token_id
            ).sum()
        )

    return {
        f"gistlab, {model.network.bart.placement.precision}": ours,
        "CTranslate2, int8, one worker": ctranslate(1),
        "CTranslate2, int8, a worker a core": ctranslate(threads),
        f"transformers, {plain.dtype}": generate,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=3)
    model = Model(DEFAULT_MODEL)
    inputs = list(articles(model, parser.parse_args().articles))
    with tempfile.TemporaryDirectory() as folder:
        contenders = programs(model, folder)
        seconds, tokens = dict.fromkeys(contenders, 0.0), dict.fromkeys(contenders, 0)
        for write in contenders.values():
            write([[*inputs[0][0][:60], 2]])  # warm up
        for sources in inputs:  # in turns, so that a change in the machine's speed falls on all
            for name, write in contenders.items():
                start = time.perf_counter()
                tokens[name] += write(sources)
                seconds[name] += time.perf_counter() - start
    print(f"Views: {[[len(source) for source in sources] for sources in inputs]} tokens")
    row("Program", "Seconds an article", "Tokens written", "Times gistlab's")
    for name in contenders:
        row(name, seconds[name] / len(inputs), tokens[name], seconds[name] / next(iter(seconds.values())))


if __name__ == "__main__":
    main()
