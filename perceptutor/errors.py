"""The errors that a user can put right. Anything else is a fault of ours."""

from collections.abc import Iterable
from difflib import get_close_matches


class BadInput(Exception):
    """Its message names the file, the place and the remedy. Commands exit with status 2."""


class Unsolvable(BadInput):
    """These numbers or options make no problem that has an answer."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The remedy for a word that is not one of `known`."""
    spellings = {name.lower(): name for name in known}
    if close := get_close_matches(word.lower(), spellings, n=1):
        return f"Did you mean {spellings[close[0]]}?"
    return f"Choose from: {', '.join(spellings.values())}." if spellings else "Remove it."
