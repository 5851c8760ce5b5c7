"""Trains the predictor of the `predicted` guidance, across corpora."""

import random
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, dropout, mse_loss

from gistlab.factorsum.features import Features
from gistlab.factorsum.lexicon import Lexicon
from gistlab.factorsum.predictor import FOR_DOCUMENTS, USES, Kind, Predictor, forward, weight_shapes
from gistlab.factorsum.source import Source
from gistlab.text.datasets import Record
from gistlab.text.ngrams import Ints, Ngrams, is_bigram
from gistlab.three_m.cluster import Cluster
from gistlab.three_m.features import FOR_CLUSTERS

_SALIENCE_WEIGHT = 20.0


@dataclass(frozen=True)
class Recipe:
    members: int = 4
    steps: int = 3000  # for each member; a step is one document
    seconds: float | None = None  # for them all; the schedule is compressed to fit
    learning_rate: float = 3e-3
    weight_decay: float = 0.15
    cue_decay: float = 2.0  # the word vectors would otherwise learn the documents by heart
    dropout: float = 0.1
    cue_dropout: float = 0.3
    seed: int = 0
    kind: Kind = FOR_DOCUMENTS


CLUSTER_RECIPE = Recipe(
    members=2, steps=15_000, learning_rate=1.5e-3, weight_decay=0.05, cue_decay=0.3, kind=FOR_CLUSTERS
)


@dataclass(frozen=True)
class Example:
    subject: Source | Cluster
    source: Source
    uses: Ints  # of each of the source's n-grams, in the reference
    length: int  # of the reference

    @classmethod
    def of(cls, record: Record, kind: Kind = FOR_DOCUMENTS) -> "Example":
        """A predictor for documents reads a cluster as one document."""
        subject = (
            Cluster(record.documents) if kind is FOR_CLUSTERS else Source.of("\n\n".join(record.documents))
        )
        source, summary = (
            subject.source if isinstance(subject, Cluster) else subject,
            Ngrams.of(record.references[:1]),
        )
        return cls(subject, source, summary.count(source.keys), summary.words)


@dataclass(frozen=True)
class _Batch:
    features: Features
    uses: Tensor
    salience: Tensor
    length: int


def train_predictor(
    corpora: Sequence[Sequence[Example]], recipe: Recipe, report: Callable[[float], None] = lambda done: None
) -> Predictor:
    """`report` is told the share of the work that is done."""
    examples = [example for corpus in corpora for example in corpus]
    lexicon = Lexicon.count([e.source.keys for e in examples], [e.source.keys[e.uses > 0] for e in examples])
    batches = [_batch(example, lexicon, recipe.kind) for example in examples]
    # A corpus is drawn by the fourth root of its size in words, so that a large one does not drown the rest.
    shares = [sum(e.source.ngrams.words for e in corpus) ** 0.25 / len(corpus) for corpus in corpora]
    weights = [share for share, corpus in zip(shares, corpora, strict=True) for _ in corpus]
    members: list[dict[str, Any]] = []
    for number in range(recipe.members):
        torch.manual_seed(seed := recipe.seed * recipe.members + number)
        order = random.Random(seed).choices(batches, weights, k=recipe.steps)
        members.append(
            _train_member(order, recipe, lambda done: report((len(members) + done) / recipe.members))
        )
    return Predictor(lexicon, members, recipe.kind)


def _batch(example: Example, lexicon: Lexicon, kind: Kind) -> _Batch:
    source, kept = example.source, example.uses > 0
    features = Features(*map(_tensor, kind.describe(example.subject, lexicon, max(example.length, 1), kept)))
    # A sentence's salience is the share of its bigrams that the reference uses.
    hits = np.bincount(
        source.ngrams.text, (kept & is_bigram(source.keys))[source.rows], len(source.sentences)
    )
    salience = torch.tensor(hits / (source.ngrams.lengths + 4), dtype=torch.float32)
    return _Batch(features, torch.tensor(example.uses), salience, example.length)


def _tensor(array: Any) -> Any:
    return torch.from_numpy(np.ascontiguousarray(array)) if isinstance(array, np.ndarray) else _Sparse(array)


class _Sparse:
    """A SciPy matrix that multiplies torch tensors: several times faster than torch's own sparse ones."""

    def __init__(self, matrix: Any) -> None:
        self.matrix = matrix

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Product.apply(self.matrix, dense)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, matrix: Any, dense: Tensor) -> Tensor:
        context.matrix = matrix
        return torch.from_numpy(matrix @ dense.detach().numpy())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, torch.from_numpy(context.matrix.T @ gradients[0].numpy())


def _initial(name: str, shape: tuple[int, int]) -> Tensor:
    if name == "uses_bias":
        return -2 - 2 * torch.arange(1.0, USES + 1).log()[None]
    spread = 0.0 if name.endswith("bias") else 0.05 if name.endswith("cues") else 0.6 * shape[0] ** -0.5
    return spread * torch.randn(shape)


def _train_member(order: Sequence[_Batch], recipe: Recipe, report: Callable[[float], None]) -> dict[str, Any]:
    shapes = weight_shapes(order[0].features)
    weights = {name: _initial(name, shape).requires_grad_() for name, shape in shapes.items()}
    groups = [
        {"params": weight, "weight_decay": recipe.cue_decay if name.endswith("cues") else recipe.weight_decay}
        for name, weight in weights.items()
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    start = time.monotonic()
    for step, batch in enumerate(order):
        timed = (time.monotonic() - start) * recipe.members / recipe.seconds if recipe.seconds else 0
        if (done := max(step / len(order), timed)) >= 1:
            break
        for group in optimizer.param_groups:
            group["lr"] = recipe.learning_rate * min((step + 1) / 50, 1 - done)
        optimizer.zero_grad()
        _loss(weights, batch, recipe).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 2.0)
        optimizer.step()
        report(done)
    return {name: weight.detach().numpy() for name, weight in weights.items()}


def _loss(weights: Mapping[str, Tensor], batch: _Batch, recipe: Recipe) -> Tensor:
    def blanked(cues: Tensor) -> Tensor:
        return cues * (torch.rand(cues.shape) >= recipe.cue_dropout)

    features = batch.features._replace(
        cues=blanked(batch.features.cues), opening=blanked(batch.features.opening)
    )
    logits, salience = forward(weights, features, lambda hidden: dropout(hidden, recipe.dropout))
    used = (batch.uses[:, None] > torch.arange(USES)).float()
    # Per word of the reference, as ROUGE is.
    loss = binary_cross_entropy_with_logits(logits, used, reduction="sum") / (batch.length + 100)
    return loss + _SALIENCE_WEIGHT * mse_loss(salience[:, 0].sigmoid(), batch.salience)
