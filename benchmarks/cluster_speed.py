"""After a click on another main document: the whole 3M summary, beside CTranslate2 int8.

CTranslate2 reads the same passage with the plain backbone, and is made to write as many tokens.
Each cluster has been summarized once before, around its automatic main document. No output is cached.
"""

import os
import tempfile

from clusters import ALONE, arguments
from common import ctranslate, heading, records, row, timed

from gistlab.engine.model import load_model
from gistlab.settings import DEFAULT_MODEL
from gistlab.three_m.layout import Layout
from gistlab.three_m.main_document import choose_main, eligible
from gistlab.three_m.options import DEFAULT_BUDGET
from gistlab.three_m.reading import ClusterReading
from gistlab.three_m.writing import write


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


def ours(reading, main):
    return [*write(reading, main, DEFAULT_BUDGET, ALONE)][-1]


def main():
    given, model = arguments(__doc__).parse_args(), load_model(DEFAULT_MODEL)
    (warming, *clusters), peer = switches(given.dataset, 1 + (given.limit or 3)), ctranslate(model)

    def theirs(source, tokens):
        peer([source], beam_size=1, min_decoding_length=tokens, max_decoding_length=tokens)

    ours(*warming[:2]), theirs([0, 100, 2], 5)  # loading is left out
    heading("3M: words read", "Tokens written", "First main, s", "Another, s", "CTranslate2, s", "Times 3M's")
    for reading, first, second in clusters:
        _, cold = timed(ours, reading, first)
        writing, warm = timed(ours, reading, second)
        tokens = model.sentence_tokens([quote.text for quote in reading.cluster.quoted])
        _, other = timed(theirs, Layout([], [], tokens, (0, 2)).input_of(writing.read), writing.tokens - 1)
        row(reading.cluster.source.document.words, writing.tokens, cold, warm, other, other / warm)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["GISTLAB_HOME"] = home  # an empty cache
        main()
