"""Choices that speak of the other choices, as "None of the above" and "Both A and C" do."""

import re
from collections.abc import Collection, Sequence

CLOSING = re.compile(
    r"\W*(none|all|any|neither|both) of (the above|these|them|the (other|previous|preceding))",
    re.IGNORECASE,
)
LETTER = r"(?:\(?[A-Ha-h]\)|\b[A-Ha-h]\b)"
# As in "Both A & C", "only (b)" and "the reverse of option a".
BY_LETTER = re.compile(
    rf"^\W*(?i:(both|either|neither|only|all of|none of) )?{LETTER}"
    rf"((\W*(,|\\?&|\b(?i:and|or|nor)\b))+\W*?{LETTER})+(\W| only| both| are \w+)*$"
    rf"|(?<!\S)\([a-hA-H]\)|\b(?i:choice|option|answer|only)s? {LETTER}\W*$|^\W*[A-H][.:)] "
)

# In other text, as in "D) is the range of ReLU" and "the answer is B".
NAMES_A_CHOICE = re.compile(
    r"(?<![^\s*])(\(?[A-H]\)|\([a-h]\))|\b(?i:choices?|options?|answer)( is|:)? \W*[A-H]\b"
    r"|\b(?i:choice|option) [a-h]\b"
)


def own_letter(text: str) -> str:
    """The letter that a choice consists of, as $c$ does; or else ""."""
    bare = text.strip("$*`. ").lower()
    return bare if len(bare) == 1 and bare.isalpha() else ""


def as_several(picked: Collection[str], letters: Sequence[str], words: Sequence[str]) -> str:
    """One spelling for picks that say the same: no letter and "None of the above", for one."""
    closing = {
        found[1].lower(): letter
        for letter, text in zip(letters, words, strict=False)
        if (found := CLOSING.match(text))
    }
    meant, others = {*picked}, {*letters} - {*closing.values()}
    if not meant and "none" in closing:
        meant = {closing["none"]}
    if "all" in closing and meant in (others, {closing["all"]}):
        meant = others | {closing["all"]}
    return ", ".join(sorted(meant)) or "none"
