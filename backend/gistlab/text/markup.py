"""HTML and Markdown to prose. Markdown is rendered first, so that one set of rules serves both."""

import re
import string
import warnings
from typing import Any

from gistlab.errors import InputError
from gistlab.text.abstract import LABEL
from gistlab.text.encoding import decode
from gistlab.text.limits import check_length, check_tags
from gistlab.text.paragraphs import ITEM, join_paragraphs, superscript

_FURNITURE_TAG = re.compile(
    "annotation(-xml)?|aside|audio|button|canvas|dialog|figcaption|footer|head|iframe|nav|noscript|object"
    "|pre|rt|script|select|style|svg|template|textarea|video"
)
_FURNITURE_NAME = re.compile(
    "(doc-)?((foot|end)notes?|noteref)|footnote-ref(erence)?|navigation|banner|contentinfo|complementary|toc"
)
_BLOCK_TAG = re.compile(
    "address|article|blockquote|body|caption|center|d[dlt]|details|div|figure|form|h[1-6r]|header|li|main"
    "|[ou]l|p|pre|section|summary|table|t[dr]"
)
_NOTE_LINK = re.compile(r"\[\d+\]|[↩¶#]\ufe0e?")
_LAYOUT_CELL_WORDS = 100
# Marks in the flattened text. They are control characters, which are blanked in the source.
_BREAK, _LINE, _LINK, _END_LINK = "\x01", "\x02", "\x03", "\x04"
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

_MARKDOWN_FURNITURE = re.compile(
    r"""
      \A\s*(---|\+\+\+)[ \t]*\n[\w"-]+[ ]?[:=](?s:.*?)\n(\1|\.\.\.)[ \t]*$    # front matter
    | (^\*\*[^*\n]+(:\*\*|\*\*:).{0,100}[^.!?\s][ \t]*\n){3,}                 # the same as bold labels
    | ^\[\^[^\]\n]+\]:.*(\n(?!\#).+|\n+[ ]{4}.*)*                            # footnotes
    | \[\^[^\]\s]+\]                                                         # and their marks
    | ^\$\$[^$]+\$\$[ \t]*$                                                  # displayed formulas
    | (?<=\S)[ ]\{\#[\w-]+\}$                                                # a heading's anchor
    """,
    re.MULTILINE | re.VERBOSE,
)
_EMBEDDED_FILE = re.compile(r"data:[\w/+.-]{1,99};base64,[A-Za-z0-9+/=]+")
_STRAY_MARKUP = re.compile(rf"(?<!\d)\*{{2,}}|\*{{2,}}(?!\d)|(^\s*|(?<={ITEM}))\[[ xX!][A-Z]*\]")  # not 2**10
# Where an export took out a note's mark, and the space with it.
_GLUED_SENTENCES = re.compile(r"( [a-z]{3,}\.)(?=[A-Z][a-z]+ [a-z])")


def read_markdown(data: bytes) -> str:
    from markdown_it import MarkdownIt

    check_length(source := _EMBEDDED_FILE.sub("file", str(decode(data))))
    source = _MARKDOWN_FURNITURE.sub("", _CONTROL.sub("", "\n".join(source.splitlines())))
    source = _GLUED_SENTENCES.sub(r"\1 ", source)
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source)
    paragraphs = _paragraphs(_parse(html))
    # Exported Markdown is often not well formed: tables lack their rule, and emphasis does not pair up.
    prose = (text for text in paragraphs if not text.lstrip().startswith("|"))
    return join_paragraphs(_STRAY_MARKUP.sub("", text) for text in prose)


def read_html(data: bytes) -> str:
    """The page from the first to the last paragraph of its article, as trafilatura finds that."""
    page = _parse(str(decode(data)))
    check_length(page.xpath("normalize-space()"))
    warnings.filterwarnings("ignore", "SOCKS support")  # from trafilatura's downloader, which is not used
    import trafilatura

    titles = {_letters(title.text_content()) for title in page.iter("h1")}
    paragraphs = [text for text in _paragraphs(page) if _letters(text)]
    # Only the two ends are taken from trafilatura, whose own text can lack headings and short paragraphs.
    article = _letters(trafilatura.extract(page, include_comments=False, favor_recall=True, fast=True) or "")

    def outside(paragraphs: list[str]) -> int:
        inside = (
            _letters(p) in article or _letters(p) in titles or LABEL.match(p.strip()) for p in paragraphs
        )
        return next((count for count, found in enumerate(inside) if found), 0)

    return join_paragraphs(paragraphs[outside(paragraphs) : len(paragraphs) - outside(paragraphs[::-1])])


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_⁰¹²³⁴-⁹]+", "", text)


def _parse(html: str) -> Any:
    """The page's tree, with its furniture emptied."""
    import lxml.html

    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Browsers show what follows the closing tags. The added tag gives a page of only comments a root.
    html = re.sub(r"(?i)</(body|html)>", "", _CONTROL.sub(" ", html)) + "<p>"
    check_tags([encoded := html.encode()])
    page = lxml.html.document_fromstring(encoded, parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise InputError("its tags are nested too deeply, as when thousands are left unclosed.")
    for element in list(page.iterdescendants()):
        if _is_furniture(element):
            element.clear(keep_tail=True)
    return page


def _is_furniture(element: Any) -> bool:
    if element.tag == "table":  # Older pages use a table, with no header, to lay out their prose.
        longest = max((len(cell.text_content().split()) for cell in element.iter("td")), default=0)
        return longest < _LAYOUT_CELL_WORDS or bool(element.xpath("tr/th | */tr/th"))
    names = " ".join(element.get(attribute, "") for attribute in ("role", "class", "id")).lower().split()
    return (
        bool(_FURNITURE_TAG.fullmatch(element.tag))
        or (element.tag != "body" and any(map(_FURNITURE_NAME.fullmatch, names)))
        or element.get("hidden") is not None
        or "display:none" in element.get("style", "").replace(" ", "")
    )


def _paragraphs(page: Any) -> list[str]:
    blocks = re.split(rf"{_BREAK}|{_LINE}\s*{_LINE}", _flatten(page))
    marks = str.maketrans(_LINE, " ", _LINK + _END_LINK)
    return [block.translate(marks) for block in blocks if not _is_navigation(block)]


def _flatten(page: Any) -> str:
    """The page's text, with marks where its blocks, lines and links begin and end."""
    from lxml.etree import iterwalk

    stack = [[""]]  # The text so far of each open element. Unclosed tags nest too deeply for recursion.
    for event, element in iterwalk(page, events=("start", "end")):
        if event == "start":
            stack.append([element.text or ""])
        else:
            text = "".join(stack.pop())
            stack[-1] += [_marked(element, text, before="".join(stack[-1][-2:])), element.tail or ""]
    return "".join(stack[0])


def _marked(element: Any, text: str, before: str) -> str:
    if element.tag == "br":
        return _LINE
    if element.tag == "sup":
        return superscript(before, element.text_content())
    if element.tag == "a" and element.get("href") is not None:
        if _NOTE_LINK.fullmatch(text.strip()) or (element.xpath("sup") and not element.text):
            return ""
        return _BREAK.join(f"{_LINK}{part}{_END_LINK}" for part in text.split(_BREAK))
    if "abstract" in (element.get("id"), *element.get("class", "").lower().split()):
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
