"""A seq2seq model as the rest of gistlab sees it: texts in, streamed texts out, and nothing written twice.

Its tokenizer and weights are loaded when first needed, so that cached outputs cost no loading.
"""

import os
import time
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cachetools import LRUCache

from gistlab.engine import checkpoint
from gistlab.engine.outputs import open_outputs, output_key
from gistlab.errors import ModelError

if TYPE_CHECKING:
    from gistlab.engine.network import Network

MODELS_KEPT = 2  # the backbone and one advisor
_CACHE_FORMAT = 2  # raise it when a change to the engine changes what is written
_UNSTATED_INPUT_LIMIT = 512
# Typical prose, from which int8 takes the range of each channel.
_SAMPLE = (
    "Between 2014 and 2019, Dr. Okafor's team followed 1,270 patients (mean age 58) in Leeds, and found no "
    'link between the drug and kidney damage. "We were surprised," she told reporters on Tuesday. the model '
    "predicts a 3.5% rise in energy costs , which congress has not yet funded . Further trials are planned."
)


@dataclass(frozen=True)
class Decoding:
    beams: int = 1
    new_tokens: int = 128


@dataclass(frozen=True)
class Output:
    text: str = ""
    started: bool = False
    done: bool = False


class Model:
    loading_seconds = 0.0  # of all models so far, so that timings can leave it out

    def __init__(self, name: str) -> None:
        self.name = name
        with self.loading():
            self.folder = checkpoint.fetch(name)
        self.version = _version(self.folder)
        self.built_on: LRUCache[Hashable, Any] = LRUCache(2)  # what shares its weights, and so goes with it

    @cached_property
    def tokenizer(self) -> Any:
        with self.loading():
            import transformers

            transformers.logging.set_verbosity_error()
            transformers.logging.disable_progress_bar()
            return transformers.AutoTokenizer.from_pretrained(self.folder, trust_remote_code=False)

    @cached_property
    def network(self) -> "Network":
        (sample,) = self.encode([_SAMPLE])
        with self.loading():
            from gistlab.engine.network import Network

            return Network(self.folder, self.config, sample)

    @cached_property
    def config(self) -> Any:
        with self.loading():
            from transformers import AutoConfig

            return AutoConfig.from_pretrained(self.folder, trust_remote_code=False)

    @property
    def batch_size(self) -> int:
        """How many texts it writes at once. Until its weights have had to be loaded, one."""
        return self.network.batch_size if "network" in vars(self) else 1

    @cached_property
    def input_limit(self) -> int:
        """The most tokens that the model reads."""
        stated = [self.tokenizer.model_max_length, getattr(self.config, "max_position_embeddings", None)]
        return min((limit for limit in stated if limit and limit < 10**6), default=_UNSTATED_INPUT_LIMIT)

    @cached_property
    def _prefix(self) -> str:
        """What T5 and its like must be told first."""
        tasks = getattr(self.config, "task_specific_params", None) or {}
        return tasks.get("summarization", {}).get("prefix") or ""

    @cached_property
    def room(self) -> int:
        """The tokens left for text, beside those that every input has."""
        return (
            self.input_limit - len(self.encode([""])[0]) - 4
        )  # a first word can take more without its space

    def sentence_tokens(self, sentences: Sequence[str]) -> list[list[int]]:
        """Each sentence's tokens, as when they are joined by spaces."""
        spaced = [" " + sentence for sentence in sentences]
        return (
            self.tokenizer(spaced, add_special_tokens=False, split_special_tokens=True).input_ids
            if spaced
            else []
        )

    def count_tokens(self, sentences: Sequence[str]) -> list[int]:
        """How much of `room` each sentence takes."""
        return [len(ids) for ids in self.sentence_tokens(sentences)]

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """The model's inputs. A "</s>" in a text is text, and not the end token."""
        prompts = [self._prefix + text for text in texts]
        return self.tokenizer(
            prompts, truncation=True, max_length=self.input_limit, split_special_tokens=True
        ).input_ids

    def write(self, texts: Sequence[str], decoding: Decoding, stream: bool = True) -> Iterator[list[Output]]:
        """Summarize each text. Yields the state of them all as it changes; stop reading to cancel.

        A dataset run passes many documents' texts at once, which fills a GPU's batches. With `stream` off,
        an output stays empty until it is done.
        """
        keys = [output_key((*self.version, decoding), text) for text in texts]
        with open_outputs() as cache:
            outputs = [
                Output() if (text := cache.get(key)) is None else Output(text, True, True) for key in keys
            ]
            yield list(outputs)
            for batch in self._batches([i for i, output in enumerate(outputs) if not output.done]):
                sources = self.encode([texts[i] for i in batch])
                for steps in self.network.write(sources, decoding.beams, decoding.new_tokens):
                    for source, tokens, done in (step for step in steps if stream or step.done):
                        text = self.tokenizer.decode(tokens, skip_special_tokens=True).strip()
                        outputs[batch[source]] = Output(text, True, done)
                        if done:
                            cache.set(keys[batch[source]], text)
                    yield list(outputs)

    def _batches(self, indices: list[int]) -> Iterator[list[int]]:
        """As few batches as can be, of nearly equal size."""
        count = -(-len(indices) // self.network.batch_size) if indices else 0
        for i in range(count):
            yield indices[i * len(indices) // count : (i + 1) * len(indices) // count]

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Times what is loaded within it, and explains a failure."""
        start = time.perf_counter()
        try:
            yield
        except ModelError:
            raise
        except Exception as error:  # a damaged or foreign folder fails in any of three libraries
            reason = (str(error).strip().splitlines() or [type(error).__name__])[0].split(". ")[0].rstrip(".")
            raise ModelError(f"The model {self.name} cannot be loaded as a summarizer: {reason}.") from error
        Model.loading_seconds += time.perf_counter() - start


def load_model(name: str) -> Model:
    """The one copy in memory, unless its files have changed since it was loaded."""
    model = _kept(name)
    if model.version != _version(model.folder):
        _kept.cache_clear()
    return _kept(name)


_kept = lru_cache(maxsize=MODELS_KEPT)(Model)


def _version(folder: Path) -> tuple[int | str | None, ...]:
    """What decides a model's outputs, beside their inputs and the rounding of this kind of processor."""
    placement = (os.environ.get(f"GISTLAB_{name}") for name in ("DEVICE", "PRECISION"))
    return _CACHE_FORMAT, checkpoint.fingerprint(folder), *placement
