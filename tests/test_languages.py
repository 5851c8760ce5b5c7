import textwrap
from dataclasses import astuple

import numpy as np
import pytest
from languages import STORIES, story

import gistlab
from gistlab.metrics.batch import Batch
from gistlab.metrics.rouge import rouge_of_batch, script_notes
from gistlab.text.document import parse_document
from gistlab.text.files import read_document
from gistlab.text.words import count_words, is_english, plain_words

languages = pytest.mark.parametrize("language", STORIES)


@languages
def test_sentences_end_where_a_reader_would_end_them(language):
    text, sentences = story(language)
    assert [sentence.text for sentence in parse_document(text).sentences] == sentences


@pytest.mark.parametrize("language", [name for name in STORIES if name != "Thai"])
def test_wrapped_lines_give_the_same_sentences(language):
    text, sentences = story(language)
    wrapped = "\n\n".join(textwrap.fill(paragraph, 40) for paragraph in text.split("\n\n"))
    assert [sentence.text for sentence in parse_document(wrapped).sentences] == sentences


@languages
def test_default_settings_give_whole_sentences_and_never_the_english_model(language):
    text, sentences = story(language)
    for result in gistlab.summarize(text), gistlab.summarize_cluster(text.split("\n\n")[1:]):
        assert set(result.summary.split("\n")) <= set(sentences)
        assert result.settings.budget / 2 < result.words <= result.settings.budget <= 0.3 * count_words(text)
        assert result.settings.model == "none" and "English" in result.notes[0]


def test_a_model_of_the_users_own_reads_any_language(tiny_model):
    result = gistlab.summarize(story("German")[0], model=tiny_model)
    assert result.views and not result.notes


@languages
def test_rouge_sees_every_script(language):
    first, second, *_ = story(language)[1]
    scores = gistlab.rouge(first, f"{first}\n{second}")
    assert scores.rouge2.precision == scores.rougeLsum.precision == 1
    assert 0.3 < scores.rouge1.recall < 0.7
    assert rouge_of_batch(Batch([first]), [f"{first}\n{second}"])[0] == pytest.approx(
        np.array(astuple(scores))
    )


def test_scores_that_ignore_many_accented_letters_say_so():
    assert "accented" in script_notes(["Tôi yêu mẹ tôi."])[0]
    assert not script_notes(["Erdős and Gödel met."])


def test_score_says_how_it_counted(command, tmp_path):
    (tmp_path / "summary.txt").write_text("河水上涨。", encoding="utf-8")
    (tmp_path / "reference.txt").write_text("河水下降。", encoding="utf-8")
    result = command("score", tmp_path / "summary.txt", tmp_path / "reference.txt")
    assert result.stdout.split("\n")[1].split() == ["rouge1", "50.00", "50.00", "50.00"]
    assert "not in Latin letters" in result.stderr


@pytest.mark.parametrize(
    ("text", "count", "words"),
    [
        ("“约400名”，GPT-4 说。", 5, ["约", "400", "名", "gpt", "4", "说"]),
        ("नदी में बाढ़।", 3, ["नदी", "में", "बाढ़"]),
        ("เมืองเก่า", 4, ["เมื", "อ", "ง", "เก่า"]),
        ("Cafe\u0301 x_y", 2, ["café", "x", "y"]),
    ],
)
def test_words_are_counted_and_compared_in_any_script(text, count, words):
    assert (count_words(text), plain_words(text)) == (count, words)


def test_english_with_symbols_and_foreign_names_is_english(article):
    assert is_english(f"The α and β chains were studied in 北京. {article}")
    assert not is_english("De rivier is in de nacht gestegen en het water was in de stad te hoog. " * 9)


def test_a_pdf_gives_its_own_script_or_is_refused(page):
    def printed(language):
        paragraphs = story(language)[0].split("\n\n")
        page.set_content("<body dir=auto>" + "".join(f"<p>{paragraph}" for paragraph in paragraphs))
        return page.pdf()

    assert read_document(printed("Russian"), "a.pdf") == story("Russian")[0]
    with pytest.raises(gistlab.GistlabError, match="right to left"):
        read_document(printed("Arabic"), "a.pdf")
