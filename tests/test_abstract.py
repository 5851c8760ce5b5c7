import json
import textwrap

import pytest
from made_files import line, lines, pdf, word_file

import gistlab
from gistlab.text.abstract import find_abstract
from gistlab.text.files import read_document

FIRST = "We logged the night-time temperature of bedrooms on leafy and on bare streets through one summer."
SECOND = "Bedrooms under a dense canopy were cooler, and the people in them slept for longer each night."
ABSTRACT = f"{FIRST} {SECOND}"
TITLE = "Street trees and sleep"
AUTHORS = "Ada Lee and Bo Ode work on trees and sleep at the University of Kelmora."


@pytest.fixture(scope="module")
def body(article):
    return article.split("\n\n")[2:6]


def check(text, body):
    result = gistlab.summarize(text, 1000, model="none")
    assert result.abstract == f"{FIRST}\n{SECOND}"
    assert result.summary.startswith(body[0][:60])
    assert "leafy" not in result.summary and "Ada Lee" not in result.summary


@pytest.mark.parametrize(
    "retype", [str, lambda text: text.replace("\n\n", "\n"), lambda text: text.replace("\n", "\r\n")]
)
@pytest.mark.parametrize(
    "opening",
    [
        f"Abstract\n\n{ABSTRACT}\n\n1 Introduction",
        f"ABSTRACT\n\n{FIRST}\n\n{SECOND}\n\nKeywords: trees, sleep, heat, streets, towns, bedrooms.",
        f"Abstract—{ABSTRACT}\n\nIndex Terms—trees, sleep\n\nI. INTRODUCTION",
        f"Abstract. {ABSTRACT} Keywords: trees, sleep, heat, streets, towns, bedrooms.",
        f"Abstract {ABSTRACT}",
        f"## Abstract\n\n{ABSTRACT}\n\n## The problem",
        f"**Abstract:** {ABSTRACT}",
        f"A B S T R A C T\n\nMethods: {FIRST}\n\nConclusions: {SECOND}",
        f"Abstract\n\nBackground\n\n{FIRST}\n\nConclusion\n\n{SECOND}\n\nBackground",
        f"Abstract\n\nIntroduction\n\nResults\n\nAbstract\n\n{ABSTRACT}\n\nIntroduction",
    ],
    ids=lambda opening: opening[:24],
)
def test_an_abstract_is_found_however_it_is_labelled(opening, retype, body):
    check(retype("\n\n".join([TITLE, AUTHORS, opening, *body])), body)


def test_wrapped_lines_give_the_same_abstract(body):
    paragraphs = [TITLE, "Abstract", ABSTRACT, "Introduction", *body]
    for gap in ("\n", "\n\n"):
        check(gap.join(textwrap.fill(paragraph, 70) for paragraph in paragraphs), body)


def test_an_abstract_is_found_in_every_format(body):
    def styled(document):
        document.paragraphs[1].style = document.styles.add_style("Abstract", 1)

    prose = "".join(f"<p>{paragraph}" for paragraph in body)
    small = [
        line(TITLE, 60, size=16),
        line("Abstract", 90, 280, 8, "Courier-Bold"),
        *lines(ABSTRACT, 105, size=8),
    ]
    files = [
        ("a.md", "\n\n".join([f"# {TITLE}", "## Abstract", ABSTRACT, "## Introduction", *body]).encode()),
        ("a.html", f"<h2>Abstract</h2><p>{ABSTRACT}<h2>Introduction</h2>{prose}".encode()),
        ("a.html", f"<h1>{TITLE}</h1><div class='abstract'><p>{ABSTRACT}</div>{prose}".encode()),
        (
            "a.html",
            f"<h1>{TITLE}</h1><h2>Abstract</h2><div id='abstract'><p>{ABSTRACT}</div>{prose}".encode(),
        ),
        ("a.docx", word_file(TITLE, "Abstract", ABSTRACT, "Introduction", *body)),
        ("a.docx", word_file(TITLE, ABSTRACT, *body, edit=styled)),
        ("a.pdf", pdf([*small, *lines(body[0], 170), *lines(body[1], 330)])),
    ]
    for name, data in files:
        check(read_document(data, name), body)


@pytest.mark.parametrize(
    "opening",
    [
        f"Abstract Expressionism began in New York. {ABSTRACT}",
        f"Abstract art sold well. {ABSTRACT}",
        f"Abstracts\n\n{ABSTRACT}",
        f"Summary\n\n{ABSTRACT}",
    ],
)
def test_the_word_alone_makes_no_abstract(opening, body):
    assert find_abstract("\n\n".join([opening, *body])) is None


def test_a_text_that_is_only_an_abstract_is_summarized():
    assert gistlab.summarize(f"Abstract\n\n{ABSTRACT}", 100, model="none").summary == f"{FIRST}\n{SECOND}"


def test_in_a_cluster_an_abstract_is_a_source_like_any_other(body):
    texts = ["\n\n".join(["Abstract", ABSTRACT, *body[:2]]), body[2]]
    assert FIRST in gistlab.summarize_cluster(texts, 1, 1000, model="none").summary


def test_the_abstract_is_the_reference_unless_there_is_another(body, command, tmp_path):
    text = "\n\n".join(["Abstract", ABSTRACT, "Introduction", *body])
    (tmp_path / "paper.txt").write_text(text, encoding="utf-8")
    run = command("summarize", tmp_path / "paper.txt", "--model", "none", "--budget", "reference", "--json")
    result = json.loads(run.stdout)
    assert result["settings"]["budget"] == len(ABSTRACT.split())
    assert result["rouge"]["rouge1"]["f1"] == gistlab.rouge(result["summary"], result["abstract"]).rouge1.f1
    assert "abstract was left out of the summary, and is the reference" in run.stderr

    own = gistlab.summarize(text, model="none", reference=body[0])
    assert own.rouge == gistlab.rouge(own.summary, body[0])
    assert not any("is the reference" in note for note in own.notes)
