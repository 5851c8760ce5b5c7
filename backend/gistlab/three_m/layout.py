"""Which of a cluster's sentences 3M reads word by word, and which as one vector each (§4.1)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from gistlab.engine.model import Model
from gistlab.three_m.cluster import Cluster
from gistlab.three_m.design import Design


@dataclass(frozen=True)
class Layout:
    passages: list[list[int]]  # sentences under the word mask; each passage is one input of the encoder
    scored: list[int]  # sentences under the sentence mask, which MMR scores
    tokens: Sequence[list[int]]  # of every sentence of the cluster
    marks: tuple[int, int]  # the tokens that open and close an input

    @property
    def read(self) -> list[int]:
        """The sentences whose words the model can copy."""
        return list(chain(*self.passages))

    def input_of(self, sentences: Iterable[int]) -> list[int]:
        return [self.marks[0], *chain(*(self.tokens[i] for i in sentences)), self.marks[1]]


def lay_out(
    cluster: Cluster, main: int, model: Model, design: Design, preferred: Sequence[int] | None = None
) -> Layout:
    """The main document's `preferred` sentences, or else all, are read word by word as far as they fit."""
    tokens = [ids[: model.room] for ids in model.sentence_tokens([quote.text for quote in cluster.quoted])]
    documents = [main] if design.minors == "none" else [main, *cluster.minors(main)]
    if design.minors == "words":
        documents.sort()
    sentences = [i for document in documents for i in cluster.usable(document)]
    if design.input_length:
        sentences = _fitting(sentences, tokens, design.input_length)
    marks = model.tokenizer.bos_token_id, model.tokenizer.eos_token_id
    if design.minors == "words":
        passages = [
            _fitting([i for i in sentences if cluster.owner[i] == d], tokens, model.room) for d in documents
        ]
        return Layout(list(filter(None, passages)), list(chain(*passages)), tokens, marks)
    own = [i for i in sentences if cluster.owner[i] == main]
    passage = sorted(_fitting([i for i in preferred or () if i in own] or own, tokens, model.room))
    left_over = [] if design.minors == "none" else [i for i in sentences if i not in passage]
    return Layout([passage], left_over, tokens, marks)


def _fitting(sentences: list[int], tokens: Sequence[list[int]], room: int) -> list[int]:
    """The first of them, up to the one that would overfill the room. There is always one."""
    for count, i in enumerate(sentences):
        if (room := room - len(tokens[i])) < 0:
            return sentences[: max(count, 1)]
    return sentences
