import random
import re
import textwrap
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st
from made_files import line, lines, pdf, word_file

from gistlab.errors import InputError
from gistlab.text import limits
from gistlab.text.files import READERS, read_document, read_file
from gistlab.text.hyphens import unwrap

RIVER = (
    "The river rose for three days after the storm, and the lower town was cleared before the water reached "
    "the market. Nobody was hurt, although two bridges stayed closed for the rest of the spring."
)
COUNCIL = (
    "The council then voted to raise the embankment by one metre. Engineers expect the work to take two "
    "years, and the cost will be shared with the three villages that lie further down the valley."
)


def paragraphs(data, name):
    return read_document(data.encode() if isinstance(data, str) else data, name).split("\n\n")


@pytest.fixture
def real_files(data):
    return data / "files"


# Plain text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_plain_text_is_only_decoded(encoding, newline):
    text = "  The café’s “naïve” plan — €5.\nIt  stays *as* typed.\n\n"
    assert read_document(text.replace("\n", newline).encode(encoding), "standard input") == text


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"])))
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert read_document(f"Word {text}".encode(), "a.TXT") == f"Word {text}"


def test_a_stray_control_character_does_not_make_a_file_binary():
    assert read_document(b"Rain fell.\0", "a.md") == "Rain fell."
    assert read_document(b"\x1b[32mRain\x1b[0m fell.", "a.md") == "Rain fell."


