"""Comparing ids and names that were typed, or rewritten by a platform."""

import re
from unicodedata import combining, normalize

WORD = re.compile(r"[^\W_]+")
# Words that people put in a file's name without saying who they are.
FILLER = re.compile(
    r"(answers?|homework|hw|lab|assignment|ps|pset|problems?|sheet|solutions?|submissions?|work"
    r"|code|late|final|copy|main|master|v|txt|py|ipynb|zip)\d*|student|\d{1,3}"
)


def fold(text: str) -> str:
    """Equal for two ids that some disk, or some person, would take for the same."""
    return normalize("NFKC", normalize("NFKC", text).upper().casefold()).strip()


def unaccented(text: str) -> str:
    return "".join(letter for letter in normalize("NFKD", fold(text)) if not combining(letter))


def words(text: str) -> list[str]:
    return WORD.findall(unaccented(text))


def spellings(name: str) -> set[str]:
    """A name run together, with the family name at either end: maraquill and quillmara."""
    parts = words(name)[:12]
    return {"".join(parts[at:] + parts[:at]) for at in range(len(parts))}


def is_filler(text: str) -> bool:
    return all(map(FILLER.fullmatch, words(text)))
