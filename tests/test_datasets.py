import csv
import gzip
import io
import json
from pathlib import Path

import openpyxl
import pandas
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gistlab.errors import InputError
from gistlab.text.datasets import BadRecord, Record, is_dataset, read_dataset

ROWS = [
    {"id": "a", "document": ' The café said "no";\nit closed, at last. ', "reference": "It closed."},
    {"id": "b", "document": "Rain fell.", "reference": None},
]
RECORDS = [Record("a", (ROWS[0]["document"],), ("It closed.",)), Record("b", ("Rain fell.",))]


def jsonl(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def table(rows, header=None, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header or rows[0], *(row.values() for row in rows)])
    return text.getvalue()


def parquet(rows):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), data := io.BytesIO())
    return data.getvalue()


def workbook(rows, merged=(), **formats):
    sheet = openpyxl.Workbook().active
    for row in [list(rows[0]), *(list(row.values()) for row in rows)]:
        sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    for cell, form in formats.items():
        sheet[cell].number_format = form
    sheet.parent.save(data := io.BytesIO())
    return data.getvalue()


WRITERS = {"a.jsonl": jsonl, "a.txt": jsonl, "a.json": json.dumps, "a.csv": table, "a.parquet": parquet}
KINDS = {name: WRITERS[name] for name in ("a.jsonl", "a.csv", "a.parquet")}
KINDS |= {"a.tsv": lambda rows: table(rows, delimiter="\t"), "a.xlsx": workbook}


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path / name

    return save


@pytest.fixture
def read(save):
    return lambda name, content: list(read_dataset(save(name, content)))


@pytest.mark.parametrize("packed", ["", ".gz"])
@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_records(save, name, packed):
    path = save(name + packed, WRITERS[name](ROWS))
    assert is_dataset(path)
    assert list(read_dataset(path)) == RECORDS


@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.sampled_from(list(WRITERS)), st.lists(st.text(" \t\r\n\u2028\"',;\\{}[]é語x"), min_size=1, max_size=4)
)
def test_a_document_is_kept_exactly_as_given(read, name, texts):
    documents = [f"{text}word{text}" for text in texts]
    records = read(name, WRITERS[name]([{"document": document} for document in documents]))
    assert records == [Record(str(number), (text,)) for number, text in enumerate(documents, 1)]


@pytest.mark.parametrize(
    ("row", "record"),
    [
        (
            {
                "article_id": "p1",
                "article_text": ["a .", "b ."],
                "abstract_text": ["<S> c . </S>", "<S> d . </S>"],
            },
            Record("p1", ("a .\nb .",), ("c .\nd .",)),
        ),
        ({"article": "A.", "abstract": "B."}, Record("1", ("A.",), ("B.",))),
        ({"id": 0, "report": "A.", "summary": "B."}, Record("0", ("A.",), ("B.",))),
        (
            {"document": "A. NEWLINE_CHAR NEWLINE_CHAR B. ||||| C. |||||", "summary": "– D."},
            Record("1", ("A.\n\nB.", "C."), ("D.",)),
        ),
        ({"text": ["A.", "B."], "summary": ["C.", "D."]}, Record("1", ("A.\nB.",), ("C.\nD.",))),
        ({"document": "A.", "references": ["B.", "", ["C.", "D."]]}, Record("1", ("A.",), ("B.", "C.\nD."))),
        (
            {"documents": ["A.", "", "B."], "summaries": {"System X": "C.", "y": None}},
            Record("1", ("A.", "", "B."), (), {"System X": "C."}),
        ),
    ],
)
@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_the_benchmarks_forms_are_read_as_they_are(read, name, row, record):
    assert read(name, WRITERS[name]([row])) == [record]


@pytest.mark.parametrize(
    "content",
    [
        jsonl(ROWS),
        json.dumps(ROWS, indent=2).encode("utf-16"),
        json.dumps({"version": 1, "data": ROWS}),
        json.dumps({"data": ROWS}, indent=2),
        "".join(json.dumps(row, indent=2) for row in ROWS),
    ],
    ids=["lines", "array", "wrapped", "wrapped and indented", "objects in a row"],
)
def test_json_may_be_lines_an_array_or_a_wrapped_list(read, content):
    assert read("a.json", content) == RECORDS


