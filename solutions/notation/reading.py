"""Reads a typed number, list or matrix. The text is parsed here and never evaluated."""

import re
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import sympy

from perceptutor.solutions.exact import Number, Value, each, entries, rounded, shape
from perceptutor.solutions.notation import roots
from perceptutor.solutions.notation.dialects import MAX_NESTING, standard
from perceptutor.solutions.notation.roots import MAX_DIGITS, MAX_TERMS, TOO_MANY_DIGITS, Unreadable

MAX_LENGTH = 10_000  # characters in one value
MAX_STEPS = 5_000  # numbers and multiplications in one value

DECIMAL_COMMA = "Write decimals with a point (0.5, not 0,5), and thousands without a comma."

_SIMPLE = r"-?[0-9]{1,12}(?:\.[0-9]{1,12})?"
_SIMPLE_VALUE = re.compile(rf"{_SIMPLE}|\[{_SIMPLE}(?:, ?{_SIMPLE}){{0,99}}\]")
_TOKEN = re.compile(
    r"""[^\S\n]*+(?:
      (?P<recurring>[0-9]*+\.[0-9]*+\([0-9]++\)) | (?P<dotted>[0-9]++[·⋅∙][0-9]++)
    | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)
    | (?P<transpose>\.?'|[\^.]T\b|\^\{T\})
    | (?P<root>sqrt|√) | (?P<power>\^|\*\*) | (?P<word>[^\W\d]\w*) | (?P<symbol>[\S\n]))""",
    re.VERBOSE | re.IGNORECASE,
)
_CLOSING = {"[": "]", "(": ")", "{": "}"}
_ENDS_ROW = {";", "\n", "end", *_CLOSING.values()}


def read_value(text: str) -> Value:
    """A sympy number, or nested lists of them. A column typed as [1; 2] is a flat list."""
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"This is too long: the limit is {MAX_LENGTH:,} characters.")
    if "," in text and re.search(r"[0-9],0[0-9]", text):
        raise Unreadable(f"A comma here seems to be part of a number. {DECIMAL_COMMA}")
    if _SIMPLE_VALUE.fullmatch(text):  # nearly every answer, so it skips the parser
        return list(map(_simple, text[1:-1].split(","))) if text[0] == "[" else _simple(text)
    text = standard(text)
    value = _parsed(text)
    with suppress(Unreadable):  # in 1/3 = 0.33, the rounding takes nothing away
        if "=" in text and _rounds_to(before := _parsed(text.rpartition("=")[0]), value):
            return before
    return value


def _parsed(text: str) -> Value:
    value = _Parser(text).group("")
    if len({radicand for entry in entries(value) for radicand in entry}) > 2 * MAX_TERMS:
        raise Unreadable("This has too many different square roots. Type decimals instead.")
    return each(roots.to_sympy, value)


def _rounds_to(precise: Value, rough: Value) -> bool:
    return shape(precise) == shape(rough) and all(
        any(x == y or rounded(x, digits) == y for digits in range(1, 18))
        for x, y in zip(entries(precise), entries(rough), strict=False)
    )


@lru_cache(maxsize=4096)
def _simple(text: str) -> Number:
    return sympy.Rational(*Fraction(text).as_integer_ratio())


class _Token(NamedTuple):
    kind: str  # a group's name in _TOKEN, or the symbol itself
    text: str
    spaced: bool  # there is a space before it


def _without_working(tokens: Iterable[_Token]) -> list[_Token]:
    """Drops each entry's name and working, which is all that comes before its last = sign."""
    kept: list[_Token] = []
    starts = [0]  # of the entry at each depth of brackets
    line_before = 0
    for token in tokens:
        if token.kind == "=":
            begins_line = bool(kept) and kept[-1].kind == "\n" and starts[-1] == len(kept)
            starts[-1] = min(line_before, starts[-1]) if begins_line else starts[-1]
            del kept[starts[-1] :]
            continue
        kept.append(token)
        if token.kind in _CLOSING:
            starts.append(len(kept))
        elif token.kind in _CLOSING.values() and len(starts) > 1:
            starts.pop()
        elif token.kind in (",", ";", "\n"):
            line_before, starts[-1] = starts[-1], len(kept)
    return kept


