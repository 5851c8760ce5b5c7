"""Training pairs for the model that writes FactorSum's summary views (§2.1), and its loss."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from zlib import crc32

import torch
from torch import Tensor

from gistlab.engine.model import Model
from gistlab.errors import InputError
from gistlab.factorsum.views import PAPER_VIEWS, sample_views
from gistlab.metrics.rouge import oracle_sentence
from gistlab.text.datasets import Record
from gistlab.text.document import parse_document
from gistlab.text.sentences import split_sentences
from gistlab.training.backbone import Backbone, Weights
from gistlab.training.loop import Trainee

_ADAPTED = r".*\.(q|v|q_proj|v_proj|out_proj)"


@dataclass(frozen=True, slots=True, repr=False)
class Example:
    """A record's views share its sentences, and become tokens only when used, so that a corpus fits."""

    model: Model
    view: tuple[str, ...]
    summary: tuple[str, ...]

    def tokens(self) -> tuple[list[int], list[int]]:
        model = self.model
        summary = model.tokenizer(" ".join(self.summary), truncation=True, max_length=model.input_limit)
        return model.encode([" ".join(self.view)])[0], summary.input_ids

    def __repr__(self) -> str:
        """A checkpoint's signature rests on this."""
        return "Example(view={}, summary={})".format(*self.tokens())


def view_pairs(record: Record) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Each view's sentences, with the reference's whose oracle sentence fell into it, if there are any."""
    if len(record.documents) > 1:
        raise InputError(f"It has {len(record.documents)} documents, and views are drawn from one.")
    sentences = [sentence.text for sentence in parse_document(record.documents[0]).sentences]
    targets = [(text, oracle_sentence(text, sentences)) for text in split_sentences(record.references[0])]
    pairs = [
        (tuple(sentences[i] for i in view), tuple(text for text, oracle in targets if oracle in view))
        for view in islice(sample_views(len(sentences), crc32(record.id.encode())), PAPER_VIEWS)
    ]
    return [pair for pair in pairs if pair[1]]


class Examples:
    def __init__(self, model: Model) -> None:
        self.model = model

    def __call__(self, record: Record) -> list[Example]:
        return [Example(self.model, *pair) for pair in view_pairs(record)]


class ViewsTrainee(Trainee):
    def __init__(self, model: Model, weights: Weights) -> None:
        super().__init__()
        self.backbone = Backbone(model, weights, _ADAPTED)
        # A view's summary may be one short sentence, which the backbone's own least length would pad.
        self.backbone.network.generation_config.min_length = 0

    def forward(self, example: Example) -> Tensor:
        network = self.backbone.network
        view, summary = (torch.tensor([ids], device=network.device) for ids in example.tokens())
        return network(view, labels=summary, use_cache=False).loss

    def save(self, folder: Path) -> None:
        self.backbone.save_whole(folder)
