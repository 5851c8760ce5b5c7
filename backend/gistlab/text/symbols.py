"""Text whose meaning lies in how it is set: raised, lowered, or in the Symbol font."""

import re

_NOTE_MARK = re.compile(r"[\[(]?[\d*∗†‡§¶][\d*∗†‡§¶,–\s-]*[\])]?|\[[\w ]+\]|,")
_WHOLE_NUMBER = re.compile(r"[-−–+]?\d+")
_ENDING = re.compile(r"st|nd|rd|th|[eè](?:re?|me)?s?|re|d[eo]|ste|[oaºª°]s?|TM|SM|\W+", re.IGNORECASE)
_NUMBER = r"(?<![\w.,$£€])(?<![^\W\d]-)(?:\d{1,3}|\d+\.\d+)"  # no year, price or "COVID-19"
_TEN = r"(?:(?<![\w.,])|(?<=\d[xX.])|(?<=\b[xX]))10"
_VARIABLE = r"(?<![^\W\d])(?<!['’])[^\W\d]"
_UNIT = r"(?<![^\W\d])(?:[kdcmnµμ]m|ft|mi|yd|sec|[Cc]hi|sin|cos)|[\d/] ?in|= ?[a-z]{2,3}"
_BASE = re.compile(rf"(?:(?<![\w.,])(?<![^\W\d]-)\d|{_TEN}|{_VARIABLE})$")
_SQUARED_OR_CUBED = re.compile(rf"(?:{_NUMBER}|{_UNIT}|\([^()=]*[+−*][^()=]*\))$")
_TERM = re.compile(rf"(?:{_NUMBER}|{_TEN}|(?=[a-z]){_VARIABLE})$")
_BEFORE_ISOTOPE = re.compile(r"(?:^|[\s(\[/-])$")
_REACH = 24  # characters of a base
_SPACED_MARK = re.compile(r" ([⁰¹²³⁴-⁹]+)(?![\w/⁄])")
_RAISED = str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

# Adobe's Symbol encoding, without the parts of tall brackets.
_SYMBOLS = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA1: "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
    0xF1: "⟩∫",
}
PRIVATE_SYMBOLS = {0xF000 + code: sign for at, row in _SYMBOLS.items() for code, sign in enumerate(row, at)}
_SYMBOL_FONT = PRIVATE_SYMBOLS | {code - 0xF000: sign for code, sign in PRIVATE_SYMBOLS.items()}


def in_font(text: str, font: str) -> str:
    """What the font shows. In Symbol, "m" is μ, and so is U+F06D, as Word also stores it."""
    return text.translate(_SYMBOL_FONT) if font.lower() in ("symbol", "symbolmt") else text


def superscript(before: str, raised: str) -> str:
    """Raised text after `before`: m² keeps its exponent, 21st its ending, and a note's mark goes."""
    mark, before = raised.strip(), before[-_REACH:]
    if _WHOLE_NUMBER.fullmatch(mark) and (
        not mark.isdigit() or _is_exponent(before, mark) or _BEFORE_ISOTOPE.search(before)
    ):
        return raised.translate(_RAISED)
    if _NOTE_MARK.fullmatch(mark):
        return raised.replace(mark, "")
    is_power = mark and _TERM.search(before) and not _ENDING.fullmatch(mark)
    return raised.replace(mark, power(mark)) if is_power else raised


def _is_exponent(before: str, number: str) -> bool:
    squared_or_cubed = number in ("2", "3", "²", "³") and _SQUARED_OR_CUBED.search(before)
    return bool(squared_or_cubed or _BASE.search(before))


def subscript(before: str, lowered: str) -> str:
    """CO2 is written so, but lowered digits must not run into a number."""
    return lowered.translate(_LOWERED) if re.fullmatch(r"[\d/⁄]", before[-1:]) else lowered


def power(exponent: str) -> str:
    if _WHOLE_NUMBER.fullmatch(exponent):
        return exponent.translate(_RAISED)
    return f"^{grouped(exponent)}" if exponent.strip("′″*∗°") else exponent


def grouped(term: str) -> str:
    """In brackets, unless it is one number or letter."""
    return term if re.fullmatch(r"[\d.]*|\w|\([^()]*\)", term) else f"({term})"


def without_spaced_marks(text: str) -> str:
    """A raised number that stands by itself is a note's mark, or an exponent that strayed from its base."""

    def settle(mark: re.Match[str]) -> str:
        return mark[1] * _is_exponent(text[max(0, mark.start() - _REACH) : mark.start()], mark[1])

    return _SPACED_MARK.sub(settle, text)
