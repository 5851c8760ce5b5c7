"""From several documents to their finished summary, for the command and for Python."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from gistlab.engine.model import Model
from gistlab.factorsum.batch import each_record
from gistlab.factorsum.candidates import Candidate
from gistlab.factorsum.options import NO_MODEL, default_budget
from gistlab.factorsum.summary import UNCHECKED, USES_REFERENCE, Progress, language_notes, listed_references
from gistlab.metrics.rouge import Rouge, rouge, script_notes
from gistlab.settings import DEFAULT_MODEL
from gistlab.text.datasets import BadRecord, Record, read_dataset
from gistlab.text.sentences import Span
from gistlab.text.words import count_words, is_english
from gistlab.three_m.blend import Blend, arrange
from gistlab.three_m.cluster import Cluster
from gistlab.three_m.main_document import choose_main
from gistlab.three_m.options import DEFAULT_BUDGET, ClusterOptions
from gistlab.three_m.reading import ClusterReading
from gistlab.three_m.stored import locate
from gistlab.three_m.writing import Writing, write

_FLAWS = {
    "empty": "Document {number} has no words, and was left out.",
    "duplicate": "Document {number} repeats document {original}, and was counted once.",
    "boilerplate": "Document {number} looks like a site's own notices, and was left out.",
}


@dataclass(frozen=True)
class ClusterSentence:
    text: str
    generated: bool
    document: int  # from 1
    source: Span  # in that document


@dataclass(frozen=True)
class DisputedFigure:
    figure: str
    document: int
    source: Span  # of its sentence


@dataclass(frozen=True)
class ClusterSettings:
    """What made a summary, with the defaults filled in."""

    budget: int
    method: str
    main: int | str
    weight: float
    model: str
    paper: bool
    ablation: str | None
    input_length: int | None
    seed: int
    predictor: str | None
    uses_reference: bool


@dataclass(frozen=True)
class ClusterSummary:
    summary: str  # a sentence a line
    words: int
    sentences: tuple[ClusterSentence, ...]
    main: int  # from 1
    reason: str  # why that one
    disagreements: tuple[tuple[DisputedFigure, ...], ...]
    seconds: float
    settings: ClusterSettings
    rouge: Rouge | None
    notes: tuple[str, ...]

    def __str__(self) -> str:
        return self.summary


def summarize_cluster(
    texts: Sequence[str],
    main: int | str = "auto",
    budget: int | None = None,
    *,
    reference: str | Sequence[str] | None = None,
    **options: Any,
) -> ClusterSummary:
    """Summarize several documents around a main one: its number from 1, "auto", "random" or "oracle".

    The budget is by default 260 words, or 30% of the documents if that is less.
    `options` are the fields of `ClusterOptions`, such as `method="3m"` or `model="none"`.
    """
    return write_summary(texts, ClusterOptions(budget, main, **options), listed_references(reference))


def summarize_clusters(
    path: Path, options: ClusterOptions, limit: int | None = None
) -> Iterator[tuple[Record, ClusterSummary] | BadRecord]:
    records = islice(read_dataset(path), limit)
    return each_record(
        path, records, lambda record: write_summary(record.documents, options, record.references)
    )


def write_summary(
    texts: Sequence[str],
    options: ClusterOptions,
    references: Sequence[str] = (),
    progress: Progress = lambda what, done, total: None,
) -> ClusterSummary:
    start, loaded = time.perf_counter(), Model.loading_seconds
    reading = ClusterReading(texts, options.predictor)
    cluster, sentences = reading.cluster, reading.cluster.source.document.sentences
    options = for_language(options, cluster)
    main = choose_main(reading, options.main, references[0] if references else None, options.seed)
    budget = int(options.budget or starting_budget(cluster))
    writing = Writing()
    if options.model != NO_MODEL:
        length = model_budget(cluster, options, budget)
        for writing in write(reading, main.document, length, options):
            progress(*describe(writing, length))
    chosen = compose(reading, main.document, writing, options, budget)
    summary = "\n".join(candidate.text for candidate in chosen)
    settings = ClusterSettings(
        budget=budget,
        method=options.method_name,
        main=options.main,
        weight=options.weight,
        model=options.model,
        paper=options.paper,
        ablation=options.ablation,
        input_length=options.design(None).input_length,
        seed=options.seed,
        predictor=str(options.predictor) if options.predictor else None,
        uses_reference=options.main == "oracle",
    )
    notes = caveats(cluster, main.document, options) + script_notes(references, summary)
    return ClusterSummary(
        summary=summary,
        words=count_words(summary),
        sentences=tuple(
            ClusterSentence(
                c.text, c.generated, int(cluster.owner[c.sentence]) + 1, sentences[c.sentence].span
            )
            for c in chosen
        ),
        main=main.document + 1,
        reason=main.reason,
        disagreements=tuple(
            tuple(DisputedFigure(s.figure.text, s.document + 1, sentences[s.sentence].span) for s in group)
            for group in reading.disagreements.groups()
        ),
        seconds=time.perf_counter() - start - (Model.loading_seconds - loaded),
        settings=settings,
        rouge=rouge(summary, references) if references else None,
        notes=tuple(notes if chosen else [*notes, f"No whole sentence fits a budget of {budget}."]),
    )


def for_language(options: ClusterOptions, cluster: Cluster) -> ClusterOptions:
    """The default model garbles all but English, so other text gets Blend without a model."""
    if options.model != DEFAULT_MODEL or is_english(cluster.source.document.text):
        return options
    return replace(options, model=NO_MODEL, method="blend", paper=False, ablation=None, input_length=None)


def compose(
    reading: ClusterReading, main: int, writing: Writing, options: ClusterOptions, budget: int
) -> list[Candidate]:
    """The summary's sentences, in order, from what 3M wrote."""
    if options.method_name == "3m":
        return writing.candidates if options.paper else arrange(reading, main, writing.candidates)
    blend = Blend(reading, main, writing.candidates)
    return [blend.pool.candidates[c] for c in blend.chooser(options.weight)(budget)]


