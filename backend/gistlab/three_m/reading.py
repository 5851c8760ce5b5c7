"""All that depends on the documents alone, and so is kept while the main document changes."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from gistlab.factorsum.candidates import Candidate
from gistlab.factorsum.features import Floats
from gistlab.factorsum.pool import Pool
from gistlab.factorsum.predictor import load_predictor
from gistlab.text.ngrams import is_bigram
from gistlab.text.words import content_terms
from gistlab.three_m.cluster import Cluster
from gistlab.three_m.disagreement import Disagreements
from gistlab.three_m.features import FOR_CLUSTERS
from gistlab.three_m.stored import SHIPPED

_RETOLD = 0.55  # the share of a sentence's content words that another document's must have to retell it


class ClusterReading:
    def __init__(self, texts: Sequence[str], predictor: Path | None = None) -> None:
        self.cluster, self.predictor = Cluster(texts), predictor
        self._content: dict[int, frozenset[str]] = {}

    @cached_property
    def predicted(self) -> Floats:
        """As `Predictor.predict`, for each of the cluster's n-grams."""
        predicted = load_predictor(Path(self.predictor or SHIPPED), FOR_CLUSTERS).predict(self.cluster)
        return predicted if self.predictor else _for_whole_documents(self.cluster, predicted)

    @cached_property
    def disagreements(self) -> Disagreements:
        return Disagreements(self.cluster)

    @cached_property
    def pool(self) -> Pool:
        """The documents' own sentences, each under its own number."""
        return self.pool_with([])

    def pool_with(self, generated: Sequence[Candidate]) -> Pool:
        return Pool([*self.cluster.quoted, *generated], clash=self._clash)

    def content(self, sentence: int) -> frozenset[str]:
        if sentence not in self._content:
            self._content[sentence] = content_terms(self.cluster.quoted[sentence].text)
        return self._content[sentence]

    def offered(self, main: int) -> list[int]:
        """The sentences that may stand in a summary around this main document."""
        cluster = self.cluster
        own, overruled = cluster.usable(main), self.disagreements.overruled(cluster.members[main].sentences)
        said = set(map(self.content, own))  # a sentence that the main document has too is credited to it
        others = (i for minor in cluster.minors(main) for i in cluster.usable(minor))
        return own + [i for i in others if i not in overruled and self.content(i) not in said]

    def _clash(self, one: int, other: int) -> bool:
        """Whether two documents' sentences contradict each other, or tell the same in other words."""
        if self.cluster.owner[one] == self.cluster.owner[other]:
            return False
        a, b = self.content(one), self.content(other)
        return other in self.disagreements.opposed.get(one, ()) or len(a & b) > _RETOLD * min(len(a), len(b))


def _for_whole_documents(cluster: Cluster, predicted: Floats) -> Floats:
    """The shipped predictor was trained on documents' openings, and overrates what comes later.

    The four numbers are a logistic regression on whole validation clusters.
    """
    source, before = cluster.source, np.cumsum(cluster.words) - cluster.words
    before -= before[np.searchsorted(cluster.owner, cluster.owner)]
    first = np.full(len(source.keys), before.max())
    np.minimum.at(first, source.rows, before[source.ngrams.text])
    shift = 0.27 * is_bigram(source.keys) - 0.39 * np.log1p(first / 150) - 0.39
    return expit(0.83 * logit(predicted) + shift[:, None].astype(np.float32))