@pytest.mark.parametrize(
    "content",
    [
        table(ROWS, delimiter=";"),
        table(ROWS, delimiter="\t").encode("utf-16"),
        table(ROWS).encode("utf-8-sig"),
        table(ROWS).encode("cp1252"),
        table(ROWS, header=["ID", "Document ", "REFERENCE"]),
        "Report\n\nSaved in May,,\n" + table(ROWS) + ",,\n\n",
        "sep=;\n" + table(ROWS, delimiter=";"),
        table(ROWS[:1]) + table(ROWS[1:]),
    ],
    ids=["semicolons", "tabs", "mark", "windows", "case", "title", "hint", "repeated header"],
)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    assert read("a.csv", content) == RECORDS


def test_an_array_named_as_json_lines_is_read(read):
    assert read("a.jsonl", json.dumps(ROWS, indent=2)) == RECORDS


@pytest.mark.parametrize("cell", ["""["It's A.", "B."]""", """["It's A.", 'B.']""", """["It's A."\n 'B.']"""])
def test_a_cell_may_hold_a_list_as_json_python_or_numpy_writes_it(read, cell):
    assert read("a.csv", table([{"documents": cell}])) == [Record("1", ("It's A.", "B."))]


def test_a_table_may_give_each_system_a_column(read):
    assert read("a.csv", "document,summaries.Lead-3\nA.,B.\n") == [Record("1", ("A.",), (), {"Lead-3": "B."})]


@pytest.mark.parametrize("name", ["a.csv", "a.json"])
def test_a_very_long_document_is_read_whole(read, name):
    rows = [{"document": "Rain fell. " * 30_000}] * 2
    assert [record.documents for record in read(name, WRITERS[name](rows))] == [(rows[0]["document"],)] * 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"document": "Cut sho', "not valid JSON"),
        ("[1, 2]", "not a JSON object"),
        ('{"title": "A."}', "no text under"),
        ('{"document": 7}', '"document" holds 7'),
        ('{"document": "..."}', "no words"),
        ('{"document": "A \\ud83d"}', "broken character"),
        ('{"document": "A.", "summaries": ["B."]}', "each system"),
        (json.dumps({"documents": ["a " * 300_000] * 2}), "600,000 words"),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_record_is_named_and_the_rest_go_on(read, line, cause):
    first, bad, last = read("a.jsonl", f"{jsonl(ROWS[:1])}\n{line}\n{jsonl(ROWS[1:])}")
    assert [first, last] == RECORDS
    assert bad.id == "2"
    assert "record 2 (line 3) of " in bad.error and "a.jsonl" in bad.error and cause in bad.error


def test_a_row_with_a_stray_comma_is_not_misread(read):
    bad, good = read("a.csv", "document,reference\nRain fell, then snow.,Wet.\nSun.,Dry.\n")
    assert "3 cells, but the header has 2" in bad.error
    assert good == Record("2", ("Sun.",), ("Dry.",))


def test_an_oversized_line_is_skipped(read, monkeypatch):
    monkeypatch.setattr("gistlab.text.rows.MAX_FILE_BYTES", 200)
    bad, *rest = read("a.jsonl", jsonl([{"document": "Rain. " * 100}, *ROWS]))
    assert "larger than the limit" in bad.error
    assert rest == RECORDS


def test_records_come_before_the_damage_further_on_is_met(tmp_path, monkeypatch):
    monkeypatch.setattr("gistlab.text.rows._SAMPLE_BYTES", 1001)
    path = tmp_path / "a.jsonl.gz"
    path.write_bytes(gzip.compress(jsonl(ROWS * 500).encode())[:-20])
    *good, bad = read_dataset(path)
    assert good[:200] == RECORDS * 100
    assert "cut short" in bad.error


def test_a_json_array_that_breaks_off_keeps_its_first_records(read):
    good, bad = read("a.json", json.dumps(ROWS, indent=1)[:-30])
    assert good == RECORDS[0]
    assert "at line 9, it is not valid JSON" in bad.error


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", "\n", "no records"),
        ("a.json", "[]", "no records"),
        ("a.csv", "", "no records"),
        ("a.csv", "id,document\n", "no records"),
        ("a.csv", "name,body\nA,B\n", "no header row"),
        ("a.csv", "id,body\nA,B\n", "no header row"),
        ("a.csv", "document,Document\nA,B\n", "two columns"),
        ("a.json", "Rain fell.", "not valid JSON"),
        ("a.jsonl", b"\0\1\2", "binary"),
        ("a.parquet", "Rain fell.", "not a Parquet file"),
        ("a.xls", "Rain fell.", "ends in one of"),
    ],
)
def test_a_file_with_no_readable_record_is_refused(read, name, content, cause):
    with pytest.raises(InputError, match=f"^Cannot read .*{name}: .*{cause}"):
        read(name, content)


