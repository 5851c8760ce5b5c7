"""LexRank and TextRank against sumy's: the same sentences, the same filling of the budget, and CPU time."""

import argparse
import time
from functools import partial

import numpy as np
from common import difference, heading, records, row
from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.nlp.stemmers import Stemmer
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.summarizers.text_rank import TextRankSummarizer
from sumy.utils import get_stop_words

from gistlab.baselines.budget import best_that_fit
from gistlab.baselines.rankers import lexrank, textrank
from gistlab.metrics.batch import Batch
from gistlab.metrics.rouge import rouge_of_batch
from gistlab.systems.subject import Subject
from gistlab.text.ngrams import word_key
from gistlab.text.stems import stem
from gistlab.text.words import plain_words


class Words:
    """In place of NLTK's tokenizer, which needs a download and would slow sumy down."""

    @staticmethod
    def to_words(sentence):
        return [word for word in plain_words(sentence) if word.isalpha()]


def by_sumy(kind, sentences):
    """With the stemmer and stop words that its own command uses."""
    summarizer, order = kind(Stemmer("english")), []
    summarizer.stop_words = get_stop_words("english")
    document = ObjectDocumentModel([Paragraph([Sentence(text, Words) for text in sentences])])
    summarizer(document, lambda best_first: order.extend(info.order for info in best_first) or best_first)
    return order


PAIRS = {
    "LexRank": (lexrank, partial(by_sumy, LexRankSummarizer)),
    "TextRank": (textrank, partial(by_sumy, TextRankSummarizer)),
}


def measure(ranker, subjects, budget):
    """ROUGE-1 and ROUGE-2 of each, and the seconds for all."""
    start = time.process_time()
    summaries = [best_that_fit(subject.sentences, ranker)(budget) for subject in subjects]
    seconds = time.process_time() - start
    scores = [
        rouge_of_batch(Batch([summary]), subject.references)[0, :2, 2]
        for summary, subject in zip(summaries, subjects, strict=True)
    ]
    return 100 * np.array(scores), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("budget", type=int)
    parser.add_argument("--limit", type=int)
    given = parser.parse_args()
    subjects = [Subject(r.documents, r.references) for r in records(given.dataset, given.limit)]
    assert all(subject.sentences for subject in subjects) and stem("loaded")  # neither is timed
    heading(
        f"{len(subjects)} documents",
        "gistlab R-1 / R-2",
        "sumy",
        "Difference, 95%",
        "Seconds",
        "sumy's",
        "Times",
    )
    for name, rankers in PAIRS.items():
        stem.cache_clear()
        word_key.cache_clear()
        (ours, seconds), (theirs, their_seconds) = (measure(r, subjects, given.budget) for r in rankers)
        row(
            name,
            *(" / ".join(f"{mean:.2f}" for mean in scores.mean(0)) for scores in (ours, theirs)),
            " / ".join(map(difference, ours.T, theirs.T)),
            seconds,
            their_seconds,
            their_seconds / seconds,
        )


if __name__ == "__main__":
    main()
