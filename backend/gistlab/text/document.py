"""A document as a list of body sentences, each with its place and the kind of section that holds it."""

import re
from dataclasses import dataclass
from enum import IntEnum

from gistlab.text.limits import check_document
from gistlab.text.sentences import Span, is_tokenized, sentence_spans
from gistlab.text.words import count_words


class Section(IntEnum):
    UNKNOWN = 0
    OPENING = 1
    METHODS = 2
    CLOSING = 3
    OTHER = 4
    BACK_MATTER = 5


_NUMBERING = r"\W*(?:[\dIVX]+(?:\.\d+)*[.)]?\s+)?"
_HEADINGS = {
    kind: re.compile(_NUMBERING + pattern, re.IGNORECASE)
    for kind, pattern in {
        Section.OPENING: r"(?:introduction|background|overview|abstract|(?:executive )?summary)\W*$",
        Section.METHODS: r"(?:materials and )?method(?:s|ology)?\b",
        Section.CLOSING: r"(?:general )?(?:discussion|conclu|recommendations)",
        Section.BACK_MATTER: r"(?:references|bibliography|works cited|literature cited|acknowledge?ments?"
        r"|footnotes|endnotes|disclaimer|author (?:information|contributions)|competing interests)\W*$",
    }.items()
}
_FINISHED = re.compile(r"[.?!。！？।؟][\s\"'”’)\]]*(?:\[[\d,;–\s-]+\]|(?<=[a-z]\.)[\d,–-]+)?$")
_HEADING_WORDS = 20


@dataclass(frozen=True)
class Sentence:
    text: str  # on one line
    span: Span
    section: Section
    opens_paragraph: bool
    opens_section: bool


@dataclass(frozen=True)
class Document:
    text: str
    sentences: tuple[Sentence, ...]
    headings: tuple[str, ...]
    words: int
    tokenized: bool


def is_finished(sentence: str) -> bool:
    """Whether it ends as a sentence does, perhaps before a quotation mark or a citation's number."""
    return _FINISHED.search(sentence[-40:]) is not None


def parse_document(text: str) -> Document:
    """Split the text, setting aside its headings and back matter unless there is nothing else."""
    check_document(text)
    tokenized = is_tokenized(text)
    everything, body, headings = [], [], []
    section, after_heading, previous_end = Section.UNKNOWN, False, 0
    for start, end in sentence_spans(text):
        line = " ".join(text[start:end].split())
        # A single line break says nothing: the text may be hard-wrapped, or hold a sentence a line.
        opens_paragraph = text.count("\n", previous_end, start) > 1
        sentence = Sentence(line, (start, end), section, opens_paragraph, after_heading)
        everything.append(sentence)
        previous_end = end
        after_heading = not tokenized and not is_finished(line) and count_words(line) <= _HEADING_WORDS
        if after_heading:
            headings.append(line)
            section = _section_under(line, section, start / len(text))
        elif section != Section.BACK_MATTER:
            body.append(sentence)
    words = count_words(text)
    if 5 * sum(count_words(sentence.text) for sentence in body) < words:  # notes, verse or subtitles
        body, headings = everything, []
    return Document(text, tuple(body), tuple(headings), words, tokenized)


def _section_under(heading: str, current: Section, progress: float) -> Section:
    for kind, pattern in _HEADINGS.items():
        # A disclaimer or acknowledgement may also open a report, and must not swallow it.
        if pattern.match(heading) and (kind != Section.BACK_MATTER or progress > 0.4):
            return kind
    if current == Section.BACK_MATTER:
        resumes = re.match(r"(?:appendix|annex|chapter|part)\b", heading, re.IGNORECASE)
        return Section.OTHER if resumes else current
    starts_results = re.match(_NUMBERING + "(?:results|findings)", heading, re.IGNORECASE)
    return current if current in (Section.METHODS, Section.CLOSING) and not starts_results else Section.OTHER
