"""Several documents as one numbered list of sentences, and which of the documents are of no use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from gistlab.errors import InputError
from gistlab.factorsum.candidates import Candidate, quoted_candidates
from gistlab.factorsum.source import Source
from gistlab.text.document import parse_document
from gistlab.text.limits import check_cluster, has_words
from gistlab.text.news import is_notice, lacks_speaker, without_datelines
from gistlab.text.ngrams import Ints, Ngrams, is_bigram, is_functional
from gistlab.text.prose import with_quotations_whole
from gistlab.text.words import count_words, plain_words

# The share of notices that makes a document boilerplate: by itself, and if it is off the others' subject.
_MOSTLY_NOTICES, _SOME_NOTICES = 0.6, 0.1
_OFF_SUBJECT = 0.08  # cosine


@dataclass(frozen=True)
class Member:
    """One of the documents. An empty or repeated one has no sentences."""

    text: str
    sentences: range
    flaw: Literal["empty", "duplicate", "boilerplate"] | None = None
    original: int | None = None  # the document that a duplicate repeats


class Cluster:
    def __init__(self, texts: Sequence[str]) -> None:
        check_cluster(texts)
        self.members: list[Member] = []
        self.quoted: list[Candidate] = []  # one for each sentence
        sources, notices, seen = [], [], dict[str, int]()
        for number, text in enumerate(texts):
            first = len(self.quoted)
            if not has_words(text):
                self.members.append(Member(text, range(0), "empty"))
            elif (original := seen.setdefault(" ".join(plain_words(text)), number)) != number:
                self.members.append(Member(text, range(0), "duplicate", original))
            else:
                document = with_quotations_whole(parse_document(text, keep_abstract=True))
                sources.append(source := Source.of_document(document, without_datelines))
                for quote, sentence in zip(quoted_candidates(source), document.sentences, strict=True):
                    notices.append(is_notice(sentence.text))
                    eligible = quote.eligible and not notices[-1]
                    leans = quote.leans or (quote.sentence > 0 and lacks_speaker(quote.text))
                    self.quoted.append(Candidate(quote.text, first + quote.sentence, False, eligible, leans))
                self.members.append(Member(text, range(first, len(self.quoted))))
        self.source = Source.joined(sources)
        self.owner: Ints = np.repeat(np.arange(len(texts)), [len(m.sentences) for m in self.members])
        self.words = np.array([count_words(quote.text) for quote in self.quoted], np.intp)
        self._mark_boilerplate(np.array(notices))

    @property
    def sound(self) -> list[int]:
        """The documents that have no flaw."""
        return [number for number, member in enumerate(self.members) if not member.flaw]

    def usable(self, document: int) -> list[int]:
        """Its sentences that may stand in a summary."""
        return [i for i in self.members[document].sentences if self.quoted[i].eligible]

    def minors(self, main: int) -> list[int]:
        return [number for number in self.sound if number != main]

    @cached_property
    def counts(self) -> csr_array:
        """How often each document uses each of `source.keys`."""
        source, shape = self.source, (len(self.members), len(self.source.keys))
        return csr_array(
            (np.ones(len(source.rows)), (self.owner[source.ngrams.text], source.rows)), shape=shape
        )

    def likeness(self, text: str) -> np.ndarray:
        """The TF-IDF cosine of the text with each document."""
        vector = Ngrams.of([text]).count(self.source.keys) * self._term_weights
        return self._vectors @ vector / max(float(np.linalg.norm(vector)), 1e-9)

    @cached_property
    def agreement(self) -> np.ndarray:
        """The TF-IDF cosine of each document with each other one."""
        cosines = (self._vectors @ self._vectors.T).toarray()
        return cosines - np.diag(cosines.diagonal())

    @cached_property
    def _term_weights(self) -> np.ndarray:
        keys, documents = self.source.keys, len(np.unique(self.owner))
        rarity = 1 + np.log((1 + documents) / (1 + self.counts.sign().sum(0)))
        return rarity * ~is_bigram(keys) * ~is_functional(keys)

    @cached_property
    def _vectors(self) -> csr_array:
        vectors = csr_array(self.counts * self._term_weights)
        return csr_array(vectors * (1 / np.sqrt((vectors * vectors).sum(1) + 1e-9))[:, None])

    def _mark_boilerplate(self, notices: np.ndarray) -> None:
        size = len(self.members)
        shares = np.bincount(self.owner, self.words * notices, size) / np.maximum(
            np.bincount(self.owner, self.words, size), 1
        )
        off_subject = self.agreement[:, shares < _SOME_NOTICES].max(1, initial=0) < _OFF_SUBJECT
        others = (shares[self.sound] < _SOME_NOTICES).any()
        for number in self.sound:
            if shares[number] >= (_SOME_NOTICES if others and off_subject[number] else _MOSTLY_NOTICES):
                self.members[number] = replace(self.members[number], flaw="boilerplate")
        if not any(map(self.usable, self.sound)):
            raise InputError(
                "The documents hold no whole sentence, other than boilerplate such as cookie notices."
            )
