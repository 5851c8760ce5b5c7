from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import DefaultTokenizer

import gistlab
from gistlab.metrics.batch import Batch
from gistlab.metrics.rouge import rouge_of_batch, tokenize

AUTHORITY = RougeScorer(["rouge1", "rouge2", "rougeLsum"], use_stemmer=True)
LATIN = st.characters(max_codepoint=0x24F) | st.characters(categories=["N", "P", "S", "Z"])
pieces = st.sampled_from(
    [*"abc", "the", "dies", "dying", "Cats", "cat's", "3.5%", "naïve", "İ", "x_y", "\n", "\n", "."]
)
texts = st.lists(pieces, max_size=40).map(" ".join) | st.text(LATIN, max_size=30)


def assert_equal(ours, theirs):
    for metric, score in theirs.items():
        assert astuple(getattr(ours, metric)) == pytest.approx(tuple(score), abs=1e-12)


@settings(max_examples=500)
@given(texts, texts)
def test_scores_equal_rouge_scores(summary, reference):
    assert_equal(gistlab.rouge(summary, reference), AUTHORITY.score(reference, summary))


@given(texts, st.lists(texts, min_size=1, max_size=3))
def test_of_several_references_each_metric_takes_its_best(summary, references):
    assert_equal(gistlab.rouge(summary, references), AUTHORITY.score_multi(references, summary))


def test_stems_equal_rouge_scores(article):
    text = f"{article} skies dying news innings proceed generously"
    assert list(tokenize(text)) == DefaultTokenizer(use_stemmer=True).tokenize(text)


def test_scores_equal_rouge_scores_on_prose(article, abstract):
    summary, reference = article[:3000].replace(". ", ".\n"), abstract.replace(". ", " (α, 北京).\n")
    assert_equal(gistlab.rouge(summary, reference), AUTHORITY.score(reference, summary))


@settings(max_examples=200)
@given(
    st.lists(texts | st.text(), min_size=1, max_size=4), st.lists(texts | st.text(), min_size=1, max_size=2)
)
def test_a_batch_scores_as_its_summaries_do_one_by_one(summaries, references):
    summaries.append("\n".join(summaries))  # so that lines are shared, and repeated
    alone = np.array([astuple(gistlab.rouge(summary, references)) for summary in summaries])
    assert rouge_of_batch(Batch(summaries), references) == pytest.approx(alone, abs=1e-12)


# The figures are those that `ROUGE-1.5.5.pl -n 2 -2 4 -u -m` prints.
@pytest.mark.parametrize(
    ("summary", "reference", "precision", "recall"),
    [
        # Of nine units each, they share police-the, police-gunman, the-gunman, police and the.
        ("police shot the gunman", "police killed the gunman", 0.55556, 0.55556),
        # Four words may lie between a pair, and five may not.
        ("a z", "a b c d e z", 1.0, 0.1),
        ("a z", "a b c d e f z", 0.5, 0.03846),
        # Pairs cross the ends of sentences.
        ("the cat sat\non the mat\nthe end", "the cat was on\nthe mat at the end", 0.71875, 0.60526),
        ("go go go go go go go go", "go go stop go", 0.15625, 0.55556),
        (
            "Costs rose 3.5% (to $12), the well-known firm said.",
            "The firm, well known, said costs rose by 3.5 percent.",
            0.44,
            0.44,
        ),
        ("Running dogs chased the rabbits", "A dog runs and chases a rabbit", 0.57143, 0.30769),
        # The last word is no unigram.
        ("one", "one two three", 0.0, 0.0),
    ],
)
def test_su4_equals_that_of_rouge_1_5_5(summary, reference, precision, recall):
    score = gistlab.rouge(summary, reference).rougeSU4
    assert (score.precision, score.recall) == pytest.approx((precision, recall), abs=5e-6)


def test_two_whole_books_are_refused():
    with pytest.raises(gistlab.GistlabError, match="limit"):
        gistlab.rouge("a " * 40_000, "a " * 40_000)
