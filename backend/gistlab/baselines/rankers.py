"""Orders sentences from the best to the worst. Knows nothing of budgets."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from gistlab.errors import InputError
from gistlab.text.ngrams import Ngrams, is_functional

MAX_SENTENCES = 10_000  # each is compared with every other

_DAMPING = 0.85
_STEPS = 60  # what is then left of the start, 0.85 ** 60, is below a ten-thousandth
_LEXRANK_THRESHOLD = 0.1
_MMR_LAMBDA = 0.7

Ranker = Callable[[Sequence[str]], list[int]]
Matrix = NDArray[np.float32]


def lexrank(sentences: Sequence[str]) -> list[int]:
    """Erkan and Radev (2004): PageRank, with a link wherever the TF-IDF cosine passes a threshold.

    A stem counts once in a sentence, which scored higher on training and validation documents.
    """
    vectors = _tf_idf(_counts(sentences).sign())
    return _by_pagerank(((vectors @ vectors.T).toarray() > _LEXRANK_THRESHOLD).astype(np.float32))


def textrank(sentences: Sequence[str]) -> list[int]:
    """Mihalcea and Tarau (2004): PageRank, with links of shared words over the sum of log lengths."""
    counts = _counts(sentences)
    logs = np.log(np.maximum(counts.sum(1), 2), dtype=np.float32)
    return _by_pagerank((counts.sign() @ counts.sign().T).toarray() / np.add.outer(logs, logs))


def mmr(sentences: Sequence[str]) -> list[int]:
    """Carbonell and Goldstein (1998), with the whole text as the query."""
    vectors = _tf_idf(_counts(sentences))
    centre, cosines = vectors.sum(0), (vectors @ vectors.T).toarray()
    relevance = _MMR_LAMBDA * (vectors @ centre) / max(float(np.linalg.norm(centre)), 1e-9)
    order, redundancy = [], np.zeros(len(sentences))
    for _ in sentences:
        order.append(best := int(np.argmax(relevance - (1 - _MMR_LAMBDA) * redundancy)))
        relevance[best], redundancy = -np.inf, np.maximum(redundancy, cosines[best])
    return order


def _counts(sentences: Sequence[str]) -> csr_array:
    """[sentence, stem], without function words."""
    if len(sentences) > MAX_SENTENCES:
        raise InputError(f"It has {len(sentences):,} sentences, and the rankers take {MAX_SENTENCES:,}.")
    uses = Ngrams.of(sentences)
    content = np.flatnonzero(~is_functional(uses.keys[: uses.words]))
    stems, column = np.unique(uses.keys[content], return_inverse=True)
    ones = np.ones(len(content), np.float32)
    return csr_array((ones, (uses.text[content], column)), shape=(len(sentences), len(stems)))


def _tf_idf(counts: csr_array) -> csr_array:
    """Each row has length 1."""
    rarity = np.log((1 + counts.shape[0]) / counts.sign().sum(0), dtype=np.float32)
    vectors = csr_array(counts * rarity)
    return csr_array(vectors * (1 / np.sqrt((vectors * vectors).sum(1) + 1e-9))[:, None])


def _by_pagerank(links: Matrix) -> list[int]:
    np.fill_diagonal(links, 0)
    degrees, ranks = np.maximum(links.sum(1), 1e-9), np.ones(len(links), np.float32)
    for _ in range(_STEPS):
        ranks = 1 - _DAMPING + _DAMPING * (links @ (ranks / degrees))
    return np.argsort(-ranks.round(4), kind="stable").tolist()  # rounded, so that ties go to the earlier