def starting_budget(cluster: Cluster) -> int:
    """The default budget, raised for very short documents so that a sentence of each fits."""
    words = sum(count_words(cluster.members[document].text) for document in cluster.sound)
    alone = [
        [i for i in cluster.usable(document) if not cluster.quoted[i].leans] for document in cluster.sound
    ]
    return max(
        default_budget(words, DEFAULT_BUDGET), *(int(cluster.words[own].min()) for own in alone if own), 1
    )


def model_budget(cluster: Cluster, options: ClusterOptions, budget: int) -> int:
    """For Blend, 3M writes once, and that serves every budget."""
    return budget if options.method_name == "3m" else starting_budget(cluster)


def describe(writing: Writing, budget: int) -> tuple[str, int, int]:
    """What 3M is doing, and how much of it is done, of how much."""
    if writing.share_read < 1:
        return (
            "Reading the documents" if writing.read else "Loading the model",
            int(100 * writing.share_read),
            100,
        )
    return "3M is writing", sum(count_words(candidate.text) for candidate in writing.candidates), budget


def caveats(cluster: Cluster, main: int, options: ClusterOptions) -> list[str]:
    """What a reader of the summary should be told."""
    flaws = [
        _FLAWS[member.flaw].format(number=number + 1, original=(member.original or 0) + 1)
        for number, member in enumerate(cluster.members)
        if member.flaw and number != main
    ]
    return notes_on_settings(options) + flaws + language_notes(cluster.source, options.model)


def notes_on_settings(options: ClusterOptions) -> list[str]:
    """The caveats that hold for every cluster."""
    notes = [USES_REFERENCE] if options.main == "oracle" else []
    if options.paper:
        notes.append(UNCHECKED)
    if options.model != NO_MODEL:
        if (trained := locate(options.model)[1]) is None:
            notes.append(f"3M's own parts have not been trained for {options.model}; see `gistlab train 3m`.")
        elif options.ablation and options.design(trained) != trained.design:
            notes.append("The ablation only switches a part off; the model was not trained again without it.")
    return notes
