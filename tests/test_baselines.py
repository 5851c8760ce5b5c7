from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistlab.baselines.budget import best_that_fit, opening
from gistlab.baselines.rankers import lexrank, mmr, textrank
from gistlab.errors import InputError
from gistlab.text.words import count_words

RANKERS = [lexrank, textrank, mmr]
SENTENCES = [
    "Penguins waddle.",
    "Ferries cross harbours.",
    "Storms delay ferries, and fires close schools.",
    "Storms flood roads.",
    "Fires spread quickly.",
]
words = st.sampled_from(["ferry", "fire", "the", "of", "storm", "road", "…", "7", "naïve"])
sentences = st.lists(st.lists(words, min_size=1, max_size=12).map(" ".join), min_size=1, max_size=10)


@pytest.mark.parametrize("ranker", RANKERS)
def test_the_sentence_that_joins_the_others_ranks_first(ranker):
    assert ranker(SENTENCES)[0] == 2


@pytest.mark.parametrize("ranker", [lexrank, textrank])
def test_a_link_from_a_sentence_with_few_links_is_worth_more(ranker):
    """A star's centre has three links and a clique's members four, but its PageRank is 1.92 to their 1."""
    star, clique = [(0, 1), (0, 2), (0, 3)], list(combinations(range(4, 9), 2))
    texts = [" ".join(f"w{a}x{b}" for a, b in star + clique if node in (a, b)) for node in range(9)]
    assert ranker(texts) == [0, 4, 5, 6, 7, 8, 1, 2, 3]


def test_mmr_puts_off_a_sentence_that_repeats_a_chosen_one():
    order = mmr([*SENTENCES, "Fires close schools, and storms delay ferries."])
    assert order[0] in (2, 5) and order[1] not in (2, 5)


@given(sentences, st.integers(1, 40), st.sampled_from(RANKERS))
def test_a_summary_is_never_empty_nor_over_its_budget(texts, budget, ranker):
    assert sorted(ranker(texts)) == list(range(len(texts)))
    assert 0 < count_words(best_that_fit(texts, ranker)(budget)) <= budget
    assert 0 < count_words(opening(texts, budget)) <= budget


def test_the_lead_is_whole_sentences_if_any_fits():
    assert opening(SENTENCES, 9) == "Penguins waddle.\nFerries cross harbours."
    assert opening(SENTENCES, 1) == "Penguins"


def test_too_many_sentences_are_refused():
    with pytest.raises(InputError, match="10,001 sentences"):
        textrank(["One more."] * 10_001)
