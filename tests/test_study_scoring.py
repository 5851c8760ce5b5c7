import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from studies import SYSTEMS, finish, guessing, join, made_study

import gistlab
from gistlab.errors import InputError
from gistlab.metrics.significance import holm
from gistlab.study.answers import read_answers
from gistlab.study.database import IN_MEMORY
from gistlab.study.export import export
from gistlab.study.planner import Population, power
from gistlab.study.reliability import reliability, votes
from gistlab.study.results import Results
from gistlab.study.store import Store

CLEAN = "item1,item2,item3,best,worst\na,b,c,a,c\nb,c,a,b,b\nc,a,b,,\na,c,b,a,b\n"


def results_of(definition, *judges, **more):
    store = Store(IN_MEMORY)
    study = store.create(definition, "open")
    for number, judge in enumerate(judges):
        finish(join(store, study, str(number)), *filter(None, [judge]), **more)
    return Results(store.archive(study.id))


def scored(folder, text, encoding="utf-8"):
    (folder / "answers.csv").write_bytes(text.encode(encoding))
    return gistlab.score_best_worst(folder / "answers.csv")


def test_ruddits_6000_published_scores_are_reproduced(data):
    published = pd.read_csv(data / "bws/ruddit_published_scores.csv", index_col=0).iloc[:, 0]
    scores = gistlab.score_best_worst(data / "bws/ruddit.csv.gz").scores
    found = {s.item: round(s.score, 3) for s in scores if s.item != "gold_comment"}  # its attention check
    assert len(published) == 6000 and found == published.to_dict()
    assert all(s.low <= s.score <= s.high and s.low < s.high for s in scores)


def test_reprohums_15_published_scores_are_reproduced(data):
    published = {
        "grammaticality": [9.17, 17.08, -19.58, -9.58, 2.92],
        "coherence": [-0.42, 25.42, -15.00, -10.42, 0.42],
        "repetition": [-1.67, 43.75, -25.83, -14.58, -1.67],
    }
    scores = gistlab.score_best_worst(data / "bws/reprohum_d2t.csv").scores
    assert {(s.criterion, s.item): round(100 * s.score, 2) for s in scores} == {
        (criterion, f"sys{n}"): score for criterion, row in published.items() for n, score in enumerate(row)
    }


@pytest.mark.parametrize("taste", [0.0, 0.3, 1.0])
def test_equal_systems_differ_in_at_most_5_percent_of_simulated_studies(taste):
    assert power(Population(0, taste=taste), 5, 20, studies=400) <= 0.05


def test_a_real_gap_is_found_and_more_often_in_a_larger_study():
    assert power(Population(1.0), 5, 20) >= 0.8
    assert power(Population(0.4), 5, 20) < 0.8 <= power(Population(0.4), 20, 80, studies=30)


def test_intervals_cover_the_true_score_at_least_95_times_in_100():
    chance, population = np.random.default_rng(1), Population(0.6)
    studies = (population.simulate(5, 20, chance) for _ in range(300))
    limits = np.array([judged.ratios(groups).intervals() for judged, groups in studies])
    truth = population.simulate(500, 500, chance)[0]
    score = truth.votes[truth.shown == 0].mean()
    assert np.mean((limits[:, 0, 0] <= score) & (score <= limits[:, 1, 0])) >= 0.95


@pytest.mark.parametrize(("rows", "significant"), [(1, False), (5, False), (7, True)])
def test_unanimous_answers_are_significant_only_when_a_sign_test_would_be(rows, significant):
    result = gistlab.score_best_worst([{"item1": "a", "item2": "b", "best": "a", "worst": "b"}] * rows)
    assert result.comparisons[0].significant == significant and result.scores[0].low < 1


def test_the_closed_form_gives_the_spread_of_resampling_volunteers_and_documents():
    chance = np.random.default_rng(0)
    judged, (who, what) = Population(0.4, systems=6, taste=0.6).simulate(40, 60, chance)
    net, shown = judged.tally(judged.best) - judged.tally(judged.worst), judged.tally(judged.shown)
    people, documents = (chance.multinomial(n, [1 / n] * n, 2000).T for n in (40, 60))
    weights = people[who] * documents[what]
    low, high = judged.ratios([who, what]).intervals()
    assert (high - low) / 4 == pytest.approx(((net @ weights) / (shown @ weights)).std(1), rel=0.05)


def test_holm_steps_down():
    assert holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@given(st.lists(st.permutations("abcde"), min_size=1, max_size=20))
def test_scores_are_best_minus_worst_over_shown(orders):
    rows = [{"item1": a, "item2": b, "item3": c, "best": c, "worst": a} for a, b, c, *_ in orders]
    for s in gistlab.score_best_worst(pd.DataFrame(rows)).scores:
        places = [order.index(s.item) for order in orders if s.item in order[:3]]
        assert s.score == pytest.approx(np.mean(places) - 1) and -1 <= s.low <= s.score <= s.high <= 1


