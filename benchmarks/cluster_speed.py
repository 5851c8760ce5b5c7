"""After a click on another main document: the whole 3M summary, beside CTranslate2 int8, and the draft.

CTranslate2 reads the same passage with the plain backbone, and is made to write as many tokens.
Each cluster has been summarized once before, around its automatic main document. No output is cached.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import ctranslate2
import torch
from clusters import ALONE, arguments
from common import records, row

from gistlab.engine.model import load_model
from gistlab.settings import DEFAULT_MODEL
from gistlab.three_m.layout import Layout
from gistlab.three_m.main_document import choose_main, eligible
from gistlab.three_m.options import DEFAULT_BUDGET
from gistlab.three_m.reading import ClusterReading
from gistlab.three_m.writing import write

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from running_app import chromium, server

CLICK = """async (card) => {
    const start = performance.now();
    card.click();
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    return performance.now() - start;
}"""


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def switches(dataset, limit):
    """Clusters with a second main document that can fill the budget."""
    for record in records(dataset):
        reading = ClusterReading(record.documents)
        cluster, first = reading.cluster, choose_main(reading, "auto").document
        others = [
            d
            for d in eligible(cluster)
            if d != first and cluster.words[cluster.usable(d)].sum() > DEFAULT_BUDGET
        ]
        if others and (limit := limit - 1) >= 0:
            yield reading, first, others[0]


def models(clusters, folder):
    model = load_model(DEFAULT_MODEL)
    ctranslate2.converters.TransformersConverter(str(model.folder)).convert(
        folder, quantization="int8", force=True
    )
    peer = ctranslate2.Translator(folder, compute_type="int8", intra_threads=torch.get_num_threads())

    def ours(reading, main):
        return [*write(reading, main, DEFAULT_BUDGET, ALONE)][-1]

    def theirs(source, tokens):
        peer.translate_batch(
            [model.tokenizer.convert_ids_to_tokens(source)],
            target_prefix=[["<s>"]],
            beam_size=1,
            min_decoding_length=tokens,
            max_decoding_length=tokens,
        )

    ours(clusters[0][0], clusters[0][1]), theirs([0, 100, 2], 5)  # loading is left out
    row(
        "Cluster's words",
        "Tokens written",
        "First main document, s",
        "After a click, s",
        "CTranslate2, s",
        "Times faster",
    )
    for reading, first, second in clusters[1:]:
        _, cold = timed(lambda: ours(reading, first))  # noqa: B023
        writing, warm = timed(lambda: ours(reading, second))  # noqa: B023
        tokens = model.sentence_tokens([quote.text for quote in reading.cluster.quoted])
        source = Layout([], [], tokens, (0, 2)).input_of(writing.read)
        _, other = timed(lambda: theirs(source, writing.tokens - 1))  # noqa: B023
        row(reading.cluster.source.document.words, writing.tokens, cold, warm, other, other / warm)


def page(clusters):
    times = []
    with server() as link, chromium() as browser:
        for reading, first, second in clusters:
            tab = browser.new_page(viewport={"width": 1440, "height": 900})
            tab.goto(link.replace("/?", "/multiple_documents?") + "&documents=Your+own&three_m=none")
            texts = enumerate(member.text for member in reading.cluster.members if member.sentences)
            files = [
                {"name": f"{n}.txt", "mimeType": "text/plain", "buffer": text.encode()} for n, text in texts
            ]
            tab.locator("input[type=file]").set_input_files(files)
            tab.wait_for_selector(".summary li")
            for main in (second, first) * 3:
                tab.wait_for_timeout(500)
                times.append(tab.locator(f".card [data-name='{main + 1}']").evaluate(CLICK))
            tab.close()
    print(f"Click to draft: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")


def main():
    given = arguments(__doc__).parse_args()
    clusters = list(switches(given.dataset, 1 + (given.limit or 5)))
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GISTLAB_HOME"] = f"{folder}/home"
        page([case for case in clusters if all(member.sentences for member in case[0].cluster.members)])
        models(clusters, f"{folder}/peer")


if __name__ == "__main__":
    main()
