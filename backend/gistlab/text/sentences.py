"""Finds where sentences start and end, in ordinary prose and in the benchmarks' tokenized text."""

import re
from collections.abc import Iterator

import nupunkt

from gistlab.text.layout import plain_layout
from gistlab.text.passages import is_unpunctuated, passage_spans
from gistlab.text.words import count_words, in_other_script, is_english

Span = tuple[int, int]

STOPS, CLOSERS = ".?!。！？।؟۔։።", "\"'”’“«»」』）)\\]"  # for use in [character classes]

# No real sentence is this long. It is a table or a formula, and is cut into passages.
_RUN_ON_WORDS = 150
_PASSAGE = re.compile(r"\S+(?:[^\S\n]+\S+){0,29}")
_UP_TO_WIDE_STOP = re.compile(r"\S[^。！？।؟۔։።]*(?:[。！？।؟۔։።]+[”’」』）]*)?")
_ABBREVIATION = (
    r"(?:al|figs?|eqs?|eqns?|refs?|sec|sect|tab|no|nos|vs|cf|resp|inc|ltd|co|dr|st|pp|vol|ca"
    r"|approx|phys|rev|lett|nucl|eur|spp?|(?:[a-z]\.)+[a-z])"
)
_PRECEDING_ABBREVIATION = re.compile(rf"(?:^|[\s(\[]){_ABBREVIATION} ?$")
_TOKENIZED_STOP = re.compile(r"(?<= )[.?!](?=\s|$)(?!\s+[,;)\]?*.])|[.?!](?=[^\S\n]*\n)|\n\s*\n")
_BEFORE_LOWER_CASE = re.compile(r"<n>|(?:(?<=[a-z]{4}\.)|(?<=[a-z]{4} \.)|(?<=\) \.))(?<!approx\.) (?=[a-z])")
# nupunkt learned its abbreviations from legal text, and takes plain words such as "shade." for some.
_WHOLE_WORD = (
    rf"(?<![\w.])(?!(?:{_ABBREVIATION}|suppl?|incl|excl|dept|govt|chap|para|viz|esp|var|cv|pv|ex|ed)\.)"
)
_MISSED_STOP = re.compile(
    rf"{_WHOLE_WORD}(?:[a-z]{{2,}}\.|\w+\.(?=\s+(?:The|We|This|These|In|However|It|But)[\s,]))(\s+)(?=[A-Z])"
)
# Nor does it stop before a number. With a last fragment left on it, a sentence would pass for a heading.
_STOP_BEFORE_FRAGMENT = re.compile(rf"{_WHOLE_WORD}[a-z]{{3,}}\.(\s+)(?=\d)")
_INNER_STOP = re.compile(r"\.\s+\w")  # quick to search for, and most sentences have none
_SPECIES_INITIAL = re.compile(r"\b[A-Z]\.$")
# In other languages: an ordinal, an initial or a common abbreviation, or any stop before a small letter.
_SHORT_FORM = re.compile(
    r"(?:(?<![\w,])(?<!\d\.)(?:\d\d?|[^\W\d]|bzw|ca|vgl|Nr|Abb|Mio|Mrd|Sra?|Mme|ул|им|см|рис|тыс|डॉ|प्रो)\.[^\S\n]*\n?\w"
    r"|\.\s[a-zа-яё])$"
)
_FOREIGN_STOP = re.compile(r"(?<=[^\s\d.]{5})\.(\s+)(?=[A-ZА-ЯЁ\u0590-\u06ff\uac00-\ud7a3])")
_FINISHED = re.compile(rf"[{STOPS}][\s{CLOSERS}]*(?:\[[\d,;–\s-]+\]|(?<=[a-z]\.)[\d,–-]+)?$")


def is_tokenized(text: str) -> bool:
    """Whether the text is lower-cased with spaces before its full stops, as PubMed and arXiv are."""
    spaced = text.count(" .")
    return (
        4 * spaced > text.count(".\n") + text.count(". ")
        and len(re.findall("[A-Z]", text)) < spaced / 4
        and not in_other_script(text[:5000])
    )


def is_finished(sentence: str) -> bool:
    """Whether it ends as a sentence does, perhaps before a quotation mark or a citation's number."""
    return _FINISHED.search(sentence[-40:]) is not None


def sentence_spans(text: str) -> list[Span]:
    """Each sentence's place in the text, without the white space around it."""
    if is_unpunctuated(text):
        return list(passage_spans(text))
    spans = _tokenized_spans(text) if is_tokenized(text) else _prose_spans(text)
    return [piece for span in spans for piece in _pieces(text, span)]


def split_sentences(text: str) -> list[str]:
    """The sentences, each on one line."""
    return [" ".join(text[start:end].split()) for start, end in sentence_spans(text)]


def split_written(text: str) -> list[str]:
    """The sentences of a model's output, which may open in lower case or be divided by PEGASUS's "<n>"."""
    return [sentence for part in _BEFORE_LOWER_CASE.split(text) for sentence in split_sentences(part)]


def tokenize_like_benchmarks(text: str) -> str:
    """Prose in the style that `is_tokenized` recognises, so that its words count as the source's do."""
    spaced = re.sub(r"[()\[\];]|[,:](?!\d)|[.?!]$|(?<=[a-z])[-/](?=[a-z])", r" \g<0> ", text.lower())
    return " ".join(spaced.split())


def _tokenized_spans(text: str) -> Iterator[Span]:
    # The benchmarks' own line breaks often fall in the middle of a sentence, so full stops decide.
    start = 0
    for stop in _TOKENIZED_STOP.finditer(text):
        if stop[0] != "." or not _PRECEDING_ABBREVIATION.search(
            text[max(0, stop.start() - 12) : stop.start()]
        ):
            yield start, stop.end()
            start = stop.end()
    yield start, len(text)


def as_lines(summary: str) -> str:
    """ROUGE-Lsum reads lines, so a summary of one line is divided, or it would lose by its form."""
    return summary if "\n" in summary.strip() else "\n".join(split_written(summary))


def _prose_spans(text: str) -> list[Span]:
    spans: list[Span] = []
    foreign = not is_english(text)
    missed = _FOREIGN_STOP if foreign else _MISSED_STOP
    for start, end in nupunkt.sentence_spans(plain_layout(text), line_breaks=True):
        if spans and text[start].islower() and _SPECIES_INITIAL.search(text, max(0, start - 5), spans[-1][1]):
            start = spans.pop()[0]  # "C. elegans"
        elif spans and foreign and _SHORT_FORM.search(text[max(0, start - 16) : start + 1]):
            start = spans.pop()[0]
        for stop in missed.finditer(text, start, end) if _INNER_STOP.search(text, start, end) else ():
            spans.append((start, stop.start(1)))
            start = stop.end()
        if not is_finished(text[start:end]) and (last := _STOP_BEFORE_FRAGMENT.search(text, start, end)):
            spans.append((start, last.start(1)))
            start = last.end()
        spans.append((start, end))
    return spans


def _pieces(text: str, span: Span) -> Iterator[Span]:
    for part in _UP_TO_WIDE_STOP.finditer(text, *span):
        if count_words(part[0]) > _RUN_ON_WORDS:
            yield from (passage.span() for passage in _PASSAGE.finditer(text, *part.span()))
        else:
            yield part.start(), part.start() + len(part[0].rstrip())
