"""However a file sets its text, the text keeps its meaning and its prose."""

import re
import textwrap

import pytest
from made_files import line, lines, pdf, word_xml

import gistlab
from gistlab.text.document import parse_document
from gistlab.text.files import read_document
from gistlab.three_m.cluster import Cluster

OPENING = "The inspectors visited the care home on three days in March."
BODY = (
    "The home was found to be unsafe for its residents in three ways. It must close by the end of June, and "
    "the county will find a new place for each of the people who live there."
)
RAISED, SYMBOL = "<w:vertAlign w:val='superscript'/>", "<w:rFonts w:ascii='Symbol'/>"


def read(data, suffix):
    data = word_xml(data) if suffix == "docx" else data.encode() if isinstance(data, str) else data
    return read_document(data, f"a.{suffix}")


def summary(text):
    return gistlab.summarize(text, 500, model="none").summary.split("\n")


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t xml:space='preserve'>{text}</w:t></w:r>"


def para(*parts, look=""):
    runs = "".join(part if part.startswith("<") else run(part) for part in parts)
    return f"<w:p><w:pPr>{look}</w:pPr>{runs}</w:p>"


def table(suffix, *rows):
    if suffix == "html":
        return f"<table>{''.join('<tr><td>' + '<td>'.join(row) for row in rows)}</table>"
    cells = ("".join(f"<w:tc>{para(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def text_box(text):
    box = f"<w:txbxContent>{para(text)}</w:txbxContent>"
    forms = f"<mc:Choice><w:drawing>{box}</w:drawing></mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    return f"<w:r><mc:AlternateContent>{forms}</mc:AlternateContent></w:r>"


# Block quotations

LEAD = "A viral post made this false claim:"
CLAIM = "The new vaccine has killed thousands of children. Doctors across Europe are hiding the deaths."
VERDICT = (
    "Regulators found no harm from the new medicine in any country. The platform has now removed the post "
    "from its site, after it was shared about forty thousand times in the course of a single week."
)


def quoting(form, lead, claim):
    wrapped = textwrap.fill(claim, 60)
    styles = {"docx": "<w:pStyle w:val='Quote'/>", "indented.docx": "<w:ind w:left='720'/>"}
    if form in styles:
        return read(para(lead) + para(claim, look=styles[form]) + para(VERDICT), "docx")
    if form == "pdf":
        page = [
            line(lead, 100),
            *lines(claim, 124, 60, x=108),
            *lines(VERDICT, 160 + 12 * wrapped.count("\n")),
        ]
        return read(pdf(page), "pdf")
    source = {
        "html": f"<p>{lead}</p><blockquote><p>{claim}</p></blockquote><p>{VERDICT}</p>",
        "md": f"{lead}\n\n> {wrapped}\n\n{VERDICT}",
        "txt": f"{lead}\n{textwrap.indent(wrapped, '> ')}\n\n{VERDICT}",
        "nested.txt": f"{lead}\n\n{textwrap.indent(wrapped, '>> ')}\n\n{VERDICT}",
        "indented.txt": f"{lead}\n\n{textwrap.indent(wrapped, '    ')}\n\n{VERDICT}",
    }
    return read(source[form], form)


MARKED = ["html", "md", "txt", "nested.txt", "docx"]
INDENTED = ["indented.txt", "indented.docx", "pdf"]


@pytest.mark.parametrize("form", MARKED + INDENTED)
def test_a_short_block_quotation_stands_with_its_lead_in(form):
    text = quoting(form, LEAD, CLAIM)
    assert [s for s in summary(text) if "vaccine" in s or "Doctors" in s] == [f"{LEAD} “{CLAIM}”"]
    assert Cluster([text]).quoted[0].text == f"{LEAD} “{CLAIM}”"


@pytest.mark.parametrize(
    ("form", "lead", "claim"),
    [(form, LEAD, " ".join([CLAIM] * 7)) for form in MARKED + INDENTED]
    + [(form, "A post about it went viral in the spring.", CLAIM) for form in MARKED],
    ids=lambda value: value[:14],
)
def test_any_other_block_quotation_is_left_out(form, lead, claim):
    written = " ".join(summary(quoting(form, lead, claim)))
    assert "Regulators" in written
    assert not re.search("vaccine|Doctors|>", written)


def test_a_forwarded_message_is_summarized_in_quotation_marks():
    assert summary(f"Please read the message from Ann.\n\n> {BODY}")[1] == f"“{BODY.partition('. ')[0]}.”"


@pytest.mark.parametrize(
    ("source", "suffix", "sentence"),
    [
        ("In the spring the trial took only those who were aged\n> 50 years.", "txt", "aged > 50 years"),
        (f"{OPENING}\n\n> [!WARNING]\n> {BODY}", "md", "three ways."),
        (para("The panel advises as follows:") + para(BODY, look="<w:ind w:left='720'/>"), "docx", "ways."),
        (f"{BODY}\n\n>50% of the rooms were damp.\n>30% were cold.", "txt", ">50% of the rooms"),
        (f"{BODY} Pain fell where the dose was\n> twice the usual level.", "txt", "was > twice"),
        (f"{OPENING}\n\n> **Note**\n> {BODY}", "md", "three ways."),
        (f"{OPENING}\n\n> **Key finding:** {BODY}", "md", "three ways."),
    ],
    ids=["comparison", "callout", "indented advice", "shares", "wrapped", "note", "finding"],
)
def test_the_authors_own_words_are_not_taken_for_a_quotation(source, suffix, sentence):
    (found,) = [s for s in parse_document(read(source, suffix)).sentences if sentence in s.text]
    assert "“" not in found.text


@pytest.mark.parametrize(
    ("lead", "quoted"),
    [
        ("Problem statement:", False),
        ("In other words:", False),
        ("As explained above, there are two changes:", False),
        ("We observed:", False),
        ("In the United States:", False),
        ("The committee noted the following:", False),
        ("The court explained:", True),
        ("According to the owner:", True),
        ("The owner said in a letter to the county:", True),
    ],
)
@pytest.mark.parametrize("form", ["indented.txt", "indented.docx"])
def test_indented_text_is_a_quotation_only_if_its_lead_in_reports_speech(form, lead, quoted):
    assert ("“" in parse_document(quoting(form, lead, CLAIM)).sentences[0].text) == quoted


# Symbols, exponents and formulas


@pytest.mark.parametrize("suffix", ["html", "md", "docx", "pdf"])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("5x10^6^ cells", "5x10⁶ cells"),
        ("3.10^4^ beads", "3.10⁴ beads"),
        ("40 mi^2^ of 16^2^ plots", "40 mi² of 16² plots"),
        ("250^12^ men at 0.85^4^ or $120^3^", "250 men at 0.85 or $120"),
        ("men (n = 25)^2^ on 9 mg/day^3^", "men (n = 25) on 9 mg/day"),
        ("2 ^20^ tries", "2²⁰ tries"),
        ("9 min^-1^ here", "9 min⁻¹ here"),
        ("10^0.5^ or 2^n^ steps", "10^0.5 or 2^n steps"),
        ("some ^32^P and (^3^H) too", "some ³²P and (³H) too"),
        ("the 21^st^ study^12^ of 2019^3^ on COVID-19^4^ here", "the 21st study of 2019 on COVID-19 here"),
    ],
)
def test_an_exponent_stays_and_a_notes_mark_goes(written, meant, suffix):
    written = f"They counted {written} today."
    if suffix == "docx":
        source = para(*(run(part, RAISED * (n % 2)) for n, part in enumerate(written.split("^"))))
    else:
        source = (
            pdf([line(written, 100)]) if suffix == "pdf" else re.sub(r"\^(.*?)\^", r"<sup>\1</sup>", written)
        )
    assert read(source, suffix) == f"They counted {meant} today."


