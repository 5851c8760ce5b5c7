"""What the predictor sees of a cluster: above all, where in its document a word stands, and who else says it.

Nothing here depends on which document is the main one. S sentences, G distinct n-grams.
"""

import re

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from gistlab.factorsum.features import Features, Floats, assemble, ngram_table, priors, table
from gistlab.factorsum.lexicon import Lexicon
from gistlab.factorsum.predictor import Kind
from gistlab.text.ngrams import is_bigram
from gistlab.three_m.cluster import Cluster

_QUOTES = re.compile(r'["“”]')
_DIGIT = re.compile(r"\d")
_REACHES = (30, 100, 300)  # words from a document's start


def describe(
    cluster: Cluster, lexicon: Lexicon, length: float, own_reference: NDArray[np.bool_] | None = None
) -> Features:
    """As `factorsum.features.describe`."""
    source, owner = cluster.source, cluster.owner
    uses, lengths = source.ngrams, np.maximum(source.ngrams.lengths, 1)
    known = priors(source, lexicon, own_reference)
    matrix = source.counts()
    sound = np.isin(owner, cluster.sound)
    usable = np.array([quote.eligible for quote in cluster.quoted]) & sound
    told = lengths * np.where(usable, 1, 0.5)  # a caption delays the story less than its own sentences do
    before = np.cumsum(told) - told
    before -= before[np.searchsorted(owner, owner)]
    openings = [np.exp(-before / reach) * sound for reach in _REACHES]
    standing = cluster.agreement.max(1)[owner] * sound
    documents = len(cluster.sound)
    by_document = cluster.counts[cluster.sound]
    holders = by_document.sign().sum(0)
    sizes = [np.log(documents), np.log(length / 170)]

    present, bigram = matrix.sign(), is_bigram(source.keys)
    spread = present.sum(0)
    shared = (holders - 1).clip(0) / max(documents - 1, 1)
    per_word = [
        present @ (values * order) / lengths
        for order in (~bigram, bigram)
        for values in (shared, shared * known.rarity / 4, spread == 1, known.rarity / 4, known.keep_rate * 4)
    ]
    vectors = present * (known.rarity * ~bigram)
    vectors = csr_array(vectors * (1 / np.sqrt((vectors * vectors).sum(1) + 1e-6))[:, None])
    likeness = [
        (vectors @ (zone @ vectors) - zone * (vectors * vectors).sum(1)).clip(0) / (zone.sum() + 1e-6) * 10
        for zone in (openings[0], openings[2])
    ]
    marks = np.log1p(
        np.array([(len(_QUOTES.findall(s)), len(_DIGIT.findall(s))) for s in source.sentences], np.float32)
    )
    leans = np.array([quote.leans for quote in cluster.quoted])
    sentences = [
        *openings,
        standing,
        usable,
        sound,
        leans,
        *per_word,
        *likeness,
        *marks.T,
        np.log(lengths) - 3,
    ]

    def highest(values: Floats) -> Floats:
        most = np.zeros(len(source.keys))
        np.maximum.at(most, source.rows, values[uses.text])
        return most

    count = np.bincount(source.rows)
    # Whole documents are longer than the training ones, so counts are also given as rates.
    rate = count * 500 / max(uses.words, 500)
    own_and_words = [
        np.log(rate) / 2, np.log1p(holders), shared, holders > 1, np.log1p(known.held) / 4,
        np.log(known.keep_rate) / 2, *(np.log1p(zone @ matrix) for zone in openings), highest(openings[1]),
    ]  # fmt: skip
    own = [
        count == 1,
        highest(standing),
        highest(usable * 1.0),
        highest(likeness[1]),
        highest(marks[:, 0]),
        *sizes,
    ]
    ngrams = ngram_table(source, own_and_words, own)
    return assemble(source, lexicon, table([*sentences, *sizes], len(owner)), ngrams)


FOR_CLUSTERS = Kind("gistlab cluster guidance 1", "gistlab train guidance --clusters", describe, length=230)
