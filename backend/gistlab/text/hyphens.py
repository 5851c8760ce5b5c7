"""Words broken at the end of a printed line. The document's own spelling stands in for a dictionary."""

import re

_BROKEN = re.compile(r"\b(\w+)-\n(\w+)")
_WORD = re.compile(r"\w+(?:-\w+)*")
_COMPOUND_HEADS = {"cross", "half", "high", "long", "low", "non", "self", "short", "well"}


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
        known = [len(part) > 3 and part in words for part in (head, tail)]
        return never_hyphenated or head in _COMPOUND_HEADS or (all(known) if hyphenated else known[1])

    def mend(broken: re.Match[str]) -> str:
        head, tail = broken.groups()
        if not (head + tail).isalpha() or head[-1].islower() != tail[0].islower():
            return f"{head}-{tail}"
        if tail in ("and", "or") and (head + tail).lower() not in words and head.lower() in _COMPOUND_HEADS:
            return f"{head}- {tail}"  # As in "short- and long-term".
        return f"{head}-{tail}" if is_compound(head.lower(), tail.lower()) else head + tail

    mended = (_BROKEN.sub(mend, paragraph) for paragraph in paragraphs)
    return [re.sub(r"(?<=\S[\xad—–/-])\n|\n(?=—\S)", "", text).replace("\n", " ") for text in mended]
