from dataclasses import astuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

import gistlab

AUTHORITY = RougeScorer(["rouge1", "rouge2", "rougeLsum"], use_stemmer=True)
pieces = st.sampled_from(
    [*"abc", "the", "dies", "dying", "Cats", "cat's", "3.5%", "naïve", "İ", "x_y", "\n", "\n", "."]
)
texts = st.lists(pieces, max_size=40).map(" ".join) | st.text(max_size=30)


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


def test_scores_equal_rouge_scores_on_prose(article, abstract):
    summary, reference = article[:3000].replace(". ", ".\n"), abstract.replace(". ", ".\n")
    assert_equal(gistlab.rouge(summary, reference), AUTHORITY.score(reference, summary))


@pytest.mark.parametrize(
    ("summary", "reference", "precision", "recall"),
    [
        # Of nine units each, they share police-the, police-gunman, the-gunman, police and the.
        ("police shot the gunman", "police killed the gunman", 5 / 9, 5 / 9),
        # Four words may lie between a pair, and five may not.
        ("a z", "a b c d e z", 2 / 2, 2 / 20),
        ("a z", "a b c d e f z", 1 / 2, 1 / 26),
    ],
)
def test_su4_counts_skip_bigrams_and_unigrams(summary, reference, precision, recall):
    score = gistlab.rouge(summary, reference).rougeSU4
    assert (score.precision, score.recall) == pytest.approx((precision, recall))
