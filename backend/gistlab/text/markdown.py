"""Markdown to prose. It is rendered first, so that the rules for HTML serve it too."""

import re

from gistlab.text.encoding import decode
from gistlab.text.limits import check_length
from gistlab.text.markup import CONTROL, page_paragraphs, parse_page
from gistlab.text.paragraphs import ITEM, is_clause, join_paragraphs

_MARKDOWN_FURNITURE = re.compile(
    r"""
      \A\s*(---|\+\+\+)[ \t]*\n[\w"-]+[ ]?[:=](?s:.*?)\n(\1|\.\.\.)[ \t]*$    # front matter
    | ^\[\^[^\]\n]+\]:.*(\n(?!\#).+|\n+[ ]{4}.*)*                            # footnotes
    | \[\^[^\]\s]+\]                                                         # and their marks
    | ^\$\$[^$]+\$\$[ \t]*$                                                  # displayed formulas
    | (?<=\S)[ ]\{\#[\w-]+\}$                                                # a heading's anchor
    """,
    re.MULTILINE | re.VERBOSE,
)
_LABELLED_LINES = re.compile(r"(?:^\*\*[^*\n]+(?::\*\*|\*\*:).{0,200}[^.!?\s][ \t]*\n){2,}", re.MULTILINE)
_TITLE = re.compile(r"\s*(?:#.*+\s*+){0,2}")
_PRODUCT = re.compile(r"(?<=\d)\*(?=[\w(])|(?<=[a-z)])\*(?=\d)")  # 3*4*5 has no emphasis
_ASTERISK = "\x01"
_EMBEDDED_FILE = re.compile(r"data:[\w/+.-]{1,99};base64,[A-Za-z0-9+/=]+")
_STRAY_MARKUP = re.compile(rf"(?<!\d)\*{{2,}}|\*{{2,}}(?!\d)|(^\s*|(?<={ITEM}))\[[ xX!][A-Z]*\]")  # not 2**10
# Where an export took out a note's mark, and the space with it.
_GLUED_SENTENCES = re.compile(r"( [a-z]{3,}\.)(?=[A-Z][a-z]+ [a-z])")


def read_markdown(data: bytes) -> str:
    from markdown_it import MarkdownIt

    check_length(source := _EMBEDDED_FILE.sub("file", str(decode(data))))
    source = _MARKDOWN_FURNITURE.sub("", CONTROL.sub("", "\n".join(source.splitlines()))) + "\n"
    source = _GLUED_SENTENCES.sub(r"\1 ", _LABELLED_LINES.sub(_as_items, source))
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(_PRODUCT.sub(_ASTERISK, source))
    paragraphs = page_paragraphs(parse_page(html.replace(_ASTERISK, "*")))
    # Exported Markdown is often not well formed: tables lack their rule, and emphasis does not pair up.
    prose = (p for p in paragraphs if not p.text.lstrip().startswith("|"))
    return join_paragraphs(p._replace(text=_STRAY_MARKUP.sub("", p.text)) for p in prose)


def _as_items(labelled: re.Match[str]) -> str:
    """Lines such as "**Owner:** Dana" are a list, unless they only name things under the title."""
    lines = labelled[0].splitlines(keepends=True)
    at_front = _TITLE.fullmatch(labelled.string, 0, labelled.start())
    says = any(is_clause(line.partition(":")[2].lstrip("*")) for line in lines)
    return "" if at_front and not says else "".join(f"- {line}" for line in lines)
