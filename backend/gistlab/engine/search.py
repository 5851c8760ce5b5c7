"""Chooses the next tokens of one output, greedily or by beam search, as transformers' `generate` does."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Any, Protocol

import torch
from torch import Tensor

from gistlab.engine.device import indices


@dataclass(frozen=True)
class Rules:
    """A checkpoint's generation settings. Lengths count the start token."""

    start: int
    end: int
    max_length: int
    min_length: int = 0
    beams: int = 1
    forced_first: int | None = None
    forced_last: int | None = None
    no_repeat: int = 0
    length_penalty: float = 1.0
    early_stopping: bool = False

    def forced(self, length: int) -> int | None:
        if length == self.max_length - 1 and self.forced_last is not None:
            return self.forced_last
        return self.forced_first if length == 1 else None

    def banned(self, tokens: list[int]) -> list[int]:
        banned = [self.end] if len(tokens) < self.min_length else []
        if n := self.no_repeat:
            tail = tokens[len(tokens) - n + 1 :]
            # Most places already differ in their last token, which is the quicker test.
            places = [i for i in range(n - 1, len(tokens)) if not tail or tokens[i - 1] == tail[-1]]
            banned += [tokens[i] for i in places if tokens[i - n + 1 : i] == tail]
        return banned

    def constrain(self, scores: Tensor, tokens: list[int]) -> Tensor:
        """Apply the rules, in place, to the scores of the token that follows `tokens`."""
        if (forced := self.forced(len(tokens))) is not None:
            scores.fill_(-torch.inf)[forced] = 0
        elif banned := self.banned(tokens):
            scores[banned] = -torch.inf
        return scores

    def ends(self, tokens: list[int]) -> bool:
        return tokens[-1] == self.end or len(tokens) >= self.max_length


class Search(Protocol):
    tokens: list[int]  # the best output so far, with its start token
    known: int  # how many of each beam's tokens the model has been fed
    done: bool

    def feed(self) -> list[list[int]]:
        """For each beam, its other tokens and any guesses at what follows."""

    def advance(self, logits: Tensor) -> list[int]:
        """Take the logits of all that was fed. Returns the beam that each beam now continues."""


def plain_search(rules: Rules, source: list[int]) -> Search:
    return Greedy(rules, source) if rules.beams == 1 else Beam(rules)


def advance_all(searches: list[Any], logits: Tensor, sizes: list[int]) -> list[list[int]]:
    """Advance each search by so many rows. The plain kinds choose together, and so wait for a GPU once."""
    kinds = {type(search) for search in searches}
    if kinds == {Beam}:
        return _advance_beams(searches, logits)
    parts = zip(searches, logits.split(sizes), strict=True)
    if kinds == {Greedy}:
        likeliest = iter(_likeliest(logits))
        return [search.accept(part, list(islice(likeliest, len(part)))) for search, part in parts]
    return [search.advance(part) for search, part in parts]


class Greedy:
    """Summaries mostly copy, so it drafts from the source, and keeps what the model would have written."""

    draft_lengths: tuple[int, ...] = (1, 3, 5, 8)  # when the last 1, 2, 3 or more tokens match the source

    def __init__(self, rules: Rules, source: list[int]) -> None:
        self.rules, self.source = rules, source
        self.tokens, self.known, self.done = [rules.start], 0, False
        self.draft: list[int] = []
        self.places: dict[int, list[int]] = defaultdict(list)
        for place, token in enumerate(source):
            self.places[token].append(place)

    def feed(self) -> list[list[int]]:
        forced = self.rules.forced(len(self.tokens))
        guess = self._copy() if forced is None else [forced]
        self.draft = guess[: self.rules.max_length - len(self.tokens) - 1]
        return [self.tokens[self.known :] + self.draft]

    def advance(self, logits: Tensor) -> list[int]:
        return self.accept(logits, _likeliest(logits))

    def accept(self, logits: Tensor, likeliest: list[int]) -> list[int]:
        """Advance, given each row's likeliest token. A row is read only if the rules forbid that token."""
        for row, guess in enumerate([*self.draft, None], len(likeliest) - len(self.draft) - 1):
            forced = self.rules.forced(len(self.tokens))
            token = likeliest[row] if forced is None else forced
            if forced is None and token in self.rules.banned(self.tokens):
                (token,) = _likeliest(self.rules.constrain(logits[row], self.tokens)[None])
            self.known = len(self.tokens)
            self.tokens.append(token)
            self.done = self.rules.ends(self.tokens)
            if self.done or self.tokens[-1] != guess:
                break
        return [0]

    def _copy(self) -> list[int]:
        """What follows the longest match of the output's end in the source."""
        matches = [(self._matched(place), -place) for place in self.places.get(self.tokens[-1], ())]
        if not matches:
            return []
        length, place = max(matches)
        return self.source[1 - place :][: self.draft_lengths[min(length, len(self.draft_lengths)) - 1]]

    def _matched(self, place: int) -> int:
        length = 1
        while (
            length <= min(place, len(self.tokens) - 1)
            and self.source[place - length] == self.tokens[-1 - length]
        ):
            length += 1
        return length


