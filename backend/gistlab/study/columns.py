"""Which of a sheet's columns hold a system's summaries, and which something else, such as titles or notes."""

import re
from collections.abc import Sequence
from statistics import median

from gistlab.text.datasets import Record
from gistlab.text.words import count_words

_ABOUT = re.compile(
    r"(?:^|[\W_])(?:title|note|comment|remark|author|topic|category|keyword|tag|journal|source|date|url|link"
    r"|description|prompt|instruction|query|question)s?$",
    re.IGNORECASE,
)
_SHORTER = 3  # times


def systems_in(records: Sequence[Record]) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in record.summaries))


def is_prose(text: str) -> bool:
    """Not blank, a number, a date, or one short word, such as #N/A or a remark."""
    one_word = re.fullmatch(r"[!-~]{0,20}", text.strip())
    return not one_word and any(map(str.isalpha, text))


def doubtful_columns(records: Sequence[Record]) -> dict[str, str]:
    """Those that are unlike a system's, each with the reason."""
    columns = {
        name: [text for record in records if is_prose(text := record.summaries.get(name, ""))]
        for name in systems_in(records)
    }
    doubts = {}
    for name, texts in columns.items():
        if 2 * len(texts) < len(records):
            doubts[name] = f"it has a summary in {len(texts)} of {len(records)} records"
        elif _ABOUT.search(name):
            doubts[name] = "its name is unlike a system's"
        elif 2 * len(set(texts)) <= min(len(texts), len({record.documents for record in records})):
            doubts[name] = "it has the same text for different documents"
    lengths = {name: median(map(count_words, columns[name])) for name in columns if name not in doubts}
    for name, words in lengths.items():
        others = [length for other, length in lengths.items() if other != name]
        if others and _SHORTER * words < median(others):
            doubts[name] = f"its texts have about {words:.0f} words, and the others' {median(others):.0f}"
    return doubts
