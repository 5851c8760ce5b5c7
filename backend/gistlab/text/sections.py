"""What kind of section a heading opens."""

import re
from enum import IntEnum

from gistlab.text.words import FUNCTION_WORDS, plain_words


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
        Section.OTHER: r"(?:results|findings)\b",
        Section.BACK_MATTER: r"(?:references|bibliography|works cited|literature cited|acknowledge?ments?"
        r"|footnotes|endnotes|disclaimer|author (?:information|contributions)|competing interests"
        r"|reference list|references (?:cited|and notes)|notes and references|literatur(?:verzeichnis)?"
        r"|références|referencias|referências|bibliogra(?:phie|f[ií]a)|(?:список )?литератур[аы]"
        r"|参考文献|참고 ?문헌|المراجع|संदर्भ|เอกสารอ้างอิง)\W*$",
    }.items()
}


def section_under(heading: str, current: Section, text: str, place: int) -> Section:
    """`place` is where the heading ends in the text."""
    for kind, pattern in _HEADINGS.items():
        # A disclaimer or acknowledgement may also open a report, with no heading between it and the body.
        if pattern.match(heading) and (kind != Section.BACK_MATTER or place > 0.4 * len(text)):
            return kind
    # A broken line of a reference list looks like a heading too, but no prose follows it.
    if current == Section.BACK_MATTER and not _is_prose(text[place : place + 400]):
        return current
    return current if current in (Section.METHODS, Section.CLOSING) else Section.OTHER


def _is_prose(passage: str) -> bool:
    words = [word for word in plain_words(passage) if len(word) > 1]  # and so not an author's initials
    return sum(word in FUNCTION_WORDS for word in words) > 0.27 * len(words)