# Refusals


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b"", "it is empty"),
        ("a.pdf", b" \n", "it is empty"),
        ("a.txt", b"... ---", "no words"),
        ("a.txt", random.Random(0).randbytes(500), "binary"),
        ("a.txt", b"text\0\0\0more", "binary"),
        ("a.txt", "Река вышла из берегов и затопила город.".encode("cp1251"), "save it as UTF-8"),
        ("a.txt", pdf([line("Words.", 100)]), "is a PDF"),
        ("a.odt", b"Words.", "ends in none of .txt"),
        ("a.pdf", b"Words.", "not a PDF"),
        ("a.pdf", pdf(["0 0 600 700 re f"]), "scan"),
        ("a.pdf", pdf([line("Words.", 100)], encrypted=True), "encrypted"),
        ("a.docx", b"Words.", "not a Word file"),
        ("a.docx", word_file(RIVER)[:2000], "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
        ("a.docx", word_file(), "no prose"),
        ("a.md", b"```\nprint(1)\n```", "no prose"),
        ("a.html", b"<!-- nothing -->", "no prose"),
        ("a.html", b"<div>Words. " * 3000, "nested too deeply"),
        ("a.txt", b"a " * (limits.MAX_WORDS + 1), "500,001 words"),
        ("a.txt", b"a" * 20_000, "no space"),
        ("a.txt", "河".encode() * (limits.MAX_WORDS + 1), "500,000 words"),
        ("a.md", b"| a " * limits.MAX_WORDS, "1,000,000 words"),
        ("a.html", b"<br>" * (limits.MAX_TAGS + 1), "2,000,000 tags"),
        ("a.pdf", pdf(*[[]] * (limits.MAX_PAGES + 1)), "5,001 pages"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_gets_one_sentence_with_its_name_and_the_cause(name, data, cause):
    with pytest.raises(InputError, match=rf"^Cannot read {name}: [^\n]*{cause}[^\n]*\.$"):
        read_document(data, name)


def test_a_missing_file_a_folder_and_an_oversized_file_are_named(tmp_path):
    with (tmp_path / "large.txt").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    (tmp_path / "folder").mkdir()
    for name, cause in [("gone.txt", "no such file"), ("folder", "a folder"), ("large.txt", "50 MB")]:
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            read_file(tmp_path / name)


def test_a_word_file_is_refused_before_it_unpacks_past_the_limit(monkeypatch):
    monkeypatch.setattr("gistlab.text.office.MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_document(word_file(RIVER), "a.docx")


@pytest.mark.parametrize(("kind", "cause"), [(b"Form", "unpacks to more than"), (b"Image", "damaged")])
def test_a_pdfs_drawings_count_towards_the_unpacked_size_and_its_images_do_not(monkeypatch, kind, cause):
    monkeypatch.setattr("gistlab.text.pdf.MAX_UNPACKED_BYTES", 1000)
    stream = b"1 0 obj <</Subtype /%s>> stream\n%s\nendstream endobj\n" % (kind, zlib.compress(b" " * 600))
    with pytest.raises(InputError, match=cause):
        read_document(b"%PDF-1.4\n" + stream * 2, "a.pdf")


@pytest.mark.parametrize(("limit", "cause"), [("MAX_TAGS", "tags"), ("MAX_WORDS", "words")])
def test_a_word_file_is_refused_before_its_paragraphs_are_read(monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 10)
    monkeypatch.delattr("gistlab.text.docx._text")
    with pytest.raises(InputError, match=cause):
        read_document(word_file(RIVER), "a.docx")


def test_a_picture_inside_markdown_counts_as_no_text():
    assert paragraphs(f"{RIVER}\n\n![](data:image/png;base64,{'A' * 6_000_000})", "a.md") == [RIVER]


def test_pasted_text_has_a_character_limit():
    with pytest.raises(InputError, match=r"The document has 5,000,001 characters"):
        limits.check_document("a" * (limits.MAX_CHARACTERS + 1))


INTACT = {".pdf": pdf(lines(RIVER, 100)), ".docx": word_file(RIVER)}


@given(st.sampled_from(list(READERS)), st.floats(0, 1), st.binary(min_size=1, max_size=20))
def test_a_damaged_file_gives_words_or_a_refusal(suffix, place, noise):
    data = INTACT.get(suffix, f"<h1>Flood</h1>\n\n*{RIVER}*".encode())
    cut = int(place * len(data))
    try:
        assert read_document(data[:cut] + noise + data[cut + len(noise) :], f"a{suffix}").split()
    except InputError as error:
        assert str(error).startswith(f"Cannot read a{suffix}: it")


# Markdown, HTML and Word


def test_markdown_keeps_prose_and_link_text_and_drops_the_rest():
    source = """---
title: Flood
---
# Contents

- [The flood](#flood)

# The *flood* {#flood}

The river rose,[^1] as the
[county survey](https://example.org) and `gauge` show. ![A map](map.png)

- Roads closed
- Schools **stayed open
    1. Except one &amp; all

| Year | Level |
|---|---|
| 2020 | high |

**Source:** The county.

Notes: Rounded.

```
print(level)
```

> Nobody was hurt.

[^1]: By two metres,
    or more.

Note: this stays.
"""
    assert paragraphs(source, "a.md") == [
        "The flood",
        "The river rose, as the county survey and gauge show.",
        "• Roads closed",
        "• Schools stayed open",
        "• Except one & all",
        "> Nobody was hurt.",
        "Note: this stays.",
    ]


def test_markdown_that_opens_with_a_rule_loses_no_text():
    assert paragraphs(f"---\n{RIVER}\n\n---\n\n{COUNCIL}", "a.md") == [RIVER, COUNCIL]


def test_html_gives_the_article_without_the_site_around_it():
    page = f"""<!doctype html><title>The Valley Post</title><style>p {{ margin: 0 }}</style>
    <nav>Sections of the paper</nav><div class="cookie-banner">We use cookies to count our visitors.</div>
    <article><h1>The ﬂood</h1><p>{RIVER}<sup><a href="#n1">1</a></sup></p><script>count()</script>
    <table><tr><th>Year<td>Level</table><pre>x = 1</pre><p hidden>Unseen words.</p>
    <h2>Costs</h2><ul><li>An area of 3 km<sup>2</sup><li>The 21<sup>st</sup> <a href="/b">bridge</a> fell</ul>
    <p><a href="/more">Read more</a></p><div>{COUNCIL}<br><br>Work starts<br>in May.</div>
    <ol class="footnotes"><li>By two metres.</ol></article>
    <div id="comments"><p>I said that this would happen.</p></div><footer>All rights reserved.</footer>"""
    assert paragraphs(page, "a.html") == [
        "The flood",
        RIVER,
        "Costs",
        "• An area of 3 km²",
        "• The 21st bridge fell",
        COUNCIL,
        "Work starts in May.",
    ]


def test_a_page_laid_out_in_a_table_keeps_its_prose():
    page = f"<table><tr><td><a href=/>Home</a><td>{f'<p>{RIVER}<p>{COUNCIL}' * 2}</table>"
    assert paragraphs(page, "a.htm") == [RIVER, COUNCIL] * 2


def test_text_after_the_closing_tag_is_kept():
    assert paragraphs(f"<html><body><p>{RIVER}</p></body></html><p>{COUNCIL}", "a.html") == [RIVER, COUNCIL]


def test_an_unclosed_tag_in_every_paragraph_loses_no_text():
    page = "".join(f"<div><font>Gauge {i} rose by a metre." for i in range(400))
    assert len(paragraphs(page, "a.html")) == 400


def test_word_keeps_the_body_with_its_changes_accepted():
    def edit(document):
        document.sections[0].header.paragraphs[0].text = "Draft"
        document.add_paragraph("The flood\t1", style=document.styles.add_style("toc 1", 1))
        document.add_heading("Costs")
        document.add_table(1, 1).cell(0, 0).text = "A cell."
        item = document.add_paragraph("Roads\nclosed.", style="List Bullet")
        item.add_run("12").font.superscript = True
        item.add_run("Unseen.").font.hidden = True
        changed = (
            f"<w:p {nsdecls('w')}><w:del><w:r><w:delText>Old</w:delText></w:r></w:del>"
            "<w:ins><w:r><w:t>New </w:t></w:r></w:ins>"
            "<w:hyperlink><w:r><w:t>plan.</w:t></w:r></w:hyperlink></w:p>"
        )
        item._p.addnext(parse_xml(changed))

    assert paragraphs(word_file(RIVER, edit=edit), "a.docx") == [
        RIVER,
        "Costs",
        "• Roads closed.",
        "New plan.",
    ]


# PDF


def test_running_headers_and_page_numbers_go_and_a_paragraph_crosses_the_page():
    def page(number, body):
        return [line(f"Flood report, part {number}", 40), *body, line(str(number), 760, x=300)]

    first, second = RIVER.split(" before ")
    data = pdf(page(1, lines(COUNCIL, 100) + lines(first, 150)), page(2, lines(f"before {second}", 100)))
    assert paragraphs(data, "a.pdf") == [COUNCIL, RIVER]


def test_like_sentences_at_the_top_of_each_page_are_not_a_running_header():
    sentences = [f"Gauge {number} rose by more than a metre." for number in range(3)]
    data = pdf(*([line(sentence, 80), *lines(RIVER, 110)] for sentence in sentences))
    assert all(sentence in read_document(data, "a.pdf") for sentence in sentences)


@given(st.integers(28, 38), st.integers(2, 4), st.randoms())
def test_two_columns_read_in_order_however_they_are_drawn(width, cut, shuffler):
    council = textwrap.wrap(COUNCIL, width)
    title = "The flood in the lower town and its costs"
    drawn = [
        line(title, 70, size=16),
        *lines(RIVER, 100, width),
        *lines(council[:cut], 220),
        *lines(council[cut:], 100, x=320),
        *lines(RIVER, 220, width, x=320),
    ]
    shuffler.shuffle(drawn)
    assert paragraphs(pdf(drawn), "a.pdf") == [title, RIVER, COUNCIL, RIVER]


def test_footnotes_and_their_marks_go_but_an_abstract_in_small_type_stays():
    page = [
        *lines(COUNCIL, 80, size=8.5),
        *lines(RIVER.replace("market.", "market.^12^") + " It covered 3 km^2^.", 150),
        *lines(COUNCIL, 220),
        *lines(f"12 {RIVER}", 700, size=8),
    ]
    assert paragraphs(pdf(page), "a.pdf") == [COUNCIL, f"{RIVER} It covered 3 km².", COUNCIL]


def test_a_paragraph_resumes_after_a_table_with_its_caption_and_notes():
    first, second = RIVER.split(" although ")
    rows = [("Year", "Level"), ("Last year", "high"), ("This year", "low")]
    page = [
        *lines(first, 100),
        line("Table 1. Levels by year.", 150),
        *(
            line(cell, 170 + 12 * i, x=72 + 150 * j)
            for i, row in enumerate(rows)
            for j, cell in enumerate(row)
        ),
        *lines(f"Notes: {COUNCIL}", 215, size=8),
        line("Level in metres", 270, x=200, size=7),
        *lines(f"although {second}", 300),
    ]
    assert paragraphs(pdf(page), "a.pdf") == [RIVER, "Table 1. Levels by year."]


def test_a_contents_page_a_stamp_and_a_watermark_go():
    contents = [line("In this report", 80, size=16), *lines([f"Part {n} {'.' * 50} {n}" for n in "123"], 120)]
    marks = [line("Received on 3 May", 400, x=30, angle=90), line("DRAFT", 400, x=200, size=60, angle=45)]
    assert paragraphs(pdf(contents, lines(RIVER, 100) + marks), "a.pdf") == [RIVER]


def test_headings_items_and_indented_paragraphs_stand_apart_without_blank_lines():
    page = [
        line("Damage", 88, font="Courier-Bold"),
        *lines(RIVER, 100),
        *lines("   " + COUNCIL, 136),
        *lines(["• Roads closed", "• Schools stayed open", "1. Repair the bridges"], 172),
    ]
    items = ["• Roads closed", "• Schools stayed open", "1. Repair the bridges"]
    assert paragraphs(pdf(page), "a.pdf") == ["Damage", RIVER, COUNCIL, *items]


def test_line_numbers_in_the_margin_go():
    assert paragraphs(pdf(lines(RIVER, 100) + lines(["1", "2", "3"], 100, x=30)), "a.pdf") == [RIVER]


def test_a_word_broken_across_lines_is_mended():
    page = lines(["Engineers will raise the whole embank-", "ment before the next spring comes."], 100)
    assert "embankment before" in read_document(pdf(page), "a.pdf")


@pytest.mark.parametrize(
    ("printed", "read"),
    [
        ("an open-\nsource, open-source tool", "an open-source, open-source tool"),
        ("a self-\nmade tool", "a self-made tool"),
        ("short-\nand long-term", "short- and long-term"),
        ("the pre-\nand post-war years", "the pre- and post-war years"),
        ("pre-\nand postoperative care", "pre- and postoperative care"),
        ("a two-\nto three-year plan, 5-\nor 6-day", "a two- to three-year plan, 5- or 6-day"),
        ("a thous-\nand men went in-\nto long-term care", "a thousand men went into long-term care"),
        ("state-of-\nthe-art rock-\nand-roll", "state-of-the-art rock-and-roll"),
        ("told to re-\nsign, with good re-\nsults", "told to re-sign, with good results"),
        ("told to resign, or to re-\nsign later", "told to resign, or to resign later"),
        ("in 2019-\n2021, anti-\nFrench", "in 2019-2021, anti-French"),
        ("sum\xad\nmary—\nor not", "summary—or not"),
    ],
)
def test_a_compound_keeps_its_hyphen_at_a_line_end(printed, read):
    assert unwrap([printed])[0].replace("\xad", "") == read


def test_pdfs_can_be_read_from_several_threads():
    files = [pdf(lines(f"Gauge {i} failed. {RIVER}", 100)) for i in range(24)]
    with ThreadPoolExecutor(6) as pool:
        texts = list(pool.map(read_document, files, ["a.pdf"] * 24))
    assert texts == [f"Gauge {i} failed. {RIVER}" for i in range(24)]


def test_a_real_report_reads_alike_as_pdf_and_as_markdown(real_files):
    def prose(name):
        found = read_file(real_files / name).split("\n\n")
        return [re.sub("[’'“”\"]", "", text) for text in found if len(text.split()) > 20][:-1]

    assert len(prose("crs_report.md")) > 20
    assert prose("crs_report.pdf") == prose("crs_report.md")


def test_a_real_two_column_pdf_has_whole_paragraphs_and_no_footer(real_files):
    found = read_file(real_files / "crs_two_column.pdf").split("\n\n")
    assert len(found) > 20
    assert all(text.removeprefix("• ")[0].isupper() and "http" not in text for text in found)
    assert all(text.endswith(".") for text in found if len(text.split()) > 20)
