"""What models have written, kept in the home folder so that nothing is written twice.

It only saves time, so none of its faults stops the work: a text that cannot be kept is written again.
"""

import hashlib
import logging
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from gistlab.settings import home

_BYTES = 256 * 2**20
_WAIT_SECONDS = 5  # for another process's write


class Outputs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._cache: Any = None

    def get(self, key: str) -> str | None:
        with self._forgiving():
            text, checksum = self._opened().get(key, tag=True)
            # SQLite does not notice damage within a value.
            if text is not None and checksum in (None, _checksum(text)):
                return text
        return None

    def set(self, key: str, text: str) -> None:
        with self._forgiving():
            self._opened().set(key, text, tag=_checksum(text))

    def close(self) -> None:
        if self._cache is not None:
            self._cache.close()
            self._cache = None

    def _opened(self) -> Any:
        from diskcache import Cache

        if self._cache is None:
            self._cache = Cache(self._folder, _WAIT_SECONDS, size_limit=_BYTES)
        return self._cache

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # SQLite's, diskcache's, the system's, or anything from damaged bytes
            self.close()
            if type(error) is sqlite3.DatabaseError:  # its subclasses are for locks and full disks
                shutil.rmtree(self._folder, ignore_errors=True)
                _warn_once(f"The cache in {self._folder} was damaged, and has been emptied.")
            else:
                reason = getattr(error, "strerror", None) or str(error) or "it is locked"
                _warn_once(f"Going on without the cache in {self._folder}: {reason}.")


def open_outputs() -> closing[Outputs]:
    """A context manager, with `get` and `set` for texts. The oldest go when it is full."""
    return closing(Outputs(home() / "outputs"))


def output_key(settings: tuple[Any, ...], text: str) -> str:
    return hashlib.sha256((repr(settings) + text).encode(errors="replace")).hexdigest()


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode())


@lru_cache(maxsize=16)
def _warn_once(message: str) -> None:
    logging.getLogger("gistlab").warning(message)
