"""Joins PDFs for printing on both sides.

pypdf's own writer keeps every page until the end, so here each object is written as it is read.
"""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any

from pypdf import PdfReader
from pypdf.errors import PyPdfError
from pypdf.generic import ArrayObject, DictionaryObject, IndirectObject, StreamObject

from perceptutor.errors import BadInput

CATALOG, PAGES = 1, 2  # object numbers; these two are written last
# Links and tags serve no purpose on paper, and lead back to the page.
PRINTED = ("/MediaBox", "/CropBox", "/Rotate", "/Resources", "/Contents", "/Group")


def collate(paths: Iterable[Path]) -> Iterator[bytes]:
    """One PDF in which each of these starts on an odd page."""
    output = _Output()
    for path in paths:
        try:
            output.add(PdfReader(path))
        except PyPdfError:
            raise BadInput(f"{path} is damaged. Delete it and run the command again.") from None
        yield output.drain()
    output.finish()
    yield output.drain()


class _Output:
    def __init__(self) -> None:
        self.pending = [b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n"]
        self.length = len(self.pending[0])
        self.offsets = {CATALOG: 0, PAGES: 0}
        self.pages: list[int] = []
        self.written: dict[bytes, int] = {}  # by digest, so that the sheets share their fonts

    def add(self, reader: PdfReader) -> None:
        numbers: dict[int, int] = {}
        pages = [
            {key: page.raw_get(key) for key in PRINTED if key in page} for page in reader.pages
        ]
        blank = {"/MediaBox": reader.pages[-1].mediabox, "/Resources": DictionaryObject()}
        for page in pages + [blank] * (len(pages) % 2):
            parts = (key.encode() + b" " + _bytes(self.copy(page[key], numbers)) for key in page)
            body = b"<</Type /Page /Parent %d 0 R %b>>" % (PAGES, b" ".join(parts))
            self.pages.append(self.write(body))

    def copy(self, value: Any, numbers: dict[int, int]) -> Any:
        """Writes all that a value refers to, and gives the value with our own object numbers."""
        if isinstance(value, IndirectObject):
            if value.idnum not in numbers:
                body = _bytes(self.copy(value.get_object(), numbers))
                if (digest := sha256(body).digest()) not in self.written:
                    self.written[digest] = self.write(body)
                numbers[value.idnum] = self.written[digest]
            return IndirectObject(numbers[value.idnum], 0, None)
        if isinstance(value, DictionaryObject):
            copied = value if isinstance(value, StreamObject) else DictionaryObject()
            copied.update({key: self.copy(item, numbers) for key, item in value.items()})
            return copied
        if isinstance(value, ArrayObject):
            return ArrayObject(self.copy(item, numbers) for item in value)
        return value

    def write(self, body: bytes, number: int = 0) -> int:
        number = number or len(self.offsets) + 1
        self.offsets[number] = self.length
        self.pending.append(b"%d 0 obj\n%b\nendobj\n" % (number, body))
        self.length += len(self.pending[-1])
        return number

    def finish(self) -> None:
        kids = b"\n".join(b"%d 0 R" % page for page in self.pages)
        self.write(b"<</Type /Pages /Count %d /Kids [%b]>>" % (len(self.pages), kids), PAGES)
        self.write(b"<</Type /Catalog /Pages %d 0 R>>" % PAGES, CATALOG)
        size = len(self.offsets) + 1
        self.pending += [
            b"xref\n0 %d\n0000000000 65535 f \n" % size,
            *(b"%010d 00000 n \n" % offset for offset in self.offsets.values()),
            b"trailer\n<</Size %d /Root %d 0 R>>\n" % (size, CATALOG),
            b"startxref\n%d\n%%%%EOF\n" % self.length,
        ]

    def drain(self) -> bytes:
        chunk, self.pending = b"".join(self.pending), []
        return chunk


def _bytes(value: Any) -> bytes:
    value.write_to_stream(buffer := BytesIO())
    return buffer.getvalue()
