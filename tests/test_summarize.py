import dataclasses
import gzip
import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import gistlab
from gistlab.errors import InputError
from gistlab.text.words import plain_words


def extract(text, budget=None, **options):
    return gistlab.summarize(text, budget, model="none", **options)


def test_the_real_model_gives_a_supported_summary_within_the_budget(backbone, article, abstract):
    result = gistlab.summarize(article, reference=abstract)
    assert len(result.views) == 5
    assert 180 <= result.words == len(result.summary.split()) <= 200
    assert result.rouge.rouge1.f1 > 0.38
    for sentence in result.sentences:
        span = article[slice(*sentence.source)]
        assert set(plain_words(sentence.text)) - set(plain_words(span)) <= {"also"}
    from_views = gistlab.summarize(article, 600, guidance="none")
    generated = [sentence for sentence in from_views.sentences if sentence.generated]
    assert generated
    assert all(len(s.text) < s.source[1] - s.source[0] for s in generated)


def test_a_model_that_writes_nonsense_gets_none_of_it_into_the_summary(article, tiny_model):
    for guidance in ("predicted", "none"):
        result = gistlab.summarize(article, model=tiny_model, guidance=guidance)
        assert all(result.views)
        assert result.sentences and not any(sentence.generated for sentence in result.sentences)


def test_results_are_frozen(article):
    with pytest.raises(dataclasses.FrozenInstanceError):
        extract(article).words = 1


def test_the_default_budget_is_200_words_or_three_tenths(article):
    short = " ".join(article.split(" ")[:400])
    assert extract(article).settings.budget == 200
    assert extract(short).settings.budget == int(0.3 * len(short.split()))


def test_a_document_shorter_than_the_budget_is_not_padded():
    text = "The river rose for three days after the storm. Nobody in the lower town was hurt by the flood."
    assert extract(text, 500).summary == text.replace(". ", ".\n")


def test_a_single_sentence_is_its_own_summary():
    assert extract("The river rose after the storm.").summary == "The river rose after the storm."


def test_a_budget_that_no_sentence_fits_gives_an_empty_summary_that_says_so(article):
    result = extract(article, 2)
    assert (result.summary, result.notes) == ("", ("No whole sentence fits a budget of 2.",))


@given(
    st.text(max_size=200)
    | st.lists(st.sampled_from(["Trees", "cool", "the", "3", ".", "\n\n", "[1]", "(", ")", "_", "This"])).map(
        " ".join
    )
)
def test_any_text_with_a_word_is_summarized_from_its_own_words(text):
    assume(any(map(str.isalnum, text)))
    for guidance in ("predicted", "consensus", "lead", "none"):
        result = extract(text, 50, guidance=guidance)
        assert result.words <= 50
        assert all(
            set(plain_words(s.text)) <= set(plain_words(text[slice(*s.source)])) for s in result.sentences
        )


def test_the_middle_of_a_quotation_is_not_stated_as_fact():
    text = (
        "The mayor spoke at the town hall on Monday about the audit. “I am innocent. Jane Roe stole "
        "two million dollars from the bus fund. I will prove it,” the mayor said. Roe’s ‘bus fund’ was "
        "audited again in the spring. The parents' council met to discuss its findings."
    )
    assert [line.split()[1] for line in extract(text, 200).summary.split("\n")] == [
        "mayor",
        "‘bus",
        "parents'",
    ]


@pytest.mark.parametrize("marker", ["{n}.", "{letter}.", "({letter})", "●", "➢", "\uf0b7\t", "-"])
@pytest.mark.parametrize("items", [2, 12])
def test_a_list_item_never_appears_without_the_prohibition_above_it(items, marker):
    markers = [marker.format(n=n + 1, letter=chr(65 + n)) for n in range(items)]
    rules = "".join(
        f"\n{m} Keep a dog in room {n} of the premises at any time." for n, m in enumerate(markers)
    )
    text = f"The lease runs for one year from the first of March.\n\nThe tenant must not:{rules}"
    lines = extract(text, 200).summary.split("\n")
    assert all(line.startswith("The tenant must not: Keep") for line in lines if "dog" in line)
    assert len(lines) == (2 if items == 2 else 1)


def test_bullet_points_are_summarized():
    text = "The group met on Monday night.\n\n- Raise fares by 15% from April\n- Close ten of the routes now"
    assert extract(text, 200).summary.split("\n")[1:] == [
        "Raise fares by 15% from April.",
        "Close ten of the routes now.",
    ]


def test_keywords_bring_their_topic_in(article):
    assert "species" not in extract(article).summary
    assert "species" in extract(article, guidance_text="species").summary


def test_a_weight_of_zero_leaves_the_predicted_summary(article):
    predicted = extract(article).summary
    assert (
        extract(article, guidance="lead", weight=0).summary
        == predicted
        != extract(article, guidance="lead").summary
    )


def test_keywords_that_are_not_in_the_document_are_pointed_out(article):
    assert "steer nothing" in extract(article, guidance_text="zeppelin").notes[0]


@pytest.mark.parametrize("options", [{"guidance": "reference"}, {"budget": "reference"}])
def test_a_summary_that_looked_at_the_reference_says_so(article, abstract, options):
    result = extract(article, reference=abstract, **options)
    assert result.settings.uses_reference and "reference" in result.notes[0]
    assert not extract(article, reference=abstract).settings.uses_reference


def test_the_advisor_sets_the_budget(article, tiny_model):
    result = extract(article, "advisor", advisor=tiny_model)
    assert result.settings.advisor == tiny_model
    assert result.words <= result.settings.budget < 200


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (" \n", {}, "no words"),
        (b"Text.", {}, "string"),
        ("Text.", {"budget": 0}, "budget"),
        ("Text.", {"budget": 2.5}, "budget"),
        ("Text.", {"budget": "long"}, "budget"),
        ("Text.", {"views": 0}, "views"),
        ("Text.", {"weight": float("nan")}, "weight"),
        ("Text.", {"guidance": "best"}, "one of predicted"),
        ("Text.", {"guidance": "reference"}, "need a reference"),
        ("Text.", {"guidance": "advisor"}, "need an advisor"),
        ("Text.", {"guidance": "predicted", "paper": True}, "paper's method"),
        ("Text.", {"guidance": "lead", "guidance_text": "trees"}, "not both"),
        ("Text.", {"budget_correction": 5}, "ceiling"),
    ],
)
def test_impossible_settings_name_their_cause(text, options, cause):
    with pytest.raises(InputError, match=cause):
        extract(text, **options)


def test_scoring_and_extracting_never_load_torch_or_the_whole_of_nltk(article):
    program = (
        "import sys, gistlab.cli.commands; assert 'numpy' not in sys.modules; text = sys.stdin.read();"
        "gistlab.rouge(text, gistlab.summarize(text, model='none').summary);"
        "assert not {'torch', 'transformers', 'streamlit', 'nltk', 'scipy.stats'} & set(sys.modules)"
    )
    assert (
        subprocess.run([sys.executable, "-X", "utf8", "-c", program], input=article.encode()).returncode == 0
    )


def test_on_real_articles_predicted_beats_consensus(data):
    with gzip.open(data / "long" / "pubmed_val.jsonl.gz", "rt") as file:
        records = [json.loads(line) for line in file][:30]
    predicted, consensus = (
        np.mean(
            [
                extract(r["document"], 205, reference=r["reference"], guidance=g).rouge.rouge2.f1
                for r in records
            ]
        )
        for g in ("predicted", "consensus")
    )
    assert predicted > consensus + 0.01
