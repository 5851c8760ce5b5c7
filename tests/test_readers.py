"""Whatever the prose and however it is saved, each reader gives the clean text's sentences."""

import csv
import gzip
import html
import io
import json
import textwrap

import openpyxl
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from made_files import line, lines, pdf, word_file

from gistlab.text.datasets import read_dataset
from gistlab.text.document import parse_document
from gistlab.text.files import read_document

words = st.sampled_from(
    ["river", "town", "café", "naïve", "rose", "the", "of", "12", "3.5%", "R&D", "“flood”"]
)
sentences = st.builds(
    lambda first, middle, last: " ".join([first, *middle, last]),
    st.sampled_from(["The", "Engineers", "Émile’s"]),
    st.lists(words, min_size=6, max_size=20),
    st.sampled_from(["today.", "quickly.", "at last."]),
)
prose = st.lists(st.lists(sentences, min_size=2, max_size=4), min_size=2, max_size=4)
encodings = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
newlines = st.sampled_from(["\n", "\r\n"])
REFERENCES = ["References", "Lee, A. and Ode, B. The floods of the lower town. Leeds, 2019."]


def assert_reads_as(written, data, name):
    read = parse_document(read_document(data, name)).sentences
    assert [sentence.text for sentence in read] == [text for paragraph in written for text in paragraph]


@given(prose, st.sampled_from(["a.txt", "a.md"]), st.integers(40, 200), encodings, newlines)
def test_text_and_markdown(written, name, width, encoding, newline):
    text = "\n\n".join(textwrap.fill(p, width) for p in ["The flood", *map(" ".join, written), *REFERENCES])
    assert_reads_as(written, text.replace("\n", newline).encode(encoding), name)


@given(prose, st.sampled_from(["p", "div", "section"]), st.integers(20, 200), encodings)
def test_saved_web_pages(written, tag, width, encoding):
    mark = "<sup><a href='#1'>[1]</a></sup>"
    body = "".join(f"<{tag}>{textwrap.fill(html.escape(' '.join(p)), width)}{mark}</{tag}>" for p in written)
    page = (
        f"<nav>All of the news from the valley.</nav><article><h1>The flood</h1>{body}</article>"
        "<footer>This page was made by the Valley Post.</footer>"
    )
    assert_reads_as(written, page.encode(encoding), "a.html")


@settings(max_examples=15)
@given(prose, st.integers(1, 40))
def test_word_files_however_their_runs_fall(written, run):
    def edit(document):
        document.sections[0].footer.paragraphs[0].text = "This draft is not to be quoted by anyone."
        for text in [*map(" ".join, written), *REFERENCES]:
            paragraph = document.add_paragraph()
            for start in range(0, len(text), run):
                paragraph.add_run(text[start : start + run])

    assert_reads_as(written, word_file(edit=edit), "a.docx")


@settings(phases=[Phase.generate])  # shrinking a failure takes minutes
@given(prose, st.integers(60, 75), st.integers(5, 12))
def test_pdfs_wherever_their_pages_break(written, width, height):
    rows = [row for p in written for row in [*textwrap.wrap(" ".join(p), width), ""]]
    pages = [rows[start : start + height] for start in range(0, len(rows) - 1, height)] + [[REFERENCES[0]]]
    drawn = [
        [line("The Valley Post", 40), *lines(page, 100), line(f"Page {number}", 760, x=300)]
        for number, page in enumerate(pages, 1)
    ]
    assert_reads_as(written, pdf(*drawn), "a.pdf")


@given(
    prose,
    st.sampled_from([",", ";", "\t", "xlsx", "jsonl"]),
    st.sampled_from([str.lower, str.upper, str.title]),
    st.sampled_from([[], [["Flood reports"], []]]),
    encodings,
    st.booleans(),
)
def test_datasets(tmp_path_factory, written, form, case, title, encoding, packed):
    header, pairs = [case("document"), case("reference")], [["\n".join(p), p[0]] for p in written]
    rows = [*title, header, *(row for pair in pairs for row in (pair, []))]
    if form == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(saved := io.BytesIO())
        data = saved.getvalue()
    elif form == "jsonl":
        records = (json.dumps(dict(zip(header, pair, strict=True)), ensure_ascii=False) for pair in pairs)
        data = "\n\n".join(records).encode(encoding)
    else:
        csv.writer(table := io.StringIO(), delimiter=form).writerows(rows)
        data, form = table.getvalue().encode(encoding), "csv"
    path = tmp_path_factory.mktemp("dataset") / f"a.{form}{'.gz' * packed}"
    path.write_bytes(gzip.compress(data) if packed else data)
    assert [[*record.documents, *record.references] for record in read_dataset(path)] == pairs
