"""Porter stems, from the very stemmer that rouge-score uses: nltk's."""

import builtins
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """As in ROUGE, a word of up to three letters stays whole."""
    return _porter()(word) if len(word) > 3 else word


@cache
def _porter() -> Callable[[str], str]:
    """Runs the stemmer's file alone. Importing it would load all of nltk, scipy.stats and scikit-learn."""
    nltk = find_spec("nltk")
    if not (nltk and nltk.origin):
        raise ModuleNotFoundError("No module named 'nltk'")
    porter = ModuleType("porter")
    vars(porter)["__builtins__"] = vars(builtins) | {"__import__": _without_nltk}
    SourceFileLoader("porter", str(Path(nltk.origin).parent / "stem" / "porter.py")).exec_module(porter)
    return porter.PorterStemmer().stem


def _without_nltk(name: str, own: Any, local: Any, wanted: Sequence[str] | None, level: int) -> object:
    """Of nltk, the file takes only an abstract base class and what its demo prints with."""
    if name.partition(".")[0] == "nltk":
        return SimpleNamespace(**dict.fromkeys(wanted or (), object))
    return __import__(name, own, local, wanted or (), level)
