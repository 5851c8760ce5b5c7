"""Clusters for the tests. All of their text is model-written."""

import random
from pathlib import Path

_SAMPLES = Path(__file__).parents[1] / "assets" / "samples"
FILES = sorted((_SAMPLES / "cluster").glob("*.txt"))
FERRY = tuple(path.read_text(encoding="utf-8") for path in FILES)
REFERENCE = (_SAMPLES / "cluster.reference.txt").read_text(encoding="utf-8")
COOKIES = (
    "We use cookies to remember your settings and to measure our audience. By clicking here you accept "
    "our use of them. Please enable cookies in your browser to continue reading."
)


def retellings(number, seed=0):
    """Reports that each hold some of the sample's paragraphs, and one of their own."""
    rng, paragraphs = random.Random(seed), [p for text in FERRY for p in text.strip().split("\n\n")[1:]]
    own = "A reporter at desk {} spent the whole day on the quay at Port Ellery."
    return ["\n\n".join([*rng.sample(paragraphs, 4), own.format(n)]) for n in range(number)]
