"""A file's bytes to prose. A new format is one function and one entry in `READERS`.

A reader raises InputError with the cause alone ("it is empty."), and `naming` puts the file before it.
"""

from collections.abc import Callable
from pathlib import Path

from gistlab.errors import InputError, NoWordsError, naming
from gistlab.text.docx import read_docx
from gistlab.text.encoding import decode
from gistlab.text.limits import MAX_FILE_BYTES, check_document
from gistlab.text.markdown import read_markdown
from gistlab.text.markup import read_html
from gistlab.text.pdf import read_pdf

STANDARD_INPUT = "standard input"


def read_plain(data: bytes) -> str:
    return str(decode(data)).replace("\r\n", "\n").replace("\r", "\n")


READERS: dict[str, Callable[[bytes], str]] = {
    ".txt": read_plain,
    ".text": read_plain,
    ".md": read_markdown,
    ".markdown": read_markdown,
    ".pdf": read_pdf,
    ".docx": read_docx,
    ".html": read_html,
    ".htm": read_html,
    ".xhtml": read_html,
}
DOCUMENT_LABEL = "Text, Markdown, PDF, Word or HTML"


def read_document(data: bytes, name: str) -> str:
    """The prose of a file, in the format that the suffix of `name` gives. Standard input is plain text."""
    with naming(name):
        reader = read_plain if name == STANDARD_INPUT else READERS.get(Path(name).suffix.lower())
        if reader is None:
            raise InputError(f"its name ends in none of {', '.join(READERS)}.")
        if not data.strip():
            raise NoWordsError("it is empty.")
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"it is larger than the limit of {MAX_FILE_BYTES // 10**6} MB.")
        if data.startswith(b"%PDF-") and reader is not read_pdf:
            raise InputError("it is a PDF, so give it a name that ends in .pdf.")
        text = reader(data)
        if not text and reader is not read_plain:
            raise InputError("it has no prose once tables, code, images and navigation are left out.")
        check_document(text, "it")
        return text


def read_file(path: Path) -> str:
    with naming(path), path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    return read_document(data, str(path))