def test_a_missing_dataset_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: there is no such file"):
        next(read_dataset(tmp_path / "gone.csv"))


def test_documents_are_not_datasets(save, tmp_path):
    paths = [save("a.txt", "{Braces} open this essay."), save("b.txt", b"\0"), save("a.md", jsonl(ROWS))]
    assert not any(map(is_dataset, [*paths, tmp_path / "gone.txt", Path("-")]))


@pytest.mark.parametrize(("name", "count"), [("long/pubmed_test", 100), ("clusters/multinews_500_test", 500)])
def test_real_benchmarks_have_no_bad_record(data, name, count):
    records = list(read_dataset(data / f"{name}.jsonl.gz"))
    assert len(records) == count
    assert not any(isinstance(record, BadRecord) for record in records)


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.xlsx.gz", "a.parquet", "a.PARQUET.gz"])
def test_any_table_can_be_a_sheet_of_systems(tmp_path, name):
    table, path = pandas.DataFrame({"Document": ["It rose."], "mine": ["Up."]}, [7]), tmp_path / name
    kind = name.split(".")[1].lower().replace("xlsx", "excel")
    getattr(table, f"to_{kind}")(saved := io.BytesIO())
    path.write_bytes(gzip.compress(saved.getvalue()) if name.endswith("gz") else saved.getvalue())
    (record,) = read_dataset(path, sheet=True, name="upload")
    assert record == Record("1", ("It rose.",), (), {"mine": "Up."})
    assert record.place.endswith(" of upload")


def test_a_workbooks_table_is_found_behind_its_notes_and_a_second_table_is_not_dropped(tmp_path):
    notes, table = (
        pandas.DataFrame({"Read me": ["See the data."]}),
        pandas.DataFrame({"document": ["It rose."]}),
    )
    for name, sheets in {"one.xlsx": [notes, table], "two.xlsx": [table, notes, table]}.items():
        with pandas.ExcelWriter(tmp_path / name) as book:
            for number, sheet in enumerate(sheets):
                sheet.to_excel(book, sheet_name=f"Tab {number}", index=False)
    assert [record.documents for record in read_dataset(tmp_path / "one.xlsx")] == [("It rose.",)]
    with pytest.raises(InputError, match='"Tab 0" and "Tab 2" both hold a table'):
        list(read_dataset(tmp_path / "two.xlsx"))


@pytest.fixture(params=KINDS)
def read_rows(request, save):
    """Rows of cells under a header, saved in each kind of file."""

    def read_rows(header, *rows, sheet=False):
        records = [dict(zip(header.split(), row, strict=True)) for row in rows]
        return list(read_dataset(save(request.param, KINDS[request.param](records)), sheet))

    return read_rows


def test_a_blank_reference_is_not_filled_from_another_field(read_rows):
    rows = [("A.", None, "Mine."), ("B.", "Gold.", "Mine too.")]
    first, second = read_rows("document reference Summary", *rows, sheet=True)
    assert (first.references, second.references) == ((), ("Gold.",))
    assert (first.summaries, second.summaries) == ({"Summary": "Mine."}, {"Summary": "Mine too."})
    assert first.notes == ('The reference is read from "reference", and not from "summary".',)


def test_a_field_that_json_leaves_out_is_blank_but_forms_may_be_mixed(read):
    rows = [{"text": "A.", "summary": "Mine."}, {"text": "B.", "reference": "Gold.", "summary": "Mine."}]
    assert [r.references for r in read("a.jsonl", jsonl([*rows, *rows * 20]))] == [(), ("Gold.",)] * 21
    mixed = [{"article": "A.", "abstract": "B."}, {"report": "C.", "summary": "D."}]
    assert read("a.jsonl", jsonl(mixed)) == [Record("1", ("A.",), ("B.",)), Record("2", ("C.",), ("D.",))]
    mixed = [{"document": "A.", "reference": "B."}, {"documents": ["C.", "D."], "references": ["E."]}]
    assert read("a.csv", pandas.DataFrame(mixed).to_csv(index=False)) == read("a.jsonl", jsonl(mixed))


@pytest.mark.parametrize("mark", ["NA", "#N/A", " n/a", "nan", "None", "NULL", "<NA>", "#REF!"])
def test_a_mark_for_a_missing_cell_is_no_text_but_may_be_a_name(read_rows, mark):
    rows = [("NA", "A.", mark, mark), ("b", mark, "B.", "C."), ("c", "D.", "E.", "F.")]
    first, bad, last = read_rows("id document reference summaries.NA", *rows)
    assert [first, last] == [Record("NA", ("A.",)), Record("c", ("D.",), ("E.",), {"NA": "F."})]
    assert bad.id == "b" and f'no text under "document", only {mark.strip()}.' in bad.error


