"""One record, and the work on it that systems, budgets and guidances share."""

import json
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar

from gistlab.engine.model import load_model
from gistlab.engine.outputs import Outputs, open_outputs, output_key
from gistlab.errors import InputError
from gistlab.factorsum.advisor import write_advice
from gistlab.factorsum.analysis import Analysis, Reading
from gistlab.factorsum.options import DEFAULT_BUDGET, NO_MODEL, default_budget
from gistlab.factorsum.summary import starting_budget
from gistlab.factorsum.views import View, write_views
from gistlab.settings import home
from gistlab.systems.settings import Settings
from gistlab.text.document import Document, parse_document
from gistlab.text.limits import has_words
from gistlab.text.sentences import tokenize_like_benchmarks
from gistlab.three_m import summary as of_clusters
from gistlab.three_m.options import DEFAULT_BUDGET as CLUSTER_BUDGET
from gistlab.three_m.reading import ClusterReading

_CACHE_FORMAT = "views 1"  # change it when a change to the code changes the views

_T = TypeVar("_T")


def last(stream: Iterator[_T]) -> _T:
    return deque(stream, maxlen=1)[0]


@lru_cache(maxsize=1)
def _outputs(folder: Path) -> Outputs:
    """Left open, since to open it for each record would take a tenth of a run from cached views."""
    return open_outputs().__enter__()


def _of_views(settings: Settings) -> tuple[Any, ...]:
    return settings.paper, settings.views, settings.sampling, settings.seed


class Subject:
    def __init__(
        self, texts: Sequence[str], references: Sequence[str] = (), summaries: Mapping[str, str] | None = None
    ) -> None:
        """`summaries` has each of the dataset's systems, with a blank for those that this record lacks."""
        self.texts, self.references, self.summaries = texts, references, summaries or {}
        self._kept: dict[tuple[Any, ...], Any] = {}

    @cached_property
    def text(self) -> str:
        return "\n\n".join(self.texts)

    @cached_property
    def reading(self) -> Reading:
        return Reading(self.text)

    @cached_property
    def cluster(self) -> ClusterReading:
        return ClusterReading(self.texts)

    @cached_property
    def documents(self) -> list[Document]:
        if len(self.texts) == 1 and "reading" in vars(self):
            return [self.reading.source.document]
        return [parse_document(text, len(self.texts) > 1) for text in self.texts if has_words(text)]

    @cached_property
    def sentences(self) -> list[str]:
        return [sentence.text for document in self.documents for sentence in document.sentences]

    @cached_property
    def default_budget(self) -> int:
        """One for all systems. For a short source, that of `gistlab summarize` or `gistlab multi`."""
        usual = CLUSTER_BUDGET if len(self.texts) > 1 else DEFAULT_BUDGET
        if default_budget(len(self.text.split()), usual) == usual:
            return usual
        if len(self.texts) > 1:
            return of_clusters.starting_budget(self.cluster.cluster)
        return starting_budget(self.analysis(Settings(model=NO_MODEL)))

    def like_source(self, line: str) -> str:
        """Tokenized if the source is, so that a comma is a word in every system's summary or in none."""
        return tokenize_like_benchmarks(line) if all(d.tokenized for d in self.documents) else line

    @property
    def reference(self) -> str:
        if not self.references:
            raise InputError("It has no reference, which these settings need.")
        return self.references[0]

    def advice(self, advisor: str) -> str:
        """The record's own summary of this name, or else that model's."""
        if advisor not in self.summaries:
            return self._once(("advice", advisor), lambda: last(write_advice(self.reading, advisor))[0].text)
        if not self.summaries[advisor].strip():
            raise InputError(f"It has no summary by {advisor}.")
        return self.summaries[advisor]

    def analysis(self, settings: Settings) -> Analysis:
        key = settings.model, settings.ensemble, _of_views(settings)
        return self._once(key, lambda: Analysis(self.reading, self._views(settings), settings.paper))

    def _views(self, settings: Settings) -> list[View]:
        document = self.reading.source.document
        if settings.members:
            return [View(list(range(len(document.sentences))), self.advice(m)) for m in settings.members]
        if settings.model == NO_MODEL:
            return []
        # The model keeps what it writes, but to find that again takes its tokenizer, which is slow to load.
        key = _CACHE_FORMAT, load_model(settings.model).version, _of_views(settings)
        texts = [sentence.text for sentence in document.sentences]
        outputs = _outputs(home())
        if (kept := outputs.get(name := output_key(key, repr(texts)))) is None:
            views = last(write_views(document, settings.for_document()))
            outputs.set(name, kept := json.dumps([(view.sentences, view.text) for view in views]))
        return [View(*view) for view in json.loads(kept)]

    def _once(self, key: tuple[Any, ...], compute: Callable[[], _T]) -> _T:
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]
