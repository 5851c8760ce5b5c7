"""A document made ready for summarizing: its sentences without citations, and their n-grams."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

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

    def counts(self) -> csr_array:
        """How often each sentence uses each of the keys."""
        uses, shape = (self.ngrams.text, self.rows), (len(self.sentences), len(self.keys))
        return csr_array((np.ones(len(self.rows), np.float32), uses), shape=shape)

    @classmethod
    def of(cls, text: str) -> "Source":
        return cls.of_document(parse_document(text))

    @classmethod
    def of_document(cls, document: Document, trim: Callable[[list[str]], list[str]] = list) -> "Source":
        citations = Citations(document.text)
        texts = trim([sentence.text for sentence in document.sentences])
        return cls._indexed(document, citations, [citations.remove(text) for text in texts])

    @classmethod
    def joined(cls, sources: Sequence["Source"]) -> "Source":
        """One after another. Each sentence's span is still its place in its own document."""
        documents = [source.document for source in sources]
        document = Document(
            text="\n\n".join(d.text for d in documents),
            sentences=tuple(sentence for d in documents for sentence in d.sentences),
            headings=tuple(heading for d in documents for heading in d.headings),
            words=sum(d.words for d in documents),
            tokenized=all(d.tokenized for d in documents),
        )
        sentences = [sentence for source in sources for sentence in source.sentences]
        return cls._indexed(document, Citations(document.text), sentences)

    @classmethod
    def _indexed(cls, document: Document, citations: Citations, sentences: list[str]) -> "Source":
        ngrams = Ngrams.of(sentences)
        return cls(document, citations, sentences, ngrams, *np.unique(ngrams.keys, return_inverse=True))
