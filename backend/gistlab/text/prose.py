"""Whether a sentence can stand in a summary, away from its neighbours, and the trimming that lets it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gistlab.text.citations import EXHIBIT, MARKER, pattern
from gistlab.text.document import Document, Sentence
from gistlab.text.sentences import is_finished
from gistlab.text.words import count_letters, count_words, word_scale

_PICTURE = rf"(?:the (?:chart|graph|figure|table)|{EXHIBIT}[ .]*s?\d+[a-z]?)"
_CONNECTIVE = pattern(
    r"^(?:however|moreover|furthermore|further|additionally|in addition|also|besides|thus|therefore|hence"
    r"|similarly|likewise|consequently|accordingly|as a result|nevertheless|nonetheless|yet|indeed|in fact"
    r"|conversely|(?:in|by) contrast|on the other hand|on the contrary|meanwhile|for (?:example|instance)"
    r"|in particular|(?:more )?(?:specifically|importantly)|interestingly|notably|of note|next|then"
    r"|finally|lastly|surprisingly|strikingly|in other words|that is|to this end|again|briefly"
    rf"|as {_PICTURE} (?:shows|illustrates)|as (?:shown|seen|illustrated) in {_PICTURE}"
    r"|as (?:noted|mentioned|discussed) (?:above|earlier|previously)) ?, "
    # These only before a plain subject: not in "Second, third and fourth doses" or "But for the delay".
    r"|^(?:(?:(?:first|second|third|fourth|fifth)(?:ly)?|still) ?,|but|and|yet|thus|therefore|hence) "
    r"(?=(?:the|an?|we|our|it|there|this|these|they|he|she|in|if|when|most|many|some)\b)"
)
_INNER_CONNECTIVE = pattern(
    r"(?<=\w) ?, (?:however|therefore|moreover|on the other hand|in contrast) ?,(?= )"
)
_CONNECTIVE_REACH = 45  # characters; later than this, the word joins two clauses of the same sentence

_SELF = (
    r"(?:present |current |retrospective |prospective |case |short |pilot )?"
    r"(?:paper|study|report|article|work|review|research|letter|audit|survey|trial|investigation|thesis|essay"
    r"|document|note|contribution|year|week|month|results|findings|data|observations|morning|afternoon"
    r"|evening|weekend|season|spring|summer|autumn|fall|winter|past|country)\b"
)
_LEANS = pattern(
    r"^\W*(?:(?:he|she|they|his|her|their|its|such|that|both|another|others|neither|instead|otherwise"
    r"|so|nor|or|but|and|yet|thus|therefore|hence|(?:second|third|fourth|fifth)(?:ly)?(?= ?,)"
    r"|the (?:latter|former|other|same|rest|remaining|second|third))\b"
    r"|it\b(?! (?:is|was|has|remains|seems|appears|turns|may|can|could|would)\b"
    r".{0,40}\b(?:that|to|whether|how)\b)"
    r"|[^\"”]*[\"”] (?:he|she|they) "
    rf"|(?:\S+ ){{0,9}}?(?:this|these|(?<! of )them|there(?= ?,)"
    rf"|the (?:latter|former|corresponding))\b(?! {_SELF})"
    r"|[^,]{0,40} of them\b|\w+ the same (?!time))"
)
_CAPTION = pattern(rf"^\W*(?:{EXHIBIT}[ .]*s?\d|(?:sources?|notes?|keywords?|key words|index terms) ?[:—])")
_POINTS_AWAY = pattern(
    rf"\b(?=\w\w)(?:{EXHIBIT}[ .]*(?:s?\d++(?!%)|\[|\(|[ivx]+\b)"
    # The document's own "Section 4.2", and not a law's "Section 230" or "Section 8 of the Act".
    r"|(?:sections?|sect?s?)[ .]*(?:\d(?:\.\d+)*\b(?! of\b)|\[|[ivx]+\b(?! of\b))"
    r"|(?:described|discussed|shown|mentioned|noted|seen?|listed) (?:above|below|earlier)\b"
    r"|(?:as follows|the following)\W*$|(?:next|previous|this) section\b|is organi[sz]ed as follows"
    rf"|(?:in|by|see) {MARKER}|{_PICTURE} (?:shows|illustrates|above|below)\b)"
)
_MARKUP = re.compile(r"https?:|www\.|@xcite|\\[a-z]+|\[ ?[a-z]+ ?:")  # in lower case
_QUOTATION_MARK = re.compile(
    r"""(?P<opens>[“「]|(?<![^\s(])[‘"«„](?=\w))|[”»」]|(?<=\S)"|(?<=[.,!?])’|’(?![\w\s])"""
)
_LOW_MARK = re.compile(r"„(?<![^\s(]„)\w")
_ANY_MARK = re.compile('[„“”‘’«»「」"]')
_LONGEST_QUOTATION = 12  # sentences; past this, its closing mark is taken to be missing
_FEWEST_WORDS, _MOST_WORDS = 6, 90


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
        _FEWEST_WORDS <= count_words(sentence) / word_scale(sentence) <= _MOST_WORDS
        and is_finished(sentence)
        and not sentence.endswith(("?", "？", "؟"))
        and sentence[0] not in ",.;:)]*_&+="
        and all(sentence.count(a) == sentence.count(b) for a, b in ("()", "[]", "「」", "（）"))
        and _quotes_pair_up(sentence)
        and sentence.count("@xmath") <= 3
        and 2 * count_letters(sentence) > len(sentence)
        and not _CAPTION.match(sentence)
        and not _MARKUP.search(sentence.lower())
        and not _POINTS_AWAY.search(sentence)
    )


def _quotes_pair_up(sentence: str) -> bool:
    low, (left, right, straight) = len(_LOW_MARK.findall(sentence)), map(sentence.count, '“”"')
    return straight % 2 == 0 and (low == left + right if low else left == right)


def in_longer_quotation(sentences: Sequence[Sentence]) -> Iterator[bool]:
    """Whether each is part of a quotation that runs past it. Alone, it would pass for the author's claim."""
    return (before or after for before, after in _open_quotations(sentences))


def with_quotations_whole(document: Document) -> Document:
    """The sentences of one short quotation count as one, so that it can be quoted with its speaker."""
    runs: list[list[Sentence]] = []
    for sentence, (continues, _) in zip(
        document.sentences, _open_quotations(document.sentences), strict=True
    ):
        if continues:
            runs[-1].append(sentence)
        else:
            runs.append([sentence])
    sentences = []
    for run in runs:
        start, end = run[0].span[0], run[-1].span[1]
        words = document.text[start:end].split()
        whole = len(run) > 1 and len(words) <= _MOST_WORDS
        sentences += [replace(run[0], text=" ".join(words), span=(start, end))] if whole else run
    return replace(document, sentences=tuple(sentences))


def _open_quotations(sentences: Sequence[Sentence]) -> Iterator[tuple[bool, bool]]:
    """Whether a quotation is open before each sentence, and after it."""
    left, german = 0, False
    for sentence in sentences:
        left = 0 if sentence.opens_paragraph else max(left - 1, 0)
        opened_before = left > 0
        german = german or bool(
            _LOW_MARK.search(sentence.text)
        )  # whose closing mark is English's opening one
        marked = _ANY_MARK.search(sentence.text)  # most have none, and this is the quicker search
        text = sentence.text.replace("“", "”") if german else sentence.text
        for mark in _QUOTATION_MARK.finditer(text) if marked else ():
            # A word in ‘single quotes’ closes with what could be an apostrophe.
            phrase = mark[0] == "‘" and re.match(r"[^.!?]*’(?!\w)", sentence.text[mark.end() :])
            left = left if phrase else _LONGEST_QUOTATION if mark["opens"] else 0
        yield opened_before, left > 0
