"""3M's summary as it is being written, with the insides that the page shows. Loads torch only to write."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from statistics import fmean

from gistlab.engine.model import load_model
from gistlab.engine.outputs import open_outputs, output_key
from gistlab.factorsum.candidates import Candidate
from gistlab.three_m.blend import Blend
from gistlab.three_m.design import Design
from gistlab.three_m.options import ClusterOptions
from gistlab.three_m.reading import ClusterReading
from gistlab.three_m.stored import locate

_READ_PER_WORD = 1.2  # words of the main document that are read one by one, for each word of the budget
_CACHE_FORMAT = "3m 1"  # change it when a change to the code changes what is written

Words = tuple[tuple[str, float], ...]  # each with its copy gate, 1 − p_gen


@dataclass(frozen=True)
class Task:
    main: int
    budget: int
    preferred: list[int] | None  # as in `lay_out`
    design: Design
    paper: bool


@dataclass(frozen=True)
class Written:
    words: Words  # as the model wrote them
    candidate: Candidate  # what stands in the summary for them
    mmr: tuple[float, ...]  # of each of `Writing.scored`, while it was written

    @property
    def replaced(self) -> bool:
        return re.sub(r"\W", "", self.candidate.text) != re.sub(r"\W", "", "".join(w for w, _ in self.words))


@dataclass(frozen=True)
class Writing:
    share_read: float = 0.0
    read: tuple[int, ...] = ()  # the sentences that were read word by word
    scored: tuple[int, ...] = ()
    sentences: tuple[Written, ...] = ()
    unfinished: Words = ()
    tokens: int = 0
    done: bool = False

    @property
    def candidates(self) -> list[Candidate]:
        return [written.candidate for written in self.sentences]


def write(reading: ClusterReading, main: int, budget: int, options: ClusterOptions) -> Iterator[Writing]:
    """The summary around a main document, again and again as it grows. Stop reading to cancel."""
    from pydantic import TypeAdapter

    yield Writing()
    backbone, trained = locate(options.model)
    model, design, cluster = load_model(backbone), options.design(trained), reading.cluster
    best = None if options.paper else Blend(reading, main).chooser(1.0)(round(_READ_PER_WORD * budget))
    task, form = Task(main, budget, best, design, options.paper), TypeAdapter(Writing)
    key = output_key((_CACHE_FORMAT, model.version, trained, task, cluster.members), repr(cluster.quoted))
    with open_outputs() as outputs:
        if (kept := outputs.get(key)) is not None:
            yield form.validate_python(json.loads(kept))
            return
        from gistlab.three_m.writer import Writer

        for writing in Writer(reading, task, model, trained).write():
            if writing.done:
                outputs.set(key, json.dumps(asdict(writing)))
            yield writing


def write_on_texts(
    texts: tuple[str, ...], main: int, budget: int, options: ClusterOptions
) -> Iterator[Writing]:
    """For the worker process, which keeps the reading from one main document to the next."""
    yield from write(_reading(texts, options.predictor), main, budget, options)


@lru_cache(maxsize=2)
def _reading(texts: tuple[str, ...], predictor: Path | None) -> ClusterReading:
    return ClusterReading(texts, predictor)


def gated_words(text: str, opens_word: Sequence[bool], p_gen: Sequence[float]) -> Words:
    """The text's words, from whether each of its tokens opens one and how it was made."""
    gates: list[list[float]] = []
    for opens, gate in zip(opens_word, p_gen, strict=True):
        if opens or not gates:
            gates.append([])
        gates[-1].append(1 - gate)
    means = [fmean(word) for word in gates]
    return tuple((word, means[min(n, len(means) - 1)]) for n, word in enumerate(text.split()))
