"""A formula on one line, from Word's equations (OMML) or a page's (MathML)."""

import re
from collections.abc import Callable
from typing import Any

from gistlab.text.symbols import grouped, power, subscript

UNREAD = "[formula: not read]"  # `reads_well` keeps a sentence with this out of a summary

_DEEPEST = 50
_SILENT = re.compile(r"\w+Pr|del|moveFrom|annotation(-xml)?|mphantom")
_ROW = re.compile(
    r"oMath(Para)?|r|t|e|num|den|sup|sub|deg|fName|box|ins|moveTo|bookmark\w+|proofErr|br|lastRendered\w+"
    r"|math|semantics|m(row|style|padded|space|text|[ino])"
)
_INVISIBLE = dict.fromkeys(range(0x2061, 0x2065))  # MathML's operators of no width


def _index(base: str, index: str) -> str:
    return base + (subscript(base, index) if index.isdigit() else f"_{grouped(index)}")


def _fraction(above: str, below: str) -> str:
    """Set so that it cannot run into a number before it."""
    if above.isdecimal() and below.isdecimal():
        return f"{power(above)}/{subscript('/', below)}"
    return f"({grouped(above)}/{grouped(below)})"


def _base(term: str) -> str:
    return term if term.isalpha() else grouped(term)


_FORMS: dict[tuple[str, int], Callable[..., str]] = {  # by OMML's tag and the number of parts
    ("sSup", 2): lambda base, exponent: _base(base) + power(exponent),
    ("sSub", 2): _index,
    ("sSubSup", 3): lambda base, index, exponent: _index(base, index) + power(exponent),
    ("f", 2): _fraction,
    ("rad", 2): lambda degree, term: UNREAD if degree else f"√{grouped(term)}",
    ("func", 2): lambda name, argument: f"{name} {argument}",
}
_AS_OMML = {"msup": "sSup", "msub": "sSub", "msubsup": "sSubSup", "mfrac": "f"}


def formula_text(element: Any) -> str:
    """`UNREAD` for one that a line cannot hold, such as a matrix."""
    text = _linear(element, 0).translate(_INVISIBLE)
    return UNREAD if UNREAD in text else text


def local_name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _linear(element: Any, depth: int) -> str:
    if depth > _DEEPEST:
        return UNREAD
    tag = local_name(element)
    parts = [_linear(child, depth + 1) for child in element if not _SILENT.fullmatch(local_name(child))]
    if _ROW.fullmatch(tag):
        text = element.text or ""
        return (text if tag in ("t", "mtext") else text.strip()) + "".join(parts)
    if tag == "msqrt":
        return f"√{grouped(''.join(parts))}"
    if tag == "d":
        signs = {local_name(sign): "".join(sign.attrib.values()) for sign in element.iterfind("{*}dPr/*")}
        return signs.get("begChr", "(") + signs.get("sepChr", "|").join(parts) + signs.get("endChr", ")")
    is_binomial = element.get("linethickness") or any(
        "noBar" in kind.attrib.values() for kind in element.iterfind("{*}fPr/{*}type")
    )
    form = _FORMS.get((_AS_OMML.get(tag, tag), len(parts)))
    return form(*parts) if form and not is_binomial else UNREAD
