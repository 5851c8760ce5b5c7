"""Finds what a document's abbreviations stand for, by the rule of Schwartz and Hearst (2003)."""

import re

_DEFINED = re.compile(r"\(([A-Za-z0-9-]{2,10})[);,]")
_WORD = re.compile(r"[A-Za-z0-9-]+")


def definitions(text: str) -> dict[str, str]:
    """The first definition of each abbreviation that the text gives as "long form (LF)", in the singular."""
    found: dict[str, str] = {}
    for match in _DEFINED.finditer(text):
        short = match[1]
        if sum(map(str.isupper, short)) >= 2 and (long := _long_form(short, text, match.start())):
            plural = short.endswith("s")
            found.setdefault(short.removesuffix("s"), long.removesuffix("s") if plural else long)
    return found


def unexplained(text: str, known: dict[str, str]) -> dict[str, str]:
    """The known abbreviations that the text uses without their long form."""
    used = (form.removesuffix("s") for word in _WORD.findall(text) for form in (word, *word.split("-")))
    return {
        short: known[short] for short in used if short in known and known[short].lower() not in text.lower()
    }


def _long_form(short: str, text: str, end: int) -> str | None:
    """The fewest words before `end` that hold the letters in order, the first letter opening a word."""
    clause = re.split(r"[(),;:]|\.\s|\n\n", text[max(0, end - 150) : end])[-1]
    window = " ".join(clause.split()[-min(len(short) + 5, 2 * len(short)) :])
    backwards = ".*?".join(letter for letter in reversed(short) if letter.isalnum())
    match = re.search(f"^(?>.*?{backwards}\\b)", window[::-1], re.IGNORECASE)
    long = window[len(window) - match.end() :] if match else ""
    return long if len(long) > len(short) + 2 and short not in long else None
