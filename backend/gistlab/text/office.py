"""Word and Excel files are zip archives of XML, and can grow a thousandfold."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from gistlab.errors import InputError
from gistlab.text.limits import MAX_UNPACKED_BYTES, too_large_unpacked

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
)


@contextmanager
def opening_archive(file: IO[bytes], if_damaged: str) -> Iterator[zipfile.ZipFile]:
    """Refuses one that unpacks past the limit, and explains the failures of the library that reads it."""
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise too_large_unpacked()
            yield archive
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(if_damaged) from error