def omml(markup):
    return (
        "<m:oMath>" + re.sub(r">([^<]+)<", r"><m:r><m:t>\1</m:t></m:r><", f">{markup}<")[1:-1] + "</m:oMath>"
    )


@pytest.mark.parametrize(
    ("suffix", "written", "meant"),
    [
        ("docx", "<w:r><w:t>5 </w:t><w:sym w:font='Symbol' w:char='F06D'/><w:t>g</w:t></w:r>", "5 μg"),
        ("docx", "<w:r><w:sym w:font='Symbol' w:char='002D'/><w:t>80</w:t></w:r>", "−80"),
        ("docx", run("\uf0b3 m", SYMBOL) + run("g"), "≥ μg"),
        ("docx", run("10") + run("-", RAISED) + run("1", RAISED) + run("2", RAISED), "10⁻¹²"),
        ("docx", omml("35%"), "35%"),
        ("docx", omml("<m:sSup><m:sSupPr/><m:e>10</m:e><m:sup>6</m:sup></m:sSup>"), "10⁶"),
        ("docx", omml("1<m:f><m:num>3</m:num><m:den>4</m:den></m:f>"), "1³/₄"),
        ("docx", omml("<m:f><m:num>a+b</m:num><m:den>2</m:den></m:f>"), "((a+b)/2)"),
        ("docx", omml("<m:rad><m:deg/><m:e>2n</m:e></m:rad>"), "√(2n)"),
        ("docx", omml("<m:d><m:dPr><m:begChr m:val='['/></m:dPr><m:e>0,1</m:e></m:d>"), "[0,1)"),
        ("html", "<font face=Symbol>m</font>g <span style='font-family: Symbol'>b</span>", "μg β"),
        ("html", "<math><msup><mn>10</mn> <mn>6</mn></msup></math>", "10⁶"),
        ("html", "<math><msub><mi>x</mi><mi>i</mi></msub></math><span class=katex-html>xi</span>", "x_i"),
        ("html", "<style>.c1{vertical-align:super}</style>10<span class=c1>6</span>", "10⁶"),
        ("html", "1<sup>1</sup>/<sub>2</sub> or <sup>3</sup>/<sub>4</sub> CO<sub>2</sub>", "1¹/₂ or ³/₄ CO2"),
        ("html", "<q>half</q>", "“half”"),
        ("md", "3*4*5 *or* 2*n", "3*4*5 or 2*n"),
    ],
)
def test_symbols_and_formulas_keep_their_meaning(suffix, written, meant):
    parts = "It fell by ", written, " in a day."
    assert (
        read(para(*parts) if suffix == "docx" else "".join(parts), suffix) == f"It fell by {meant} in a day."
    )


