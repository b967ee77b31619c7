"""The text in a file, however it was saved."""

import json

from charset_normalizer import from_bytes

# In order of preference. A short file is often valid in several, and too short for statistics.
ENCODINGS = ["utf_8", "utf_16", "cp1252", "utf_16_le", "utf_16_be"]


def decode(data: bytes) -> str:
    """The text of a file, with every line ending as \\n. Raises ValueError if it is not text."""
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False)
    for match in sorted(matches, key=lambda match: ENCODINGS.index(match.encoding)):
        if "\0" not in (text := str(match)):
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise ValueError("This is not a text file. Save it as plain text (UTF-8).")


def notebook_cells(data: bytes) -> list[tuple[str, str]]:
    """Each cell's type and source. Colab's notebooks fail nbformat's schema, so none is applied."""
    try:
        cells = json.loads(decode(data))["cells"]
        return [(str(cell["cell_type"]), "".join(cell.get("source", ""))) for cell in cells]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ValueError(
            "This is not a Jupyter notebook, or it is damaged. Save it again as an .ipynb file."
        ) from None
