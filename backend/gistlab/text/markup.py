"""HTML to prose."""

import re
import string
import unicodedata
import warnings
from collections.abc import Iterator
from typing import Any

from gistlab.errors import InputError
from gistlab.text.abstract import LABEL
from gistlab.text.encoding import decode
from gistlab.text.formulas import UNREAD, formula_text
from gistlab.text.limits import check_length, check_tags
from gistlab.text.paragraphs import ITEM, Paragraph, join_paragraphs, unboxed
from gistlab.text.symbols import in_font, subscript, superscript
from gistlab.text.tables import Cell, judge_cells

_FURNITURE_TAG = re.compile(
    "annotation(-xml)?|aside|audio|button|canvas|dialog|figcaption|footer|head|iframe|nav|noscript|object"
    "|rt|script|select|style|svg|template|textarea|video|del|s|strike"
)
_FURNITURE_NAME = re.compile(
    "(doc-)?((foot|end)notes?|noteref)|footnote-ref(erence)?|navigation|banner|contentinfo|complementary|toc"
    "|katex-html"  # which draws a formula that the page has as MathML too
)
_BLOCK_TAG = re.compile(
    "address|article|blockquote|body|caption|center|d[dlt]|details|div|figure|form|h[1-6r]|header|li|main"
    "|[ou]l|p|pre|section|summary|table|t[dr]"
)
_PROGRAM = re.compile(r"\blanguage-(?!te?xt|plain|markdown|md|none)")
_NOTE_LINK = re.compile(r"\[\d+\]|[↩¶#]\ufe0e?")
_UNSEEN = re.compile(r"display:none|text-decoration(-line)?:[^;]*line-through")
_INVISIBLE = re.compile("visibility:(hidden|collapse)")
_POSITION = re.compile(r"vertical-align:(sup|sub)")
_FONT = re.compile(r"(?<![\w-])font-family:['\"]?([\w-]*)")
# Word processors export each look as a class. One that hides may be for print alone, and so is not taken.
_CLASS_RULE = re.compile(r"(?<![^}])(?:span)?\.([\w-]+)\{([^{}]*)")
_LOOK = re.compile(r"(?:text-decoration(?:-line)?|vertical-align|(?<![\w-])font-family):[^;]*")
_FORMULA_PICTURE = re.compile(r"\b(?:math|latex|equation|formula)\b")
_CALLOUT = re.compile(
    r"\W*(?:\[!\w+\]|(?:note|warning|tip|important|caution|tl;dr|update|summary|key \w+) ?[:\n])",
    re.IGNORECASE,
)
# Marks in the flattened text. They are control characters, which are blanked in the source.
_BREAK, _LINE, _LINK, _END_LINK = "\x01", "\x02", "\x03", "\x04"
_QUOTE, _END_QUOTE, _BOX, _END_BOX = "\x05", "\x06", "\x07", "\x08"
CONTROL = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_html(data: bytes) -> str:
    """The page from the first to the last paragraph of its article, as trafilatura finds that."""
    page = parse_page(str(decode(data)))
    check_length(page.xpath("normalize-space()"))
    warnings.filterwarnings("ignore", "SOCKS support")  # from trafilatura's downloader, which is not used
    import trafilatura

    titles = {_letters(title.text_content()) for title in page.iter("h1")}
    paragraphs = [paragraph for paragraph in page_paragraphs(page) if _letters(paragraph.text)]
    # Only the two ends are taken from trafilatura, whose own text can lack headings and short paragraphs.
    article = _letters(trafilatura.extract(page, include_comments=False, favor_recall=True, fast=True) or "")

    def outside(paragraphs: list[Paragraph]) -> int:
        inside = (
            _letters(p.text) in article
            or _letters(p.text) in titles
            or LABEL.match(p.text.strip())
            or p.boxed
            for p in paragraphs
        )
        return next((count for count, found in enumerate(inside) if found), 0)

    return join_paragraphs(paragraphs[outside(paragraphs) : len(paragraphs) - outside(paragraphs[::-1])])


def _letters(text: str) -> str:
    composed = unicodedata.normalize("NFC", text.replace(UNREAD, ""))  # as trafilatura's text is
    return re.sub(r"[\W\d_⁰¹²³⁴-⁹]+", "", composed)


