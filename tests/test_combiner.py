"""The combiner against Algorithm 1 written out plainly, and the promises that it makes."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from rouge_score.rouge_scorer import RougeScorer

from gistlab import summarize
from gistlab.factorsum.analysis import Analysis, Reading, Wishes
from gistlab.factorsum.curves import budget_grid, curves
from gistlab.factorsum.guidance import GUIDANCES, Guidance, Texts
from gistlab.factorsum.views import View
from gistlab.metrics.rouge import rouge

SCORER = RougeScorer(["rouge1", "rouge2"], use_stemmer=True)


@pytest.fixture(scope="module")
def reading(article):
    return Reading(article)


@pytest.fixture(scope="module")
def analysis(reading):
    return Analysis(reading)


def texts_of(analysis, guidance, budget, wishes=None):
    choose = analysis.chooser(GUIDANCES[guidance], wishes or Wishes())
    return [analysis.pool.candidates[c].text for c in choose(budget)]


def is_redundant(a, b):
    a, b = (re.findall(r"[^\W_]+", text.lower()) for text in (a, b))
    one, other = f" {' '.join(a)} ", f" {' '.join(b)} "
    return one in other or other in one or Levenshtein.distance(a[:30], b[:30]) / len(a[:30] + b[:30]) <= 0.4


def algorithm_1(sentences, guidance, budget, patience):
    def energy(summary):
        text = " ".join(summary)
        return (len(text.split()) / budget - 1) ** 2 - SCORER.score(" ".join(guidance), text)[
            "rouge1"
        ].fmeasure

    summary, best, misses = [], [], 0
    while misses <= patience and (
        left := [s for s in sentences if not any(is_redundant(s, t) for t in summary)]
    ):
        summary = [*summary, min(left, key=lambda sentence: energy([*summary, sentence]))]
        best, misses = (best, misses + 1) if energy(summary) > energy(best) else (summary, 0)

    def oracle(sentence):
        sums = [sum(score.fmeasure for score in SCORER.score(g, sentence).values()) for g in guidance]
        return sums.index(max(sums)) if sums else 0

    return sorted(best, key=oracle)


@pytest.mark.parametrize("budget", [40, 130])
@pytest.mark.parametrize("guided", [False, True])
def test_the_papers_method_is_algorithm_1(reading, budget, guided):
    sentences = [s.text for s in reading.source.document.sentences if s.text.isascii() and "(" not in s.text]
    written = [*sentences[:24], "Too short to keep.", "In short, " + sentences[3].lower()]
    views = [View(list(range(60)), " ".join(written[i::4])) for i in range(4)]
    guidance = sentences[-6:] if guided else []
    wishes = Wishes(Texts(advisor=" ".join(guidance)))
    ours = texts_of(Analysis(reading, views, paper=True), "advisor" if guided else "none", budget, wishes)
    candidates = [s for i in range(4) for s in written[i::4] if len(s.split()) > 5]
    assert ours == algorithm_1(candidates, guidance, budget, patience=4)


@given(st.integers(1, 1200), st.sampled_from(["predicted", "consensus", "none", "lead"]))
def test_the_budget_is_a_ceiling_that_is_nearly_reached(analysis, budget, guidance):
    words = sum(len(text.split()) for text in texts_of(analysis, guidance, budget))
    assert budget - 20 <= words <= budget


@given(st.integers(20, 600))
def test_a_summary_follows_the_source_repeats_nothing_and_leans_on_nothing_absent(analysis, budget):
    chosen = [analysis.pool.candidates[c] for c in analysis.chooser(GUIDANCES["predicted"], Wishes())(budget)]
    places = [candidate.sentence for candidate in chosen]
    assert places == sorted(set(places))
    assert all(candidate.sentence - 1 in places for candidate in chosen if candidate.leans)
    assert not any(is_redundant(a.text, b.text) for i, a in enumerate(chosen) for b in chosen[:i])


@given(st.integers(0, 120), st.sets(st.integers(0, 120), max_size=40))
def test_a_pinned_sentence_is_in_and_banned_ones_are_out(reading, analysis, pinned, banned):
    wishes = Wishes(pinned=(reading.quoted[pinned],), banned=frozenset(banned - {pinned}))
    chosen = texts_of(analysis, "predicted", 200, wishes)
    assert reading.quoted[pinned].text in chosen
    assert not {reading.quoted[i].text for i in wishes.banned} & set(chosen)


def test_the_reference_changes_no_line_but_its_own(analysis, abstract):
    budgets = budget_grid(3000, 200)
    blind, scored = (curves(analysis, Wishes(Texts("noise", "Sleep.", r)), budgets) for r in (None, abstract))
    assert scored.keys() - blind.keys() == {"reference"}
    for name, points in blind.items():
        assert [point.chosen for point in points] == [point.chosen for point in scored[name]]


def test_a_curves_points_are_the_summaries_of_single_budgets_with_their_rouge(reading, analysis, abstract):
    budgets = budget_grid(3000, 205)
    for budget, point in zip(
        budgets, curves(analysis, Wishes(Texts(reference=abstract)), budgets)["lead"], strict=True
    ):
        alone = texts_of(analysis, "lead", budget)
        assert [analysis.pool.candidates[c].text for c in point.chosen] == alone
        scores = rouge("\n".join(alone), abstract)
        assert (point.rouge1, point.rouge2) == (scores.rouge1.f1, scores.rouge2.f1)


MARSH = "The marsh took 40 hectares of pasture, which had flooded for years."
SOURCE = f"{MARSH} The village kept its road and its church."


@pytest.mark.parametrize(
    ("written", "expected", "generated"),
    [
        ("The marsh took 40 hectares of pasture.", "The marsh took 40 hectares of pasture.", True),
        ("The marsh took 400 hectares of pasture.", MARSH, False),
        ("The marsh took 40 hectares of pasture, which had", MARSH, False),
        ("the village kept its road and its church.", "The village kept its road and its church.", False),
    ],
)
def test_a_written_sentence_is_a_candidate_only_if_finished_and_supported(written, expected, generated):
    (candidate,) = Analysis(Reading(SOURCE), [View([0, 1], written)]).from_views
    assert (candidate.text, candidate.generated) == (expected, generated)


def test_what_the_views_repeat_enters_the_summary(reading, analysis):
    before = texts_of(analysis, "predicted", 200)
    near_miss = next(text for text in texts_of(analysis, "predicted", 300) if text not in before)
    views = [View(list(range(i, len(reading.quoted), 5)), near_miss) for i in range(5)]
    assert near_miss in texts_of(Analysis(reading, views), "predicted", 200)


def test_a_new_guidance_is_one_entry_and_discloses_the_reference_if_it_reads_it(
    analysis, article, abstract, monkeypatch
):
    ending = Guidance("Ending", "", reads="reference", steer=lambda source, read, budget: read[-300:])
    monkeypatch.setitem(GUIDANCES, "ending", ending)
    summary = summarize(article, guidance="ending", reference=abstract, model="none")
    assert summary.settings.uses_reference and summary.summary != summarize(article, model="none").summary
    assert "ending" in curves(analysis, Wishes(Texts(reference=abstract)), [100])
    assert "ending" not in curves(analysis, Wishes(), [100])


def test_forgetting_drafts_to_save_memory_changes_no_summary(analysis, monkeypatch):
    kept = curves(analysis, Wishes(), [60, 200, 1500])
    monkeypatch.setattr("gistlab.factorsum.combiner._DRAFT_BYTES", 0)
    assert curves(analysis, Wishes(), [60, 200, 1500]) == kept
