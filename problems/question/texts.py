"""The {{formulas}} in an instructor's text."""

import re

PLACEHOLDER = re.compile(r"\{\{([^{}\\\n$]{1,300})\}\}")
# These speak of the other choices, so they are not shuffled in among them.
CLOSING_CHOICE = re.compile(
    r"\W*(none|all|any|neither|both) of (the above|these|them|the (other|previous|preceding))",
    re.IGNORECASE,
)
LETTER = r"(?:\(?[A-Ha-h]\)|\b[A-Ha-h]\b)"
# As in "Both A & C", "only (b)" and "the reverse of option a".
POINTS_TO_A_CHOICE = re.compile(
    rf"^\W*(?i:(both|either|neither|only|all of|none of) )?{LETTER}"
    rf"((\W*(,|\\?&|\b(?i:and|or|nor)\b))+\W*?{LETTER})+(\W| only| both| are \w+)*$"
    rf"|(?<!\S)\([a-hA-H]\)|\b(?i:choice|option|answer|only)s? {LETTER}\W*$|^\W*[A-H][.:)] "
)


def own_letter(text: str) -> str:
    """The letter that a choice consists of, as $c$ does; or else ""."""
    bare = text.strip("$*`. ").lower()
    return bare if len(bare) == 1 and bare.isalpha() else ""


def formulas_in(texts: list[str]) -> list[str]:
    return [formula.strip() for text in texts for formula in PLACEHOLDER.findall(text)]
