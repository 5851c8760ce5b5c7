"""How large an input may be. A dataset may have any size: the limits apply to each of its records."""

from collections.abc import Iterable, Sequence
from itertools import islice

from gistlab.errors import InputError, NoWordsError
from gistlab.text.words import UNSPACED, WORD, count_words

MAX_FILE_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_TAGS = 2_000_000
MAX_PAGES = 5_000
MAX_WORDS = 500_000
MAX_CHARACTERS = 5_000_000
MAX_WORD_CHARACTERS = 10_000
MAX_DOCUMENTS = 200  # in a cluster; together they may have MAX_WORDS
MAX_WORD_PAIRS = 10**9  # ROUGE-Lsum compares each word of a summary with each of its reference


def too_large_unpacked() -> InputError:
    return InputError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")


def has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)


def check_cluster(texts: Sequence[str]) -> None:
    """Refuse too many documents, or too long ones. Some may be empty, but not all."""
    if isinstance(texts, str) or not isinstance(texts, Sequence):
        raise InputError(f"The documents must be a list of strings, and not {type(texts).__name__}.")
    if len(texts) > MAX_DOCUMENTS:
        raise InputError(f"There are {len(texts):,} documents, and the limit is {MAX_DOCUMENTS}.")
    words = 0
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str) or has_words(text):
            check_document(text, f"Document {number}")
            if (words := words + count_words(text)) > MAX_WORDS:
                raise InputError(
                    f"Together the documents have more than {MAX_WORDS:,} words, which is the limit."
                )
    if not words:
        raise InputError("None of the documents has any words.")


def check_document(text: str, name: str = "The document") -> None:
    """Refuse a text that has no words or is too long. `name` is the subject of the message."""
    if not isinstance(text, str):
        raise InputError(f"{name} must be a string, and not {type(text).__name__}.")
    check_length(text, name)
    if not has_words(text):
        raise NoWordsError(f"{name} has no words.")
    runs = (text if text.isascii() else UNSPACED.sub(" ", text)).split()
    if (longest := max(map(len, runs), default=0)) > MAX_WORD_CHARACTERS:
        raise InputError(
            f"{name} has {longest:,} characters in a row with no space, "
            f"and the limit is {MAX_WORD_CHARACTERS:,}."
        )


def check_length(text: str, name: str = "it") -> None:
    """A reader calls this on a file's raw text too, so as to refuse before its slow work."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{name} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}.")
    if (words := len(text.split())) > MAX_WORDS:
        raise InputError(f"{name} has {words:,} words, and the limit is {MAX_WORDS:,}.")
    may_have_more = len(text) > MAX_WORDS and not text.isascii() and UNSPACED.search(text)
    if may_have_more and any(islice(WORD.finditer(text), MAX_WORDS, None)):
        raise InputError(f"{name} has more than the limit of {MAX_WORDS:,} words.")


def check_tags(parts: Iterable[bytes]) -> None:
    """Of HTML or XML. Each takes far more memory once it is parsed than it does in the file."""
    if sum(part.count(b"<") - part.count(b"</") for part in parts) > MAX_TAGS:
        raise InputError(f"it has more than the limit of {MAX_TAGS:,} tags.")
