"""3M on the shared backbone: encodes a cluster, keeps what it has encoded, and steps in the decode loop."""

from collections.abc import Generator
from dataclasses import dataclass, field

import torch
from cachetools import LRUCache
from torch import Tensor

from gistlab.engine.bart import Bart, Cache
from gistlab.engine.model import Model
from gistlab.errors import ModelError
from gistlab.three_m.design import Design
from gistlab.three_m.layout import Layout
from gistlab.three_m.parts import Memory, Parts, new_parts
from gistlab.three_m.sentence_ends import SentenceEnds
from gistlab.three_m.stored import Trained

_KEPT_VECTORS = 40_000  # of words and sentences: 160 MB at the default model's width
_COVERAGE_WEIGHT = 5.0  # β in Gehrmann et al. 2018


class ThreeM:
    def __init__(self, backbone: Model, trained: Trained | None) -> None:
        """With nothing `trained`, the new parts are as they start."""
        if (bart := backbone.network.bart) is None:
            raise ModelError(f"3M is built on a plain BART, which the model {backbone.name} is not.")
        with backbone.loading(), torch.random.fork_rng([]):
            torch.manual_seed(0)
            gain = bart.weights.tensor(
                f"encoder.layers.{bart.config.encoder_layers - 1}.final_layer_norm.weight"
            )
            self.parts = new_parts(bart.config, gain).requires_grad_(False).to(bart.placement.device)
            if trained:
                self.parts.load_state_dict(trained.tensors("parts"))
            self.bart = bart.adapted(trained.tensors("adapter") if trained else {})
        self._encoded: LRUCache[tuple[bool, tuple[int, ...]], Tensor] = LRUCache(_KEPT_VECTORS, len)

    def read(self, layout: Layout, design: Design) -> Generator[float, None, Memory]:
        """Yields the share that is read. What an earlier main document needed is not encoded again."""
        passages = [(False, tuple(layout.input_of(passage))) for passage in layout.passages]
        sentences = [(True, tuple(layout.input_of([i]))) for i in layout.scored]
        vectors = {key: self._encoded[key] for key in passages + sentences if key in self._encoded}
        new = [key for key in dict.fromkeys(passages + sentences) if key not in vectors]
        done, total = 0, sum(len(tokens) for _, tokens in new)
        for key, words in zip(new, self.bart.read([list(tokens) for _, tokens in new]), strict=True):
            pooled = self.parts.source_pooling(words.float(), [len(words)]) if key[0] else words.float()
            vectors[key] = self._encoded[key] = pooled
            yield (done := done + len(words)) / total
        words = torch.cat([vectors[key] for key in passages])
        minors = torch.cat([words[:0], *(vectors[key] for key in sentences)])
        return self.parts.remember(layout, words, minors, design, self.bart.decoder.words)


def load_three_m(backbone: Model, trained: Trained | None) -> ThreeM:
    if trained not in backbone.built_on:
        backbone.built_on[trained] = ThreeM(backbone, trained)
    return backbone.built_on[trained]


@dataclass(eq=False)
class Place:
    """What the model made of a token after all that came before it. Beams share their common past."""

    sentence: tuple[int, ...] = ()  # the tokens of the unfinished sentence
    state: Tensor = field(default_factory=torch.Tensor)
    mmr: Tensor = field(default_factory=torch.Tensor)
    p_gen: float = 1.0  # for the next token
    coverage: Tensor | float = 0.0  # the attention that each word has had so far
    following: dict[int, "Place"] = field(default_factory=dict)


@dataclass
class _Past:
    cache: Cache
    rows: list[list[Place]]

    def follow(self, parents: list[int], length: int) -> None:
        self.cache.follow(parents, length)
        self.rows = [self.rows[parent] for parent in parents]

    def drop(self, view: int, length: int) -> None:
        self.cache.drop(view, length)


class Stepper:
    """The decode loop's `Decoder`, for one summary."""

    def __init__(self, model: ThreeM, memory: Memory, design: Design, ends: SentenceEnds) -> None:
        self.bart: Bart = model.bart
        self.parts: Parts = model.parts
        self.memory, self.design, self.ends, self.root = memory, design, ends, Place()

    def allocate(self, source_lengths: list[int], beams: int, length: int) -> _Past:
        self._past = _Past(self.bart.allocate(source_lengths, beams, length), [[] for _ in range(beams)])
        return self._past

    def encode(self, source: Memory, cache: _Past, view: int) -> None:
        self.bart.remember(source.vectors.to(self.bart.placement.dtype), cache.cache, view)

    def step(self, cache: _Past, fed: list[list[int]], starts: list[int]) -> Tensor:
        bart, states = self.bart, self.bart.states(cache.cache, fed, starts).to(torch.float32, copy=True)
        each_state, new = iter(states), []
        for row, (tokens, start) in enumerate(zip(fed, starts, strict=True)):
            cache.rows[row] = places = cache.rows[row][:start]
            for token in tokens:
                new.append(
                    (places[-1] if places else self.root, self._extend(places, token, next(each_state)))
                )
        vectors = bart.decoder.words[[token for tokens in fed for token in tokens]].float()
        mmr = None if self.design.mmr == "off" else torch.stack([place.mmr for _, place in new])
        prediction = self.parts(
            self.memory, states, vectors, mmr, lambda x: bart.output(x.to(bart.placement.dtype)).float()
        )
        for (before, place), p_gen, attention in zip(
            new, prediction.p_gen.tolist(), prediction.attention, strict=True
        ):
            place.p_gen = p_gen
            if len(fed) > 1:
                place.coverage = before.coverage + attention
        return prediction.log_probabilities

    def coverage_penalty(self) -> Tensor:
        """What the latest step added, for each beam, to Gehrmann's penalty on attending to a word twice."""
        nothing = self.memory.vectors.new_zeros(len(self.memory.tokens))
        now, before = (
            torch.stack([nothing + [self.root, *row][back].coverage for row in self._past.rows])
            for back in (-1, -2)
        )
        return _COVERAGE_WEIGHT * (now.clamp(min=1) - before.clamp(min=1)).sum(1)

    def path(self, tokens: list[int]) -> list[Place]:
        """The places of these tokens, as far as they have been fed."""
        places = [self.root]
        while len(places) <= len(tokens) and (place := places[-1].following.get(tokens[len(places) - 1])):
            places.append(place)
        return places[1:]

    def _extend(self, places: list[Place], token: int, state: Tensor) -> Place:
        """MMR is computed at the start token, and again whenever a sentence ends."""
        before = places[-1] if places else self.root
        places.append(place := before.following.setdefault(token, Place()))
        place.sentence, place.state, place.mmr = (*before.sentence, token), state, before.mmr
        if before is self.root or self.ends.closes(place.sentence):
            place.sentence = ()
            ends = [n for n, earlier in enumerate(places) if not earlier.sentence]
            states = torch.stack([earlier.state for earlier in places])
            place.mmr = self.parts.score_sentences(self.memory, states, ends, self.design)[-1]
        return place
