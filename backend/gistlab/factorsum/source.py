"""A document made ready for summarizing: its sentences without citations, and their n-grams."""

from dataclasses import dataclass

import numpy as np

from gistlab.text.citations import Citations
from gistlab.text.document import Document, parse_document
from gistlab.text.ngrams import Ints, Keys, Ngrams


@dataclass(frozen=True)
class Source:
    document: Document
    citations: Citations
    sentences: list[str]
    ngrams: Ngrams
    keys: Keys  # the distinct n-grams, sorted
    rows: Ints  # for each use of an n-gram, its row in `keys`

    @classmethod
    def of(cls, text: str) -> "Source":
        document = parse_document(text)
        citations = Citations(text)
        sentences = [citations.remove(sentence.text) for sentence in document.sentences]
        ngrams = Ngrams.of(sentences)
        return cls(document, citations, sentences, ngrams, *np.unique(ngrams.keys, return_inverse=True))
