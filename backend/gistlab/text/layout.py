"""Evens out how plain text is laid out, before its sentences are sought. Every offset stays as it was."""

import re
from collections import Counter

from gistlab.text.limits import has_words
from gistlab.text.words import UNSPACED

BULLETS = "•◦▪▫■□●○‣⁃∙·►▶➢➤✓\ue000-\uf8ff"  # the last are Word's

_BLANK_LINES = re.compile(r"\n\s*\n")
_BULLET = re.compile(rf"(?<=\n)([^\S\n]*)[{BULLETS}]\s")
_INNER_STOP = re.compile(r"[.?!।؟] +\S|[。！？]\S")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f](?:(?<=\x1b)\[[\d;]*[A-Za-z])?")
_WIDEST = 130  # characters of a wrapped line


def plain_layout(text: str) -> str:
    """What nupunkt reads rightly: single blank lines, the one bullet that it knows, and no wrapped lines."""
    return _unwrapped(_BULLET.sub(r"\1• ", _single_spaced(text)))


def _single_spaced(text: str) -> str:
    """One blank line for many, on which nupunkt takes quadratic time.

    If most blank lines fall inside sentences, the text is double-spaced, and they are only line breaks.
    """
    gaps = [text[gap.end() : gap.end() + 1].islower() for gap in _BLANK_LINES.finditer(text)]
    double_spaced = sum(gaps) > max(2, 0.4 * len(gaps))

    def shorten(gap: re.Match[str]) -> str:
        return ("\n" if double_spaced and gap[0].count("\n") == 2 else "\n\n").rjust(len(gap[0]))

    return _BLANK_LINES.sub(shorten, text)


def _unwrapped(text: str) -> str:
    """nupunkt takes a line of up to eight words for a heading, even if it only broke for lack of room."""
    lines = text.split("\n")
    lengths = sorted(len(line.rstrip()) for line in lines if line.strip())
    width = lengths[len(lengths) * 9 // 10] if len(lengths) > 2 else 0
    # Notes and verse have short lines too, but no sentence ends in the middle of one.
    if not 20 <= width <= _WIDEST or 10 * sum(map(bool, map(_INNER_STOP.search, lines))) < len(lengths):
        return text

    def is_full(line: str, following: str) -> bool:
        word = following.split(maxsplit=1)[:1]
        ended = line.rstrip().endswith((".", ":", ";"))
        if not word or word[0] in ("•", "*", "-") or (ended and re.fullmatch(r"–|\(?\w{1,3}[.)]", word[0])):
            return False
        taken = len(line.rstrip()) + (1 if UNSPACED.match(word[0]) else len(word[0]))
        return taken >= 0.85 * width

    breaks = [" " if full else "\n" for full in map(is_full, lines, lines[1:])]
    return "".join(map(str.__add__, lines, [*breaks, ""]))


def without_debris(text: str) -> str:
    """With spaces for control characters, a terminal's colours and running headers, unless that is all."""
    rest = _without_running_lines(_CONTROL.sub(lambda found: " " * len(found[0]), text))
    return rest if has_words(rest) else text


def _without_running_lines(text: str) -> str:
    """In text with form feeds, as pdftotext saves it: the lines that open or close page after page."""
    pages = [page.split("\n") for page in text.split("\f")]
    if len(pages) < 2:
        return text

    def edges(page: list[str]) -> dict[int, str]:
        filled = [number for number, line in enumerate(page) if line.strip()]
        return {n: re.sub(r"\d+", "0", page[n].strip()) for n in filled[:2] + filled[-2:]}

    seen = Counter(line for page in pages for line in set(edges(page).values()))
    for page in pages:
        for number, line in edges(page).items():
            if seen[line] >= max(2, len(pages) / 4) and not line.endswith("."):
                page[number] = " " * len(page[number])
    return "\f".join(map("\n".join, pages))