@pytest.mark.parametrize(
    ("suffix", "formula"),
    [
        ("docx", omml("<m:nary><m:sub>i</m:sub><m:sup>n</m:sup><m:e>x</m:e></m:nary>")),
        ("docx", "<w:r><w:object><o:OLEObject ProgID='Equation.3'/></w:object></w:r>"),
        ("html", "<math><mover><mi>x</mi><mo>¯</mo></mover></math>"),
        ("html", "<img class=latex src=a.png>"),
    ],
)
def test_a_sentence_whose_formula_cannot_be_read_is_in_no_summary(suffix, formula):
    parts = f"{BODY} Pain fell in the treated group by ", formula, " within three days."
    text = read(para(*parts) if suffix == "docx" else "".join(parts), suffix)
    assert "by [formula: not read] within" in text
    assert " ".join(summary(text)) == BODY


# Struck-out text


@pytest.mark.parametrize(
    ("suffix", "struck"),
    [
        ("md", "~~not~~ "),
        *(("html", f"<{tag}>not </{tag}>") for tag in ("del", "s", "strike")),
        ("html", "<span style='TEXT-DECORATION: underline line-through'>not </span>"),
        ("html", "<style>p{margin:0} .c2 {text-decoration: line-through}</style><span class=c2>not </span>"),
        ("html", "<span style='visibility: hidden'>not </span>"),
        *(
            ("docx", run("not ", look))
            for look in ("<w:strike/>", "<w:dstrike/>", "<w:rStyle w:val='Struck'/>")
        ),
        ("docx", run("not ", "<w:strike/>") + run("", "<w:strike w:val='0'/>")),
    ],
)
def test_struck_out_text_is_gone(suffix, struck):
    live = run("approved it.", "<w:rStyle w:val='Struck'/><w:strike w:val='0'/>")
    source = (
        para("The board has ", struck, live) if suffix == "docx" else f"The board has {struck}approved it."
    )
    assert read(source, suffix) == "The board has approved it."


@pytest.mark.parametrize(("rise", "meant"), [(3, "has approved"), (-1.5, "has not yet approved")])
@pytest.mark.parametrize("rule", ["156 {y} 42 0.5 re f", "156 {y} m 198 {y} l S"])
def test_a_pdf_loses_what_is_struck_out_but_not_what_is_underlined(rule, rise, meant):
    page = [line("The board has not yet approved it.", 100), rule.format(y=692 + rise)]
    assert read(pdf(page), "pdf") == f"The board {meant} it."


# Prose that looks like furniture


@pytest.mark.parametrize(
    ("suffix", "source"),
    [
        ("docx", para(OPENING) + table("docx", [BODY])),
        ("docx", para(OPENING, text_box(BODY))),
        ("html", f"<p>{OPENING}</p>" + table("html", ["1", BODY])),
        ("html", f"<p>{OPENING}</p><pre>{textwrap.fill(BODY)}\n\nx = f(1)</pre>"),
        ("html", f"<article><p>{OPENING}</p><p hidden=until-found>{BODY}</p></article>"),
        ("md", f"{OPENING}\n\n    {BODY}"),
        ("md", f"{OPENING}\n\n| No. | Finding |\n|-|-|\n| 1 | {BODY} |"),
    ],
    ids=lambda value: value[:4],
)
def test_a_table_or_box_that_holds_much_of_the_prose_is_read(suffix, source):
    assert read(source, suffix) == f"{OPENING}\n\n{BODY}"


@pytest.mark.parametrize("suffix", ["docx", "html"])
def test_a_cell_that_is_read_keeps_its_rows_label(suffix):
    assert read(table(suffix, ["Home", "Finding"], ["Elm House", BODY]), suffix) == f"Elm House: {BODY}"


