"""What models have written, kept in the home folder so that nothing is written twice."""

import hashlib
from typing import Any

from gistlab.settings import home

_BYTES = 256 * 2**20


def open_outputs() -> Any:
    """A context manager, with `get` and `set` for texts. The oldest go when it is full."""
    from diskcache import Cache

    return Cache(home() / "outputs", size_limit=_BYTES)


def output_key(settings: tuple[Any, ...], text: str) -> str:
    return hashlib.sha256((repr(settings) + text).encode(errors="replace")).hexdigest()
