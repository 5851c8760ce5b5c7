"""3M's training examples, and its pass over a whole summary at once."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from gistlab.engine.model import Model
from gistlab.errors import InputError
from gistlab.factorsum.combiner import Combiner
from gistlab.factorsum.energy import CeilingEnergy
from gistlab.factorsum.guidance import importance
from gistlab.factorsum.pool import Pool
from gistlab.metrics.support import nearest, supports
from gistlab.text.datasets import Record
from gistlab.text.ngrams import Ngrams, is_functional
from gistlab.text.sentences import split_sentences
from gistlab.text.words import count_words
from gistlab.three_m import stored
from gistlab.three_m.cluster import Cluster
from gistlab.three_m.design import Design
from gistlab.three_m.layout import Layout, lay_out
from gistlab.three_m.main_document import oracle_main, random_main
from gistlab.three_m.parts import Parts, Prediction, new_parts
from gistlab.three_m.sentence_ends import SentenceEnds
from gistlab.training.backbone import Backbone, Weights
from gistlab.training.casing import Casing
from gistlab.training.loop import Trainee

_ADAPTED = r".*decoder\.layers\.\d+\.(.*\.(q|v|out)_proj|fc1)"  # the encoder stays frozen
_TARGET_SHARE = 0.67  # of the words that are read, so that there is always something to leave out
_LABEL_SMOOTHING = 0.1  # from scratch, as in the paper
# MMR's scores lie within ±0.5, and hardly move the next token. A loss of their own teaches them to rank.
_MMR_LOSS_WEIGHT, _MMR_SHARPNESS = 0.1, 8.0
_SENTENCES_TOGETHER = 6


@dataclass(frozen=True)
class Recipe:
    design: Design
    weights: Weights = "lora"
    targets: Literal["supported", "references"] = "supported"
    main: Literal["oracle", "random"] = "oracle"
    least_main_words: int = 0


@dataclass(frozen=True)
class Example:
    layout: Layout
    tokens: list[int]  # the summary, from its start token to its end token
    ends: list[int]  # as in `SentenceEnds.places`
    gains: np.ndarray  # J, M: the reference's words that each scored sentence would add, at each end


class Examples:
    def __init__(self, model: Model, recipe: Recipe) -> None:
        self.model, self.recipe, self.casing = model, recipe, Casing(model.tokenizer)

    def __call__(self, record: Record) -> list[Example]:
        """The record's one example, or none if its main document is too short."""
        model, recipe = self.model, self.recipe
        cluster = Cluster([self.casing.restore(document) for document in record.documents])
        reference = self.casing.restore(record.references[0])
        main = random_main(cluster, 0) if recipe.main == "random" else oracle_main(cluster, reference)
        if cluster.words[cluster.usable(main)].sum() < recipe.least_main_words:
            return []
        layout = lay_out(cluster, main, model, recipe.design)
        sentences = split_sentences(reference)
        if recipe.targets == "supported":
            sentences = _supported(cluster, layout.read, sentences)
        body = [*chain(*model.sentence_tokens(sentences))][: model.room]
        tokens = [model.config.decoder_start_token_id, layout.marks[0], *body, layout.marks[1]]
        ends = SentenceEnds(layout.tokens, model.tokenizer.decode).places(tokens[:-1])
        written = [model.tokenizer.decode(tokens[2 : end + 1]) for end in ends]
        gains = _gains([cluster.quoted[i].text for i in layout.scored], written, reference)
        return [Example(layout, tokens, ends, gains)]


def _supported(cluster: Cluster, read: list[int], reference: list[str]) -> list[str]:
    """The read sentences that say most of the reference, in its wording where that is supported.

    References often state what their sources do not, and a model trained on them learns to invent.
    """
    pool = Pool([cluster.quoted[i] for i in read])
    uses = Ngrams.of(reference).count(pool.keys)
    worth = (uses[:, None] > np.arange(uses.max(initial=1))) * importance(pool.keys)
    budget = min(count_words(" ".join(reference)), _TARGET_SHARE * pool.words.sum())
    chosen = Combiner(pool, worth, CeilingEnergy(), np.arange(len(read))).choose(
        int(max(budget, pool.words[0]))
    )
    quotes = [pool.candidates[c].text for c in sorted(chosen)]
    twins = [reference[i] for i in nearest(Ngrams.of(quotes), Ngrams.of(reference))]
    return [twin if supports(quote, twin) else quote for quote, twin in zip(quotes, twins, strict=True)]


