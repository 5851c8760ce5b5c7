import numpy as np
import pytest
from scipy import stats

from gistlab.experiments.plan import Cell, Plan
from gistlab.experiments.statistics import Means, comparisons
from gistlab.experiments.store import Outcome, Run
from gistlab.metrics.batch import Batch
from gistlab.metrics.traits import TRAITS, traits_of_batch
from gistlab.text.document import parse_document


def made_run(folder, systems, documents=40):
    """Each system has its lengths and an edge. A score is a tenth of the length, plus that edge and noise."""
    rng = np.random.default_rng(0)
    cells = [(name, length, edge) for name, (lengths, edge) in systems.items() for length in lengths]
    plan = Plan(
        name="made", path="", sheet=False, records=documents, summaries=(), measures=("words", "rouge1"),
        cells=[Cell(system=name, budget=length) for name, length, _ in cells], default_budget=False,
        defaults={}, axis="budget", notes=(), sources={},
    )  # fmt: skip
    run = Run.create(folder, plan)
    with run.appending(0) as append:
        for number, ease in enumerate(rng.normal(20, 8, documents)):
            values = [[length, ease + length / 10 + edge + rng.normal(0, 0.5)] for _, length, edge in cells]
            append(Outcome(number=number, id=str(number), values=values))
    return Run(folder)


def test_intervals_and_p_values_equal_scipys_with_missing_values_left_out():
    values = np.random.default_rng(1).normal(0.5, 2, (12, 3))
    values[[2, 5], 1] = np.nan
    ours, theirs = Means.of(values), stats.ttest_1samp(values, 0, nan_policy="omit")
    assert np.array([ours.low, ours.high]) == pytest.approx(np.array(theirs.confidence_interval()))
    assert ours.p == pytest.approx(theirs.pvalue)


def test_intervals_hold_the_true_mean_95_times_in_100_on_skewed_scores():
    means = Means.of(np.random.default_rng(2).gamma(4, 5, (30, 4000)))  # like ROUGE-2, with a mean of 20
    assert 0.93 < ((means.low < 20) & (means.high > 20)).mean() < 0.96


def test_one_document_gives_no_interval_and_equal_systems_no_difference():
    assert np.isnan(Means.of(np.ones((1, 1))).low[0])
    assert Means.of(np.zeros((5, 1))).p[0] == 1


def test_length_alone_wins_nothing_and_a_real_edge_is_found(tmp_path):
    systems = {"base": ([100, 200], 0), "longer": ([180], 0), "better": ([120], 1), "far": ([300], 0)}
    run = made_run(tmp_path, systems)
    table = comparisons(run).set_index("system")
    assert table.loc["longer", "against_words"] == pytest.approx(180)
    assert (
        table.loc["longer", "low"] < 0 < table.loc["longer", "high"] and table.loc["longer", "p_holm"] > 0.05
    )
    assert table.loc["better", "low"] < 1 < table.loc["better", "high"]
    assert table.loc["better", "p_holm"] == pytest.approx(2 * table.loc["better", "p"], abs=0)
    assert table.loc["better", "p_holm"] < 0.001
    assert table.loc["far", "documents"] == 0 and np.isnan(table.loc["far", "p"])

    turned = comparisons(run, "better").set_index("system")
    assert turned.loc["base", "difference"] == pytest.approx(-table.loc["better", "difference"])


def test_an_empty_summary_leaves_its_document_in_the_other_comparisons(tmp_path):
    cells = [Cell(system=name, budget=budget) for name in ("base", "other") for budget in (1, 100)]
    plan = made_run(tmp_path, {"base": ([1], 0)}).plan.model_copy(update={"cells": tuple(cells)})
    run = Run.create(tmp_path, plan.model_copy(update={"measures": ("words", "support")}))
    with run.appending(0) as append:
        for number in range(5):
            values = [[0, None], [100, 50], [0, None], [100, 60 + number]]
            append(Outcome(number=number, id=str(number), values=values))
    table = comparisons(Run(tmp_path), measures=["support"])
    assert list(table["documents"]) == [0, 5] and table["difference"][1] == pytest.approx(12)


def test_the_measures_that_need_no_reference():
    first, last = "The ferry caught fire near the harbour.", "Twelve people were hurt, and the crew were not."
    invented = "Twenty people were hurt."
    summaries = [first, last, f"{first}\n{first}", f"{first}\n{invented}", ""]
    rows = traits_of_batch(Batch(summaries), [parse_document(f"{first} {last}")])
    support, novel1, novel2, repetition, position = (rows[:, TRAITS.index(name)] for name in TRAITS)
    assert support[:4] == pytest.approx([1, 1, 1, 0.5])
    assert novel1[:4] == pytest.approx([0, 0, 0, 1 / 11]) and novel2[3] == pytest.approx(1 / 9)
    assert repetition[:4] == pytest.approx([0, 0, 5 / 12, 0])
    assert position[:4] == pytest.approx([0.25, 0.75, 0.25, 0.5])
    assert np.isnan(rows[4]).all()
