"""What the predictor sees of a document. S sentences, W words, G distinct n-grams."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from gistlab.factorsum.lexicon import Lexicon
from gistlab.factorsum.source import Source
from gistlab.text.ngrams import Ngrams, is_bigram
from gistlab.text.sections import Section
from gistlab.text.words import plain_words

Floats = NDArray[np.floating]

_CITES = re.compile(r"\[ ?\d|@xcite|et al\b|(?:19|20)\d\d[a-z]? ?[);]")
_POINTS = re.compile(r"\b(?:[Ff]ig|[Tt]able)")
_DIGIT = re.compile(r"\d")


class Features(NamedTuple):
    """NumPy and SciPy arrays; in training, the same as torch tensors."""

    sentences: Any  # S, features
    ngrams: Any  # G, features
    cues: Any  # W + 2: each word's row among the cue vectors, with a blank at both ends
    opening: Any  # S, 3: the same for a sentence's first words
    sentence_of: Any  # W
    neighbours: Any  # 2, S: the sentence before, and after
    sentence_mean: Any  # S, W, sparse: averages a sentence's words
    ngram_mean: Any  # G, W, sparse: averages the places where an n-gram starts
    ngram_count: Any  # G, 1


class Priors(NamedTuple):
    """What the training documents say of each n-gram."""

    held: Floats  # by how many of them
    rarity: Floats
    keep_rate: Floats  # in their references


def describe(
    source: Source, lexicon: Lexicon, length: float, own_reference: NDArray[np.bool_] | None = None
) -> Features:
    """The features for a summary of `length` words. `own_reference` is as in `Lexicon.look_up`."""
    held, rarity, keep_rate = priors(source, lexicon, own_reference)
    matrix, zones = source.counts(), _zones(source)
    sentences, centrality = _sentence_features(source, matrix, zones, rarity, keep_rate, length)
    known = [np.log1p(held) / 4, np.log(keep_rate) / 2]
    return assemble(
        source, lexicon, sentences, _ngram_features(source, matrix, zones, centrality, known, length)
    )


def priors(source: Source, lexicon: Lexicon, own_reference: NDArray[np.bool_] | None) -> Priors:
    held, kept = lexicon.look_up(source.keys, own_reference).T
    rarity = np.log((lexicon.counts[:, 0].max(initial=0) + 2.0) / (held + 1))
    return Priors(held, rarity, (kept + np.where(is_bigram(source.keys), 0.05, 0.3)) / (held + 3))


def assemble(source: Source, lexicon: Lexicon, sentences: Floats, ngrams: Floats) -> Features:
    """The two tables of features, with the words themselves and the ways between the three."""
    uses, size = source.ngrams, len(source.sentences)
    words = uses.words
    sentence_of, starts = uses.text[:words], np.cumsum(uses.lengths) - uses.lengths
    cues = np.pad(lexicon.cue(uses.keys[:words]), 1)
    opening = cues[np.minimum(starts[:, None] + np.arange(1, 4), words + 1)]
    neighbours = np.clip(np.arange(size) + np.array([[-1], [1]]), 0, size - 1)
    sentence_mean = _averaging(sentence_of, np.arange(words), (size, words))
    ngram_mean = _averaging(source.rows, uses.word, (len(source.keys), words))
    count = np.bincount(source.rows).astype(np.float32)[:, None]
    return Features(
        sentences, ngrams, cues, opening, sentence_of, neighbours, sentence_mean, ngram_mean, count
    )


def _averaging(rows: Any, columns: Any, shape: tuple[int, int]) -> csr_array:
    return csr_array(((1 / np.bincount(rows)[rows]).astype(np.float32), (rows, columns)), shape=shape)


def table(columns: list[Any], rows: int) -> Floats:
    turned = np.empty((len(columns), rows), np.float32)
    for row, column in zip(turned, columns, strict=True):
        row[:] = column
    return turned.T


def _zones(source: Source) -> list[Floats]:
    """Parts of the document, each as a weight per sentence."""
    lengths = source.ngrams.lengths
    after = lengths.sum() - np.cumsum(lengths)
    before = lengths.sum() - after - lengths
    near_ends = [np.exp(-words / reach) for words in (before, after) for reach in (60, 200, 700)]
    sections = np.array([sentence.section for sentence in source.document.sentences])
    return [
        *near_ends,
        *((sections == kind) * 1.0 for kind in (Section.OPENING, Section.METHODS, Section.CLOSING)),
    ]


def _sentence_features(
    source: Source, matrix: csr_array, zones: list[Floats], rarity: Floats, keep_rate: Floats, length: float
) -> tuple[Floats, Floats]:
    sentences, lengths = source.document.sentences, np.maximum(source.ngrams.lengths, 1)
    bigram = is_bigram(source.keys)
    present = matrix.sign()
    spread = present.sum(0)
    likeness = []
    for order in (~bigram, bigram):
        vectors = present * (rarity * order)
        vectors = csr_array(vectors * (1 / np.sqrt((vectors * vectors).sum(1) + 1e-6))[:, None])
        own = (vectors * vectors).sum(1)
        for zone in (np.ones(len(sentences)), zones[2], zones[4]):
            cosines = np.maximum(vectors @ (zone @ vectors) - zone * own, 0)  # to the zone's other sentences
            likeness.append(np.log(0.2 + cosines / (cosines.mean() + 1e-6)))
    per_word = [
        present @ (values * order) / lengths
        for order in (~bigram, bigram)
        for values in (np.log(spread), spread == 1, rarity / 4, keep_rate * 4)
    ]
    opens = np.array([[s.opens_paragraph, s.opens_section] for s in sentences], np.float32)
    marks = [
        (
            bool(_CITES.search(s.text)),
            bool(_POINTS.search(s.text)),
            len(_DIGIT.findall(tidy)),
            tidy.count("("),
        )
        for s, tidy in zip(sentences, source.sentences, strict=True)
    ]
    marked = np.log1p(np.array(marks, np.float32)).T
    # A run of citations marks the background, and its end is where authors state their own work.
    smoothed = [_trailing_mean(marked[0]), _trailing_mean(marked[0][::-1])[::-1]]
    columns = [
        *zones, *likeness, *per_word, *opens.T, *np.roll(opens, -1, 0).T, *marked, *smoothed,
        np.linspace(0, 1, len(sentences)), np.log(lengths) - 3, opens[:, 0].any(), *_sizes(source, length),
    ]  # fmt: skip
    return table(columns, len(sentences)), np.exp(likeness[0])


def _trailing_mean(values: Floats) -> Floats:
    return np.convolve(values, [0, 0.4, 0.4, 0.4, 0.4, 0.4])[: len(values)]


def _sizes(source: Source, length: float) -> list[float]:
    return [np.log(max(source.ngrams.words, 1) / 3000), np.log(length / 170)]


def _ngram_features(
    source: Source,
    matrix: csr_array,
    zones: list[Floats],
    centrality: Floats,
    known: list[Any],
    length: float,
) -> Floats:
    uses, rows, size = source.ngrams, source.rows, len(source.keys)
    place = uses.word / max(uses.words, 1)
    count = np.bincount(rows, minlength=size)
    first, last = np.ones(size), np.zeros(size)
    np.minimum.at(first, rows, place)
    np.maximum.at(last, rows, place)
    tenths = np.zeros((size, 10), bool)
    tenths[rows, (place * 10).astype(int)] = True
    headings = Ngrams.of(source.document.headings).count(source.keys)
    shared = [
        np.log(count) / 2, np.log1p(count * length / max(uses.words, 1)), tenths.mean(1), *known,
        *(np.log1p(zone @ matrix) for zone in zones[1:6]), np.log1p(headings),
    ]  # fmt: skip
    own = [
        count == 1, first, last, np.log(first + 0.003) / 3, np.log(1.003 - last) / 3,
        np.log1p(centrality @ matrix) / 2, *(np.log1p(zone @ matrix) for zone in zones[6:]),
        *_sizes(source, length),
    ]  # fmt: skip
    return ngram_table(source, shared, own)


def ngram_table(source: Source, shared: list[Any], own: list[Any]) -> Floats:
    """A bigram also gets the `shared` columns and the shapes of its two words."""
    size, bigram = len(source.keys), is_bigram(source.keys)
    any_use = np.zeros(size, np.intp)
    any_use[source.rows] = source.ngrams.word
    places, of_words = (any_use, any_use + bigram), table(shared, size)
    words = [word for sentence in source.sentences for word in plain_words(sentence)]
    digits, letters, lengths = (np.fromiter(map(f, words), np.intp) for f in (str.isdigit, str.isalpha, len))
    shapes = np.stack([digits, letters, np.minimum(lengths, 12) / 6], 1)
    parts = [*(of_words[source.rows[place]] for place in places), *(shapes[place] for place in places)]
    return table([*shared, *(column for part in parts for column in part.T), bigram, *own], size)
