"""Several documents without a model: flaws, the main document, disagreements and Blend's rules."""

import pytest
from clusters import COOKIES, FERRY, REFERENCE, retellings
from hypothesis import given, settings
from hypothesis import strategies as st

from gistlab import summarize_cluster
from gistlab.errors import InputError
from gistlab.factorsum.candidates import Candidate
from gistlab.text.figures import figures
from gistlab.text.limits import MAX_DOCUMENTS
from gistlab.text.news import is_notice, without_datelines
from gistlab.three_m.blend import Blend, arrange
from gistlab.three_m.cluster import Cluster
from gistlab.three_m.editor import Editor
from gistlab.three_m.layout import Layout
from gistlab.three_m.reading import ClusterReading


def blend(texts=FERRY, main="auto", budget=None, **options):
    return summarize_cluster(texts, main, budget, model="none", **options)


def share(summary):
    return sum(len(s.text.split()) for s in summary.sentences if s.document == summary.main) / summary.words


@pytest.mark.parametrize("main", [1, 2, 3])
def test_the_summary_follows_the_main_document_and_the_others_add_to_it(main):
    summary = blend(main=main)
    assert summary.main == summary.sentences[0].document == main
    assert 0.6 < share(summary) < 1 and 240 <= summary.words <= 260
    assert Cluster(FERRY).likeness(summary.summary).argmax() == main - 1


def test_the_weight_sets_how_much_the_main_document_counts():
    shares = [share(blend(main=3, weight=weight)) for weight in (0, 0.65, 1)]
    assert shares[0] < shares[1] < shares[2] == 1


@settings(max_examples=25)
@given(st.integers(0, 99), st.integers(1, 6), st.integers(25, 400), st.floats(0, 1))
def test_any_summary_keeps_its_budget_its_sources_and_one_side_of_each_dispute(seed, size, budget, weight):
    texts = retellings(size, seed)
    summary = blend(texts, "random", budget, weight=weight, seed=seed)
    assert summary.words <= budget
    assert len({s.text for s in summary.sentences}) == len(summary.sentences)
    for sentence in summary.sentences:
        assert sentence.text[1:] in texts[sentence.document - 1][slice(*sentence.source)]
    stated = {(s.document, s.source) for s in summary.sentences}
    for dispute in summary.disagreements:
        values = {f.figure.replace("Twelve", "12") for f in dispute if (f.document, f.source) in stated}
        assert len(values) <= 1


@pytest.mark.parametrize(
    ("main", "kept", "overruled"), [(1, "Twelve people", "15 people"), (2, "15 people", "12 people")]
)
def test_where_documents_disagree_the_main_one_wins(main, kept, overruled):
    summary = blend(main=main, budget=1000, weight=0)
    assert kept in summary.summary and overruled not in summary.summary
    assert not ("31 people" in summary.summary and "40 people" in summary.summary)
    assert [(f.figure, f.document) for f in summary.disagreements[0]] == [
        ("Twelve dead", 1),
        ("15 dead", 2),
        ("12 dead", 3),
    ]


@pytest.mark.parametrize(
    ("one", "other", "disagree"),
    [
        (
            "At least 12 people were killed in the blast.",
            "The death toll from the blast rose to 15 on Monday.",
            True,
        ),
        (
            "The firm will cut 400 jobs at its Leeds plant.",
            "The firm is to cut 650 jobs at its Leeds plant.",
            True,
        ),
        (
            "The firm will cut 412 jobs at its Leeds plant.",
            "The firm will cut about 400 jobs at its Leeds plant.",
            False,
        ),
        (
            "The council paid $2 million for the old mill.",
            "The council paid $2,000,000 for the old mill.",
            False,
        ),
        (
            "The blast killed 12 people and injured 40.",
            "Forty people were injured in the blast on Monday.",
            False,
        ),
        (
            "The trial of the mayor opens on May 12 in Leeds.",
            "The trial of the mayor opens on May 15 in Leeds.",
            False,
        ),
        (
            "The firm will cut 400 jobs at its Leeds plant.",
            "A new airport would bring 900 jobs to Devon.",
            False,
        ),
        ("A tornado in 2011 killed 158 people there.", "Three people were killed on Friday.", False),
        ("The quake in Turkey killed 40 people.", "In Syria, the same quake killed 12 people.", False),
        ("The quake in Izmir, Turkey, killed 40 people.", "The quake killed 12 people in Turkey.", True),
        ("The quake killed 301 people, it said.", "Officials put the death toll at 304 today.", True),
        ("The quake killed 3,012 people, it said.", "Officials put the death toll at 3,000 today.", False),
        (
            "The firm cut 400 jobs at its Leeds plant in 2019.",
            "The firm cut 650 jobs at its Leeds plant in 2021.",
            False,
        ),
    ],
)
def test_figures_disagree_only_if_they_count_the_same_thing(one, other, disagree):
    assert bool(ClusterReading([one, other]).disagreements.groups()) == disagree