def _gains(sentences: list[str], summaries: list[str], reference: str) -> np.ndarray:
    uses, wanted = Ngrams.of(sentences), Ngrams.of([reference]).keys
    useful = np.isin(uses.keys, wanted) & ~is_functional(uses.keys)
    new = [useful & ~np.isin(uses.keys, Ngrams.of([summary]).keys) for summary in summaries]
    return np.array(
        [np.bincount(uses.text, row, len(sentences)) / (uses.lengths + 4) for row in new], np.float32
    )


class ThreeMTrainee(Trainee):
    def __init__(self, model: Model, recipe: Recipe) -> None:
        super().__init__()
        if recipe.weights != "scratch" and model.config.model_type != "bart":
            raise InputError(f"3M is built on BART, and {model.name} is a {model.config.model_type} model.")
        self.recipe, self.backbone = recipe, Backbone(model, recipe.weights, _ADAPTED)
        self.backbone_name = (
            str(model.folder.resolve()) if Path(model.name).expanduser().is_dir() else model.name
        )
        network = self.backbone.network
        self.parts: Parts = new_parts(
            network.config, network.model.encoder.layers[-1].final_layer_norm.weight
        )
        self.parts.open_gate()

    def predict(self, example: Example) -> tuple[Prediction, Tensor]:
        """What follows each of the summary's tokens, and the MMR scores at each sentence's end."""
        network, layout, design = self.backbone.network, example.layout, self.recipe.design
        words = torch.cat([self._read([layout.input_of(passage)])[0] for passage in layout.passages])
        inputs = [layout.input_of([i]) for i in layout.scored]
        sentences = self.parts.source_pooling(
            torch.cat([words[:0], *self._read(inputs)]), [*map(len, inputs)]
        )
        table = network.get_input_embeddings().weight
        memory = self.parts.remember(layout, words, sentences, design, table)
        fed = torch.tensor(example.tokens[:-1], device=words.device)
        decoded = network.model.decoder(
            fed[None], encoder_hidden_states=memory.vectors[None], use_cache=False
        )
        states = decoded.last_hidden_state[0]
        scores = self.parts.score_sentences(memory, states, example.ends, design)
        stages = [bisect_right(example.ends, place) - 1 for place in range(len(fed))]
        mmr = None if design.mmr == "off" else scores[stages]
        prediction = self.parts(
            memory, states, table[fed], mmr, lambda x: network.lm_head(x) + network.final_logits_bias
        )
        return prediction, scores

    def forward(self, example: Example) -> Tensor:
        prediction, scores = self.predict(example)
        smoothing = _LABEL_SMOOTHING if self.recipe.weights == "scratch" else 0.0
        wanted = torch.tensor(example.tokens[2:], device=scores.device)  # the first token is forced
        loss = cross_entropy(prediction.log_probabilities[1:], wanted, label_smoothing=smoothing)
        if self.training and self.recipe.design.mmr != "off" and example.layout.scored:
            best = (_MMR_SHARPNESS * scores.new_tensor(example.gains)).softmax(1)
            loss = loss + _MMR_LOSS_WEIGHT * cross_entropy(_MMR_SHARPNESS * scores, best)
        return loss

    def save(self, folder: Path) -> None:
        adapted = self.recipe.weights == "lora"
        if not adapted:
            self.backbone.save_whole(folder)
        name, adapter = self.backbone_name if adapted else None, self.backbone.adapter()
        stored.save(folder, name, self.recipe.design, parts=self.parts.state_dict(), adapter=adapter)

    def _read(self, inputs: list[list[int]]) -> list[Tensor]:
        """Each input's vectors. Those of like length go together, so that little is padding."""
        network, outputs = self.backbone.network, dict[int, Tensor]()
        order = sorted(range(len(inputs)), key=lambda i: len(inputs[i]))
        for first in range(0, len(order), _SENTENCES_TOGETHER):
            group = order[first : first + _SENTENCES_TOGETHER]
            ids = pad_sequence([torch.tensor(inputs[i]) for i in group], True, -1).to(network.device)
            states = network.model.encoder(ids.clamp(min=0), attention_mask=ids >= 0).last_hidden_state
            outputs |= {i: row[: len(inputs[i])] for i, row in zip(group, states, strict=True)}
        return [outputs[i] for i in range(len(inputs))]