def test_a_missing_item_of_a_list_keeps_its_place(read):
    row = {
        "documents": ["A.", "NA", None, "B."],
        "references": ["NA", "C."],
        "summaries": {"x": float("nan")},
    }
    assert read("a.jsonl", jsonl([row])) == [Record("1", ("A.", "", "", "B."), ("C.",))]


def test_file_names_are_not_taken_for_the_source(read_rows, abstract):
    good, bad = read_rows("document text", ("Report of May.pdf", abstract), ("b.pdf", None))
    assert good.documents == (abstract,) and 'no text under "text"' in bad.error
    assert good.notes == ('The source is read from "text", and not from "document".',)


def test_a_bibliography_is_not_taken_for_the_reference(read_rows):
    cited = "Lee K. (2011). More cells."
    first, second = read_rows("text references abstract", ("A.", cited, "B."), ("C.", cited, None))
    assert (first.references, second.references) == (("B.",), ())
    assert first.notes == ('The reference is read from "abstract", and not from "references".',)


def test_no_id_is_made_up_that_another_record_has_and_repeats_are_told(read_rows):
    ids = ["a", "a", None, None, *map(str, range(100, 130)), "3"]
    records = read_rows("id document", *((id, "A.") for id in ids))
    assert [record.id for record in records] == ["a", "a", "record 3", "4", *ids[4:]]
    (note,) = {note for record in records for note in record.notes}
    assert '"a" does in records 1 and 2' in note


@pytest.mark.parametrize("gap", [",", ", ", " ; "])
@pytest.mark.parametrize("next_text", ["Two.", "Two.\nLines."])
def test_a_stray_quotation_mark_spoils_only_its_own_record(read, gap, next_text):
    lines = [
        "id|document|reference",
        'a|"One.|R.',
        "b|Bare.|R.",
        f'c|"{next_text}"|R.',
        'd|"Last.|R.',
        "e|End.|R.",
    ]
    records = read("a.csv", "\n".join(lines).replace("|", gap))
    assert [record.id for record in records] == list("abcde")
    assert [r.documents[0].strip() for r in records if isinstance(r, Record)] == ["Bare.", next_text, "End."]
    assert "(line 2)" in records[0].error and "quotation marks" in records[3].error


@settings(max_examples=60, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(*[st.sampled_from(['"Open', 'Shut 12"', '"Yes," he said', "Plain"])] * 2), min_size=1)
)
def test_quotation_marks_are_text_in_cells_that_are_only_joined_by_tabs(read, rows):
    lines = [f"{number}\t{text}\t{reference}\n" for number, (text, reference) in enumerate(rows)]
    records = read("a.tsv", "id\tdocument\treference\n" + "".join(lines))
    assert records == [Record(str(n), (text,), (reference,)) for n, (text, reference) in enumerate(rows)]


def test_tabs_in_a_quoted_text_stay_in_it_and_no_record_hides_in_two_columns(read):
    text = "One.\n\tTwo.\n\tThree."
    assert read("a.tsv", table([{"id": "a", "text": text}], delimiter="\t")) == [Record("a", (text,))]
    bad, *rest = read("a.tsv", 'id\ttext\na\t"Open\nb\tPlain\nc\t12"\n')
    assert "quotation marks" in bad.error and rest == [Record("b", ("Plain",)), Record("c", ('12"',))]


def test_an_excel_id_is_read_as_it_shows(read):
    rows = [{"id": id, "document": "A."} for id in (7, 8, 1234, 9, 2.5)]
    records = read("a.xlsx", workbook(rows, A2="000", A3='"P-"00', A4="000", A6="000"))
    assert [record.id for record in records] == ["007", "P-08", "1234", "9", "2.5"]


def test_a_merged_cell_belongs_to_each_of_its_rows(read):
    rows = [{"document": text, "reference": f"Of {text}"} for text in ("A.", "B.", "C.", "D.", "E.")]
    rows[4]["reference"] = None
    records = read("a.xlsx", workbook(rows, ["B2:B3", "A4:A5", "B4:B5"]))
    assert [(*r.documents, *r.references) for r in records] == [
        ("A.", "Of A."),
        ("B.", "Of A."),
        ("C.", "Of C."),
        ("E.",),
    ]
