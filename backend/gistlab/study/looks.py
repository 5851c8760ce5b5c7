"""Where a volunteer could tell the systems apart at a glance, without reading."""

import re
from collections.abc import Callable, Iterator
from statistics import mean, median

from gistlab.study.definition import Definition
from gistlab.text.words import count_words

_LENGTH_RATIO = 1.3
_TRAITS: dict[str, Callable[[str], bool]] = {
    "are in lower case": lambda text: sum(map(str.isupper, text)) < 1 + text.count(". ") / 4,
    "have spaces before punctuation": lambda text: (
        2 * len(re.findall(r" [.,]", text)) > len(re.findall(r"[.,](?!\d)", text))
    ),
    "hold marks such as <n>": lambda text: re.search(r"</?\w+>|@@|▁", text) is not None,
}


def giveaways(definition: Definition) -> Iterator[str]:
    if not definition.best_worst:
        return
    texts = {name: [item.summaries[name] for item in definition.items] for name in definition.systems}
    lengths = {name: median(map(count_words, summaries)) for name, summaries in texts.items()}
    if max(lengths.values()) > _LENGTH_RATIO * min(lengths.values()):
        listed = ", ".join(f"{name} {words:.0f}" for name, words in lengths.items())
        yield f"The systems differ in length. Median words: {listed}."
    for trait, has in _TRAITS.items():
        shares = {name: mean(map(has, summaries)) for name, summaries in texts.items()}
        if marked := [name for name, share in shares.items() if share - min(shares.values()) >= 0.5]:
            plain = min(shares, key=shares.__getitem__)
            yield f"Summaries by {', '.join(marked)} {trait}, unlike those by {plain}."
    settings = definition.settings
    wording = " ".join([settings.instructions, *map(str, settings.criteria), settings.consent])
    for name, summaries in texts.items():
        named = re.compile(rf"\b{re.escape(name)}\b", re.IGNORECASE).search
        if len(name) > 2 and (named(wording) or all(map(named, summaries))):
            yield f"The name {name} occurs in text that volunteers read."
