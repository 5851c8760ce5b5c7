"""Text without full stops, such as a transcript or Thai, in passages that stand in for its sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise

from gistlab.text.words import UNSPACED, WORD, count_words, word_scale

FEWEST_WORDS = 12  # only a heading is shorter
_USUAL_WORDS, _MOST_WORDS = 30, 45
_PARAGRAPH_CHARACTERS = 120  # lines that are shorter on average were wrapped, or are subtitles

_STOP = re.compile(r"[.?!؟۔։።。！？।](?:(?<=[。！？।])|(?<![\u0e01-\u0eff].)[\"'”’)]*(?!\S))")
_TIME = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?[\])]?"
_TIMESTAMP = re.compile(rf"^(?:(?:\d+\s*\n)?{_TIME} --> {_TIME}|{_TIME})(?!\S)", re.MULTILINE)
# Where a speaker is likely to start afresh, and the words after which nobody does.
_FRESH_START = re.compile(
    r"(?:(?:and|but|so|now|well|then) (?:then|so|now|the|we|i|you|it|they|he|she|there|this|that's|what|if"
    r"|when|let's|we're|i'm|it's)|okay|anyway|however|next|finally|first of all|let's|let me|um|uh)\b",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"(?:and|but|so|because|we|i|they|there|it|the)\b", re.IGNORECASE)
_LINKING = re.compile(
    r"and|but|so|or|that|then|because|if|when|um|uh|okay|of|in|on|to|for|at|with|is|was|by|from"
)
_SPEAKER = re.compile(r"(?<=\n)[A-Z]\w*(?: \w+)?: ")


def is_unpunctuated(text: str) -> bool:
    """Whether it runs on without stops. Notes and verse do not: each of their lines opens anew."""
    words = count_words(text)
    if words < 60 or 200 * len(_STOP.findall(text)) > words:
        return False
    lines = [line for line in map(str.strip, without_timestamps(text).split("\n")) if line]
    anew = sum(
        not line[0].isalpha() or line[0].isupper() for line in lines if not _SPEAKER.match(f"\n{line}", 1)
    )
    return 2 * anew < len(lines) or 0 < _USUAL_WORDS * len(lines) < words


def without_timestamps(text: str) -> str:
    """At the same offsets."""
    return _TIMESTAMP.sub(lambda stamp: " " * len(stamp[0]), text)


def passage_spans(text: str) -> Iterator[tuple[int, int]]:
    """However the lines are wrapped, the passages are the same."""
    blank = without_timestamps(text)
    edges = {0, len(text), *(turn.start() for turn in _SPEAKER.finditer(blank))}
    for gap in (r"\n\s*", r"\n\s*\n\s*"):
        breaks = [found.end() for found in re.finditer(gap, text)]
        if len(text) > _PARAGRAPH_CHARACTERS * len(breaks):
            edges.update(breaks)
            break
    for start, end in pairwise(sorted(edges)):
        words = list(WORD.finditer(blank, start, end))
        written, first = [word[0] for word in words], 0
        # In a script without spaces, a space is what ends a clause.
        pauses = {n for n in range(1, len(words)) if words[n].start() > words[n - 1].end()}
        while first < len(words):
            last = _cut(written, pauses, first)
            yield words[first].start(), words[last - 1].end()
            first = last


def _cut(words: list[str], pauses: set[int], first: int) -> int:
    """Where the passage that opens with this word ends."""
    scale = word_scale("".join(words[first : first + FEWEST_WORDS]))
    usual, left = first + _USUAL_WORDS, len(words) - FEWEST_WORDS
    places = [
        n for n in range(first + scale * FEWEST_WORDS, min(first + scale * _MOST_WORDS, left)) if n in pauses
    ]

    def rank(n: int) -> tuple[bool, bool, bool, int]:
        ahead, free = " ".join(words[n : n + 3]), not _LINKING.fullmatch(words[n - 1].lower())
        between_letters = scale == 1 or all(UNSPACED.search(word) for word in words[n - 1 : n + 1])
        fresh, clause = bool(_FRESH_START.match(ahead)), bool(_CLAUSE.match(ahead))
        return free and between_letters, fresh, clause, -abs(n - usual)

    if len(words) - first <= _MOST_WORDS:
        return len(words)
    return max(places, key=rank, default=len(words) if len(words) - first <= scale * _MOST_WORDS else usual)
