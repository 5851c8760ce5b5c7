"""Which of a dataset's fields hold its texts, where several could."""

from collections.abc import Iterator, Mapping, Sequence

from gistlab.text.rows import is_missing
from gistlab.text.words import count_words

# The fields that may hold each part of a record, the likeliest first.
ID_FIELDS = ("id", "article_id")
SOURCE_FIELDS = ("document", "documents", "article_text", "article", "report", "text")
REFERENCE_FIELDS = ("references", "reference", "abstract_text", "abstract", "summary")

Fields = Mapping[str, object]

_LABEL_WORDS = 12  # of a file's name, an address or a title
_LONGER = 3  # times


class Choice:
    """A field that is passed over stays so for the whole file, and never fills another's blank."""

    def __init__(self, opening: Sequence[Fields]) -> None:
        self.passed_over: dict[str, str] = {}  # each with the field that is read in its place
        words = dict.fromkeys(SOURCE_FIELDS, 0)
        for fields in opening:
            for name in sources if len(sources := _filled(fields, SOURCE_FIELDS)) > 1 else ():
                words[name] = max(words[name], count_words(str(fields[name])[:2000]))
        longest = max(words, key=words.__getitem__)
        for name, most in words.items():
            if 0 < most <= _LABEL_WORDS and _LONGER * most < words[longest]:
                self.passed_over[name] = longest
        for fields in opening:
            self.meet(fields)

    def meet(self, fields: Fields) -> None:
        references = [name for name in REFERENCE_FIELDS if name in fields]
        if any(name.startswith("abstract") for name in references):
            references.sort(key="references".__eq__)  # They are then a paper's bibliography.
        for names in (_filled(fields, SOURCE_FIELDS), references):
            rivals = [name for name in names if name not in self.passed_over]
            for name in rivals[1:]:
                if name.rstrip("s") != rivals[0].rstrip(
                    "s"
                ):  # One record may have a text, and another several.
                    self.passed_over[name] = rivals[0]

    def read_from(self, fields: Fields, names: Sequence[str]) -> str:
        """Blank if the record has no such text."""
        return next((name for name in _filled(fields, names) if name not in self.passed_over), "")

    def notes(self, fields: Fields) -> Iterator[str]:
        for part, names in (("source", SOURCE_FIELDS), ("reference", REFERENCE_FIELDS)):
            used = self.read_from(fields, names)
            for name in _filled(fields, names):
                if name != used:
                    other = used or self.passed_over[name]
                    yield f'The {part} is read from "{other}", and not from "{name}".'


def _filled(fields: Fields, names: Sequence[str]) -> list[str]:
    return [name for name in names if name in fields and not is_missing(fields[name])]