class _Parser:
    """Recursive descent, from the loosest binding to the tightest. Numbers are `roots.Sum`s."""

    def __init__(self, text: str) -> None:
        self.depth = self.steps = 0
        tokens = _without_working(
            _Token(
                match["symbol"] or str(match.lastgroup), match[0].lstrip(), match[0][0].isspace()
            )
            for match in _TOKEN.finditer(text)
        )
        self.tokens = [_Token("end", "", True), *reversed(tokens)]  # the next token is last

    @property
    def next(self) -> _Token:
        return self.tokens[-1]

    def take(self, *kinds: str) -> bool:
        if found := self.next.kind in kinds:
            self.tokens.pop()
        return found

    def skip(self, *kinds: str) -> None:
        while self.take(*kinds):
            pass

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise Unreadable("This has too many numbers and signs. Type only the result.")

    def group(self, opening: str) -> Value:
        """The rows inside a pair of brackets, or in the whole text when `opening` is empty."""
        rows = []
        self.skip("\n")
        while self.next.kind not in _ENDS_ROW:
            rows.append(self.row())
            self.skip(";", "\n")
        closing = _CLOSING.get(opening, "end")
        if opening and self.next.kind in _ENDS_ROW - {closing, ";"}:
            raise Unreadable(f"A {opening} is opened but has no {closing} to close it.")
        if self.next.kind != closing or not (rows or opening == "["):
            raise self.unexpected()
        self.tokens.pop()
        items = rows[0] if len(rows) == 1 else [row[0] if len(row) == 1 else row for row in rows]
        return items[0] if len(items) == 1 and opening != "[" else items

    def row(self) -> list[Value]:
        items, commas = [self.sum()], set()
        while True:
            if comma := self.take(","):
                self.skip("\n")
            if self.next.kind in _ENDS_ROW:
                break
            two_rows = isinstance(items[-1], list) and self.next.kind in _CLOSING
            if not (comma or self.next.spaced or two_rows):
                raise self.unexpected()
            items.append(self.sum())
            if not two_rows:
                commas.add(comma)
        if len(commas) > 1:
            raise Unreadable(
                "Some entries are separated by commas and some by spaces. "
                f"Put a comma between every two entries. {DECIMAL_COMMA}"
            )
        return items

    def sum(self) -> Value:
        total = self.product()
        # As in MATLAB, [1 - 2] and [1-2] subtract, but [1 -2] has two entries.
        while self.next.kind in ("+", "-") and (not self.next.spaced or self.tokens[-2].spaced):
            total = roots.add(_number(total), _number(self.product()))  # the term keeps its sign
        return total

    def product(self) -> Value:
        result, divided = self.factor(), False
        while True:
            if self.take("*"):
                result, divided = self.scale(result, self.factor()), False
            elif self.take("/"):
                result, divided = self.scale(result, roots.reciprocal(_number(self.factor()))), True
            elif self.next.kind in ("root", "(", "[") and not self.next.spaced:
                if isinstance(result, list):
                    return result
                if divided and self.next.kind != "[":
                    raise Unreadable(
                        "It is not clear what is under the fraction line. Add brackets or a *, "
                        "as in 1/(2*sqrt(5)) or (1/2)*sqrt(5)."
                    )
                result = self.scale(result, self.factor())
            else:
                return result

    def factor(self) -> Value:
        self.spend(1)
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Unreadable(f"This nests brackets, signs or powers more than {MAX_NESTING} deep.")
        self.skip("\n")
        if self.take("+"):
            value = self.factor()
        elif self.take("-"):
            value = self.scale(roots.rational(-1), self.factor())
        else:
            value = roots.square_root(_number(self.atom())) if self.take("root") else self.atom()
            if self.take("transpose"):
                value = _transpose(value)
            elif self.take("power"):
                self.spend(roots.MAX_EXPONENT)
                value = roots.power(_number(value), _number(self.factor()))
        self.depth -= 1
        return value

    def atom(self) -> Value:
        token = self.next
        if self.take("number"):
            return _decimal(token.text)
        if self.take(*_CLOSING):
            return self.group(token.kind)
        raise self.unexpected()

    def scale(self, x: Value, y: Value) -> Value:
        """x times y, where one may be a list, as in [1, 2]/sqrt(5)."""
        if isinstance(x, list):
            x, y = _number(y), x
        self.spend(_size(y))
        return each(lambda entry: roots.multiply(x, entry), y)

    def unexpected(self) -> Unreadable:
        kind, text = self.next.kind, self.next.text[:20]
        if kind == "recurring":
            return Unreadable(
                f"{text} could be a recurring decimal or a product. Type a fraction, or add a *."
            )
        if kind == "?":  # what the sheet saves for an empty box
            return Unreadable("An entry is left blank. Fill in every one.")
        if kind == "dotted":
            return Unreadable(f"{text} could be a decimal or a product. Use a point or a *.")
        if kind in _CLOSING.values() and self.depth == 0:
            return Unreadable(f"There is a {kind} with no bracket to open it.")
        if kind in _ENDS_ROW or kind == ",":
            place = f"before a {text}" if text else "at the end"
            return Unreadable(f"A number is missing {place}.")
        if kind == "number":
            return Unreadable(f"A comma or a sign is missing before {text}.")
        return Unreadable(
            f'"{text}" cannot be read here. Type numbers such as -2, 0.5, 1/3 or sqrt(2)/2.'
        )


def _decimal(text: str) -> roots.Sum:
    digits, _, exponent = text.lower().partition("e")
    if len(digits) > MAX_DIGITS or len(exponent) > 4:
        raise Unreadable(TOO_MANY_DIGITS)
    return roots.rational(Fraction(text))


def _number(value: Value) -> Value:
    if isinstance(value, list):
        raise Unreadable("This calculates with a whole list. Work it out and type the result.")
    return value


def _size(value: Value) -> int:
    return 1 + sum(map(_size, value)) if isinstance(value, list) else 1


def _transpose(value: Value) -> Value:
    size = shape(value)
    if size is None or len(size) > 2:
        raise Unreadable("Only a matrix with rows of the same length can be transposed.")
    return [list(column) for column in zip(*value, strict=True)] if len(size) == 2 else value
