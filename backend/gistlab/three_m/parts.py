"""What 3M adds to an encoder-decoder, for training and decoding alike. Knows nothing of the backbone.

Shapes: S words and M sentences in the memory, T summary positions, J summary sentences, width D, H heads.
Untrained, and on a single document, the parts leave the backbone's predictions as they are.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm

from gistlab.three_m.design import Design
from gistlab.three_m.layout import Layout

MMR_LAMBDA = 0.5
_NARROW = 128  # the width of the attention's and MMR's inner vectors
_CLOSED_GATE = 30.0
_TINY = 1e-12


@dataclass(frozen=True)
class Memory:
    """What the decoder attends to (§4.2): the words' vectors, then those of the minor sentences."""

    vectors: Tensor  # S + M, D; with no discrimination, S, D
    tokens: Tensor  # S
    sentences: Tensor  # M, D
    sentence_of: Tensor  # for each of the last vectors, those that MMR weighs
    keys: Tensor  # of `vectors`, for the top attention
    spellings: Tensor  # S, D: the output layer's vectors of `tokens`
    repeats: Tensor  # S: the logarithm of how often each token is in the memory

    def __len__(self) -> int:
        return len(self.vectors)


class Prediction(NamedTuple):
    log_probabilities: Tensor  # T, vocabulary
    p_gen: Tensor  # T
    attention: Tensor  # T, S: over the words


def _plain(x: Tensor) -> Tensor:
    return layer_norm(x, x.shape[-1:])


class _Square(nn.Linear):
    """A D × D matrix that starts at zero, damped so that it learns at the pace of the narrow ones."""

    def __init__(self, width: int) -> None:
        super().__init__(width, width, bias=False)
        nn.init.zeros_(self.weight)

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x) / self.in_features**0.5


class Pooling(nn.Module):
    """Two-factor attention, Equations 9–13. It starts as the mean of a sentence's words."""

    def __init__(self, width: int, heads: int, scale: float = 1.0) -> None:
        super().__init__()
        self.score = nn.Linear(width, heads, bias=False)
        nn.init.zeros_(self.score.weight)
        self.value, self.join, self.norm = _Square(width), _Square(width), nn.LayerNorm(width)
        self.scale: Tensor
        self.register_buffer("scale", torch.tensor(scale))

    def forward(self, words: Tensor, lengths: Sequence[int]) -> Tensor:
        """From the words of one sentence after another to a vector for each."""
        owner = torch.repeat_interleave(torch.tensor(lengths, dtype=torch.long)).to(words.device)
        weights = self.score(_plain(words)).clamp(-30, 30).exp()  # words, H
        weights = (
            weights / weights.new_zeros(len(lengths), weights.shape[1]).index_add(0, owner, weights)[owner]
        )
        values = (words + self.value(words)).unflatten(1, (weights.shape[1], -1)) * weights[:, :, None]
        context = words.new_zeros(len(lengths), words.shape[1]).index_add(0, owner, values.flatten(1))
        return self.norm(context + self.join(context)) * self.scale


