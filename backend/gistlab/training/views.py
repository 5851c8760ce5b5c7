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


@dataclass(frozen=True)
class Example:
    view: list[int]
    summary: list[int]


def view_pairs(record: Record) -> list[tuple[str, str]]:
    """Each view with the reference sentences whose oracle sentence fell into it, if there are any."""
    if len(record.documents) > 1:
        raise InputError(f"It has {len(record.documents)} documents, and views are drawn from one.")
    sentences = [sentence.text for sentence in parse_document(record.documents[0]).sentences]
    targets = [(text, oracle_sentence(text, sentences)) for text in split_sentences(record.references[0])]
    pairs = [
        (" ".join(sentences[i] for i in view), " ".join(text for text, oracle in targets if oracle in view))
        for view in islice(sample_views(len(sentences), crc32(record.id.encode())), PAPER_VIEWS)
    ]
    return [pair for pair in pairs if pair[1]]


class Examples:
    def __init__(self, model: Model) -> None:
        self.model = model

    def __call__(self, record: Record) -> list[Example]:
        model = self.model
        return [
            Example(
                model.encode([view])[0],
                model.tokenizer(summary, truncation=True, max_length=model.input_limit).input_ids,
            )
            for view, summary in view_pairs(record)
        ]


class ViewsTrainee(Trainee):
    def __init__(self, model: Model, weights: Weights) -> None:
        super().__init__()
        self.backbone = Backbone(model, weights, _ADAPTED)
        # A view's summary may be one short sentence, which the backbone's own least length would pad.
        self.backbone.network.generation_config.min_length = 0

    def forward(self, example: Example) -> Tensor:
        network = self.backbone.network
        view, summary = (
            torch.tensor([ids], device=network.device) for ids in (example.view, example.summary)
        )
        return network(view, labels=summary, use_cache=False).loss

    def save(self, folder: Path) -> None:
        self.backbone.save_whole(folder)
