"""Bytes to text, for documents and datasets alike."""

import math
import re

from charset_normalizer import CharsetMatch, from_bytes

from gistlab.errors import InputError

# Left to choose among all code pages, charset-normalizer misreads many Windows-1252 articles.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_MOST_CHAOS = {"cp1252": 1.0}  # Cyrillic or Chinese in an old code page scores over 2, and French 0.2


def decode(data: bytes) -> CharsetMatch:
    """The text of `data`, as `str()` of the result, and its `encoding`."""
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    # In order of the list, since `best()` takes some UTF-8 papers, with their symbols, for Windows-1252.
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if (
        match is None
        or match.chaos > _MOST_CHAOS.get(match.encoding, math.inf)
        or _is_binary(str(match)[:10_000])
    ):
        raise InputError(
            "it is binary data, or text in none of UTF-8, marked UTF-16 and Windows-1252; "
            "if it is text, save it as UTF-8."
        )
    return match


def _is_binary(text: str) -> bool:
    """Whether control characters are more than the stray few that exports leave."""
    return len(re.findall(r"[\x00-\x08\x0e-\x1a]", text)) > 2 + len(text) / 50
