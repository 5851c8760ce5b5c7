"""The body of a Word file. Headers, footnotes and comments are other parts of it, and stay unread."""

import io
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from gistlab.errors import InputError
from gistlab.text.abstract import LABEL
from gistlab.text.formulas import UNREAD, formula_text, local_name
from gistlab.text.limits import check_length, check_tags
from gistlab.text.office import opening_archive
from gistlab.text.paragraphs import ITEM, Paragraph, join_paragraphs, unboxed
from gistlab.text.symbols import in_font, subscript, superscript
from gistlab.text.tables import Cell, judge_cells

Properties = dict[str, str]  # such as {"strike": "1", "rFonts.ascii": "Symbol"}

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # The container of both encrypted files and the old .doc format.
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FURNITURE_STYLE = re.compile(r"^toc|table of|^(foot|end)note")
_CODE_STYLE = re.compile(r"\bcode\b|preformatted|verbatim")
_QUOTE_STYLE = re.compile(r"quot(e|ation)|^block text$")
_UNSEEN = ("del", "moveFrom", "Fallback", "rt", "pPr")  # A fallback repeats a text box for older programs.
_CHARACTERS = ("t", "tab", "ptab", "br", "cr", "noBreakHyphen")  # python-docx gives their text as str()
_POSITIONS = {"superscript": superscript, "subscript": subscript}


def read_docx(data: bytes) -> str:
    document = _open(data)
    check_length(document.element.xpath("normalize-space()"))
    return join_paragraphs(unboxed(_paragraphs(document.element, _Styles(document))))


def _open(data: bytes) -> Any:
    import docx

    if data.startswith(_COMPOUND_FILE):
        raise InputError("it is encrypted or in the old .doc format, so save it as .docx with no password.")
    with opening_archive(io.BytesIO(data), "it is damaged, or is not a Word file.") as archive:
        check_tags(archive.read(name) for name in archive.namelist() if name.endswith((".xml", ".rels")))
        return docx.Document(io.BytesIO(data))


class _Styles:
    def __init__(self, document: Any) -> None:
        self.names = {style.style_id: (style.name or "").lower() for style in document.styles}
        self._own = {style.style_id: style.element for style in document.styles}
        self._whole: dict[str | None, Properties] = {}

    def properties(self, style: str | None) -> Properties:
        """With those of the styles that it is based on."""
        if style not in self._whole:
            whole: Properties = {}
            name, seen = style, set()
            while name in self._own and name not in seen:
                seen.add(name)
                whole = _properties(self._own[name], "pPr") | _properties(self._own[name], "rPr") | whole
                name = self._own[name].basedOn_val
            self._whole[style] = whole
        return self._whole[style]


def _properties(element: Any, kind: str) -> Properties:
    found = {}
    for setting in element.iterfind(f"{_W}{kind}/*"):
        name = local_name(setting)
        found[name] = setting.get(f"{_W}val", "1")
        found |= {f"{name}.{key.removeprefix(_W)}": value for key, value in setting.items()}
    return found


def _paragraphs(body: Any, styles: _Styles) -> Iterator[Paragraph]:
    cells = _cells(body, styles)
    labelled = False
    for paragraph in body.iter(f"{_W}p"):
        style, around = styles.names.get(paragraph.style, ""), list(paragraph.iterancestors())
        if _FURNITURE_STYLE.search(style) or any(local_name(outer) in _UNSEEN for outer in around):
            continue
        text, own = _text(paragraph, styles), _properties(paragraph, "pPr")
        if style == "abstract" and not (labelled or LABEL.match(text)):
            yield Paragraph("Abstract")
        labelled = labelled or style == "abstract" or bool(LABEL.match(text))
        is_item = ("numPr" in own and not style.startswith("heading")) or style.startswith(
            ("list bullet", "list number")
        )
        within = [cells[outer] for outer in around if outer in cells]
        quoted = bool(_QUOTE_STYLE.search(style)) or any(cell.quoted for cell in within)
        boxed = bool(_CODE_STYLE.search(style)) or any(cell.boxed for cell in within)
        if text and around[0] in cells and paragraph is around[0].find(f"{_W}p"):
            text = within[0].label + text
        indent = _indent(styles.properties(paragraph.style) | own)
        for part in re.split(r"\n\s*\n", ITEM * is_item + text):
            yield Paragraph(part, quoted, boxed, indent)


def _cells(body: Any, styles: _Styles) -> dict[Any, Cell]:
    """Those of the tables, and the text boxes."""

    def text(cell: Any) -> str:
        return " ".join(_text(paragraph, styles) for paragraph in cell.iter(f"{_W}p"))

    cells = dict.fromkeys(body.iter(f"{_W}txbxContent"), Cell(boxed=True, quoted=False, label=""))
    for table in body.iter(f"{_W}tbl"):
        rows = [_parts(row, "tc") for row in _parts(table, "tr")]
        cells.update(judge_cells(rows, text, table.find(f"{_W}tr/{_W}trPr/{_W}tblHeader") is not None))
    return cells


def _parts(element: Any, tag: str) -> list[Any]:
    """A table's rows or a row's cells, which a form wraps in content controls."""
    return [part for part in element.iter(_W + tag) if next(part.iterancestors(element.tag)) is element]


def _indent(properties: Properties) -> float:
    twentieths = properties.get("ind.left") or properties.get("ind.start", "")
    return float(twentieths) / 20 if twentieths.isdecimal() else 0


def _text(paragraph: Any, styles: _Styles) -> str:
    """A paragraph with its tracked changes accepted, or nothing if it is only a link or a formula."""
    pieces = list(_pieces(paragraph, styles, styles.properties(paragraph.style)))
    if not any(is_prose and text.strip() for text, _, is_prose in pieces):
        return ""
    text = ""
    for position, run in groupby((piece for piece in pieces if piece[0]), lambda piece: piece[1]):
        part = "".join(piece[0] for piece in run)
        text += _POSITIONS[position](text, part) if position in _POSITIONS else part
    return text


def _pieces(element: Any, styles: _Styles, look: Properties) -> Iterator[tuple[str, str, bool]]:
    """Each visible text, how it is raised or lowered, and whether it is neither link nor formula."""
    for child in element:
        tag, position = local_name(child), look.get("vertAlign", "")
        if tag in _CHARACTERS:
            yield in_font(str(child), look.get("rFonts.ascii", "")), position, True
        elif tag == "sym" and re.fullmatch("[0-9A-Fa-f]{1,4}", code := child.get(f"{_W}char", "")):
            yield in_font(_symbol(int(code, 16)), child.get(f"{_W}font", "")), position, True
        elif tag == "oMath":
            yield formula_text(child), "", False
        elif tag == "object":
            yield UNREAD * any("Equation" in part.get("ProgID", "") for part in child), "", False
        elif tag == "r":
            own = _properties(child, "rPr")
            whole = look | styles.properties(own.get("rStyle")) | own
            if all(whole.get(name, "0") in ("0", "false", "off") for name in ("vanish", "strike", "dstrike")):
                yield from _pieces(child, styles, whole)
        elif tag not in (*_UNSEEN, "rPr", "drawing", "pict", "txbxContent"):
            for text, position, is_prose in _pieces(child, styles, look):
                yield text, position, is_prose and tag != "hyperlink"


def _symbol(code: int) -> str:
    return "\ufffd" if 0xD800 <= code < 0xE000 else chr(code)
