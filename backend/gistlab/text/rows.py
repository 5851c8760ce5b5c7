"""The rows of JSON, CSV, Excel and Parquet files, one at a time. It knows nothing of their meaning."""

import csv
import gzip
import io
import json
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, cast

from gistlab.errors import InputError
from gistlab.text.encoding import decode
from gistlab.text.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES

# Where a row is ("line 3"), and its value, or the InputError that says why it has none.
Rows = Iterator[tuple[str, object]]

GZIP_ERRORS = (gzip.BadGzipFile, EOFError, zlib.error)

_SAMPLE_BYTES = 4_000_000
_TITLE_LINES = 30
_JSON = json.JSONDecoder(strict=False)  # Lets a tab stand in a string.
_TOO_LARGE = f"it is larger than the limit of {MAX_FILE_BYTES // 10**6} MB for one record."


def field_name(header: str) -> str:
    """One spelling for "Article Text", " article-text" and "article_text"."""
    return re.sub(r"[\s-]+", "_", header.strip().lower())


def cell_text(value: object) -> str:
    """A spreadsheet's cell as it shows: 7 is not 7.0."""
    return (
        "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value)
    )


@contextmanager
def unpacking() -> Iterator[None]:
    """Explain the failures that show only as a file is streamed."""
    try:
        yield
    except GZIP_ERRORS as error:
        raise InputError("it is cut short or damaged, or is not a gzip file.") from error
    except UnicodeError as error:
        raise InputError("it is not in one encoding throughout.") from error


def _open_bytes(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


def _open_text(path: Path) -> IO[str]:
    """The file as a stream, in the encoding of its opening. Later bytes that do not fit become surrogates."""
    with _open_bytes(path) as file:
        sample = file.read(_SAMPLE_BYTES)
        while sample[-1:] > b"\x7f" and (more := file.read(2)):  # End on a whole character.
            sample += more
    encoding = decode(sample).encoding.replace("utf_8", "utf_8_sig")
    return io.TextIOWrapper(_open_bytes(path), encoding, errors="surrogateescape", newline="")


def _lines(file: IO[str]) -> Iterator[str | InputError]:
    while line := file.readline(MAX_FILE_BYTES):
        too_long = len(line) == MAX_FILE_BYTES
        while len(line) == MAX_FILE_BYTES and not line.endswith("\n"):
            line = file.readline(MAX_FILE_BYTES)
        yield InputError(_TOO_LARGE) if too_long else line


def json_lines(path: Path) -> Rows:
    with _open_text(path) as file:
        for number, line in enumerate(_lines(file), 1):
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
    with _open_text(path) as file:
        return re.match(r"\s*\[\s*\{", file.read(1000)) is not None


def json_values(path: Path) -> Rows:
    """The items of an array, or objects one after another, without holding the whole file."""
    with _open_text(path) as file:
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
                cut_off = len(text) >= MAX_FILE_BYTES and "Unterminated" in str(error)
                cause = _TOO_LARGE if cut_off else _invalid_json(error)
                raise InputError(f"at line {line + getattr(error, 'lineno', 1) - 1}, {cause}") from error
            yield f"line {line}", value
            line += text.count("\n", 0, end)
            text = text[end:]


def sheet_rows(path: Path, known: Collection[str], needed: Sequence[str], distinct: bool = False) -> Rows:
    """A CSV or Excel table. With `distinct`, no two columns may share a name, even one that is not known."""
    with unpacking():
        yield from (_excel_rows if path.suffix.lower() == ".xlsx" else _csv_rows)(
            path, known, needed, distinct
        )


def _check_header(header: list[str], known: Collection[str], needed: Sequence[str], distinct: bool) -> None:
    names = [name for name in map(field_name, header) if name in known or (name and distinct)]
    if not any(name in needed for name in names):
        raise InputError(f"it has no header row with a column named any of {', '.join(needed)}.")
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f'it has two columns named "{repeated}".')


def _excel_rows(path: Path, known: Collection[str], needed: Sequence[str], distinct: bool) -> Rows:
    """The first sheet, with each formula's saved value."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    try:
        with zipfile.ZipFile(path) as packed:
            if sum(part.file_size for part in packed.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            sheet = book.worksheets[0]
            sheet.reset_dimensions()  # Some programs state them wrongly, which would drop rows.
            rows = [[unescape(cell_text(value)) for value in row] for row in sheet.values] or [[]]
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, LookupError, SyntaxError, TypeError, ValueError) as error:
        raise InputError("it is damaged, has a password, or is not an Excel file.") from error
    header = max(rows[:_TITLE_LINES], key=lambda row: sum(field_name(cell) in known for cell in row))
    above, names = rows.index(header), [cell.strip() for cell in header]
    _check_header(names, known, needed, distinct)
    for number, cells in enumerate(rows[above + 1 :], above + 2):
        yield from _under_header(f"row {number}", names, cells)


def _under_header(place: str, header: list[str], cells: list[str]) -> Rows:
    if "".join(cells[len(header) :]).strip():
        yield place, InputError(f"it has {len(cells)} cells, but the header has {len(header)}.")
    elif "".join(cells).strip() and [cell.strip() for cell in cells] != header:
        yield place, dict(zip(header, cells, strict=False))


def _csv_rows(path: Path, known: Collection[str], needed: Sequence[str], distinct: bool) -> Rows:
    """The rows under the header: the early line that has most `known` names, one of them among `needed`."""
    csv.field_size_limit(MAX_FILE_BYTES)
    with _open_text(path) as file:
        lines = map(_whole_line, _lines(file))
        opening = list(islice(lines, _TITLE_LINES))
        if not "".join(opening).strip():
            return
        above, delimiter = _find_header(opening, known)
        padded = f"{delimiter} " in opening[above]
        rest = chain(opening[above:], lines)
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=padded, strict=not padded)
        header = _cells(opening[above], delimiter)
        _check_header(header, known, needed, distinct)
        while True:
            place = f"line {above + reader.line_num + 1}"
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                yield place, InputError(f"its quotation marks do not pair up ({error}).")
                continue
            yield from _under_header(place, header, cells)


def _whole_line(line: str | InputError) -> str:
    if isinstance(line, InputError):
        raise line
    return line


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _find_header(lines: list[str], known: Collection[str]) -> tuple[int, str]:
    """The number of lines above the header, and its delimiter."""
    names = {
        (above, delimiter): sum(field_name(cell) in known for cell in _cells(line, delimiter))
        for above, line in enumerate(lines)
        for delimiter in ",;\t|"
    }
    return max(names, key=names.__getitem__)


def parquet_rows(path: Path) -> Rows:
    import pyarrow
    import pyarrow.parquet

    with _open_bytes(path) as file:
        try:
            batches = pyarrow.parquet.ParquetFile(file).iter_batches(batch_size=32)
            rows: Iterator[Any] = (
                row for batch in batches for row in batch.to_pylist(maps_as_pydicts="lossy")
            )
            for number, row in enumerate(rows, 1):
                yield f"row {number}", row
        except (pyarrow.ArrowException, OSError) as error:
            raise InputError("it is damaged, or is not a Parquet file.") from error
