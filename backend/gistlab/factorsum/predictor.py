"""The learned advisor: for each n-gram of a document, the chance that a good summary uses it k times.

The network is written with only the operations that NumPy and torch share. It is trained in torch,
and runs here without it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save_file
from scipy.special import expit

from gistlab.errors import ModelError
from gistlab.factorsum.features import Features, Floats, describe
from gistlab.factorsum.lexicon import CUE_WORDS, Lexicon
from gistlab.saving import replacing

SHIPPED = Path(__file__).with_name("weights")
FILE_NAME = "guidance.safetensors"
USES = 16  # k runs from 1 to this
TYPICAL_LENGTH = 180  # of the summary that it predicts, in ROUGE's tokens

_CUE, _SENTENCE, _WORD, _NGRAM = 16, 48, 32, 64


@dataclass(frozen=True)
class Kind:
    """What a predictor is for."""

    format: str  # stands for the weights' names and shapes, and the features that they read
    command: str  # that trains one
    describe: Callable[..., Features]
    length: int


FOR_DOCUMENTS = Kind("gistlab guidance 1", "gistlab train guidance", describe, TYPICAL_LENGTH)


def weight_shapes(features: Features) -> dict[str, tuple[int, int]]:
    """A name that ends in "bias" or "cues" is such; any other is a matrix."""
    return {
        "bag_cues": (CUE_WORDS + 1, _CUE),
        "opening_cues": (CUE_WORDS + 1, _CUE),
        "word_cues": (CUE_WORDS + 1, _CUE),
        "sentence": (features.sentences.shape[1], _SENTENCE),
        "bag": (_CUE, _SENTENCE),
        "opening": (3 * _CUE, _SENTENCE),
        "sentence_bias": (1, _SENTENCE),
        "self": (_SENTENCE, _SENTENCE),
        "before": (_SENTENCE, _SENTENCE),
        "after": (_SENTENCE, _SENTENCE),
        "whole": (_SENTENCE, _SENTENCE),
        "context_bias": (1, _SENTENCE),
        "context": (_SENTENCE, _WORD),
        "previous": (_CUE, _WORD),
        "word": (_CUE, _WORD),
        "next": (_CUE, _WORD),
        "word_bias": (1, _WORD),
        "ngram": (features.ngrams.shape[1], _NGRAM),
        "mean": (_WORD, _NGRAM),
        "total": (_WORD, _NGRAM),
        "ngram_bias": (1, _NGRAM),
        "hidden": (_NGRAM, _NGRAM),
        "hidden_bias": (1, _NGRAM),
        "uses": (_NGRAM, USES),
        "uses_bias": (1, USES),
        "salience": (_SENTENCE, 1),
        "salience_bias": (1, 1),
    }


def forward(w: Mapping[str, Any], x: Features, drop: Callable[[Any], Any] = lambda h: h) -> tuple[Any, Any]:
    """Logits of each n-gram's uses (G, USES), and of each sentence's salience, which only training reads."""

    def relu(h: Any) -> Any:
        return h.clip(min=0)

    bag = x.sentence_mean @ w["bag_cues"][x.cues[1:-1]]
    opening = w["opening_cues"][x.opening].reshape(len(bag), -1)
    alone = drop(
        relu(x.sentences @ w["sentence"] + 4 * bag @ w["bag"] + opening @ w["opening"] + w["sentence_bias"])
    )
    around = (
        alone[x.neighbours[0]] @ w["before"]
        + alone[x.neighbours[1]] @ w["after"]
        + alone.mean(0) @ w["whole"]
    )
    sentence = relu(alone @ w["self"] + around + w["context_bias"])

    cues = w["word_cues"][x.cues]
    window = cues[:-2] @ w["previous"] + cues[1:-1] @ w["word"] + cues[2:] @ w["next"]
    word = relu((sentence @ w["context"] + w["word_bias"])[x.sentence_of] + window)

    mean = x.ngram_mean @ word
    total = mean * x.ngram_count
    pooled = mean @ w["mean"] + (total / (1 + 0.25 * total)) @ w["total"]
    hidden = relu(x.ngrams @ w["ngram"] + pooled + w["ngram_bias"])
    hidden = relu(hidden @ w["hidden"] + w["hidden_bias"])
    return hidden @ w["uses"] + w["uses_bias"], sentence @ w["salience"] + w["salience_bias"]


@dataclass(frozen=True)
class Predictor:
    lexicon: Lexicon
    members: list[dict[str, Any]]  # networks trained apart, whose logits are averaged
    kind: Kind = FOR_DOCUMENTS

    def predict(self, subject: Any) -> Floats:
        """G, USES: the probability of at least k uses, for each of the keys of what its kind describes."""
        features = self.kind.describe(subject, self.lexicon, self.kind.length)
        logits = sum(forward(member, features)[0] for member in self.members) / len(self.members)
        return np.minimum.accumulate(expit(logits), axis=1)

    def save(self, folder: Path) -> Path:
        tensors = {f"lexicon.{name}": array for name, array in vars(self.lexicon).items()}
        for number, member in enumerate(self.members):
            tensors |= {f"{number}.{name}": array.astype(np.float16) for name, array in member.items()}
        with replacing(folder / FILE_NAME) as partial:
            save_file(tensors, partial, {"format": self.kind.format})
        return folder / FILE_NAME


def load_predictor(folder: Path, kind: Kind = FOR_DOCUMENTS) -> Predictor:
    try:
        return _load(folder, kind, (folder / FILE_NAME).stat().st_mtime_ns)
    except (OSError, SafetensorError, KeyError, ValueError) as error:
        raise ModelError(f"{folder} holds no {FILE_NAME} that `{kind.command}` wrote.") from error


@lru_cache(maxsize=4)
def _load(folder: Path, kind: Kind, written: int) -> Predictor:
    parts: dict[str, dict[str, Any]] = {}
    with safe_open(folder / FILE_NAME, "np") as file:
        if file.metadata() != {"format": kind.format}:
            raise ValueError("another format")
    for key, array in load_file(folder / FILE_NAME).items():
        owner, name = key.split(".")
        parts.setdefault(owner, {})[name] = array if owner == "lexicon" else array.astype(np.float32)
    return Predictor(Lexicon(**parts.pop("lexicon")), [parts[number] for number in sorted(parts)], kind)
