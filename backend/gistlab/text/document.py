"""A document as a list of body sentences, each with its place and the kind of section that holds it."""

from dataclasses import dataclass

from gistlab.text.limits import check_document
from gistlab.text.lists import units
from gistlab.text.sections import Section, section_under
from gistlab.text.sentences import Span, is_finished, is_tokenized, sentence_spans
from gistlab.text.words import count_words

_HEADING_WORDS = 20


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


def parse_document(text: str) -> Document:
    """Split the text, setting aside its headings and back matter unless there is nothing else."""
    check_document(text)
    tokenized = is_tokenized(text)
    everything, body, headings = [], [], []
    section, after_heading, previous_end = Section.UNKNOWN, False, 0
    for line, (start, end), dependent in units(text, sentence_spans(text), lists=not tokenized):
        # A single line break says nothing: the text may be hard-wrapped, or hold a sentence a line.
        opens_paragraph = text.count("\n", previous_end, start) > 1
        sentence = Sentence(line, (start, end), section, opens_paragraph, after_heading, dependent)
        everything.append(sentence)
        previous_end = end
        after_heading = not tokenized and not is_finished(line) and count_words(line) <= _HEADING_WORDS
        if after_heading:
            headings.append(line)
            section = section_under(line, section, text, end)
        elif section != Section.BACK_MATTER:
            body.append(sentence)
    words = count_words(text)
    if 5 * sum(count_words(sentence.text) for sentence in body) < words:  # notes, verse or subtitles
        body, headings = everything, []
    return Document(text, tuple(body), tuple(headings), words, tokenized)
