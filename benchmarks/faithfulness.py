"""How many generated sentences bart-large-mnli judges entailed by their source span.

It judges every generated candidate, since any of them may be chosen at some budget or guidance.
"""

import argparse
import re

import torch
from common import records, row
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from gistlab.factorsum.analysis import Analysis, Reading, Wishes
from gistlab.factorsum.guidance import GUIDANCES
from gistlab.factorsum.options import DEFAULT_BUDGET, Options
from gistlab.factorsum.views import write_views

JUDGE = "facebook/bart-large-mnli"


def numbers(text):
    return set(re.findall(r"\.?\d+(?:[.,:]\d+)*", text))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--show", action="store_true", help="print the sentences that are not entailed")
    arguments = parser.parse_args()
    tokenizer, judge = (
        AutoTokenizer.from_pretrained(JUDGE),
        AutoModelForSequenceClassification.from_pretrained(JUDGE),
    )
    row(
        "Dataset",
        "Generated",
        "% entailed",
        "% contradicted",
        "With a new number",
        "% of a default summary's sentences",
    )
    for dataset in arguments.datasets:
        labels, new_numbers, chosen = [], 0, []
        for record in records(dataset, arguments.limit):
            reading = Reading(record.documents[0])
            *_, views = write_views(reading.source.document, Options())
            analysis = Analysis(reading, views)
            candidates = analysis.pool.candidates
            chosen += [
                candidates[c].generated
                for c in analysis.chooser(GUIDANCES["predicted"], Wishes())(DEFAULT_BUDGET)
            ]
            for candidate in (candidate for candidate in candidates if candidate.generated):
                span = reading.source.document.sentences[candidate.sentence].text
                with torch.no_grad():
                    logits = judge(**tokenizer(span, candidate.text, return_tensors="pt")).logits
                labels.append(judge.config.id2label[int(logits.argmax())])
                new_numbers += bool(numbers(candidate.text) - numbers(span))
                if arguments.show and labels[-1] != "entailment":
                    print(f"{labels[-1]}\n  {span}\n  {candidate.text}")
        shares = [100 * labels.count(label) / len(labels) for label in ("entailment", "contradiction")]
        row(dataset, len(labels), *shares, new_numbers, 100 * sum(chosen) / len(chosen))


if __name__ == "__main__":
    main()
