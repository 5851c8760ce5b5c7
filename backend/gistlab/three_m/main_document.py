"""Chooses the main document: by its number, from the documents alone, at random, or by the reference."""

import random
from dataclasses import dataclass

import numpy as np

from gistlab.errors import InputError
from gistlab.three_m.cluster import Cluster
from gistlab.three_m.reading import ClusterReading

_OPENING_WORDS = 220  # of each document, which are compared; a long one would otherwise win by length alone


@dataclass(frozen=True)
class Main:
    document: int  # from 0
    reason: str


def choose_main(
    reading: ClusterReading, wish: int | str, reference: str | None = None, seed: int = 0
) -> Main:
    """`wish` is "auto", "random", "oracle", or a number from 1."""
    cluster = reading.cluster
    if not isinstance(wish, str):
        return _numbered(cluster, wish)
    if wish == "oracle":
        if reference is None:
            raise InputError("The oracle main document is chosen by the reference, and there is none.")
        best = oracle_main(cluster, reference)
        return Main(best, f"Document {best + 1} is the nearest to the reference by TF-IDF.")
    if wish == "random":
        drawn = random_main(cluster, seed)
        return Main(drawn, f"Document {drawn + 1} was drawn at random.")
    shares = coverage(reading)
    best, *others = sorted(shares, key=lambda document: -shares[document])
    if not others:
        return Main(best, f"Document {best + 1} is the only one with anything to summarize.")
    return Main(
        best,
        f"Document {best + 1} opens with the most of what a good summary is expected to say: "
        f"{shares[best]:.0%}, against {shares[others[0]]:.0%} for document {others[0] + 1}.",
    )


def eligible(cluster: Cluster) -> list[int]:
    """The documents that can be chosen other than by number."""
    return [document for document in cluster.sound if cluster.usable(document)]


def oracle_main(cluster: Cluster, reference: str) -> int:
    """The paper's choice (§5)."""
    return max(eligible(cluster), key=cluster.likeness(reference).__getitem__)


def random_main(cluster: Cluster, seed: int) -> int:
    return random.Random(f"{seed} {cluster.source.document.text}").choice(eligible(cluster))


def coverage(reading: ClusterReading) -> dict[int, float]:
    """The share of the predicted guidance that each document's opening holds."""
    cluster, source = reading.cluster, reading.cluster.source
    worth = reading.predicted
    gained, counts = np.pad(worth.cumsum(1), ((0, 0), (1, 0))), source.counts()
    shares = {}
    for document in eligible(cluster):
        usable = np.array(cluster.usable(document))
        opening = usable[cluster.words[usable].cumsum() - cluster.words[usable] < _OPENING_WORDS]
        uses = counts[opening].sum(0).astype(int).clip(max=worth.shape[1])
        shares[document] = float(gained[np.arange(len(uses)), uses].sum() / max(worth.sum(), 1e-9))
    return shares


def _numbered(cluster: Cluster, number: int) -> Main:
    if not 1 <= number <= len(cluster.members):
        raise InputError(
            f"There is no document {number} to make the main one: choose from 1 to {len(cluster.members)}."
        )
    if (original := cluster.members[number - 1].original) is not None:
        first = _numbered(cluster, original + 1).document
        return Main(first, f"You chose document {number}, which repeats document {first + 1}.")
    if not cluster.usable(number - 1):
        lack = (
            "no words"
            if cluster.members[number - 1].flaw == "empty"
            else "no whole sentence of its own story"
        )
        raise InputError(f"Document {number} cannot be the main one: it has {lack}.")
    return Main(number - 1, f"You chose document {number}.")
