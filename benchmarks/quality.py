"""ROUGE of each guidance on a dataset, and how far each moves the summary from the first one's."""

import argparse
import random

import numpy as np
from common import records, row

from gistlab.factorsum.options import Options
from gistlab.factorsum.summary import write_summary
from gistlab.settings import DEFAULT_MODEL
from gistlab.text.words import FUNCTION_WORDS, plain_words


def keywords(document):
    """A simulated user's three keywords: long words that the document uses three to ten times."""
    words = [word for word in plain_words(document) if word.isalpha() and len(word) > 5]
    choices = sorted(word for word in set(words) - FUNCTION_WORDS if 3 <= words.count(word) <= 10)
    return ", ".join(random.Random(0).sample(choices, min(3, len(choices)))) or words[0]


def summarize(record, guidance, arguments):
    (document,) = record.documents
    steering = {"guidance_text": keywords(document)} if guidance == "keywords" else {"guidance": guidance}
    options = Options(
        arguments.budget, model=arguments.model, advisor=arguments.advisor, paper=arguments.paper, **steering
    )
    return write_summary(document, options, record.references, record.summaries.get(arguments.advisor))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("budget", type=int)
    parser.add_argument(
        "guidances", nargs="*", default=["predicted"], help="`keywords` simulates a user's own"
    )
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--advisor")
    parser.add_argument("--paper", action="store_true")
    parser.add_argument("--limit", type=int)
    arguments = parser.parse_args()
    dataset, first = records(arguments.dataset, arguments.limit), None
    row(
        "Guidance",
        "R-1",
        "its standard error",
        "R-2",
        "R-Lsum",
        "Words",
        "% of sentences new",
        "% of summaries changed",
    )
    for guidance in arguments.guidances:
        summaries = [summarize(record, guidance, arguments) for record in dataset]
        places = [{sentence.source for sentence in summary.sentences} for summary in summaries]
        first = first or places
        new = np.array(
            [len(ours - theirs) / max(len(ours), 1) for ours, theirs in zip(places, first, strict=True)]
        )
        scores = 100 * np.array(
            [[score.f1 for score in vars(summary.rouge).values()] for summary in summaries]
        )
        rouge1, rouge2, lsum, _ = scores.mean(0)
        error = scores[:, 0].std(ddof=1) / len(scores) ** 0.5
        words = np.mean([summary.words for summary in summaries])
        row(
            guidance,
            rouge1,
            error,
            rouge2,
            lsum,
            round(words),
            round(100 * new.mean()),
            round(100 * (new > 0).mean()),
        )


if __name__ == "__main__":
    main()
