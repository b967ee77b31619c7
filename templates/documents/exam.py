"""An exam on paper: each problem starts a page, and every page has a code that says what it is."""

import io
import re

import segno
import zxingcpp
from PIL import Image
from pypdfium2 import PdfBitmap, PdfDocument, PdfImage, PdfMatrix

from perceptutor.problems.sheet import Sheet
from perceptutor.templates.documents.document import document

SIDE, MARGIN = 52, 18  # points
CODE = re.compile(r"PT:([A-Z0-9-]+):(\d{1,3}):(\d{1,3}):(\d{1,3})")


def exam_pdf(sheet: Sheet) -> bytes:
    with PdfDocument.new() as whole:
        for number in range(1, len(sheet.items) + 1):
            with PdfDocument(document(sheet, named=False, only=number).pdf()) as problem:
                first, count = len(whole), len(problem)
                whole.import_pages(problem)
            for index in range(count):
                _stamp(whole, first + index, f"PT:{sheet.code}:{number}:{index + 1}:{count}")
        whole.save(file := io.BytesIO())
    return file.getvalue()


def _stamp(pdf: PdfDocument, index: int, text: str) -> None:
    segno.make_qr(text, error="q", mask=2).save(png := io.BytesIO(), "png", scale=4, border=2)
    page, image = pdf[index], PdfImage.new(pdf)
    image.set_bitmap(PdfBitmap.from_pil(Image.open(png).convert("L")))
    width, height = page.get_size()
    image.set_matrix(
        PdfMatrix().scale(SIDE, SIDE).translate(width - SIDE - 2 * MARGIN, height - SIDE - MARGIN)
    )
    page.insert_obj(image)
    page.gen_content()


def read_code(scan: Image.Image) -> tuple[tuple[str, int, int, int] | None, Image.Image]:
    """The sheet, the problem, and which of how many pages; and the scan turned the right way up."""
    found = zxingcpp.read_barcodes(scan.convert("L"), formats=zxingcpp.BarcodeFormat.QRCode)
    ours = [(match, one.rotation) for one in found if (match := CODE.fullmatch(one.text))]
    if len(ours) != 1:  # a photo of two pages belongs to neither
        return None, scan
    ((code, turned),) = ours
    return (code[1], int(code[2]), int(code[3]), int(code[4])), scan.rotate(
        round(turned / 90) * 90, expand=True
    )
