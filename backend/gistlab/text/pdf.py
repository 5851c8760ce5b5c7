"""A PDF's text as positioned pieces. This is all that touches PDFium; `pdf_prose` makes prose of them."""

import cmath
import ctypes
import math
import re
import threading
import zlib
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from gistlab.errors import InputError
from gistlab.text.limits import MAX_CHARACTERS, MAX_PAGES, MAX_UNPACKED_BYTES, MAX_WORDS, too_large_unpacked
from gistlab.text.paragraphs import join_paragraphs
from gistlab.text.pdf_lines import Piece
from gistlab.text.pdf_prose import find_paragraphs
from gistlab.text.symbols import PRIVATE_SYMBOLS, superscript
from gistlab.text.words import count_words

Box = tuple[float, float, float, float]  # left, bottom, right, top
Rule = tuple[float, float, float]  # height, left, right

_PDFIUM = threading.Lock()  # PDFium allows one call at a time in a process, even on different files.
_GAP = 0.8  # In ems: wider than a space, and narrower than the gutter between columns.
_BOLD = re.compile(rb"bold|black|demi|medi\b|cmbx|sfbx", re.IGNORECASE)
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_STREAM = re.compile(rb"\bstream\r?\n(.*?)(?:endstream|\Z)", re.DOTALL)
_IMAGE = re.compile(rb"/Subtype\s*/Image")
_LINE_END_HYPHEN = 2  # PDFium's code for it.
_SCANNED_CHARACTERS = 40  # A scan may still carry a stamp or a number on each page.


def read_pdf(data: bytes) -> str:
    import pypdfium2 as pdfium

    _check_unpacked(data)
    with _PDFIUM:
        try:
            with pdfium.PdfDocument(data) as document:
                _check_size(document)
                pages = list(_pages(document))
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise InputError("it is encrypted, so save a copy with no password.") from error
            raise InputError("it is damaged, or is not a PDF.") from error
    letters = "".join(piece.text for page in pages for piece in page)
    if len(_RIGHT_TO_LEFT.findall(letters)) > 0.3 * len(letters):
        raise InputError("it is written right to left, which a PDF stores out of order, so use Word or text.")
    text = join_paragraphs(find_paragraphs(pages)) if any(pages) else ""
    if not text and all(sum(len(piece.text) for piece in page) < _SCANNED_CHARACTERS for page in pages):
        raise InputError("its pages hold no text, as in a scan, so run it through OCR first.")
    if len(re.findall("[\ufffd\ue000-\uf8ff]", text)) > 0.3 * len(text):
        raise InputError("its fonts do not say which letters they draw, so run it through OCR first.")
    return text


def _check_unpacked(data: bytes) -> None:
    """PDFium unpacks a page's drawing whole, however large. It never unpacks images for their text."""
    left, head = MAX_UNPACKED_BYTES, 0
    for stream in _STREAM.finditer(data):
        if not _IMAGE.search(data, head, stream.start()):
            with suppress(zlib.error):  # it is not deflated
                left -= len(zlib.decompressobj().decompress(stream[1], left))
            if not left:
                raise too_large_unpacked()
        head = stream.end()


def _check_size(document: Any) -> None:
    """PDFium gives a page's bare text many times faster than its layout can be worked out."""
    if len(document) > MAX_PAGES:
        raise InputError(f"it has {len(document):,} pages, and the limit is {MAX_PAGES:,}.")
    characters = words = 0
    for page in document:
        with closing(page), closing(page.get_textpage()) as text_page:
            if (characters := characters + text_page.count_chars()) > MAX_CHARACTERS:
                raise InputError(f"it has more than the limit of {MAX_CHARACTERS:,} characters.")
            if (words := words + count_words(text_page.get_text_range())) > MAX_WORDS:
                raise InputError(f"it has more than the limit of {MAX_WORDS:,} words.")


def _pages(document: Any) -> Iterator[list[Piece]]:
    from pypdfium2 import raw

    for page in document:
        with closing(page), closing(page.get_textpage()) as text_page:
            shapes = [shape.get_bounds() for shape in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1)]
            runs = list(_runs(text_page.raw, _rules(shapes)))
            # Text at an angle to the rest is a watermark, a stamp in the margin or a chart's label.
            angles = Counter(angle for angle, run in runs for _ in run.text)
            upright = max(angles, key=angles.__getitem__, default=0)
            pieces = _join_runs([run for angle, run in runs if angle == upright])
            yield _mark_bullets(pieces, shapes)


def _rules(shapes: list[Box]) -> list[Rule]:
    """The thin level lines, from the foot of the page up."""
    return sorted(
        ((low + top) / 2, x, end) for x, low, end, top in shapes if top - low < min(3, (end - x) / 2)
    )


def _is_struck(text_page: Any, index: int, box: Any, rules: list[Rule]) -> bool:
    """Whether a line runs through a character, and not under it or over it."""
    near = rules[bisect(rules, (box.bottom,)) : bisect(rules, (box.top,))]
    heights = [y for y, left, right in near if left < (box.left + box.right) / 2 < right]
    if not heights:
        return False
    angle, letter = _start_run(text_page, index, box, "")
    return angle == 0 and any(0.15 < (y + letter.y) / letter.size < 0.45 for y in heights)