@pytest.mark.parametrize("suffix", ["docx", "html"])
def test_a_sentence_in_a_table_beside_the_prose_is_left_out(suffix):
    body = para(BODY) if suffix == "docx" else f"<p>{BODY}</p>"
    assert read(body + table(suffix, ["Visits", OPENING]), suffix) == BODY


@pytest.mark.parametrize("suffix", ["docx", "html"])
@pytest.mark.parametrize("rows", [[["Myth", "Fact"], [CLAIM, VERDICT]], [["Myth", CLAIM], ["Fact", VERDICT]]])
def test_a_tables_myths_are_not_stated(suffix, rows):
    assert " ".join(summary(read(table(suffix, *rows), suffix))).removeprefix("Fact: ") == VERDICT


@pytest.mark.parametrize(
    ("paragraph", "stays"),
    [
        ("¹⁴C dating shows that the bones are old.", True),
        ("¹³¹I was given to all of the patients.", True),
        ("¹⁴A later study found that the bones are old.", False),
        ("¹⁴In the county's survey of the caves.", False),
        ("Source: the leak came from a cracked valve. It had not been inspected since 1998.", True),
        ("Source: own calculations from the survey of the county.", False),
    ],
)
def test_a_paragraph_is_not_furniture_by_its_opening_alone(paragraph, stays):
    assert (paragraph in read(para(BODY) + para(paragraph), "docx")) == stays


def test_numbered_verses_are_not_footnotes():
    assert BODY in read(f"<sup>1</sup> {OPENING}\n\n<sup>2</sup> {BODY}", "md")


@pytest.mark.parametrize("before", ["# Minutes", f"# Minutes\n\n{OPENING}"])
def test_labelled_lines_that_say_something_are_summarized(before):
    labelled = ["Decision:** The library will close on the first of March", "Owner:** Dana", "Cost:** None"]
    text = read(f"{before}\n\n**" + "\n**".join(labelled), "md")
    assert "Decision: The library will close on the first of March." in summary(text)


def test_labelled_lines_that_name_things_under_the_title_are_front_matter():
    assert read(f"# Report\n\n**Type:** Inspection\n**Version:** 3\n\n{BODY}", "md") == f"Report\n\n{BODY}"


@pytest.mark.parametrize("tag", ["body", "div"])
def test_a_page_that_is_hidden_until_it_has_loaded_is_read(tag):
    assert read(f"<{tag} style='visibility:hidden'><p>{BODY}</p></{tag}>", "html") == BODY


@pytest.mark.parametrize("label", ["Insurance claims", "Science Fiction"])
def test_a_label_that_only_ends_as_a_myths_does_disowns_nothing(label):
    assert read(table("html", [label, BODY]), "html") == f"{label}: {BODY}"


def test_a_programs_comments_are_not_prose():
    assert read(f"{OPENING}\n\n```python\n# {BODY}\n```", "md") == OPENING
    assert read(f"{OPENING}\n\n```text\n{BODY}\n```", "md") == f"{OPENING}\n\n{BODY}"


def test_a_common_word_that_is_broken_after_re_is_mended():
    assert summary("The county will re-\ncover its costs and re-\nform the home.") == [
        "The county will recover its costs and reform the home."
    ]


def test_a_picture_of_a_formula_does_not_put_its_paragraph_outside_the_article():
    assert BODY in read(f"<p>{BODY} It is <img class=latex src=a.png> now.<p>{VERDICT}", "html")


def test_a_photograph_is_no_formula():
    assert read(f"<p><img class=aftermath src=a.png>{BODY}", "html") == BODY


def test_a_fragment_after_the_last_sentence_does_not_make_it_a_heading():
    assert summary(f"{BODY} The samples were washed every day. 55 ℃, 42 µm")[-1].endswith("every day.")


def test_a_pdf_whose_prose_is_in_a_table_is_refused_but_not_one_with_such_a_table():
    rows = [
        drawn
        for n in range(4)
        for drawn in (line(f"Home {n}", 130 + 60 * n), *lines(BODY, 130 + 60 * n, 55, x=200))
    ]
    with pytest.raises(gistlab.GistlabError, match="most of its sentences are in tables"):
        read(pdf([line(OPENING, 100), *rows]), "pdf")
    prose = " ".join([VERDICT] * 3)
    assert read(pdf(rows, lines(prose, 100)), "pdf") == prose


def test_a_page_with_decomposed_accents_keeps_its_first_and_last_paragraphs():
    texts = ["The cafe\u0301 in the old town was flooded.", "The council met.", "Rene\u0301 led the repairs."]
    page = "".join(f"<p>{text}</p>" for text in texts)
    assert read_document(f"<html><body>{page}</body></html>".encode(), "a.html").split("\n\n") == texts
