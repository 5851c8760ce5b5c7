"""Whether a sentence can stand in a summary, away from its neighbours, and the trimming that lets it.

The patterns ignore case and allow spaces around punctuation, so that they also serve tokenized text.
"""

import re

from gistlab.text.document import is_finished
from gistlab.text.words import count_words


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_EXHIBIT = r"(?:fig(?:ure)?s?|tables?|videos?|movies?|appendix|appendices|eq(?:uatio)?n?s?|box|refs?)"
_LABEL = r"[ .]*(?:s?\d|\[|\(|[ivx]+\b)"
# A document's own "Section 4.2", and not a law's "Section 230" or "Section 8 of the Act".
_SECTION = r"(?:sections?|sect?s?)[ .]*(?:\d(?:\.\d+)*\b(?! of\b)|\[|[ivx]+\b(?! of\b))"
_LEAD_IN = r"\s*(?:(?:e\.g|i\.e|cf|see|also|reviewed in|for (?:a )?reviews?|for example)\b[ .,]*)*"
_POINTER = _pattern(
    rf"{_LEAD_IN}(?:(?:supp\w*[ .]*|additional |extended data )(?:files?|data|materials?|{_EXHIBIT})\b"
    rf"|{_EXHIBIT}(?:{_LABEL}|[ .]+[a-z]\b)|{_SECTION}|(?:(?:materials and )?methods|above|below)\s*$)"
)
_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_AUTHOR_YEAR = _pattern(
    rf"{_LEAD_IN}(?!.*\b(?:{_MONTHS}) ?, ?\d)"
    r"(?:(?:[^\W\d][\w'’.-]*+|&) ?){1,6}?(?:et al ?\.?[ ,]*|, ?)(?:19|20)\d\d[a-z]?\b"
    r"(?:[ ,]+(?:(?:19|20)\d\d[a-z]?|pp?\. ?[\d–-]+))*\s*$"
)
_ASIDE = re.compile(r" ?\(([^()]*)\)")
_MARKER = r"(?:\[ ?[1-9]\d{0,5}(?: ?[,;–-] ?\d{1,6})* ?\]|@xcite\b)"
_MARKERS = re.compile(rf" ?{_MARKER}(?: ?[,;–-]? ?{_MARKER})*")
# After these, the marker is a word of the sentence ("as shown in [3]") or a range of values.
_NEEDS_OBJECT = _pattern(
    r"(?:^|\b\d+|\b(?:in|by|of|from|to|see|with|and|is|was|refs?|range|interval|ci|iqr))[ .:,=%]*$"
)
# A raised number after the full stop, or PubMed's "( 12 )" before it.
_FINAL_NOTE = re.compile(r"(?<=[a-z]{2}\.)[\d,–-]+$|(?<=[a-z]{3}) \( \d{1,3}(?: , \d{1,3})* \)(?= \.$)")
_EMPTY_ASIDE = _pattern(rf" ?\({_LEAD_IN}\)")
_CONNECTIVE = _pattern(
    r"^(?:[•▪◦*–-] +)?(?:(?:however|moreover|furthermore|further|additionally|in addition|also"
    r"|besides|thus|therefore|similarly|likewise"
    r"|hence|consequently|accordingly|as a result|nevertheless|nonetheless|still|yet|indeed|in fact"
    r"|conversely|(?:in|by) contrast|on the other hand|on the contrary|meanwhile|for (?:example|instance)"
    r"|in particular|(?:more )?(?:specifically|importantly)|interestingly|notably|of note|next|then"
    r"|finally|lastly|surprisingly|strikingly"
    r"|(?:first|second|third|fourth|fifth)(?:ly)?|in other words|that is|to this end|again|briefly) ?, "
    r"|(?:but|and|yet|thus|therefore|hence) (?!far\b))?"
)
_INNER_CONNECTIVE = _pattern(
    r"(?<=\w) ?, (?:however|therefore|moreover|on the other hand|in contrast) ?,(?= )"
)
_CONNECTIVE_REACH = 45  # characters; later than this, the word joins two clauses of the same sentence

