"""A document as a list of body sentences, each with its place and the kind of section that holds it."""

from dataclasses import dataclass

from gistlab.text.abstract import Abstract, find_abstract
from gistlab.text.layout import without_debris
from gistlab.text.limits import check_document
from gistlab.text.lists import units
from gistlab.text.passages import FEWEST_WORDS, is_unpunctuated, without_timestamps
from gistlab.text.quotations import attributed, find_quotations, without_marks
from gistlab.text.sections import Section, section_under
from gistlab.text.sentences import Span, is_finished, is_tokenized, sentence_spans
from gistlab.text.words import count_words, word_scale

_HEADING_WORDS = 20
_TITLE_BLOCK_WORDS = 250  # a title, authors and their addresses


@dataclass(frozen=True)
class Sentence:
    text: str  # on one line
    span: Span
    section: Section
    opens_paragraph: bool
    opens_section: bool
    dependent: bool  # as in `lists.Unit`


@dataclass(frozen=True)
class Document:
    text: str
    sentences: tuple[Sentence, ...]
    headings: tuple[str, ...]
    words: int
    tokenized: bool
    abstract: str | None = None  # its own, which is not among the sentences


def parse_document(text: str, keep_abstract: bool = False) -> Document:
    """Split the text, setting aside its abstract, headings and back matter unless there is nothing else."""
    check_document(text)
    tokenized, unpunctuated = is_tokenized(text), is_unpunctuated(text)
    clean = without_debris(text)
    quotations = [] if tokenized else find_quotations(clean)
    clean = without_marks(clean, quotations)
    abstract = None if keep_abstract else find_abstract(clean)
    shown = without_timestamps(clean) if unpunctuated else clean
    heading_words = 0 if tokenized else FEWEST_WORDS - 1 if unpunctuated else _HEADING_WORDS
    title_end = (
        abstract.start if abstract and count_words(text[: abstract.start]) <= _TITLE_BLOCK_WORDS else 0
    )
    everything, body, headings = [], [], []
    section, after_heading, previous_end = Section.UNKNOWN, False, 0
    found = units(shown, _spans(clean, abstract), lists=not tokenized)
    for line, (start, end), dependent in attributed(found, quotations):
        # A single line break says nothing: the text may be hard-wrapped, or hold a sentence a line.
        opens_paragraph = text.count("\n", previous_end, start) > 1
        sentence = Sentence(line, (start, end), section, opens_paragraph, after_heading, dependent)
        everything.append(sentence)
        previous_end = end
        after_heading = start < title_end or _is_heading(line, heading_words)
        if after_heading:
            headings.append(line)
            section = section_under(line, section, text, end)
        elif section != Section.BACK_MATTER:
            body.append(sentence)
    words = count_words(text)
    if 5 * sum(count_words(sentence.text) for sentence in body) < words:  # notes, verse or subtitles
        body, headings = everything, []
    return Document(text, tuple(body), tuple(headings), words, tokenized, abstract.text if abstract else None)


def _is_heading(line: str, most_words: int) -> bool:
    return not is_finished(line) and count_words(line) <= most_words * word_scale(line)


def _spans(text: str, abstract: Abstract | None) -> list[Span]:
    if abstract is None:
        return sentence_spans(text)
    after = [
        (abstract.end + start, abstract.end + end) for start, end in sentence_spans(text[abstract.end :])
    ]
    return sentence_spans(text[: abstract.start]) + after