class Beam:
    def __init__(self, rules: Rules, penalty: Callable[[], Tensor] | None = None) -> None:
        """`penalty` gives what the latest step costs each beam, beside its token's log-probability."""
        self.rules, self.penalty = rules, penalty
        self.tokens, self.known, self.done = [rules.start], 0, False
        self.live = [self.tokens] * rules.beams
        self.scores = [0.0] + [-1e9] * (rules.beams - 1)  # equal beams would only repeat each other
        self.finished: list[tuple[float, list[int]]] = []

    def feed(self) -> list[list[int]]:
        return [tokens[-1:] for tokens in self.live]

    def advance(self, logits: Tensor) -> list[int]:
        return _advance_beams([self], logits)[0]

    def accept(self, scores: list[float], choices: list[int], vocabulary: int) -> list[int]:
        """Advance, given the best continuations' scores, and their places among all beams' tokens."""
        rules = self.rules
        self.known += 1
        divisor = len(self.live[0]) ** rules.length_penalty
        live = []
        for rank, (score, choice) in enumerate(zip(scores, choices, strict=True)):
            parent, token = divmod(choice, vocabulary)
            tokens = [*self.live[parent], token]
            if not rules.ends(tokens):
                live.append((score, tokens, parent))
            elif rank < rules.beams and score > -1e8:
                self.finished.append((score / divisor, tokens))
        self.finished = sorted(self.finished, key=lambda pair: -pair[0])[: rules.beams]
        full = len(self.finished) == rules.beams
        self.done = not live or (
            full and (rules.early_stopping or live[0][0] / divisor <= self.finished[-1][0])
        )
        if self.done:
            self.tokens = self.finished[0][1]
            return list(range(rules.beams))
        self.scores, self.live, parents = (list(column) for column in zip(*live[: rules.beams], strict=True))
        self.tokens = self.live[0]
        return parents


def _advance_beams(searches: list[Beam], logits: Tensor) -> list[list[int]]:
    scores, beams = logits.log_softmax(1), searches[0].rules.beams
    banned = []
    for row, (rules, tokens) in enumerate((s.rules, tokens) for s in searches for tokens in s.live):
        if rules.forced(len(tokens)) is None:
            banned += [row * scores.shape[1] + token for token in rules.banned(tokens)]
        else:
            rules.constrain(scores[row], tokens)
    scores.view(-1).index_fill_(0, indices(banned, scores.device), -torch.inf)
    scores = scores.view(len(searches), beams, -1)
    for slot, search in enumerate(searches):
        if search.penalty:
            scores[slot] -= search.penalty()[:, None]
    so_far = torch.tensor([search.scores for search in searches], dtype=scores.dtype)
    scores += so_far.to(scores.device, non_blocking=scores.is_cuda)[:, :, None]
    best = scores.flatten(1).topk(2 * beams)
    found = zip(searches, best.values.tolist(), best.indices.tolist(), strict=True)
    return [search.accept(values, choices, scores.shape[2]) for search, values, choices in found]


def _likeliest(logits: Tensor) -> list[int]:
    return (logits.numpy() if logits.is_cpu else logits).argmax(1).tolist()  # numpy's is the faster there