def _runs(text_page: Any, rules: list[Rule]) -> Iterator[tuple[int, Piece]]:
    """Each stretch of characters in one style with no wide gap, and the angle at which it is written."""
    from pypdfium2 import raw

    box = raw.FS_RECTF()
    run, angle, band, space = None, 0, (0.0, 0.0), ""
    for index in range(raw.FPDFText_CountChars(text_page)):
        character = _character(raw.FPDFText_GetUnicode(text_page, index))
        if character.isspace():
            space = "" if character in "\r\n" and not space else " "
            continue
        raw.FPDFText_GetLooseCharBox(text_page, index, box)
        if rules and _is_struck(text_page, index, box, rules):
            if run and (box.top, box.bottom) == band and -run.size < box.left - run.right < _GAP * run.size:
                run.right = box.right  # or the gap would pass for a table's
            continue
        if ord(character) in PRIVATE_SYMBOLS and b"symbol" in _font(text_page, index).lower():
            character = PRIVATE_SYMBOLS[ord(character)]
        left, right, top, bottom = _turn(box, angle)
        if run and (top, bottom) == band and -run.size < left - run.right < _GAP * run.size:
            run.text += space + character
            run.right = right
        else:
            if run:
                yield angle, run
            angle, run = _start_run(text_page, index, box, space + character)
            band = _turn(box, angle)[2:]
        space = ""
    if run:
        yield angle, run


def _character(code: int) -> str:
    if code == _LINE_END_HYPHEN:
        return "-"
    return chr(code) if 0 < code < 0xD800 or 0xE000 <= code <= 0x10FFFF else "\x7f" if code else "\ufffd"


def _turn(box: Any, angle: int) -> tuple[float, float, float, float]:
    """A box's left, right, top and bottom, as seen by a reader of text written at `angle`."""
    left, right, top, bottom = box.left, box.right, box.top, box.bottom
    for _ in range(angle // 90):
        left, right, top, bottom = bottom, top, -left, -right
    return left, right, top, bottom


def _start_run(text_page: Any, index: int, box: Any, text: str) -> tuple[int, Piece]:
    from pypdfium2 import raw

    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(text_page, index, matrix)
    raw.FPDFText_GetCharOrigin(text_page, index, x, y)
    angle = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 10) * 10 % 360
    left, right, top, bottom = _turn(box, angle)
    size = abs(raw.FPDFText_GetFontSize(text_page, index)) * math.hypot(matrix.c, matrix.d)
    if size < 2:  # Bitmap fonts have a scale of their own.
        size = max(top - bottom, 1)
    baseline = (complex(x.value, y.value) * cmath.rect(1, -math.radians(angle))).imag
    bold = bool(_BOLD.search(_font(text_page, index)))
    return angle, Piece(text, left, right, -baseline, round(size, 1), bold)


def _font(text_page: Any, index: int) -> bytes:
    from pypdfium2 import raw

    name = ctypes.create_string_buffer(99)
    raw.FPDFText_GetFontInfo(text_page, index, name, len(name), None)
    return name.value


def _join_runs(runs: list[Piece]) -> list[Piece]:
    """Join the runs that follow one another on a line, and settle their superscripts."""
    pieces: list[Piece] = []
    for run in runs:
        last = pieces[-1] if pieces else None
        em = max(last.size, run.size) if last else 0
        if not last or not -em < run.left - last.right < _GAP * em:
            pieces.append(run)
        elif re.fullmatch(r"\s?\W?[A-Z]", last.text) and last.size > 2 * run.size:  # A drop capital.
            pieces[-1] = replace(run, text=last.text + run.text.lstrip(), left=last.left)
        elif abs(run.y - last.y) > 0.7 * em:
            pieces.append(run)
        else:
            pieces[-1] = _extend(last, run)
    return [replace(piece, text=piece.text.strip()) for piece in pieces]


def _extend(piece: Piece, run: Piece) -> Piece:
    before, after = piece.text, run.text
    if run.left - piece.right > 0.15 * run.size and not after.startswith(" "):
        after = " " + after
    # The line's size is that of its largest letters, not of a bullet, a subscript or a word of code.
    main = max(piece, run, key=lambda part: (any(map(str.isalpha, part.text)), part.size))
    if run.is_raised_over(piece):
        space = " " * after.startswith(" ")  # as before an isotope's number
        raised = superscript(before + space, run.text.strip())
        after, main = raised and space + raised, piece
    elif piece.is_raised_over(run):
        before, main = superscript("", before), run
    return replace(main, text=before + after, left=piece.left, right=run.right, bold=piece.bold and run.bold)


def _mark_bullets(pieces: list[Piece], shapes: list[Box]) -> list[Piece]:
    """Browsers draw a list's bullets as shapes. Put each one into the text that it stands before."""
    dots = [(x, -y) for left, y, x, top in shapes if 2 < x - left < 7 and abs(x - left - top + y) < 0.5]
    if len(dots) <= len(pieces):  # More than that is a scatter plot.
        for piece in pieces:
            if any(
                0 < piece.left - x < 1.5 * piece.size and -1 < piece.y - y < piece.size / 2 for x, y in dots
            ):
                piece.text = "• " + piece.text
    return pieces