class Mmr(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.summary, self.bilinear = nn.Linear(width, _NARROW), nn.Linear(width, _NARROW, bias=False)
        self.source, self.target = nn.Linear(width, _NARROW), nn.Linear(width, _NARROW, bias=False)
        self.similarity = nn.Linear(_NARROW, 1, bias=False)

    def forward(self, sentences: Tensor, written: Tensor) -> Tensor:
        """Equation 14. Row j of the J, M scores knows only the first j + 1 `written` sentences."""
        sentences, counts = _plain(sentences), torch.arange(1, len(written) + 1, device=written.device)
        summary = self.summary(written.cumsum(0) / counts[:, None])  # 15
        relevance = (summary @ self.bilinear(sentences).T / _NARROW**0.5).sigmoid()  # 16
        pairs = self.similarity((self.target(written)[:, None] + self.source(sentences)).tanh())[
            :, :, 0
        ]  # 18
        redundancy = (pairs.cummax(0).values - pairs.logcumsumexp(0)).exp()  # 17
        return MMR_LAMBDA * relevance - (1 - MMR_LAMBDA) * redundancy


class Parts(nn.Module):
    def __init__(self, width: int, heads: int, scale: float) -> None:
        """`scale` is the typical size of the encoder's outputs, which the sentence vectors take too."""
        super().__init__()
        self.source_pooling, self.summary_pooling = Pooling(width, heads, scale), Pooling(width, heads)
        self.mmr = Mmr(width)
        self.query, self.key = nn.Linear(width, _NARROW), nn.Linear(width, _NARROW, bias=False)
        self.minor_share = nn.Linear(width, 1)
        self.context = _Square(width)
        self.gate = nn.Linear(3 * width, 1)
        for layer in (self.query, self.minor_share, self.gate):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)
        nn.init.constant_(self.gate.bias, _CLOSED_GATE)

    def open_gate(self) -> None:
        """Let it copy. A closed gate has no gradient, so training starts with this."""
        nn.init.zeros_(self.gate.bias)

    def remember(
        self, layout: Layout, words: Tensor, sentences: Tensor, design: Design, table: Tensor
    ) -> Memory:
        """Join the passages' `words` and the scored `sentences`. `table` holds the word vectors."""
        inputs = [token for passage in layout.passages for token in layout.input_of(passage)]
        tokens = torch.tensor(inputs, device=words.device)
        if design.minors == "words":  # the marks go with a passage's first and last sentence
            sizes = [len(layout.tokens[i]) + (i == p[0]) + (i == p[-1]) for p in layout.passages for i in p]
            vectors = words
        else:
            sizes, vectors = [1] * len(sentences), torch.cat([words, sentences])
        sentence_of = torch.repeat_interleave(torch.tensor(sizes, dtype=torch.long)).to(words.device)
        repeats = tokens.bincount()[tokens].log()
        keys = self.key(_plain(vectors))
        return Memory(vectors, tokens, sentences, sentence_of, keys, table[tokens].to(words.dtype), repeats)

    def score_sentences(self, memory: Memory, states: Tensor, ends: list[int], design: Design) -> Tensor:
        """MMR at each of `SentenceEnds.places`: J, M. The start token counts as a first sentence."""
        known = ends if design.mmr == "dynamic" else ends[:1]
        lengths = [end - before for before, end in zip([-1, *known], known, strict=False)]
        written = self.summary_pooling(states[: known[-1] + 1], lengths)
        return self.mmr(memory.sentences, written).expand(len(ends), -1)

    def forward(
        self,
        memory: Memory,
        states: Tensor,
        fed: Tensor,
        mmr: Tensor | None,
        output: Callable[[Tensor], Tensor],
    ) -> Prediction:
        """From the decoder's `states`, the vectors of the tokens `fed`, and each position's MMR scores."""
        attention = self._attend(memory, states)
        if mmr is not None and len(memory.sentences):
            attention = _redistribute(attention, memory.sentence_of, mmr)
        context = attention @ memory.vectors
        gate = self.gate(torch.cat([_plain(x) for x in (context, states, fed)], 1))[:, 0]  # Equation 2
        generated = output(states + self.context(context)).softmax(1) * gate.sigmoid()[:, None]  # 3
        words = attention[:, : len(memory.tokens)]
        words = words / (words.sum(1, keepdim=True) + _TINY)
        mixed = generated.index_add(1, memory.tokens, words * (-gate).sigmoid()[:, None])  # 4, 5
        return Prediction((mixed + 1e-30).log(), gate.sigmoid(), words)

    def _attend(self, memory: Memory, states: Tensor) -> Tensor:
        """The top attention. Starting from the backbone's liking for each word, it needs little training."""
        liking = (states @ memory.spellings.T - memory.repeats).log_softmax(1)
        minors = len(memory) - len(memory.tokens)
        share = self.minor_share(_plain(states)) - liking.new_tensor(max(minors, 1)).log()
        learned = self.query(_plain(states)) @ memory.keys.T / _NARROW**0.5
        return (torch.cat([liking, share.expand(-1, minors)], 1) + learned).softmax(1)


def new_parts(config: Any, encoder_gain: Tensor) -> Parts:
    """For a BART of this configuration, whose encoder's last normalization has this gain."""
    return Parts(config.d_model, config.encoder_attention_heads, float(encoder_gain.detach().abs().median()))


def _redistribute(attention: Tensor, sentence_of: Tensor, mmr: Tensor) -> Tensor:
    """Equations 19 and 20: the share that falls on the scored sentences is dealt out by softmax(MMR)."""
    own, scored = attention.split([attention.shape[1] - len(sentence_of), len(sentence_of)], 1)
    scored = scored + _TINY
    held = torch.zeros_like(mmr).index_add(1, sentence_of, scored)
    due = mmr.softmax(1) * scored.sum(1, keepdim=True)
    return torch.cat([own, scored * (due / held)[:, sentence_of]], 1)
