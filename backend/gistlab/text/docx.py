"""The body of a Word file. Headers, footnotes and comments are other parts of it, and stay unread."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

from gistlab.errors import InputError
from gistlab.text.abstract import LABEL
from gistlab.text.limits import check_length, check_tags
from gistlab.text.office import opening_archive
from gistlab.text.paragraphs import ITEM, join_paragraphs, superscript

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # The container of both encrypted files and the old .doc format.
_FURNITURE_STYLE = re.compile(r"^toc|table of|^(foot|end)note|\bcode\b|preformatted|verbatim", re.IGNORECASE)
_PARAGRAPHS = ".//w:p[not(ancestor::w:tbl or ancestor::w:txbxContent)]"
_RUNS = (
    ".//w:r[not(ancestor::w:txbxContent or ancestor::w:del or ancestor::w:moveFrom"
    " or w:rPr/w:vanish[not(@w:val='0' or @w:val='false')])]"
)


def read_docx(data: bytes) -> str:
    document = _open(data)
    check_length(document.element.xpath("normalize-space()"))
    names = {style.style_id: (style.name or "").lower() for style in document.styles}
    furniture = {style for style, name in names.items() if _FURNITURE_STYLE.search(name)}
    paragraphs = (p for p in document.element.xpath(_PARAGRAPHS) if p.style not in furniture)
    return join_paragraphs(part for text in _texts(paragraphs, names) for part in re.split(r"\n\s*\n", text))


def _texts(paragraphs: Iterable[Any], styles: dict[str, str]) -> Iterator[str]:
    labelled = False
    for paragraph in paragraphs:
        style, text = styles.get(paragraph.style, ""), _text(paragraph)
        if style == "abstract" and not (labelled or LABEL.match(text)):
            yield "Abstract"
        labelled = labelled or style == "abstract" or bool(LABEL.match(text))
        yield ITEM * _is_item(paragraph, style) + text


def _open(data: bytes) -> Any:
    import docx

    if data.startswith(_COMPOUND_FILE):
        raise InputError("it is encrypted or in the old .doc format, so save it as .docx with no password.")
    with opening_archive(io.BytesIO(data), "it is damaged, or is not a Word file.") as archive:
        check_tags(archive.read(name) for name in archive.namelist() if name.endswith((".xml", ".rels")))
        return docx.Document(io.BytesIO(data))


def _is_item(paragraph: Any, style: str) -> bool:
    numbered = bool(paragraph.xpath("w:pPr/w:numPr")) and not style.startswith("heading")
    return numbered or style.startswith(("list bullet", "list number"))


def _text(paragraph: Any) -> str:
    """A paragraph with its tracked changes accepted, or nothing if it is only a link."""
    runs = paragraph.xpath(_RUNS)
    if all(run.getparent().tag.endswith("}hyperlink") or not run.text.strip() for run in runs):
        return ""
    text = ""
    for run in runs:
        raised = run.rPr is not None and run.rPr.superscript
        text += superscript(text, run.text) if raised else run.text
    return text
