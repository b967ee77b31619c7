"""Reads a choice: a word, a letter, several letters, or the choices' own words."""

import re
from contextlib import suppress

from perceptutor.problems.choices import as_several
from perceptutor.problems.kind import Field
from perceptutor.solutions.notation import Misfit, Unreadable
from perceptutor.solutions.notation.commas import MAY_BE_THOUSANDS, without_thousands
from perceptutor.solutions.notation.dialects import plain, standard
from perceptutor.solutions.notation.reading import MAX_LENGTH, read_answer

_SYNONYMS = {
    **dict.fromkeys(("y", "yes", "t", "true", "true_"), ("yes", "true")),
    **dict.fromkeys(("n", "no", "f", "false", "false_"), ("no", "false")),
}
_BITS = {"1": "true", "0": "false"}  # for true or false only: no option's number is its letter
_JOINERS = re.compile(r"\b(?:and|then|options?|choices?)\b|[\W_]")
_EMPHASIS = re.compile(r"(?<!\S)([*_]{1,3})([^\s*_][^*_]{0,200})\1(?!\w)")
_LETTER_FIRST = re.compile(r"(?is)\(?([a-z])(?:[).:,]| -) ?(.+)|([a-z]) \((.+)\)")


def one_choice(text: str, field: Field) -> str:
    text = text[:MAX_LENGTH]
    word = text.rpartition("=")[2]
    with suppress(Unreadable):
        word = standard(f"{text};").rpartition("=")[2]
    word = " ".join(word.lower().strip("\"'`*.;,! ").split())
    word = re.sub(r"^(?:option|choice|answer):? (?=\W?\w\W?$)", "", word)
    word = word.strip("()[]") if len(word) <= 3 else word
    # The sheet saves a letter, so a letter is never taken for another choice's words.
    meant = "" if word in field.choices and len(text) <= 3 else by_its_words(text, field)
    if not meant:
        if {*field.choices} in ({"true", "false"}, {"yes", "no"}):
            word = _BITS.get(word, word)
        spellings = (word, *_SYNONYMS.get(word, ()), word.replace(" ", "-"), word.replace("-", " "))
        meant = next((spelling for spelling in spellings if spelling in field.choices), "")
    if meant:
        return meant
    # "n" for "no" is not among the letters, but a person should see that.
    is_letters = re.fullmatch(r"[a-z](?:(?:, ?| and | or | )[a-z])*", word)
    refusal = Misfit if is_letters and word not in _SYNONYMS else Unreadable
    how_many = "only one" if is_letters and len(word) > 1 else "one"
    raise refusal(f"The answer here is {how_many} of these: {', '.join(field.choices)}.")


def several_choices(text: str, field: Field) -> str:
    """Any number of them, or all of them in an order."""
    text = text[:MAX_LENGTH]
    if field.form == "several" and _JOINERS.sub("", text.lower()) == "none":
        return as_several((), field.choices, field.words)
    letters = _JOINERS.sub("", text.lower())
    is_letters = bool(re.fullmatch("[a-z]+", letters)) and not re.search(
        r"\w\w", _without_and(text)
    )
    # The sheet saves letters, so those are never taken for other choices' words.
    if not (is_letters and {*letters} <= {*field.choices}):
        letters = _by_their_words(text, field) or letters
    if not letters or not {*letters} <= {*field.choices} or len({*letters}) < len(letters):
        names_a_choice = any(by_its_words(word, field) for word in re.findall(r"\w", text)[:26])
        refusal = Misfit if is_letters and not names_a_choice else Unreadable
        raise refusal(f"Type letters from a to {field.choices[-1]}, each once, as in b, a.")
    if field.form == "order" and len(letters) < len(field.choices):
        raise Misfit(f"Type all {len(field.choices)} letters, in order.")
    if field.form == "order":
        return ", ".join(letters)
    return as_several([*letters], field.choices, field.words)


def by_its_words(text: str, field: Field) -> str:
    """The letter of the one choice that says this, perhaps after its letter; or else ""."""
    if not field.words:
        return ""
    if meant := _matching(text, field):
        return meant
    if not (lettered := _LETTER_FIRST.fullmatch(text)):
        return ""
    letter, words = lettered[1] or lettered[3], lettered[2] or lettered[4]
    return letter.lower() if _matching(words, field) == letter.lower() else ""


def _matching(text: str, field: Field) -> str:
    """The strictest comparison that fits any choice decides, as two may differ only in case."""
    forms = (_bare, _bare), (_loose, _loose), (_as_number, _as_number), (_loose, _without_aside)
    for form_of_typed, form in forms:
        if typed := form_of_typed(text):
            pairs = zip(field.choices, field.words, strict=True)
            if found := [letter for letter, words in pairs if form(words) == typed]:
                return found[0] if len(found) == 1 else ""
    # 7,600 may be 7600 or 7.6, which the choices settle unless they have both.
    if MAY_BE_THOUSANDS.fullmatch(text):
        meant = {_matching(text.replace(",", mark), field) for mark in ("", ".")} - {""}
        return meant.pop() if len(meant) == 1 else ""
    return ""


def _bare(words: str) -> str:
    """Without Markdown's marks, quotes, spaces and a final full stop."""
    with suppress(Unreadable):
        words = standard(plain(words), ("",))
    words = _EMPHASIS.sub(r"\2", words)
    return re.sub(r"[\s\\{}\"`]", "", words).rstrip(".;")


def _loose(words: str) -> str:
    bare = re.sub(r"(?<=[a-z]{2})[-,'](?=[a-z]{2})|_", "", _bare(words).lower())
    bare = bare.replace("&", "and")
    return _SYNONYMS.get(bare, (bare,))[0] if len(bare) > 1 else bare


def _without_aside(words: str) -> str:
    """So that "negative" is the choice "Negative (0)", or "C) Negative"."""
    return _loose(re.sub(r"^\(?[A-Ha-h][.:)] |(?<=[A-Za-z]{3}) \([^()]*\)\.?$", "", words))


def _as_number(words: str) -> object:
    with suppress(Unreadable):
        return read_answer(without_thousands(words))[:1]
    return None


def _by_their_words(text: str, field: Field) -> str:
    """The letters for a list of choices' words, which may hold commas themselves; or else ""."""
    if not field.words:
        return ""
    if re.fullmatch(r"[^\W\d](?: [^\W\d])+", text):  # γ β
        text = text.replace(" ", ",")
    pieces = re.split(
        r"(\s*+(?:[,;\n→⇒]|[-=]?>|\band\b|\bthen\b|(?<= )<(?= ))\s*+)", text.strip("[] ")
    )
    letters, start = "", 0
    while start < len(pieces) <= 200:
        if pieces[start]:
            ends = range(min(len(pieces), start + 15), start, -2)
            spans = ((by_its_words("".join(pieces[start:end]), field), end) for end in ends)
            letter, end = next((span for span in spans if span[0]), ("", 0))
            if not letter:
                return ""
            letters, start = letters + letter, end - 1
        start += 2
    return letters


def _without_and(text: str) -> str:
    return re.sub(r"\b(?:and|then)\b", "", text)
