"""From a text to its finished summary, for the command and for Python."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from gistlab.engine.model import Model
from gistlab.errors import InputError
from gistlab.factorsum.advisor import write_advice
from gistlab.factorsum.analysis import Analysis, Reading, Wishes
from gistlab.factorsum.guidance import GUIDANCES, Texts, steering
from gistlab.factorsum.options import MAX_BUDGET, NO_MODEL, Options, default_budget
from gistlab.factorsum.source import Source
from gistlab.factorsum.views import write_views
from gistlab.metrics.rouge import Rouge, rouge, script_notes
from gistlab.settings import DEFAULT_MODEL
from gistlab.text.abbreviations import definitions, unexplained
from gistlab.text.limits import check_document
from gistlab.text.sentences import Span
from gistlab.text.words import count_words, is_english

USES_REFERENCE = "This summary was made by looking at the reference, so its scores are not a fair test."
UNCHECKED = "The paper's method does not check the model's sentences against the source."
FROM_ABSTRACT = "The document's own abstract was left out of the summary, and is the reference."
WITHOUT_ABSTRACT = "The document's own abstract was left out of the summary."
NOT_ENGLISH = (
    "This does not look like English, which is all that gistlab's own models know. "
    "The summary is made of the text's own sentences."
)

Progress = Callable[[str, int, int], None]  # what is being written, how many are done, and of how many


@dataclass(frozen=True)
class SummarySentence:
    text: str
    generated: bool
    source: Span


@dataclass(frozen=True)
class Settings:
    """What made a summary, with the defaults filled in."""

    budget: int
    guidance: str
    weight: float
    model: str
    advisor: str | None
    views: int
    seed: int
    paper: bool
    budget_correction: int
    predictor: str | None
    uses_reference: bool


@dataclass(frozen=True)
class Summary:
    summary: str  # a sentence a line
    words: int
    sentences: tuple[SummarySentence, ...]
    views: tuple[str, ...]
    seconds: float
    settings: Settings
    rouge: Rouge | None
    abbreviations: tuple[tuple[str, str], ...]  # those that the summary uses, and only the source explains
    notes: tuple[str, ...]
    abstract: str | None = None  # the document's own, which is the reference if none is given

    def __str__(self) -> str:
        return self.summary


def summarize(
    text: str,
    budget: int | str | None = None,
    *,
    reference: str | Sequence[str] | None = None,
    **options: Any,
) -> Summary:
    """Summarize a document in at most `budget` words: by default 200, or 30% of it if that is less.

    `options` are the fields of `Options`, such as `guidance="lead"` or `model="none"`.
    """
    return write_summary(text, Options(budget, **options), listed_references(reference))  # type: ignore[arg-type]


def listed_references(reference: str | Sequence[str] | None) -> Sequence[str]:
    references: Sequence[Any] = (
        reference if isinstance(reference, list | tuple) else [] if reference is None else [reference]
    )
    for text in references:
        check_document(text, "The reference")
    return references


def write_summary(
    text: str,
    options: Options,
    references: Sequence[str] = (),
    advice: str | None = None,
    progress: Progress = lambda what, done, total: None,
) -> Summary:
    """`advice` is the advisor's summary, where that is already written."""
    start, loaded = time.perf_counter(), Model.loading_seconds
    check_options(options)
    reading = Reading(text, options.predictor)
    document, options = reading.source.document, for_language(options, text)
    by_abstract = not references and document.abstract is not None
    references = references or ([document.abstract] if document.abstract else [])
    if options.needs("reference") and not references:
        raise InputError("These settings need a reference, and there is none.")
    advisor = options.advisor or options.model if options.needs("advisor") else None
    if advisor and advice is None:
        (written,) = _finish(write_advice(reading, advisor), "The advisor's summary", progress)
        advice = written.text
    views = [] if options.model == NO_MODEL else _finish(write_views(document, options), "Views", progress)

    analysis = Analysis(reading, views, options.paper)
    texts = Texts(options.guidance_text, advice, references[0] if references else None)
    choose = analysis.chooser(GUIDANCES[options.guidance_name], Wishes(texts, options.weight))
    assert choose, "the options were checked"
    budget = _budget(options, texts, analysis)
    chosen = [analysis.pool.candidates[c] for c in choose(max(1, budget + options.budget_correction))]
    summary = "\n".join(candidate.text for candidate in chosen)
    settings = Settings(
        budget=budget,
        guidance=options.guidance_name,
        weight=options.weight,
        model=options.model,
        advisor=advisor,
        views=len(views),
        seed=options.seed,
        paper=options.paper,
        budget_correction=options.budget_correction,
        predictor=str(options.predictor) if options.predictor else None,
        uses_reference=options.needs("reference"),
    )
    notes = caveats(options, reading, by_abstract) + script_notes(references, summary)
    if not chosen:
        notes.append(f"No whole sentence fits a budget of {budget}.")
    return Summary(
        summary=summary,
        words=count_words(summary),
        sentences=tuple(
            SummarySentence(c.text, c.generated, document.sentences[c.sentence].span) for c in chosen
        ),
        views=tuple(view.text for view in views),
        seconds=time.perf_counter() - start - (Model.loading_seconds - loaded),
        settings=settings,
        rouge=rouge(summary, references) if references else None,
        abbreviations=tuple(unexplained(summary, definitions(text)).items()),
        notes=tuple(notes),
        abstract=document.abstract,
    )


