"""The sentences that may stand in a summary: the source's own, and those of the summary views."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gistlab.factorsum.source import Source
from gistlab.factorsum.views import View
from gistlab.metrics.support import nearest, supports
from gistlab.text.ngrams import Ngrams
from gistlab.text.prose import (
    capitalized,
    in_longer_quotation,
    leans_on_previous,
    reads_well,
    without_connective,
)
from gistlab.text.sentences import split_written, tokenize_like_benchmarks
from gistlab.text.words import count_words, plain_words

_PAPER_FEWEST_WORDS = 6


@dataclass(frozen=True)
class Candidate:
    text: str
    sentence: int  # the source sentence that it quotes, or that supports it
    generated: bool = False
    eligible: bool = True  # if not, it enters a summary only when pinned
    leans: bool = False  # it makes sense only after the source sentence before it


def quoted_candidates(source: Source) -> list[Candidate]:
    """One for each source sentence."""
    originals = source.document.sentences
    texts = [without_connective(tidy) or s.text for tidy, s in zip(source.sentences, originals, strict=True)]
    good = np.array([reads_well(text) for text in texts])
    alone = ~np.array([*in_longer_quotation(originals)]) & ~np.array([s.dependent for s in originals])
    sizes = source.ngrams.lengths
    if 4 * sizes[good].sum() < sizes.sum():  # hardly any prose, as in a transcript: take it as it is
        eligible, leans = sizes > 0, [False] * len(texts)
    else:
        eligible, leans = good, [False, *map(leans_on_previous, texts[1:])]
    if (eligible & alone).any():  # else the whole text is one quotation
        eligible = eligible & alone
    return [Candidate(text, i, False, bool(eligible[i]), leans[i]) for i, text in enumerate(texts)]


def view_candidates(source: Source, views: Sequence[View], quoted: Sequence[Candidate]) -> list[Candidate]:
    """One for each sentence of the views. Where it is unsupported or unclear, the nearest quoted one."""
    return list(dict.fromkeys(checked(source, written, quoted[i]) for written, i in _traced(source, views)))


def checked(source: Source, written: str, quote: Candidate) -> Candidate:
    """A model's sentence if it is supported, clear and not a mere copy; or else the quoted one."""
    text = without_connective(source.citations.remove(written))
    text = tokenize_like_benchmarks(text) if source.document.tokenized else capitalized(text)
    usable = (
        quote.eligible and reads_well(text) and not leans_on_previous(text) and supports(quote.text, text)
    )
    new = plain_words(text) != plain_words(quote.text)
    return Candidate(text, quote.sentence, generated=True) if usable and new else quote


def paper_candidates(source: Source, views: Sequence[View]) -> list[Candidate]:
    """The views' sentences as they were written; without views, the document's."""
    originals = [sentence.text for sentence in source.document.sentences]
    traced = _traced(source, views) if views else zip(originals, range(len(originals)), strict=True)
    return [
        Candidate(text, sentence, generated=text not in originals[sentence])
        for text, sentence in dict(traced).items()
        if count_words(text) >= _PAPER_FEWEST_WORDS
    ]


def _traced(source: Source, views: Sequence[View]) -> Iterator[tuple[str, int]]:
    """Each sentence of the summary views, with the nearest of the sentences that the model was given."""
    for view in views:
        written, given = split_written(view.text), [source.sentences[i] for i in view.sentences]
        for text, place in zip(written, nearest(Ngrams.of(written), Ngrams.of(given)), strict=True):
            yield text, view.sentences[place]
