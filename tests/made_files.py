"""Small PDF and Word files, made in memory."""

import io
import textwrap

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls


def line(text, y, x=72, size=10, font="Courier", angle=0):
    """Text at `y` points from the top of the page. `^…^` is a superscript."""
    turn = {0: "1 0 0 1", 45: ".7 .7 -.7 .7", 90: "0 1 -1 0"}[angle]
    shown = [
        f"/{font} {size * (0.6 if i % 2 else 1)} Tf {size * 0.4 * (i % 2)} Ts "
        f"<{part.encode('cp1252').hex()}> Tj"
        for i, part in enumerate(text.split("^"))
        if part
    ]
    return f"BT {turn} {x} {792 - y} Tm {' '.join(shown)} ET"


def lines(text, y, width=70, size=10, **style):
    """A paragraph wrapped at `width` characters, or a list of lines."""
    wrapped = textwrap.wrap(text, width) if isinstance(text, str) else text
    return [line(part, y + 1.2 * size * i, size=size, **style) for i, part in enumerate(wrapped)]


def pdf(*pages, encrypted=False):
    """A PDF whose pages are lists of drawing commands."""
    fonts = "".join(
        f"/{name}<</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding>>"
        for name in ("Courier", "Courier-Bold")
    )
    kids = " ".join(f"{3 + 2 * i} 0 R" for i in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for stream in map("\n".join, pages):
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<<{fonts}>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    key = "<" + "ab" * 32 + ">"
    lock = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O{key}/U{key}>>" if encrypted else ""
    trailer = f"trailer<</Root 1 0 R/Size {len(objects) + 1}{lock}>>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {len(objects) + 1}\n{table}{trailer}".encode()


def word_file(*paragraphs, edit=lambda document: None):
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    edit(document)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def word_xml(body):
    """A Word file with this markup as its body. It has the character style Struck, based on another."""

    def edit(document):
        base = document.styles.add_style("Crossed", 2)
        base.font.strike = True
        document.styles.add_style("Struck", 2).base_style = base
        names = f"{nsdecls('w', 'm')} xmlns:mc='urn:mc' xmlns:o='urn:o'"
        document.element.body[:0] = list(parse_xml(f"<w:body {names}>{body}</w:body>"))

    return word_file(edit=edit)
