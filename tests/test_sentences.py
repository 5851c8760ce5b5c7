import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from languages import TALK

from gistlab.text.abbreviations import definitions, unexplained
from gistlab.text.citations import Citations
from gistlab.text.document import parse_document
from gistlab.text.prose import leans_on_previous, reads_well, without_connective
from gistlab.text.sections import Section
from gistlab.text.sentences import sentence_spans, split_sentences, split_written, tokenize_like_benchmarks

CITING = Citations("It is so [1] (Lee et al., 2019). " * 3)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee saw C. elegans grow (Fig. 3).", "It was 3.5 mm long."],
        ["we follow smith et al . in fig . 2 here .", "the rest , e.g . this , is new ."],
        ["Streets differ greatly in shade.", "About one in seven is bare, e.g. Mill Lane."],
        ["河水上涨了。", "没有人受伤。"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_a_benchmarks_line_break_inside_a_sentence_is_ignored():
    assert split_sentences("it rose . in adults ,\nit fell .\nwe stop .") == [
        "it rose .",
        "in adults , it fell .",
        "we stop .",
    ]


def test_a_models_sentences_may_open_in_lower_case():
    assert split_written("The rate fell. tomatoes were a cause.<n>we end") == [
        "The rate fell.",
        "tomatoes were a cause.",
        "we end",
    ]


def test_prose_can_be_put_in_the_benchmarks_style():
    assert (
        tokenize_like_benchmarks("Long-term use (1,200 mg) fell, by 3.5%.")
        == "long - term use ( 1,200 mg ) fell , by 3.5% ."
    )


@given(st.text(alphabet="ab C.?\n 。()1\t", max_size=200))
def test_spans_cover_every_character_but_spaces_once_and_in_order(text):
    parts = [text[start:end] for start, end in sentence_spans(text)]
    assert all(part and part == part.strip() for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


def test_a_run_on_in_prose_is_cut_into_passages():
    sentences = split_sentences("It rose. It fell. " + "So we went " * 60)
    assert [len(sentence.split()) for sentence in sentences] == [2, 2] + [30] * 6


@pytest.mark.parametrize(
    "between",
    ["\n", "\r\n", "\n\n", "\n0:07\n", "\n[00:01:07] ", "\n\n12\n00:00:07,000 --> 00:00:09,500\n"],
)
def test_a_transcript_gives_the_same_passages_however_it_is_laid_out(between):
    passages = [s.text for s in parse_document(TALK).sentences]
    assert " ".join(passages) == TALK
    assert [passage.split()[0] for passage in passages] == ["okay", "so", "and", "um", "and", "so"]
    assert [s.text for s in parse_document(between.join(textwrap.wrap(TALK, 40))).sentences] == passages


def test_running_lines_of_a_text_with_form_feeds_are_not_read():
    parts = ["The river rose for three days and", "then it fell. Nobody was", "hurt by it."]
    text = "".join(f"Flood report\n\n{part}\n\nPage {n}\n\f" for n, part in enumerate(parts, 1))
    assert [s.text for s in parse_document(text).sentences] == [
        "The river rose for three days and then it fell.",
        "Nobody was hurt by it.",
    ]


def test_control_characters_and_colour_codes_hide_no_sentence():
    text = "\x1b[32mThe river rose.\x1b[0m Nobody was hurt.\0\n"
    assert [s.text for s in parse_document(text).sentences] == ["The river rose.", "Nobody was hurt."]


def test_text_pasted_from_a_pdf_is_mended():
    text = "The ﬂood broke the embank-\nment in the long-\nterm plan of 2019-\n2021."
    assert (
        parse_document(text).sentences[0].text
        == "The flood broke the embankment in the long-term plan of 2019-2021."
    )


def test_an_initial_is_no_list_marker():
    text = "E. coli grew in the warm water.\n\nIt was found by:\n\nJ. Lee of the water board."
    assert [s.text[:6] for s in parse_document(text).sentences] == ["E. col", "J. Lee"]


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("\n\n", "\n" * 2000),
        lambda text: "\n\n\n\n".join(
            "\n\n".join(textwrap.wrap(p, 100, break_on_hyphens=False)) for p in text.split("\n\n")
        ),
        lambda text: "\n\n".join(textwrap.fill(p, 72) for p in text.split("\n\n")),
        lambda text: "\r\n\r\n".join("\r\n".join(textwrap.wrap(p, 45)) for p in text.split("\n\n")),
    ],
)
def test_line_breaks_do_not_change_the_sentences(article, retype):
    clean, retyped = parse_document(article), parse_document(retype(article))
    assert [s.text for s in retyped.sentences] == [s.text for s in clean.sentences]


