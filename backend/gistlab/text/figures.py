"""The figures that a sentence states: how much, of what, and among which words."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from gistlab.text.stems import stem
from gistlab.text.words import FUNCTION_WORDS, content_terms

_NAMED = dict(
    zip(
        """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
        seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety""".split(),  # noqa: SIM905
        [*range(2, 21), *range(30, 100, 10)],
        strict=True,
    )
) | {"one": 1}
_SCALES = {"dozen": 12, "hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SCALE = "|".join(_SCALES)
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "bn": 1e9}
_NAME = "|".join(sorted(_NAMED, key=len, reverse=True))
_TENS = "|".join(name for name in _NAMED if name.endswith("ty"))
_FIGURE = re.compile(
    r"(?<![\w.,:/#$£€-])(?<!hundred and )(?P<currency>[$£€] ?)?"
    r"(?:(?P<digits>\d{1,3}(?:,\d{3}){1,4}|\d{1,12}(?:\.\d+)?)"
    rf"|(?P<name>(?a:(?:{_TENS})[- ](?:{_NAME})|{_NAME})))"
    rf"(?P<scale>(?a:(?: (?:{_SCALE})){{1,3}}|(?(currency)(?:k|m|bn))))?+"
    r"(?P<percent> ?%| per ?cent)?(?![\w:/]|(?:[.,-][$£€]?| to )\d| ?[ap]\.?m\b)",
    re.IGNORECASE,
)
_DATE = re.compile(
    r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:\w{0,5}(?:ry|ch|il|st|er)|[ety])?\b", re.I
)
_YEAR = r"(?:1[89]|20)\d\d"
_PAST = re.compile(rf"\b(?:{_YEAR}|last year|(?:years?|decades?) (?:ago|earlier))\b", re.IGNORECASE)
_PLACE = re.compile(r"\b[Ii]n (?:the )?([A-Z][a-z]+)")
_ROUGHLY = re.compile(
    r"\b(?:about|around|nearly|almost|roughly|some|over|under|than|approximately|estimated) $"
)
_CLAUSE_BREAK = re.compile(
    r"[,;:.()\d—]|\b(?:and|but|while|when|after|before|as|in|on|at|including|of the)\b"
)
_FATES = {
    "dead": re.compile(r"\b(?:dead|die[ds]|deaths?|kill(?:ed|ing|s)|fatalities|toll|lives|bodies)\b"),
    "injured": re.compile(r"\b(?:injur\w+|wound\w+|hurt)\b"),
    "missing": re.compile(r"\b(?:missing|unaccounted)\b"),
}
_PEOPLE = frozenset({"", "people", "other", "person", "victim"})
_PLURAL = re.compile(r"[a-z]{2,}[^su\W]s|people|children|men|women|feet")
_REACH = 60  # characters of context on either side


@dataclass(frozen=True)
class Figure:
    text: str  # with what it counts, as in "12 dead"
    value: float
    unit: str  # a currency, a percentage, a fate such as "dead", or the stem of what is counted
    rough: bool
    context: frozenset[str]
    year: str  # as the words around it give it, if they do
    places: frozenset[str]  # likewise

    @property
    def is_toll(self) -> bool:
        return self.unit in _FATES

    def agrees(self, other: "Figure") -> bool:
        """Whether one could be the other, rounded."""
        exact = all(figure.value % 10 and figure.value.is_integer() for figure in (self, other))
        slack = 0.15 if self.rough or other.rough else 0 if exact else 0.01
        return abs(self.value - other.value) <= slack * max(self.value, other.value)


def figures(sentence: str) -> Iterator[Figure]:
    """Dates, times of day and numbers that count nothing are left out."""
    for match in _FIGURE.finditer(sentence):
        before = sentence[max(0, match.start() - _REACH) : match.start()].lower()
        after = sentence[match.end() : match.end() + _REACH].lower()
        marked = (match["currency"] or "").strip() or (match["percent"] and "%")
        if not marked and _is_date(match[0], before, after):
            continue
        if unit := marked or _counted(before, after, match[0].lower() in ("one", "1")):
            context = content_terms(f"{before} {after}") - {unit}
            noun = next((word for word in re.findall(r"\w+", after) if stem(word) == unit), unit)
            text = match[0] if marked else f"{match[0]} {noun}"
            around, rough = (
                sentence[max(0, match.start() - _REACH) : match.end() + _REACH],
                _ROUGHLY.search(before),
            )
            year = next(iter(_PAST.findall(around)), "").lower()
            places = frozenset(name for name in _PLACE.findall(around) if not _DATE.fullmatch(name))
            yield Figure(text, _value(match), unit, bool(rough), context, year, places)


def _value(match: re.Match[str]) -> float:
    names, scales = (re.findall("[a-z]+", (match[part] or "").lower()) for part in ("name", "scale"))
    number = sum(_NAMED[name] for name in names) if names else float(match["digits"].replace(",", ""))
    return float(number) * math.prod((_SCALES | _SHORT_SCALES)[scale] for scale in scales)


def _is_date(number: str, before: str, after: str) -> bool:
    beside = (*before.split()[-1:], *after.split()[:1])
    is_day = number.isdigit() and int(number) <= 31 and any(_DATE.fullmatch(w.strip(".,")) for w in beside)
    return is_day or re.fullmatch(_YEAR, number) is not None


def _counted(before: str, after: str, single: bool) -> str:
    if age := re.match(r"[- ]years?[- ]old(?: (\w+))?", after):
        return f"years old ({age[1].title()})" if age[1] else ""
    if after[:1] == "-":
        return stem(re.split(r"\W", after[1:])[0])
    ahead = _CLAUSE_BREAK.split(after)[0]
    words = ahead.split()[:3]
    named = next((n for n, word in enumerate(words) if word in FUNCTION_WORDS and word != "other"), 3)
    noun = next((word for word in words[:named] if _PLURAL.fullmatch(word)), "")
    if noun.removesuffix("s") in _PEOPLE or any(fate.fullmatch(noun) for fate in _FATES.values()):
        if re.search(r"\b(?:death toll|number of (?:dead|deaths|victims))\b[^,;\d]*$", before):
            return "dead"
        behind = _CLAUSE_BREAK.split(re.sub(r"\bat (?:least )?$", "", before))[-1]
        for clause in (" ".join(ahead.split()[:5]), " ".join(behind.split()[-5:])):
            if fate := next((name for name, words in _FATES.items() if words.search(clause)), None):
                return fate if not single or words[:1] in (["person"], [fate]) else ""
    return "" if single else stem(noun)
