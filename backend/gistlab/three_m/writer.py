"""Runs 3M for one summary: by default greedily under the support rule, or by beam search as published."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from gistlab.engine.decode import decode
from gistlab.engine.model import Model
from gistlab.engine.search import Beam, Rules, Search
from gistlab.factorsum.candidates import Candidate
from gistlab.text.words import count_words
from gistlab.three_m.editor import Editor
from gistlab.three_m.layout import lay_out
from gistlab.three_m.model import Stepper, load_three_m
from gistlab.three_m.reading import ClusterReading
from gistlab.three_m.searches import FIRST, Choices, Revising
from gistlab.three_m.sentence_ends import SentenceEnds
from gistlab.three_m.stored import Trained
from gistlab.three_m.writing import Task, Words, Writing, Written, gated_words

_PAPER_BEAMS = 4
_PAPER_NO_REPEAT = 8  # tokens; news repeats names that are longer than the usual three
_NEAR_BUDGET = 0.9
_SPARE_TOKENS = 200  # for a last sentence that turns out too long


class Writer:
    def __init__(self, reading: ClusterReading, task: Task, backbone: Model, trained: Trained | None) -> None:
        self.reading, self.budget, self.design, self.paper = reading, task.budget, task.design, task.paper
        self.backbone, self.model = backbone, load_three_m(backbone, trained)
        self.layout = lay_out(reading.cluster, task.main, backbone, task.design, task.preferred)
        self.ends = SentenceEnds(self.layout.tokens, self.backbone.tokenizer.decode)
        self.editor, self.sentences = Editor(reading, task.main, self.layout, task.budget), list[Written]()
        self._revised_to = FIRST

    def write(self) -> Iterator[Writing]:
        writing = Writing(read=tuple(self.layout.read), scored=tuple(self.layout.scored))
        if not self.paper and self.editor.finished:
            yield replace(writing, share_read=1.0, done=True)
            return
        reading = self.model.read(self.layout, self.design)
        try:
            while True:
                yield replace(writing, share_read=next(reading))
        except StopIteration as finished:
            self.stepper = Stepper(self.model, finished.value, self.design, self.ends)
        for ((_, tokens, done),) in decode(self.stepper, [self.stepper.memory], self._rules(), self._search):
            sentences, rest = self._as_written(tokens) if self.paper else (self.sentences, self._revised_to)
            unfinished = () if done else self._words(tokens, rest, len(tokens))
            yield replace(
                writing,
                share_read=1.0,
                sentences=tuple(sentences),
                unfinished=unfinished,
                tokens=len(tokens),
                done=done,
            )

    def _rules(self) -> Rules:
        layout, words = self.layout, self.reading.cluster.words
        read_tokens = sum(len(layout.tokens[i]) for i in layout.read)
        wanted = self.budget * read_tokens / words[layout.read].sum()
        longest = min(int(wanted) + (FIRST + 8 if self.paper else _SPARE_TOKENS), self.backbone.input_limit)
        rules = Rules(
            self.backbone.config.decoder_start_token_id,
            layout.marks[1],
            longest,
            forced_first=layout.marks[0],
        )
        if not self.paper:
            return rules
        least = int(_NEAR_BUDGET * min(wanted, read_tokens))
        return replace(
            rules, min_length=least, beams=_PAPER_BEAMS, no_repeat=_PAPER_NO_REPEAT, early_stopping=True
        )

    def _search(self, rules: Rules, _: object) -> Search:
        if self.paper:
            return Beam(rules, self.stepper.coverage_penalty)
        return Revising(rules, self.stepper.memory.tokens.tolist(), self.ends, self._choices(), self._revise)

    def _revise(self, tokens: list[int], start: int) -> tuple[list[int], Choices | None]:
        words, mmr = self._words(tokens, start, len(tokens)), self._mmr(tokens, start)
        candidate = self.editor.accept(" ".join(word for word, _ in words), mmr)
        self.sentences.append(Written(words, candidate, mmr))
        (revised,) = self.backbone.sentence_tokens([candidate.text])
        self._revised_to = start + len(revised)
        return revised, None if self.editor.finished else self._choices()

    def _choices(self) -> Choices:
        open_, read, tokens = set(self.editor.open()), self.layout.read, self.layout.tokens
        return Choices([tokens[i] for i in read if i in open_], [tokens[i] for i in read if i not in open_])

    def _as_written(self, tokens: list[int]) -> tuple[list[Written], int]:
        """The whole sentences that fit the budget, each with its source, and where the rest starts."""
        cluster, sentences, left = self.reading.cluster, [], self.budget
        starts = [FIRST, *(end + 1 for end in self.ends.places(tokens)[1:])]
        for start, end in pairwise(starts):
            words = self._words(tokens, start, end)
            text = " ".join(word for word, _ in words)
            if (left := left - count_words(text)) >= 0 and text:
                quote = cluster.quoted[self.editor.origin(text)]
                candidate = Candidate(text, quote.sentence, generated=text != quote.text)
                sentences.append(Written(words, candidate, self._mmr(tokens, start)))
        return sentences, starts[-1]

    def _words(self, tokens: list[int], start: int, end: int) -> Words:
        tokenizer, own = self.backbone.tokenizer, tokens[start:end]
        gates = [place.p_gen for place in self.stepper.path(tokens[: end - 1])[start - 1 :]]
        opens = [tokenizer.decode(token)[:1].isspace() for token in own]
        text = tokenizer.decode(own, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return gated_words(text, opens, gates[: len(own)])

    def _mmr(self, tokens: list[int], start: int) -> tuple[float, ...]:
        return tuple(self.stepper.path(tokens[:start])[-1].mmr.tolist())
