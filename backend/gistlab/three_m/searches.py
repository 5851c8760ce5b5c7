"""3M's default search: greedy, with each sentence checked as soon as it ends."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import torch
from torch import Tensor

from gistlab.engine.search import Greedy, Rules
from gistlab.three_m.sentence_ends import SentenceEnds

FIRST = 2  # where the text starts, after the start token and the forced one


class Choices(NamedTuple):
    """The sentences that the model can copy, as tokens: those that may come next, and those that may not."""

    open: Sequence[list[int]]
    closed: Sequence[list[int]]


# From all tokens so far, and where their last sentence starts, to what stands for that sentence
# and the choices after it. With no choices, the summary ends.
Revise = Callable[[list[int], int], tuple[list[int], Choices | None]]


class Revising(Greedy):
    """The model goes on from the revised sentence, so it never builds on something that it invented."""

    draft_lengths = (2, 8, 24, 48)  # 3M copies whole sentences

    def __init__(
        self, rules: Rules, source: list[int], ends: SentenceEnds, choices: Choices, revise: Revise
    ) -> None:
        super().__init__(replace(rules, min_length=rules.max_length), source)  # the end token is held back
        self.ends, self.revise, self.sentence_start = ends, revise, FIRST
        self.barred, self.exhausted = _barred(choices), not choices.open

    def advance(self, logits: Tensor) -> list[int]:
        start, all_fed = self.sentence_start, self.tokens + self.draft
        for back in range(len(self.draft) + 1):
            if barred := self.barred.get(tuple(all_fed[start : len(all_fed) - back])):
                logits[-1 - back, list(barred)] = -torch.inf
        parents = super().advance(logits)
        if self.exhausted:  # the pass was only to bring MMR up to date
            del self.tokens[start:]
        if self.ends.closes(written := self.tokens[start:]) or (self.exhausted and len(self.tokens) == start):
            revised, choices = self.revise(self.tokens, start)
            self.tokens[start:] = revised
            self.known = min(self.known, start + _common(written, revised), len(self.tokens) - 1)
            self.sentence_start, self.barred = len(self.tokens), _barred(choices) if choices else {}
            self.exhausted = not (choices and choices.open)
            self.done = not choices or len(self.tokens) >= self.rules.max_length
        return parents

    def _copy(self) -> list[int]:
        """Never past a sentence's end, where the text may be revised."""
        guess, sentence = [] if self.exhausted else super()._copy(), self.tokens[self.sentence_start :]
        for n, token in enumerate(guess):
            if token in self.barred.get(tuple(sentence), ()) or self.ends.closes(
                sentence := [*sentence, token]
            ):
                return guess[:n]
        return guess


def _barred(choices: Choices) -> dict[tuple[int, ...], set[int]]:
    """For a sentence's opening, the tokens that could only lead on to a closed sentence, such as a repeat."""
    barred: dict[tuple[int, ...], set[int]] = {}
    for closed in choices.closed:
        shared = max((_common(closed, other) for other in choices.open), default=0)
        barred.setdefault(tuple(closed[:shared]), set()).update(closed[shared : shared + 1])
    return barred


def _common(one: list[int], other: list[int]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))