def test_blank_and_cancelling_rows_count_as_shown_and_are_reported(tmp_path):
    result = scored(tmp_path, CLEAN)
    assert [(s.item, s.score, s.shown) for s in result.scores] == [
        ("a", 0.5, 4),
        ("b", -0.25, 4),
        ("c", -0.25, 4),
    ]
    assert result.scores[0].bradley_terry > 0 > result.scores[2].bradley_terry
    assert "resample rows" in result.notes[0] and [note[-2:] for note in result.notes[1:]] == ["1.", "1."]


def test_answers_as_spreadsheets_save_them_score_the_same(tmp_path):
    expected = scored(tmp_path, CLEAN)
    saved = "Pilot answers\r\n\r\n" + CLEAN.replace("best,worst", "BestItem,WORST").replace(",", " ; ")
    assert scored(tmp_path, saved, "utf-16") == scored(tmp_path, CLEAN.replace(",,", ",NA,NA")) == expected
    scored(tmp_path, CLEAN)
    pd.read_csv(tmp_path / "answers.csv").to_excel(tmp_path / "answers.xlsx", startrow=2)
    assert gistlab.score_best_worst(tmp_path / "answers.xlsx") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "a,b,c,{x},a", r'line 6, the best, "\{x\}", is not one of'),
        (CLEAN + "a,,,a,a", "line 6, there are fewer than two"),
        ("item1,item2,best,worst,criterion\na,b,a,b,focus\na,b,a,b,", "line 3, the criterion is blank"),
        ("item1,item2,best\na,b,a", 'no column "worst"'),
        ("item1,item2,best,worst\n", "no answers"),
        ("item1,item2,best,worst,excluded\na,b,a,b,\na,b,a,b,ok", 'line 3, excluded is "ok"'),
        ("item1,item2,best,worst,criterion\na,b,a,b,focus\na,b,a,b,NA", "line 3, the criterion is blank"),
        ("item1,item2,item3,best,worst\na,b,c,a,NA\na,b,NA,a,NA", 'line 3, "NA" may be an item or a blank'),
    ],
)
def test_bad_answers_are_refused_with_their_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        scored(tmp_path, text)


@pytest.mark.parametrize("marks", ["N N Y ", "0.0 0.0 1.0 ", "FALSE F TRUE NA", "no 0 x #N/A"])
def test_only_rows_that_are_marked_as_excluded_are_left_out(tmp_path, marks):
    rows = [
        f"a,b,c,{choice},{mark}"
        for choice, mark in zip(["a,c", "a,c", "c,a", "b,c"], marks.split(" "), strict=True)
    ]
    result = scored(tmp_path, "\n".join(["item1,item2,item3,best,worst,excluded", *rows]))
    assert [(s.item, s.score) for s in result.scores] == [("a", 2 / 3), ("b", 1 / 3), ("c", -1)]
    assert gistlab.score_best_worst(pd.read_csv(tmp_path / "answers.csv")) == result


@pytest.mark.parametrize("mark", ["", "NA", "#N/A"])
def test_short_tuples_and_numbered_items_score_the_same_after_r_or_pandas(tmp_path, mark):
    clean = scored(tmp_path, "item1,item2,item3,best,worst\n1,2,,1,2\n1,2,3,2,3\n,,,,\n2,1,,,\n3,1,4,3,4\n")
    frame = pd.read_csv(tmp_path / "answers.csv")
    saved = scored(tmp_path, frame.astype(float).astype({"item1": "Int64"}).to_csv(index=False, na_rep=mark))
    assert [(s.item, s.shown) for s in clean.scores] == [("1", 4), ("2", 3), ("3", 2), ("4", 1)]
    assert (saved.scores, saved.comparisons) == (clean.scores, clean.comparisons)
    assert any("never chosen" in note for note in saved.notes) == bool(mark)
    assert gistlab.score_best_worst(frame) == clean


@pytest.mark.parametrize("names", [("NA", "none"), ("1", "1.0"), ("1.0", "2.0")])
def test_items_may_really_be_named_like_blanks_or_floats(names):
    result = gistlab.score_best_worst(
        [dict(zip(["item1", "item2", "best", "worst"], names * 2, strict=True))]
    )
    assert [(s.item, s.score) for s in result.scores] == [(names[0], 1), (names[1], -1)]


def test_an_item_named_none_that_is_never_chosen_is_scored_if_it_stands_among_the_others(tmp_path):
    result = scored(tmp_path, "item1,item2,item3,best,worst\na,none,b,a,b\nb,a,none,a,b\n")
    assert [(s.item, s.score) for s in result.scores] == [("a", 1), ("none", 0), ("b", -1)]


def test_a_studys_own_system_named_na_is_scored_before_anyone_chooses_it(tmp_path):
    definition = made_study(1, ["a", "b", "c", "NA"], checks=0)
    texts = definition.items[0].summaries

    def judge(shown):
        first, second, *_ = (place for place, text in enumerate(shown) if text != texts["NA"])
        return [first, second]

    results = results_of(definition, judge)
    assert {s.item for s in results.scores.scores} == set(texts)
    assert scored(tmp_path, export(results, "answers").decode()) == results.scores


