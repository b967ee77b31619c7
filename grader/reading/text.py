"""The text in a file, however it was saved."""

import json
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

import chardet

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# What Excel and Notepad save on Windows, in each language. Rarer encodings are only ever wrong.
CODE_PAGES = (*(f"cp{n}" for n in (874, 932, 949, *range(1250, 1259))), "gb18030", "big5hkscs")
NOTEBOOK_KEYS = (b'"cells"', b'"metadata"', b'"nbformat')

# By digest. A file is read when it comes in, when it is marked and when it is shown.
_encodings: dict[bytes, str | None] = {}


class Decoded(NamedTuple):
    text: str  # with every line ending as \n
    encoding: str  # outside UNICODE, it is a guess


@lru_cache(maxsize=8)  # several readers look at each of a student's files
def read_text(data: bytes) -> Decoded:
    """Raises ValueError if the file is not text."""
    if (digest := sha256(data).digest()) not in _encodings:
        _encodings[digest] = chardet.detect(
            data,
            max_bytes=len(data) + 1,
            include_encodings=UNICODE + CODE_PAGES,
            compat_names=False,
        )["encoding"]
    if not (encoding := _encodings[digest]):
        raise ValueError("This is not a text file. Save it as plain text (UTF-8).")
    return Decoded(_tidy(data.decode(encoding, errors="replace")), encoding)


def decode(data: bytes) -> str:
    return read_text(data).text


def is_notebook(data: bytes) -> bool:
    """By its content, since people rename files to get them past an upload form."""
    start = data[:200].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return start.startswith(b"{") and start[1:].lstrip().startswith(NOTEBOOK_KEYS)


def notebook_cells(data: bytes) -> list[tuple[str, str]]:
    """Each cell's type and source. Colab's notebooks fail nbformat's schema, so none is applied."""
    try:
        cells = json.loads(decode(data))["cells"]
        return [(str(cell["cell_type"]), _tidy("".join(cell.get("source", "")))) for cell in cells]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ValueError(
            "This is not a Jupyter notebook, or it is damaged. Save it again as an .ipynb file."
        ) from None


def cell_names(data: bytes) -> list[str]:
    """The name that nbgrader gave each cell of a notebook that can be read, or ""."""
    return [cell_name(cell) for cell in json.loads(decode(data))["cells"]]


def cell_name(cell: object) -> str:
    match cell:
        case {"metadata": {"nbgrader": {"grade_id": str(name), "solution": True}}}:
            return f"answer {name}"  # older notebooks give an answer and its test one name
        case {"metadata": {"nbgrader": {"grade_id": str(name)}}}:
            return name
    return ""


def _tidy(text: str) -> str:
    text = text.encode(errors="replace").decode()  # JSON can hold half of a character
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
