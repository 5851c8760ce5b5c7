"""Finds a paper's own abstract, by its label. It is a reference for the summary, and no source of it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gistlab.text.sentences import is_finished, split_sentences
from gistlab.text.words import count_words

_REACH = 20_000  # characters, in which a thesis has its title pages too
_FEWEST_WORDS, _MOST_WORDS = 25, 700

_MARKUP = r"[ \t#*_]*"  # pasted Markdown keeps it
_NAMES = (
    r"a ?b ?s ?t ?r ?a ?c ?t|zusammenfassung|kurzfassung|résumé|resumen|resumo|аннотация|摘\s?要|要旨|초록"
    r"|(?:ال)?ملخص|सारांश|บทคัดย่อ"
)
# With no mark after it, the word may be part of a subject, as in "Abstract Expressionism".
_OPENERS = r"We|The|This|In|An?|It|Here|Our|Background|Objectives?|Purpose|Aims?|Introduction"
LABEL = re.compile(
    rf"^{_MARKUP}(?i:{_NAMES})(?:{_MARKUP}[.:：]?{_MARKUP}\r?$(?:\n[=-]{{3,}}\r?$)?"
    rf"|[*_]*(?: ?[:：—–]|\. | - ){_MARKUP}|[*_]* (?=(?:{_OPENERS})\b))",
    re.MULTILINE,
)
_PARTS = (
    r"background|context|importance|introduction|objectives?|purpose|aims?|design|settings?|participants"
    r"|patients|interventions?|main outcomes?|materials|method(?:s|ology)?|(?:principal )?findings|results"
    r"|(?P<last>conclusions?|interpretation|significance)"
)
_PART = re.compile(
    rf"{_MARKUP}(?:{_PARTS})(?:(?: and |/| )\w+){{0,2}}(?:{_MARKUP}[:.]{_MARKUP}|{_MARKUP}\r?$)",
    re.IGNORECASE | re.MULTILINE,
)
_NUMBER = r"(?:[1I一][.、]?\s*)?"
_END = re.compile(
    rf"^{_MARKUP}(?:(?:key ?words|index terms|ccs concepts|schlüsselwörter|ключевые слова|关键词|キーワード)"
    rf"{_MARKUP}(?:[:：—–]|\r?$)|{_NUMBER}(?:introduction|background|einleitung|введение|引言|はじめに){_MARKUP}\r?$"
    r"|1\.?[ \t]+[^\W\d][^\n.]{2,60}$)|(?<=\. )(?:key ?words|index terms) ?[:—]",
    re.IGNORECASE | re.MULTILINE,
)


class Abstract(NamedTuple):
    text: str  # a sentence a line, without labels
    start: int  # of its label
    end: int


def find_abstract(text: str) -> Abstract | None:
    """None also for a text that is little more than an abstract, which is then what there is to summarize."""
    for label in LABEL.finditer(text, 0, min(_REACH, len(text) // 3)):
        if LABEL.match(text[label.end() : label.end() + 100].lstrip()):  # it is given twice
            continue
        parts = _parts(text, label.end())
        body = "\n\n".join(text[start:end] for start, end in parts)
        if _FEWEST_WORDS <= count_words(body) <= _MOST_WORDS and len(text) - parts[-1][1] > 2 * len(body):
            return Abstract("\n".join(split_sentences(body)), label.start(), parts[-1][1])
    return None


def _parts(text: str, start: int) -> list[tuple[int, int]]:
    """A structured abstract's parts; or all that precedes the keywords or introduction; or one paragraph."""
    window = text[: start + 10 * _MOST_WORDS]
    paragraphs = list(_paragraphs(window, start))
    if parts := _structured(window, paragraphs):
        return parts
    stop = _END.search(window, start)
    before = [(a, min(b, stop.start())) for a, b in paragraphs if a < stop.start()] if stop else []
    prose = all(is_finished(text[a:b].rstrip()) for a, b in before[:-1])
    return (
        before
        if stop and prose and count_words(text[start : stop.start()]) <= _MOST_WORDS
        else paragraphs[:1]
    )


def _structured(text: str, paragraphs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The paragraphs from a first label such as "Background" to the one under "Conclusions"."""
    parts, last = [], False
    for number, (start, end) in enumerate(paragraphs):
        label = _PART.match(text, start, end)
        if not label and not (number and is_finished(text[start:end].rstrip())):
            break
        last = last or bool(label and label["last"])
        if text[(start := label.end() if label else start) : end].strip():
            stop = _END.search(text, start, end)
            parts.append((start, stop.start() if stop else end))
            if last:
                return parts
    return []


def _paragraphs(text: str, start: int) -> Iterator[tuple[int, int]]:
    """A blank line ends one. Where there is none, so does a line's end after a sentence or a heading."""
    spaced = re.search(r"\S[^\S\n]*\n\s*\n\s*\S", text[start:])
    unwrapped = len(text) - start > 120 * text.count("\n", start)
    gaps = re.compile(r"\n\s*\n|\Z" if spaced else r"\n|\Z" if unwrapped else r"(?<=[.?!])[^\S\n]*\n|\Z")
    for gap in gaps.finditer(text, start):
        if paragraph := text[start : gap.start()].lstrip():
            yield gap.start() - len(paragraph), gap.start()
        start = gap.end()