_SELF = (
    r"(?:present |current |retrospective |prospective |case |short |pilot )?"
    r"(?:paper|study|report|article|work|review|research|letter|audit|survey|trial|investigation|thesis|essay"
    r"|document|note|contribution|year|week|month|results|findings|data|observations)\b"
)
_LEANS = _pattern(
    r"^\W*(?:(?:he|she|they|his|her|their|its|such|that|both|another|others|neither|instead|otherwise|so|nor|or"
    r"|the (?:latter|former|other|same|rest|remaining|second|third))\b"
    r"|it\b(?! (?:is|was|has|remains|seems|appears|turns|may|can|could|would)\b"
    r".{0,40}\b(?:that|to|whether|how)\b)"
    r"|[^\"”]*[\"”] (?:he|she|they) "
    rf"|(?:\S+ ){{0,9}}?(?:this|these|them|there(?= ?,)|the (?:latter|former|corresponding))\b(?! {_SELF}))"
)
_CAPTION = _pattern(rf"^\W*(?:{_EXHIBIT}[ .]*s?\d|(?:sources?|notes?|keywords?|key words) ?:)")
_POINTS_AWAY = _pattern(
    rf"\b{_EXHIBIT}{_LABEL}|\b{_SECTION}|https?:|www\.|@xcite|\\[a-z]+|\[ ?[a-z]+ ?:"
    r"|\b(?:described|discussed|shown|mentioned|noted|seen?|listed) (?:above|below|earlier)\b"
    r"|\b(?:as follows|the following)\W*$|\b(?:next|previous|this) section\b|is organi[sz]ed as follows"
    rf"|\b(?:in|by|see) {_MARKER}"
)
_FEWEST_WORDS, _MOST_WORDS = 6, 90


def without_citations(sentence: str) -> str:
    """The sentence less its citation markers and its bracketed pointers to figures and tables."""
    if "[" in sentence or "@" in sentence:
        sentence = _EMPTY_ASIDE.sub("", _MARKERS.sub(_drop_marker, sentence))
    return _FINAL_NOTE.sub("", _ASIDE.sub(_drop_pointers, sentence)).strip()


def without_connective(sentence: str) -> str:
    """The sentence less a "However," or the like, which would tie it to a sentence that is not there."""
    rest = _CONNECTIVE.sub("", sentence, count=1)
    inner = _INNER_CONNECTIVE.search(rest)
    if inner and inner.start() < _CONNECTIVE_REACH:
        rest = rest[: inner.start()] + rest[inner.end() :]
    return capitalized(rest) if sentence[:1].isupper() else rest


def capitalized(sentence: str) -> str:
    """With a first capital, unless the first word has a spelling of its own, as mRNA and p53 do."""
    return sentence[0].upper() + sentence[1:] if re.match(r"[a-z][a-z'’-]*[ ,]", sentence) else sentence


def leans_on_previous(sentence: str) -> bool:
    """Whether it opens by pointing back, as "They" or "To test this" do."""
    return _LEANS.match(sentence) is not None


def reads_well(sentence: str) -> bool:
    """Whether it is a whole statement in prose: no caption, fragment, formula or pointer to elsewhere."""
    return (
        _FEWEST_WORDS <= count_words(sentence) <= _MOST_WORDS
        and is_finished(sentence)
        and not sentence.endswith("?")
        and sentence[0] not in ",.;:)]*_&+="
        and all(sentence.count(a) == sentence.count(b) for a, b in ("()", "[]", "“”"))
        and sentence.count('"') % 2 == 0
        and sentence.count("@xmath") <= 3
        and 2 * sum(map(str.isalpha, sentence)) > len(sentence)
        and not _CAPTION.match(sentence)
        and not _POINTS_AWAY.search(sentence)
    )


def _drop_marker(marker: re.Match[str]) -> str:
    before = marker.string[max(0, marker.start() - 16) : marker.start()]
    return marker[0] if _NEEDS_OBJECT.search(before) else ""


def _drop_pointers(aside: re.Match[str]) -> str:
    parts = aside[1].split(";")
    kept = [part for part in parts if not (_POINTER.match(part) or _is_author_year(part))]
    if len(kept) == len(parts):
        return aside[0]
    gap = " " if aside[1].startswith(" ") else ""
    return f" ({gap}{';'.join(kept).strip()}{gap})" if kept else ""


def _is_author_year(part: str) -> bool:
    return len(part) < 120 and _AUTHOR_YEAR.match(part) is not None