@pytest.mark.parametrize(
    "table", [None, 7, [], [None], b"a.csv", {"best": "a"}, [{"best": ["a"]}], pd.DataFrame()]
)
def test_what_is_no_table_of_answers_is_refused(table):
    with pytest.raises(gistlab.GistlabError, match="Cannot read the table"):
        gistlab.score_best_worst(table)


def test_alpha_matches_a_case_worked_by_hand():
    # Units (1, 1), (-1, -1), (1, -1), (-1, 1): observed disagreement 2, expected 16 * 2 * 4 / 56.
    rows = [("d1", "a", "b"), ("d1", "a", "b"), ("d2", "a", "b"), ("d2", "b", "a")]
    table = pd.DataFrame(rows, columns=["document", "best", "worst"]).assign(item1="a", item2="b")
    assert reliability(read_answers(table)).iloc[0, 2] == pytest.approx(1 - 2 / (128 / 56))


def test_alpha_tau_and_agreement_equal_those_of_nltk_and_pandas():
    from nltk.metrics import AnnotationTask, interval_distance

    definition = made_study(
        6, [*SYSTEMS, "emu-net"], criteria=[{"name": "Overall"}], per_volunteer=8, checks=0
    )
    results = results_of(definition, *map(guessing, range(3)))
    table = votes(results.answers)
    table = table[table.groupby("unit")["vote"].transform("size") > 1]
    alpha = AnnotationTask(table[["row", "unit", "vote"]].to_numpy().tolist(), interval_distance).alpha()
    assert results.reliability.iloc[0, 2] == pytest.approx(alpha)
    own = table["annotator"] == "v1"
    both = table[own].join(table[~own].groupby("unit")["vote"].mean().rename("rest"), "unit")
    assert results.volunteers["agreement"][0] == pytest.approx(both["vote"].corr(both["rest"]))
    human = votes(results.answers).groupby(["document", "item"])["vote"].mean()
    taus = [human[id].corr(pd.Series([1, 0, 0, 0, 0]), "kendall") for id in human.index.levels[0]]
    assert results.rouge_agreement["τ within documents"][0] == pytest.approx(np.nanmean(taus))

    rows = [("d1", 1), ("d1", 1), ("d1", 2), ("d2", 3), ("d2", 3), ("d3", 1), ("d3", 2)]
    chosen = pd.DataFrame(rows, columns=["document", "chosen"]).assign(documents=3, main=1)
    alpha = AnnotationTask([(coder, *row) for coder, row in enumerate(rows)]).alpha()
    assert reliability(read_answers(chosen)).iloc[0, 2] == pytest.approx(alpha)


def test_a_long_table_is_read_whole_whichever_rows_have_a_third_item():
    rows = [{"item1": "a", "item2": "b", "best": "a", "worst": "b"}] * 20_001
    scores = gistlab.score_best_worst([*rows, rows[0] | {"Item 3": "c"}]).scores
    assert [(s.item, s.shown) for s in scores] == [("a", 20_002), ("c", 1), ("b", 20_002)]


def test_reliability_bias_and_rouge_tell_careful_volunteers_from_careless_ones():
    definition = made_study(20, judgements=4, criteria=[{"name": "Overall"}])
    careful = results_of(definition, *[None] * 4)
    guessed = results_of(definition, *map(guessing, range(4)))
    lazy = results_of(definition, *[lambda texts: [0, 3]] * 4)
    assert careful.reliability.iloc[0, 1:].tolist() == pytest.approx([1, 1])
    assert guessed.reliability.iloc[0, 1:].abs().max() < 0.25
    assert careful.position_bias["score"].tolist() == [0] * 4
    assert lazy.position_bias["score"].tolist() == [1, 0, 0, -1]
    assert {s.score for s in lazy.scores.scores} == {0}
    assert careful.rouge_agreement["τ within documents"].min() > 0.7
    assert guessed.rouge_agreement["τ within documents"].abs().max() < 0.3


def test_exports_keep_text_as_text_and_rescore_to_the_same_result(tmp_path):
    systems = ("=1+1", "'@quoted", r"\input{x} 5% a_b", "![x](http://a/b) <b>|", "007", "NA")
    results = results_of(made_study(systems=systems), guessing(0), guessing(1), comment="-2+3")
    assert scored(tmp_path, export(results, "answers").decode()) == results.scores
    cells = pd.read_csv(tmp_path / "answers.csv", dtype=str, keep_default_na=False).to_numpy().ravel()
    assert "'=1+1" in cells and not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
    assert rb"\textbackslash{}input\{x\} 5\% a\_b" in export(results, "latex")
    from markdown_it import MarkdownIt

    rendered = MarkdownIt().enable("table").render(export(results, "markdown").decode())
    assert "<td>![x](http://a/b) &lt;b&gt;|</td>" in rendered


def test_scoring_and_the_volunteers_side_never_load_torch():
    imports = "import sys, gistlab.study.visit, gistlab.study.export, gistlab.study.demo"
    assert (
        subprocess.check_output([sys.executable, "-c", f"{imports}; print('torch' in sys.modules)"]).strip()
        == b"False"
    )
