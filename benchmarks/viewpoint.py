"""With each substantial document as the main one: is the summary nearest to it, faithful, and cased?

Nearness is scikit-learn's TF-IDF cosine, which gistlab does not use in choosing sentences.
"""

import re
from collections import Counter
from dataclasses import replace

from clusters import ALONE, BLEND, arguments, reading_of, written
from common import records, row
from sklearn.feature_extraction.text import TfidfVectorizer

from gistlab.three_m.main_document import eligible
from gistlab.three_m.options import DEFAULT_BUDGET
from gistlab.three_m.summary import compose

SUBSTANTIAL = 150  # words


def main():
    given = arguments(__doc__).parse_args()
    methods = {"Blend": BLEND} if given.model == "none" else {"Blend": BLEND, "3M alone": ALONE}
    counts = {name: Counter() for name in methods}
    for record in records(given.dataset, given.limit):
        reading, tfidf = reading_of(record.documents), TfidfVectorizer(stop_words="english")
        documents, choices = tfidf.fit_transform(record.documents), eligible(reading.cluster)
        spelled = set(re.findall(r"\w+", " ".join(record.documents)))
        for document in (
            d for d in choices if len(choices) > 1 and len(record.documents[d].split()) >= SUBSTANTIAL
        ):
            writing = written(record, document, replace(BLEND, model=given.model))
            for name, options in methods.items():
                chosen = compose(reading, document, writing, options, DEFAULT_BUDGET)
                text = " ".join(candidate.text for candidate in chosen)
                inner = [word for candidate in chosen for word in re.findall(r"\w+", candidate.text)[1:]]
                counts[name].update(
                    summaries=1,
                    nearest=int((documents @ tfidf.transform([text]).T).toarray().argmax() == document),
                    sentences=len(chosen),
                    generated=sum(candidate.generated for candidate in chosen),
                    from_minors=sum(int(reading.cluster.owner[c.sentence] != document) for c in chosen),
                    replaced=sum(s.replaced for s in writing.sentences) * (options is ALONE),
                    respelled=sum(word not in spelled for word in inner),
                )
    row(
        "Method",
        "Summaries",
        "Nearest to the main",
        "Sentences",
        "From minors",
        "Generated",
        "Gave way",
        "Words not as in the sources",
    )
    for name, count in counts.items():
        rest = (count[key] for key in ("sentences", "from_minors", "generated", "replaced", "respelled"))
        row(name, count["summaries"], f"{count['nearest'] / count['summaries']:.1%}", *rest)


if __name__ == "__main__":
    main()
