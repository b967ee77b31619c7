"""The text in a file, however it was saved."""

import json

from charset_normalizer import from_bytes

# In order of preference: a short file is often valid in several, and too short for statistics.
NARROW = ["ascii", "utf_8", "utf_16", "cp1252"]
WIDE = ["utf_16", "utf_16_le", "utf_16_be"]  # the only text that has zero bytes


def decode(data: bytes) -> str:
    """The text of a file, with every line ending as \\n. Raises ValueError if it is not text."""
    encodings = WIDE if b"\0" in data else NARROW
    # No threshold: mathematics, code and lists of names all look like noise to the library.
    matches = from_bytes(data, cp_isolation=encodings, threshold=100, preemptive_behaviour=False)
    texts = [str(match) for match in sorted(matches, key=lambda m: encodings.index(m.encoding))]
    text = max(texts, key=lambda text: len(text.encode("ascii", "ignore")), default="\0")
    if "\0" in text:
        raise ValueError("This is not a text file. Save it as plain text (UTF-8).")
    return _tidy(text)


def notebook_cells(data: bytes) -> list[tuple[str, str]]:
    """Each cell's type and source. Colab's notebooks fail nbformat's schema, so none is applied."""
    try:
        cells = json.loads(decode(data))["cells"]
        return [(str(cell["cell_type"]), _tidy("".join(cell.get("source", "")))) for cell in cells]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ValueError(
            "This is not a Jupyter notebook, or it is damaged. Save it again as an .ipynb file."
        ) from None


def _tidy(text: str) -> str:
    text = text.encode(errors="replace").decode()  # JSON can hold half of a character
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