def parse_page(html: str) -> Any:
    """The page's tree, with its furniture emptied."""
    import lxml.html

    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Browsers show what follows the closing tags. The added tag gives a page of only comments a root.
    html = re.sub(r"(?i)</(body|html)>", "", CONTROL.sub(" ", html)) + "<p>"
    check_tags([encoded := html.encode()])
    page = lxml.html.document_fromstring(encoded, parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise InputError("its tags are nested too deeply, as when thousands are left unclosed.")
    sheet = "".join("".join(page.xpath("//style/text()")).split())
    looks = {name: ";".join(_LOOK.findall(rule.lower())) for name, rule in _CLASS_RULE.findall(sheet)}
    for element in list(page.iterdescendants()):
        own = "".join(element.get("style", "").lower().split())
        style = ";".join([*(looks.get(name, "") for name in element.get("class", "").split()), own])
        if _is_furniture(element) or _is_unseen(element, style):
            element.clear(keep_tail=True)
        elif element.tag in ("span", "font"):
            _restyle(element, style)
    for formula in list(page.iter("math")):
        text = formula_text(formula)
        formula.clear(keep_tail=True)
        formula.tag, formula.text = "span", text
    return page


def _is_furniture(element: Any) -> bool:
    names = " ".join(element.get(attribute, "") for attribute in ("role", "class", "id")).lower().split()
    return (
        bool(_FURNITURE_TAG.fullmatch(element.tag))
        or (element.tag != "body" and any(map(_FURNITURE_NAME.fullmatch, names)))
        or (element.tag == "pre" and any(_PROGRAM.search(code.get("class", "")) for code in element))
        or element.get("hidden", "until-found") != "until-found"  # which is only folded away
    )


def _is_unseen(element: Any, style: str) -> bool:
    """A body, or an invisible wrapper of paragraphs, only waits for a script to show it."""
    invisible = _INVISIBLE.search(style) and element.find(".//p") is None
    return bool(invisible or _UNSEEN.search(style)) and element.tag != "body"


def _restyle(element: Any, style: str) -> None:
    """Give a span the tag and the characters that its look stands for."""
    if position := _POSITION.search(style):
        element.tag = position[1]
    if (font := element.get("face") or "".join(_FONT.findall(style)[-1:])) and element.text:
        element.text = in_font(element.text, font)


def page_paragraphs(page: Any) -> list[Paragraph]:
    return unboxed(_blocks(_flatten(page)))


def _blocks(flattened: str) -> Iterator[Paragraph]:
    marks = str.maketrans(_LINE, " ", _LINK + _END_LINK + _QUOTE + _END_QUOTE + _BOX + _END_BOX)
    quotes = boxes = 0
    for block in re.split(rf"{_BREAK}|{_LINE}\s*{_LINE}", flattened):
        quotes += block.count(_QUOTE) - block.count(_END_QUOTE)
        boxes += block.count(_BOX) - block.count(_END_BOX)
        if block.strip() and not _is_navigation(block):
            yield Paragraph(block.translate(marks), quotes > 0, boxes > 0)


def _cells(page: Any) -> dict[Any, Cell]:
    """Those of the tables, and the quotations and blocks of code, which are set apart as a cell is."""
    cells = dict.fromkeys(page.iter("pre"), Cell(boxed=True, quoted=False, label=""))
    for quotation in page.iter("blockquote"):
        if not (_is_abstract(quotation) or _CALLOUT.match(quotation.text_content()[:200])):
            cells[quotation] = Cell(boxed=False, quoted=True, label="")
    for table in page.iter("table"):
        rows = [row.xpath("th | td | */td") for row in table.xpath("tr | */tr")]
        rows += [[caption] for caption in table.iterfind("caption")]
        cells.update(
            judge_cells(rows, lambda cell: cell.text_content(), bool(table.xpath("tr/th | */tr/th")))
        )
    return cells


def _set_apart(text: str, cell: Cell) -> str:
    text = text.lstrip(string.whitespace + _BREAK)
    opening = _QUOTE * cell.quoted + _BOX * cell.boxed
    closing = _END_QUOTE * cell.quoted + _END_BOX * cell.boxed
    return _BREAK.join(["", opening, text and cell.label + text, closing, ""])


def _flatten(page: Any) -> str:
    """The page's text, with marks where its blocks, lines and links begin and end."""
    from lxml.etree import iterwalk

    stack = [[""]]  # The text so far of each open element. Unclosed tags nest too deeply for recursion.
    cells = _cells(page)
    for event, element in iterwalk(page, events=("start", "end")):
        if event == "start":
            stack.append([element.text or ""])
        else:
            text = _marked(element, "".join(stack.pop()), before=_last_text(stack))
            stack[-1] += [_set_apart(text, cells[element]) if element in cells else text, element.tail or ""]
    return "".join(stack[0])


def _last_text(stack: list[list[str]]) -> str:
    """The end of the text so far, which may lie outside the element that is open."""
    return "".join(part[-30:] for parts in stack[-2:] for part in parts[-4:]).rpartition(_BREAK)[2]


def _is_abstract(element: Any) -> bool:
    return "abstract" in (element.get("id"), *element.get("class", "").lower().split())


def _marked(element: Any, text: str, before: str) -> str:
    if element.tag == "br":
        return _LINE
    if element.tag == "sup":
        return superscript(before, element.text_content())
    if element.tag == "sub":
        return subscript(before, text)
    if element.tag == "q":
        return f"“{text}”"
    if element.tag == "img" and _FORMULA_PICTURE.search(element.get("class", "")):
        return UNREAD
    if element.tag == "a" and element.get("href") is not None:
        if _NOTE_LINK.fullmatch(text.strip()) or (element.xpath("sup") and not element.text):
            return ""
        return _BREAK.join(f"{_LINK}{part}{_END_LINK}" for part in text.split(_BREAK))
    if element.tag == "pre":
        text = re.sub(r"\n\s*\n", _BREAK, text)
    if _is_abstract(element):
        opening = text.replace(_BREAK, "\n").lstrip()
        text = text if LABEL.match(opening) or len(opening) < 100 else f"Abstract{_BREAK}{text}"
    if element.tag == "li":
        text = ITEM + text.lstrip(string.whitespace + _BREAK).removeprefix(ITEM)
    return f"{_BREAK}{text}{_BREAK}" if _BLOCK_TAG.fullmatch(element.tag) else text


def _is_navigation(block: str) -> bool:
    """Whether a block is links and next to nothing else."""
    words = re.findall(r"[^\W\d]{2,}", block)
    unlinked = re.findall(r"[^\W\d]{2,}", re.sub(f"{_LINK}[^{_END_LINK}]*", " ", block))
    return _LINK in block and (
        not unlinked or (len(unlinked) <= 0.2 * len(words) and "." not in block.rpartition(_END_LINK)[2])
    )
