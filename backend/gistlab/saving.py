"""Writing a file so that a reader, or a crash, finds either the old one or the whole new one."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_WAITS = (0.01, 0.05, 0.2, 1.0)  # seconds; Windows will not replace a file that someone is reading


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write to, which takes the place of `path` if the block ends well."""
    partial = path.with_name(f".{secrets.token_hex(4)}.partial.{path.name}")
    try:
        yield partial
        for wait in _WAITS:
            try:
                partial.replace(path)
                return
            except PermissionError:
                time.sleep(wait)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