@pytest.mark.parametrize(
    ("sentence", "found"),
    [
        ("It cost $1.5 billion, or 3% of the total.", [(1.5e9, "$"), (3, "%")]),
        ("The storm left twenty-one dead and 1,200 homes dark.", [(21, "dead"), (1200, "home")]),
        ("Two dozen people died, and twenty five homes burned.", [(24, "dead"), (25, "home")]),
        ("Two hundred thousand homes lost power.", [(200_000, "home")]),
        ("SİX people died.", []),
        ("The virus kills 10 to 80 percent of them.", [(80, "%")]),
        ("One hundred and three patients took part.", []),
        ("One of them came at 5.40am on 3 March 2021.", []),
    ],
)
def test_a_figure_is_a_value_and_what_it_counts(sentence, found):
    assert [(figure.value, figure.unit) for figure in figures(sentence)] == found


@pytest.mark.parametrize(
    ("extra", "note"), [("", "no words"), (FERRY[1].upper(), "repeats document 2"), (COOKIES, "notices")]
)
def test_an_empty_repeated_or_boilerplate_document_changes_nothing_but_the_notes(extra, note):
    summary = blend([*FERRY, extra])
    assert summary.summary == blend().summary and note in summary.notes[0]


def test_numbers_count_an_empty_document_and_a_repeat_stands_for_its_original():
    assert blend(["", *FERRY], main=3).summary == blend(main=2).summary
    assert blend([*FERRY, FERRY[0]], main=4).summary == blend(main=1).summary


def test_no_rule_picks_boilerplate():
    texts = [COOKIES * 3, FERRY[0]]
    assert {blend(texts, "random", seed=seed).main for seed in range(8)} == {2}
    assert blend(texts).main == blend(texts, "oracle", reference=COOKIES).main == 2


def test_the_oracle_reads_the_reference_and_says_so_and_auto_does_not():
    oracle = blend(main="oracle", reference=FERRY[2])
    assert oracle.main == 3 and oracle.settings.uses_reference and "reference" in oracle.notes[0]
    assert blend(reference=FERRY[2]).summary == blend(reference=REFERENCE).summary == blend().summary


def test_the_order_of_the_documents_does_not_change_the_choice_of_the_main_one():
    assert blend(FERRY[::-1]).main == 4 - blend().main
    assert {blend(main="random", seed=seed).main for seed in range(20)} == {1, 2, 3}


@pytest.mark.parametrize("texts", [FERRY[:1], retellings(50)])
def test_one_document_and_fifty_both_work(texts):
    summary = blend(texts)
    assert 0.8 * summary.settings.budget <= summary.words <= summary.settings.budget


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ([], {}, "None of the documents"),
        (["", " "], {}, "None of the documents"),
        (FERRY[0], {}, "list of strings"),
        ([FERRY[0], None], {}, "Document 2 must be a string"),
        ([COOKIES], {}, "boilerplate"),
        (["A."] * (MAX_DOCUMENTS + 1), {}, "the limit is 200"),
        (["word " * 300_000] * 2, {}, "Together"),
        (FERRY, {"main": 4}, "no document 4"),
        (FERRY, {"main": 0}, "no document 0"),
        (FERRY, {"main": "first"}, "auto, random, oracle or a number"),
        (FERRY, {"main": "oracle"}, "there is none"),
        (["", FERRY[0]], {"main": 1}, "it has no words"),
        (FERRY, {"method": "3m"}, "cannot run without"),
        (FERRY, {"weight": 2}, "from 0 to 1"),
        (FERRY, {"budget": 0}, "budget must be"),
    ],
)
def test_what_cannot_be_done_gets_one_sentence(texts, options, message):
    with pytest.raises(InputError, match=message):
        blend(texts, **options)


