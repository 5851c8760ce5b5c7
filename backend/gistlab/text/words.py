"""Words as a word processor counts them, and the stemmed terms by which texts are compared."""

import re
import unicodedata

import regex

from gistlab.text.stems import stem

# Scripts that put no space between words. A Chinese or Japanese character counts as a word. In Thai and
# its neighbours a consonant with its vowels does, which like such a character is about half a word.
IDEOGRAPHS = "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
_UNSPACED = f"{IDEOGRAPHS}\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"
_UNIT = rf"[เ-ไເ-ໄ]?(?=\p{{L}})[{_UNSPACED}][\p{{M}}ะาำๅะາຳະ]*"
UNSPACED = re.compile(f"[{_UNSPACED}]")
WORD = regex.compile(rf"\p{{P}}*{_UNIT}\p{{P}}*|(?:(?!{_UNIT})\S)+")

_ASCII_WORD = re.compile("[a-z0-9]+")
_LETTERS_AND_DIGITS = re.compile(r"[^\W_]+")
_NOT_EUROPEAN = re.compile("[İ\u0300-\u036f\u0483-\u1dff\u2e80-\U0010ffff]")
_PLAIN_WORD = regex.compile(
    rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]][[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]*|{_UNIT}|\p{{N}}+", regex.V1
)
_NOT_LETTERS = regex.compile(r"[^\p{L}\p{M}]+")
_LATIN = regex.compile(r"[\p{Latin}\p{Common}\p{Inherited}]+")

FUNCTION_WORDS = frozenset(
    """a about after also an and any are as at be been before being between both but by can did do does
    during each for from had has have he her here his how however i if in into is it its of on one or other
    our s she so some such than that the their them then there these they this those through thus to was we
    were what when where which while who will with within you""".split()  # noqa: SIM905
)


def count_words(text: str) -> int:
    """The number of runs of characters between spaces; in a script without spaces, of characters."""
    return len(text.split() if text.isascii() or not UNSPACED.search(text) else WORD.findall(text))


def word_scale(text: str) -> int:
    """How many of its counted words say as much as an English one."""
    return 2 if UNSPACED.search(text) else 1


def count_letters(text: str) -> int:
    """With the vowel signs of scripts such as Hindi's, which Python does not take for letters."""
    return sum(map(str.isalpha, text)) if text.isascii() else len(_NOT_LETTERS.sub("", text))


def plain_words(text: str) -> list[str]:
    """Lower-cased runs of letters and digits, in any script."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    if not _NOT_EUROPEAN.search(text):  # the same words, found several times faster
        return _LETTERS_AND_DIGITS.findall(text.lower())
    return _PLAIN_WORD.findall(unicodedata.normalize("NFC", text.lower()))


def terms(text: str) -> list[str]:
    """The stems of the plain words. On English text these are ROUGE's tokens."""
    return [stem(word) for word in plain_words(text)]


def content_terms(text: str) -> frozenset[str]:
    """The stems of the words other than "of", "the" and their like."""
    return frozenset(stem(word) for word in plain_words(text) if word not in FUNCTION_WORDS)


def in_other_script(text: str) -> bool:
    """Whether over a fifth of its letters are not Latin ones, which no English text's symbols come to."""
    letters = "" if text.isascii() else _NOT_LETTERS.sub("", text)
    return 5 * len(_LATIN.sub("", letters)) > len(letters)


def is_english(text: str) -> bool:
    """By its script and its share of words such as "the". A few words in Latin letters pass for English."""
    step = max(len(text) // 20, 1000)
    sample = " ".join(text[start : start + 1000] for start in range(0, len(text), step))
    words = [word for word in plain_words(sample) if len(word) > 1 and word.isalpha()]
    common = [word for word in words if word in FUNCTION_WORDS]
    # Dutch and Danish share "in", "is" and "for" with English, but not these.
    telling = sum(word in ("the", "and", "that", "with", "you") for word in common)
    return (
        (len(words) <= 40 or len(common) > 0.1 * len(words))
        and (len(words) <= 100 or telling > 0.01 * len(words))
        and not in_other_script(sample)
    )
