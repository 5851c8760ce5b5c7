"""The support rule for 3M alone: what each sentence that the model writes may stand in the summary as."""

from collections.abc import Sequence

import numpy as np

from gistlab.factorsum.candidates import Candidate, checked
from gistlab.metrics.support import nearest
from gistlab.text.ngrams import Ngrams
from gistlab.text.words import count_words
from gistlab.three_m.layout import Layout
from gistlab.three_m.reading import ClusterReading

_NEAR_BUDGET = 10  # words
_OTHERS_SHARE = 0.5  # the most words from the other documents, for each of the main one's


class Editor:
    def __init__(self, reading: ClusterReading, main: int, layout: Layout, budget: int) -> None:
        self.reading, self.main, self.layout, self.left = reading, main, layout, budget
        self.chosen: list[Candidate] = []
        self.known = list(dict.fromkeys([*layout.read, *layout.scored]))
        self._ngrams = Ngrams.of([reading.cluster.source.sentences[i] for i in self.known])
        offered = set(reading.offered(main))
        self.unused = np.array([i for i in self.known if i in offered], np.intp)

    @property
    def finished(self) -> bool:
        """Whether the budget is near, or the sources have nothing new that fits."""
        return (bool(self.chosen) and self.left < _NEAR_BUDGET) or not self.open()

    def origin(self, text: str) -> int:
        """The source sentence that is nearest to the text."""
        return self.known[nearest(Ngrams.of([text]), self._ngrams)[0]]

    def accept(self, text: str, mmr: Sequence[float]) -> Candidate:
        """The text if its source sentence supports it, or else that sentence.

        One that cannot stand here, being empty or a repeat, gives way to the next that can:
        of those that were read word by word, or else the minor sentence with the highest `mmr`.
        """
        cluster, open_ = self.reading.cluster, self.open()
        sentence = self.origin(text)
        if text and sentence in open_:
            candidate = checked(cluster.source, text, cluster.quoted[sentence])
        else:
            scores = dict(zip(self.layout.scored, mmr, strict=True)) | dict.fromkeys(self.layout.read, np.inf)
            candidate = cluster.quoted[max(open_, key=lambda i: (scores[i], self._is_own(i), -i))]
        if count_words(candidate.text) > self.left:  # the rule lets a model add an "also"
            candidate = cluster.quoted[candidate.sentence]
        self.chosen.append(candidate)
        self.left -= count_words(candidate.text)
        repeats = [self.reading.pool.redundant(candidate.sentence, i) for i in self.unused.tolist()]
        self.unused = self.unused[~np.array(repeats, bool)]
        return candidate

    def _is_own(self, sentence: int) -> bool:
        return bool(self.reading.cluster.owner[sentence] == self.main)

    def open(self) -> list[int]:
        """The sentences that may come next."""
        cluster, quoted = self.reading.cluster, {c.sentence for c in self.chosen if not c.generated}
        room = sum(
            count_words(c.text) * (_OTHERS_SHARE if self._is_own(c.sentence) else -1) for c in self.chosen
        )
        return [
            i
            for i in self.unused[cluster.words[self.unused] <= self.left].tolist()
            if (not cluster.quoted[i].leans or i - 1 in quoted)
            and (self._is_own(i) or cluster.words[i] <= room or len(self.layout.passages) > 1)
        ]