@pytest.mark.parametrize(
    ("given", "story"),
    [
        ("DENVER (AP) — The game was lost.", "The game was lost."),
        ("Storrs, Conn. (WTNH) -- Eight were held.", "Eight were held."),
        ("(CNN) The vote failed.", "The vote failed."),
        ("LONDON — Shares fell.", "Shares fell."),
        ("NATO — Russia's main rival — sent troops.", None),
        ("Pfizer (PFE) - Moderna's main rival - lost.", None),
        ('Ted Cruz (R-Texas): "This bill is a disaster."', None),
        ("NASA — the space agency — said no.", None),
        ("The bank (HSBC) — a big lender — said no.", None),
    ],
)
def test_a_dateline_is_trimmed_and_a_subject_is_not(given, story):
    assert without_datelines([given]) == [story or given]


@pytest.mark.parametrize(
    "story",
    [
        "Regulators fined the firm for setting cookies before users had read its privacy policy.",
        "Tap water in Flint is unsafe to drink.",
        "Video-sharing app TikTok was banned on Monday.",
        "Paying ransoms is against our policy.",
        "Hackers can read your email address, researchers warned.",
        "Getty Images sued Stability AI on Monday.",
    ],
)
def test_a_story_in_a_notices_words_is_not_a_notice(story):
    assert not is_notice(story)


def test_thousands_of_like_figures_are_not_all_compared():
    line = "Quarterly revenue in the north region rose {}% compared with the previous year."
    texts = [" ".join(line.format(1000 * d + n) for n in range(300)) for d in range(10)]
    assert 0 < len(ClusterReading(texts).disagreements.opposed) <= 200


def test_a_quotation_of_several_sentences_stays_with_its_speaker():
    quotation = '"The deck was dry. Nobody checked it," said the engineer.'
    assert [c.text for c in Cluster([f"The inquiry opened on Monday in Leeds. {quotation}"]).quoted][
        1
    ] == quotation


def test_an_addition_follows_the_main_sentence_nearest_to_it():
    reading = ClusterReading(
        [
            "The ferry caught fire near the island at dawn. Shares in the operator fell sharply in London.",
            "Rain is forecast for most of next week. Smoke from the ferry fire drifted over the island.",
        ]
    )
    assert [c.sentence for c in arrange(reading, 0, reading.cluster.quoted)] == [0, 3, 1, 2]


def test_blend_can_use_a_supported_sentence_of_3ms():
    reading = ClusterReading(FERRY)
    short = Candidate("Island Infirmary said 31 people were injured.", 7, generated=True)
    made = Blend(reading, 0, [short])
    assert [made.pool.candidates[c] for c in made.chooser(0.5, pinned=[short])(8)] == [short]


def test_in_3m_alone_an_unsupported_or_repeated_sentence_gives_way_to_a_sources():
    reading = ClusterReading(FERRY)
    own = reading.cluster.usable(0)
    editor = Editor(reading, 0, Layout([own], [], [], (0, 2)), budget=200)
    invented = editor.accept("Island Infirmary said 52 people were injured, most of them by smoke.", [])
    assert invented.text == "Island Infirmary said 31 people were injured, most of them by smoke."
    assert editor.accept(invented.text, []) == reading.cluster.quoted[own[0]]
    trimmed = (
        "Captain Tomas Brandt turned the ship so that the wind blew the flames away from the muster stations."
    )
    assert editor.accept(trimmed, []) == Candidate(trimmed, 5, generated=True)