def test_a_document_that_does_not_cite_keeps_its_places_and_years():
    text = "Two summits (Paris, 2015; Glasgow, 2021; Dubai, 2023) set the target [3]."
    assert Citations(text).remove(text) == text


def test_the_body_resumes_after_a_chapters_references():
    chapter = "The river rose for three days after the storm, and it was a week before it fell. " * 5
    text = f"{chapter * 2}\n\nReferences\n\nLee, A. Floods. Leeds, 2019.\n\nThe second winter\n\n{chapter}"
    assert len(parse_document(text).sentences) == 15


def test_headings_and_references_are_set_aside():
    body = "The river rose for three days after the storm. " * 5
    document = parse_document(
        f"1. Introduction\n\n{body}\n\n2 Methods\n\nWe measured it.\n\nReferences\n\nLee. Floods."
    )
    assert [s.section for s in document.sentences] == [Section.OPENING] * 5 + [Section.METHODS]


@pytest.mark.parametrize(
    ("given", "tidy"),
    [
        ("Trees cool streets (Lee et al., 2019; Ode and Ray, 2020a).", "Trees cool streets."),
        ("Trees cool streets [3, 4], and homes [5]-[7].", "Trees cool streets, and homes."),
        ("trees cool streets [ 3 , 4 ] @xcite ( fig . 2 ) .", "trees cool streets ."),
        ("It fell (p < 0.05; Figure 2A).", "It fell (p < 0.05)."),
        ("It fell (Figure 1—figure supplement 2A, left; see Materials and methods).", "It fell."),
        ("Trees cool streets.12", "Trees cool streets."),
        ("However, the trees died.", "The trees died."),
        ("As the chart shows, the trees died.", "The trees died."),
        ("As shown in Figure 2B, the trees died.", "The trees died."),
        ("The trees, however, died.", "The trees died."),
        ("Moreover, mRNA levels fell.", "mRNA levels fell."),
    ],
)
def test_citations_and_connectives_are_trimmed(given, tidy):
    assert without_connective(CITING.remove(given)) == tidy


@pytest.mark.parametrize(
    "sentence",
    [
        "Debt rose (December 2025).",
        "Debt rose (as of March, 2025).",
        "The median age was 54 [41-63] years.",
        "Scores lie in the range [1, 5].",
        "Most were women (n = 12).",
        "The commonest answer was agreement (12).",
        "Costs rose (tables and chairs were replaced).",
        "Thus far, nothing has changed.",
        "Thus defined, poverty is rare.",
        "But for the delay, nobody would have been hurt.",
        "Second, third and fourth doses were given.",
        "Still, sparkling and flavoured waters are taxed.",
        "The median stay was 5 days [3-9].",
        "Then a[1] is swapped with a[2].",
        "It was settled in Stevenson [1932] AC 562.",
        "Use varied (videos 45%, games 30%).",
        "They may not discriminate (Section 7 excepted).",
        "The fault was in engine no.12",
        "It is exempt (section 501 charities only).",
    ],
)
def test_facts_that_look_like_citations_stay(sentence):
    assert without_connective(CITING.remove(sentence)) == sentence


@pytest.mark.parametrize(
    ("sentence", "leans"),
    [
        ("These trees were older.", True),
        ("To test this, we cut them down.", True),
        ("They were older.", True),
        ("By the same rule, they were cut.", True),
        ("On hot nights the corresponding means were higher.", True),
        ("This report describes the buses.", False),
        ("It is unclear whether trees help.", False),
        ("Trees were older.", False),
    ],
)
def test_a_sentence_that_points_back_is_recognised(sentence, leans):
    assert leans_on_previous(sentence) == leans


@pytest.mark.parametrize(
    "sentence",
    [
        "Figure 2. Bedroom temperature on each of the nights.",
        "The means for all streets are given in Table 3.",
        "The same method was first used in [12] for birds.",
        "Bedroom temperature and sleep in the old town",
        "“We never thought that it would come to that.",
        "The table shows that all streets were warm.",
        "Too short.",
    ],
)
def test_captions_pointers_and_fragments_do_not_read_well(sentence):
    assert not reads_well(sentence)
    assert reads_well("Bedrooms on leafy streets were cooler at night.")


def test_abbreviations_that_a_summary_leaves_unexplained_are_found():
    known = definitions(
        "We studied chronic back pain (CBP) and dendritic cells (DCs) in Leeds (UK) by gait (p < 1)."
    )
    assert known == {"CBP": "chronic back pain", "DC": "dendritic cell"}
    assert unexplained("CBP fell, as did dendritic cells (DCs).", known) == {"CBP": "chronic back pain"}
