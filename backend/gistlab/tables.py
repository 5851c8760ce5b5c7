"""Figures and tables as LaTeX, Markdown, HTML and CSV. In each, what people wrote stays text."""

import html
import re
from collections.abc import Sequence

import pandas as pd

Table = list[list[str]]  # The header comes first.

_FORMULA = re.compile(r"'*\s*[=+\-@]")  # what a spreadsheet would run
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # After a line's end, either would be an argument.
        "*": "{*}",
        "−": "$-$",
        "–": "--",
        "†": r"\dag{}",
    }
)


def figure(value: float, decimals: int = 2, signed: bool = False) -> str:
    return "–" if pd.isna(value) else f"{value:{'+' * signed}z.{decimals}f}".replace("-", "−")


def interval(value: float, low: float, high: float, signed: bool = False) -> str:
    limits = "" if pd.isna(low) else f" [{figure(low, 2, signed)}, {figure(high, 2, signed)}]"
    return figure(value, 2, signed) + limits


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else figure(p, 3)


def as_latex(table: Table, notes: Sequence[str]) -> str:
    """The notes make the caption."""

    def escaped(text: str) -> str:
        return " ".join(text.split()).translate(_LATEX)

    header, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in table)
    body = "\n".join([r"\toprule", header, r"\midrule", *rows, r"\bottomrule"])
    return (
        "% Needs \\usepackage{booktabs}.\n\\begin{table*}\n\\centering\\footnotesize\n"
        f"\\begin{{tabular}}{{l{'r' * (len(table[0]) - 1)}}}\n{body}\n\\end{{tabular}}\n"
        f"\\caption{{{escaped(' '.join(notes))}}}\n\\end{{table*}}\n"
    )


def as_markdown(table: Table, notes: Sequence[str]) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_<>|&$~!(]|:(?=/)", r"\\\g<0>", " ".join(text.split()))

    header, *rows = ([escaped(cell) for cell in row] for row in table)
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
    return "\n".join([*lines, "", escaped(" ".join(notes)), ""])


def as_html(table: Table, name: str) -> str:
    """A named region that scrolls by keyboard, with each interval in small type."""

    def row(cells: list[str], tag: str) -> str:
        first, *rest = map(html.escape, cells)
        figures = (re.sub(r"\[[^][]*\]$", r"<small>\g<0></small>", cell) for cell in rest)
        return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in (first, *figures))}</tr>"

    body = "".join(row(cells, "td") for cells in table[1:])
    markup = f"<table><thead>{row(table[0], 'th')}</thead><tbody>{body}</tbody></table>"
    return f'<div class="results" role="region" tabindex="0" aria-label="{html.escape(name)}">{markup}</div>'


def as_csv(frame: pd.DataFrame, float_format: str | None = None) -> str:
    """To be written as UTF-8 bytes. Beyond ASCII, it starts with the mark that tells Excel so."""
    text = neutralised(frame).to_csv(index=False, float_format=float_format, lineterminator="\r\n")
    return text if text.isascii() else "\ufeff" + text


def neutralised(frame: pd.DataFrame) -> pd.DataFrame:
    """With an apostrophe before any text that looks like a formula."""
    safe = frame.copy()
    for name, column in frame.select_dtypes(exclude=["number", "bool"]).items():
        formulas = [cell for cell in column.unique() if isinstance(cell, str) and _FORMULA.match(cell)]
        if formulas:
            safe[name] = column.map({cell: f"'{cell}" for cell in formulas}).fillna(column)
    return safe


def as_typed(cell: str) -> str:
    """Without the apostrophe that `neutralised` added."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
