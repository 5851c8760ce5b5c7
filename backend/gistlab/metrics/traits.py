"""What can be said of summaries without a reference: support, novelty, repetition and source position."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gistlab.metrics.batch import Batch
from gistlab.metrics.support import nearest, supports, wording
from gistlab.text.citations import Citations
from gistlab.text.document import Document
from gistlab.text.news import without_datelines
from gistlab.text.ngrams import Ngrams, is_bigram
from gistlab.text.prose import without_connective
from gistlab.text.sentences import split_sentences

TRAITS = ("support", "novel1", "novel2", "repetition", "position")

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, and so a product with it loses no bits


def traits_of_batch(summaries: Batch, documents: Sequence[Document]) -> NDArray[np.float64]:
    """[summary, trait], from 0 to 1. NaN where a summary is too short to have the trait."""
    sentences = [sentence.text for document in documents for sentence in document.sentences]
    places = np.concatenate([(np.arange(len(d.sentences)) + 0.5) / len(d.sentences) for d in documents])
    source, written = Ngrams.of(sentences), Ngrams.of(summaries.lines)
    headings = Ngrams.of([heading for document in documents for heading in document.headings])
    new = ~np.isin(written.keys, np.concatenate([source.keys, headings.keys]))
    origins = nearest(written, source)

    def share(parts: NDArray, wholes: NDArray) -> NDArray[np.float64]:
        whole = summaries.total(wholes)
        return summaries.total(parts * (wholes > 0)) / np.where(whole, whole, np.nan)

    def novelty(among: NDArray[np.bool_]) -> NDArray[np.float64]:
        novel = among & new
        return share(*(np.bincount(written.text, uses, len(summaries.lines)) for uses in (novel, among)))

    supported = _supported(summaries.lines, [sentences[i] for i in origins], documents)
    counted, bigrams = np.sign(written.lengths), is_bigram(written.keys)
    columns = [
        share(np.array(supported), counted),
        novelty(~bigrams),
        novelty(bigrams),
        _repetition(summaries, written),
        share(places[origins], counted),
    ]
    return np.stack(columns, 1)


def _supported(lines: Sequence[str], origins: Sequence[str], documents: Sequence[Document]) -> list[bool]:
    """Trimmed as the support rule allows, or else made of whole source sentences, copied."""
    citations = Citations("\n".join(document.text for document in documents))

    def tidy(sentence: str) -> str:
        return without_connective(citations.remove(sentence))

    @cache
    def copyable() -> set[tuple[str, ...]]:
        texts = [[*(s.text for s in d.sentences), *d.headings] for d in documents]
        return {wording(tidy(text)) for own in texts for text in {*own, *without_datelines(own)}}

    def supported(line: str, sentence: str) -> bool:
        if line == sentence:
            return True
        given, written = tidy(sentence), tidy(line)
        if wording(given) == wording(written) or supports(given, written):
            return True
        return all(wording(tidy(part)) in copyable() for part in split_sentences(line))

    return list(map(supported, lines, origins))


def _repetition(summaries: Batch, written: Ngrams) -> NDArray[np.float64]:
    """The share of a summary's trigrams that it has used before."""
    words, text = summaries.spread(written.keys[: written.words], written.lengths)
    first = np.flatnonzero(text[:-2] == text[2:])
    trigrams = ((words[first] * _MIXER + words[first + 1]) * _MIXER + words[first + 2]) * _MIXER
    holder = text[first]
    ordered = np.sort(holder.astype(np.uint64) << np.uint64(48) | trigrams >> np.uint64(16))
    repeats = np.bincount(holder[1:], ordered[1:] == ordered[:-1], summaries.size)
    counts = np.bincount(holder, minlength=summaries.size)
    return repeats / np.where(counts, counts, np.nan)
