"""Loads a checkpoint's weights, and runs them: BART in the decode loop, any other family by `generate`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from transformers import GenerationConfig

from gistlab.engine.bart import ACTIVATIONS, Bart, ReadAhead
from gistlab.engine.decode import Step, decode
from gistlab.engine.device import Placement, choose_placement
from gistlab.engine.graphs import bucket
from gistlab.engine.search import Rules
from gistlab.engine.weights import Weights
from gistlab.errors import ModelError

# On a processor, a larger batch only takes more memory and delays the first view.
_BATCH_SIZES, _OTHER_BATCH_SIZE = {"cpu": 6, "cuda": 64}, 20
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
        self.batch_size = 1 if self.other else _BATCH_SIZES.get(placement.device.type, _OTHER_BATCH_SIZE)

    def write(self, sources: list[list[int]], beams: int, new_tokens: int) -> Iterator[list[Step]]:
        """Decode the sources, `batch_size` at a time. That is halved whenever a GPU's memory runs out."""
        if self.positions:
            new_tokens = min(new_tokens, self.positions - 1)
        waiting = dict(enumerate(sources))
        while batch := list(waiting)[: self.batch_size]:
            try:
                for steps in self._write_batch([sources[i] for i in batch], beams, new_tokens):
                    steps = [Step(batch[slot], tokens, done) for slot, tokens, done in steps]
                    for step in steps:
                        if step.done:
                            del waiting[step.source]
                    yield steps
                continue
            except torch.OutOfMemoryError:
                pass  # the error holds the batch's memory until this block ends
            if self.bart:
                self.bart.caches.idle.clear()
            if len(batch) == 1:
                raise ModelError(
                    "The GPU has too little free memory for this model; set GISTLAB_DEVICE to cpu."
                )
            self.batch_size = bucket(len(batch)) // 2

    def _write_batch(self, sources: list[list[int]], beams: int, new_tokens: int) -> Iterator[list[Step]]:
        if bart := self.bart:
            together = bart.caches.static or bart.placement.device.type == "cuda"
            decoder = ReadAhead(bart, sources) if together else bart
            yield from decode(decoder, sources, self._rules(beams, new_tokens))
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
        and config.activation_function in ACTIVATIONS
        and config.tie_word_embeddings
        and isinstance(settings.eos_token_id, int)
        and settings.early_stopping != "never"
        and all(getattr(settings, name, None) in (None, off) for name, off in _OTHER_SETTINGS.items())
    )
