"""From sentences, in their own order or a ranker's, to a summary within a budget."""

from collections.abc import Callable, Sequence
from itertools import accumulate

from gistlab.baselines.rankers import Ranker
from gistlab.text.words import count_words

_FEWEST_WORDS = 6  # what is shorter would only pad the end of a budget


def opening(sentences: Sequence[str], budget: int) -> str:
    """The first sentences that fit. If none does, the first words."""
    fitting = sum(words <= budget for words in accumulate(map(count_words, sentences[:budget])))
    return "\n".join(sentences[:fitting]) or " ".join(" ".join(sentences[:1]).split()[:budget])


def best_that_fit(sentences: Sequence[str], ranker: Ranker) -> Callable[[int], str]:
    """Ranks once, for any budget. A sentence that does not fit is passed over, and so is a repeated one."""
    sentences = list(dict.fromkeys(sentences))
    order, lengths = ranker(sentences) if sentences else [], [count_words(text) for text in sentences]
    order = [i for i in order if lengths[i] >= _FEWEST_WORDS] or order

    def summary(budget: int) -> str:
        chosen, left = [], budget
        for i in order:
            if lengths[i] <= left:
                chosen.append(i)
                left -= lengths[i]
        return "\n".join(sentences[i] for i in sorted(chosen)) or opening(
            [sentences[i] for i in order], budget
        )

    return summary
