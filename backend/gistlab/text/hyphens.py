"""Words broken at the end of a printed line. The document's own spelling stands in for a dictionary."""

import re
import unicodedata

from gistlab.text.words import IDEOGRAPHS

_BROKEN = re.compile(r"\b(\w+)-\n(\w+)")
_WORD = re.compile(r"\w+(?:-\w+)*")
_COMPOUND_HEADS = {"cross", "half", "high", "long", "low", "non", "self", "short", "well"}
_PREFIXES = {"pre", "post", "over", "under", "inter", "intra", "micro", "macro", "mid", "pro", "anti", "neo"}
# After "re", a hyphen makes these another word, and a common one: re-sign and resign.
_TWO_WAYS = re.compile(r"(?:sign|creat)(?:e|e?s|ed|ing)?")
_NEXT_COMPOUND = re.compile(r"\s\w+-\s?\w")
_LINKS = {"and", "of", "the", "to"}  # as in "state-of-the-art"
_WIDE = f"[{IDEOGRAPHS}\u3001-\u3011\uff01-\uff1f]"
_BREAK_WITHOUT_SPACE = re.compile(rf"\n(?:(?<=\S[\xad—–/-]\n)|(?=—\S)|(?<={_WIDE}\n)(?={_WIDE}))")
_NEEDS_MENDING = re.compile(rf"\n(?<=[\w\xad][-—–]\n)|\n(?<=\xad\n)|\n{_WIDE}")
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def on_one_line(texts: list[str]) -> list[str]:
    """Typed or pasted sentences with single spaces, and mended as a PDF's are, in case they came from one."""
    texts = ["\n".join(map(str.strip, text.split("\n"))) for text in texts]
    if any(map(_NEEDS_MENDING.search, texts)):
        texts = unwrap(texts)
    return [" ".join(without_ligatures(text).split()) for text in texts]


def without_ligatures(text: str) -> str:
    return _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


def unwrap(paragraphs: list[str]) -> list[str]:
    """Put each paragraph on one line, joining "summa-rize" and keeping the hyphen of "open-source"."""
    text = "\n\n".join(paragraphs).lower()
    words = set(_WORD.findall(_BROKEN.sub(" ", text)))
    whole = [head + tail in words for head, tail in _BROKEN.findall(text)]
    # Where words are hyphenated, many of the broken ones stand whole elsewhere. Word processors seldom do it.
    hyphenated = sum(whole) > 0.15 * len(whole)
    never_hyphenated = not hyphenated and len(whole) > 2 and len(words) > 400

    def is_compound(head: str, tail: str) -> bool:
        if f"{head}-{tail}" in words or head + tail in words:
            return f"{head}-{tail}" in words
        if head == "re" and _TWO_WAYS.fullmatch(tail) and not hyphenated:
            return True
        known = [len(part) > 3 and part in words for part in (head, tail)]
        return never_hyphenated or head in _COMPOUND_HEADS or (all(known) if hyphenated else known[1])

    def mend(broken: re.Match[str]) -> str:
        head, tail = broken.groups()
        if (head + tail).lower() not in words and _is_suspended(broken):
            return f"{head}- {tail}"
        if not (head + tail).isalpha() or head[-1].islower() != tail[0].islower() or _is_in_chain(broken):
            return f"{head}-{tail}"
        return f"{head}-{tail}" if is_compound(head.lower(), tail.lower()) else head + tail

    mended = (_BROKEN.sub(mend, paragraph) for paragraph in paragraphs)
    return [_BREAK_WITHOUT_SPACE.sub("", text).replace("\n", " ") for text in mended]


def _is_suspended(broken: re.Match[str]) -> bool:
    """As in "pre- and post-war", "pre- and postoperative" or "two- to three-year"."""
    head, tail = broken[1].lower(), broken[2]
    if broken.string.startswith("-", broken.end()) or head + tail in ("into", "onto"):
        return False
    if _NEXT_COMPOUND.match(broken.string, broken.end()):
        return tail in ("and", "or", "nor", "to", "versus", "vs")
    return tail in ("and", "or") and (head in _COMPOUND_HEADS | _PREFIXES or head.isdigit())


def _is_in_chain(broken: re.Match[str]) -> bool:
    before, after = (
        broken.string.endswith("-", 0, broken.start()),
        broken.string.startswith("-", broken.end()),
    )
    return (before and broken[1] in _LINKS) or (after and broken[2] in _LINKS)
