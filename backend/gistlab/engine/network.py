"""Loads a checkpoint's weights, and runs them: BART in the decode loop, any other family by `generate`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from transformers import GenerationConfig

from gistlab.engine.bart import Bart
from gistlab.engine.decode import Step, decode
from gistlab.engine.device import Placement, choose_placement
from gistlab.engine.search import Rules
from gistlab.engine.weights import Weights

# Generation settings that the decode loop does not know, each with the value that switches it off.
_OTHER_SETTINGS = {
    "repetition_penalty": 1.0,
    "encoder_repetition_penalty": 1.0,
    "encoder_no_repeat_ngram_size": 0,
    "min_new_tokens": 0,
    "bad_words_ids": None,
    "sequence_bias": None,
    "suppress_tokens": None,
    "begin_suppress_tokens": None,
    "exponential_decay_length_penalty": None,
}


class Network:
    def __init__(self, folder: Path, config: Any, sample: list[int]) -> None:
        placement = choose_placement()
        # Older checkpoints keep their generation settings in config.json.
        newer = (folder / "generation_config.json").exists()
        self.settings = GenerationConfig.from_pretrained(folder, None if newer else "config.json")
        self.positions = getattr(config, "max_position_embeddings", None)
        fits = _fits_loop(config, self.settings)
        self.bart = Bart(config, Weights(folder, placement), sample) if fits else None
        self.other = None if fits else _load_other(folder, placement)
        # On a processor, a larger batch only takes more memory and delays the first view.
        self.batch_size = 1 if self.other else 6 if placement.device.type == "cpu" else 20

    def write(self, sources: list[list[int]], beams: int, new_tokens: int) -> Iterator[list[Step]]:
        """Decode at most `batch_size` sources."""
        if self.positions:
            new_tokens = min(new_tokens, self.positions - 1)
        if self.bart:
            yield from decode(self.bart, sources, self._rules(beams, new_tokens))
        elif model := self.other:
            for index, source in enumerate(sources):
                ids = torch.tensor([source], device=model.device)
                tokens = model.generate(ids, num_beams=beams, max_new_tokens=new_tokens, do_sample=False)
                yield [Step(index, tokens[0].tolist(), True)]

    def _rules(self, beams: int, new_tokens: int) -> Rules:
        settings = self.settings
        return Rules(
            start=settings.decoder_start_token_id,
            end=settings.eos_token_id,
            max_length=new_tokens + 1,
            min_length=settings.min_length or 0,
            beams=beams,
            forced_first=settings.forced_bos_token_id,
            forced_last=settings.forced_eos_token_id,
            no_repeat=settings.no_repeat_ngram_size or 0,
            length_penalty=1.0 if settings.length_penalty is None else settings.length_penalty,
            early_stopping=bool(settings.early_stopping),
        )


def _load_other(folder: Path, placement: Placement) -> Any:
    from transformers import AutoModelForSeq2SeqLM

    model, report = AutoModelForSeq2SeqLM.from_pretrained(
        folder, use_safetensors=True, trust_remote_code=False, dtype=placement.dtype, output_loading_info=True
    )
    if missing := report["missing_keys"]:  # transformers fills the gaps with random numbers
        raise ValueError(f"its weights lack {min(missing)}")
    return model.to(placement.device)


def _fits_loop(config: Any, settings: Any) -> bool:
    return (
        config.model_type == "bart"
        and config.tie_word_embeddings
        and isinstance(settings.eos_token_id, int)
        and settings.early_stopping != "never"
        and all(getattr(settings, name, None) in (None, off) for name, off in _OTHER_SETTINGS.items())
    )
