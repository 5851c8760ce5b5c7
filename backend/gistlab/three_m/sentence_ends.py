"""Tells from its tokens alone, without seeing the next, whether a summary has just ended a sentence."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

from gistlab.text.sentences import is_finished

_TAIL = 6  # tokens; fewer would take every "U.S." for the end of the one sentence that closes with it
_LONGEST = 200  # tokens; a sentence that runs on for longer is cut


class SentenceEnds:
    """A stop ends a sentence unless the sources go on after the same two tokens, as in "Dr." or "3.5"."""

    def __init__(self, sentences: Sequence[list[int]], text_of: Callable[[int], str]) -> None:
        self._tails = {tuple(sentence[-_TAIL:]) for sentence in sentences}
        self._inner = {pair for sentence in sentences for pair in pairwise(sentence[:-1])}
        self._is_stop = cache(lambda token: is_finished(text_of(token)))

    def closes(self, sentence: Sequence[int]) -> bool:
        """Whether the sentence ends with its last token so far."""
        return (
            tuple(sentence[-_TAIL:]) in self._tails
            or len(sentence) >= _LONGEST
            or (len(sentence) > 2 and self._is_stop(sentence[-1]) and tuple(sentence[-2:]) not in self._inner)
        )

    def places(self, tokens: Sequence[int]) -> list[int]:
        """Where the start token stands, and then each finished sentence's last token."""
        places = [0]
        for place in range(1, len(tokens)):
            if self.closes(tokens[places[-1] + 1 : place + 1]):
                places.append(place)
        return places
