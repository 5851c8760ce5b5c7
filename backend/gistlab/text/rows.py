"""Streams a dataset's file, and the rows of JSON. It knows nothing of their meaning."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple, cast

from gistlab.errors import InputError
from gistlab.text.encoding import decode
from gistlab.text.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES

# Where a row is ("line 3"), and its value, or the InputError that says why it has none.
Rows = Iterator[tuple[str, object]]

GZIP_ERRORS = (gzip.BadGzipFile, EOFError, zlib.error)

_SAMPLE_BYTES = 4_000_000
_JSON = json.JSONDecoder(strict=False)  # Lets a tab stand in a string.
TOO_LARGE = f"it is larger than the limit of {MAX_FILE_BYTES // 10**6} MB for one record."
_WRAPPED = f"{TOO_LARGE[:-1]}, so put many records one a line, or in a top-level array."

# What R, Excel, pandas, databases and people write where they have no value.
_MARK = re.compile(
    r"\s*(#?n/?a|n\.a\.|<na>|nan|null|none|\\n|[-–—]|#(value|ref|div/0|num|null|spill|calc)!|#name\?)\s*",
    re.I,
)


class BadRow(InputError):
    """A table's row that cannot be divided into its cells. `sure` has the first, which may be its id."""

    sure: dict[str, str]


class Columns(NamedTuple):
    """The fields that a reader looks for, by their `field_name`."""

    known: Collection[str]
    needed: Sequence[str]  # a row must have one of these
    distinct: bool = False  # no two columns may share a name, even one that is not known


def field_name(header: str) -> str:
    """One spelling for "Article Text", " article-text" and "article_text"."""
    return re.sub(r"[\s-]+", "_", header.strip().lower())


def cell_text(value: object) -> str:
    """A spreadsheet's cell as it shows: 7 is not 7.0."""
    return (
        "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value)
    )


def is_mark(value: object) -> bool:
    """Whether a cell says that it has no value, as NA does. An id or a system may really have such a name."""
    return isinstance(value, str) and _MARK.fullmatch(value) is not None


def is_blank(value: object) -> bool:
    return not value.strip() if isinstance(value, str) else value in (None, [], {}) or value != value


def is_missing(value: object) -> bool:
    return is_blank(value) or is_mark(value)


@contextmanager
def unpacking() -> Iterator[None]:
    """Explain the failures that show only as a file is streamed."""
    try:
        yield
    except GZIP_ERRORS as error:
        raise InputError("it is cut short or damaged, or is not a gzip file.") from error
    except UnicodeError as error:
        raise InputError("it is not in one encoding throughout.") from error


def open_bytes(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


def open_text(path: Path) -> IO[str]:
    """The file as a stream, in the encoding of its opening. Later bytes that do not fit become surrogates."""
    with open_bytes(path) as file:
        sample, rest = file.read(_SAMPLE_BYTES), file.read(3)
    if not sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # End on a whole UTF-8 character.
        sample += re.split(rb"[^\x80-\xbf]", rest)[0]
    encoding = decode(sample).encoding.replace("utf_8", "utf_8_sig")
    return io.TextIOWrapper(open_bytes(path), encoding, errors="surrogateescape", newline="")


def read_lines(file: IO[str]) -> Iterator[str | InputError]:
    while line := file.readline(MAX_FILE_BYTES):
        too_long, skipped = len(line) == MAX_FILE_BYTES, 0
        while len(line) == MAX_FILE_BYTES and not line.endswith("\n"):
            if (skipped := skipped + len(line)) >= MAX_UNPACKED_BYTES:
                raise InputError(TOO_LARGE)
            line = file.readline(MAX_FILE_BYTES)
        yield InputError(TOO_LARGE) if too_long else line


def json_lines(path: Path) -> Rows:
    with open_text(path) as file:
        for number, line in enumerate(read_lines(file), 1):
            if isinstance(line, InputError):
                yield f"line {number}", line
            elif text := line.strip().strip("\ufeff\x1a"):  # Files joined end to end keep their marks.
                try:
                    yield f"line {number}", _JSON.decode(text)
                except (ValueError, RecursionError) as error:
                    yield f"line {number}", _invalid_json(error)


def _invalid_json(error: Exception) -> InputError:
    cause = error.msg.removesuffix(" at").removesuffix(" starting") if hasattr(error, "msg") else "too large"
    return InputError(f"it is not valid JSON ({cause[0].lower()}{cause[1:]}).")


def opens_with_object(path: Path) -> bool:
    """Whether the first line that is not blank is a whole JSON object."""
    return isinstance(next(json_lines(path), ("", None))[1], dict)


def opens_with_array(path: Path) -> bool:
    with open_text(path) as file:
        return re.match(r"\s*\[\s*\{", file.read(1000)) is not None


def json_values(path: Path) -> Rows:
    """The items of an array, or objects one after another, without holding the whole file."""
    with open_text(path) as file:
        text, line = "", 1
        while True:
            start = len(text) - len(text.lstrip("[], \t\r\n"))
            line += text.count("\n", 0, start)
            text = text[start:]
            try:
                value, end = _JSON.raw_decode(text)
            except (ValueError, RecursionError) as error:
                if len(text) < MAX_FILE_BYTES and (more := file.read(max(16_384, len(text)))):
                    text += more
                    continue
                if not text:
                    return
                at_end = "Unterminated" in str(error) or getattr(error, "pos", 0) > len(text) - 10
                cause = _WRAPPED if len(text) >= MAX_FILE_BYTES and at_end else _invalid_json(error)
                raise InputError(f"at line {line + getattr(error, 'lineno', 1) - 1}, {cause}") from error
            yield f"line {line}", value
            line += text.count("\n", 0, end)
            text = text[end:]