def check_options(options: Options) -> None:
    """Refuse what no document could satisfy."""
    name = options.guidance_name
    offered = [key for key, guidance in GUIDANCES.items() if guidance.in_paper or not options.paper]
    if name not in offered:
        whose = "With the paper's method, the" if options.paper else "The"
        named = ", ".join(key for key in offered if GUIDANCES[key].reads != "own")  # which a text selects
        raise InputError(f"{whose} guidance must be one of {named}, and not {name}.")
    if GUIDANCES[name].reads == "own":
        check_document(options.guidance_text or "", "Your own guidance text")
    if options.needs("advisor") and (options.advisor or options.model) == NO_MODEL:
        raise InputError("These settings need an advisor: name a model, or one of a dataset's summaries.")


def for_language(options: Options, text: str) -> Options:
    """The default model garbles all but English, so other text gets no views from it."""
    if options.model != DEFAULT_MODEL or is_english(text):
        return options
    return replace(
        options,
        model=NO_MODEL,
        advisor=options.advisor or (DEFAULT_MODEL if options.needs("advisor") else None),
    )


def caveats(options: Options, reading: Reading, by_abstract: bool = False) -> list[str]:
    """What a reader of the summary should be told. With `by_abstract`, the abstract is the reference."""
    abstract = (
        [FROM_ABSTRACT if by_abstract else WITHOUT_ABSTRACT] if reading.source.document.abstract else []
    )
    return notes_on_settings(options) + abstract + _notes_on_text(options, reading.source)


def notes_on_settings(options: Options) -> list[str]:
    """The caveats that hold for every document."""
    notes = [USES_REFERENCE] if options.needs("reference") else []
    if options.paper and options.model != NO_MODEL:
        notes.append(UNCHECKED)
    if options.paper and options.model == DEFAULT_MODEL:
        notes.append(f"Unlike the paper's model, {DEFAULT_MODEL} was not trained on views.")
    if options.advisor and not options.needs("advisor"):
        notes.append("The advisor was not used, since neither the guidance nor the budget asks for it.")
    return notes


def _notes_on_text(options: Options, source: Source) -> list[str]:
    notes, document = language_notes(source, options.model), source.document
    read = sum(count_words(sentence.text) for sentence in document.sentences)
    if 4 * read < 3 * (document.words - count_words(document.abstract or "")):
        notes.append("Over a quarter of the text was taken for headings and back matter, and not summarized.")
    if options.guidance_text and not steering(source.keys, options.guidance_text).any():
        notes.append("None of your own words occurs in the document, so they steer nothing.")
    return notes


def language_notes(source: Source, model: str) -> list[str]:
    return [NOT_ENGLISH] if model == NO_MODEL and not is_english(source.document.text) else []


def starting_budget(analysis: Analysis) -> int:
    """The default budget, raised for a very short document so that a sentence fits."""
    pool = analysis.pool
    sizes = [
        int(words) for c, words in zip(pool.candidates, pool.words, strict=True) if c.eligible and not c.leans
    ]
    return max(default_budget(analysis.source.document.words), min(sizes, default=1))


def _budget(options: Options, texts: Texts, analysis: Analysis) -> int:
    if isinstance(options.budget, str):
        return min(max(1, count_words(getattr(texts, options.budget))), MAX_BUDGET)
    return int(options.budget or starting_budget(analysis))


def _finish(stream: Iterator[list[Any]], what: str, progress: Progress) -> list[Any]:
    for outputs in stream:
        progress(what, sum(output.done for output in outputs), len(outputs))
    return outputs
