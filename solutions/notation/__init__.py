"""Values as people type them: `show` prints what `read_value` reads."""

from math import isfinite

import sympy

from perceptutor.solutions.exact import Number, Value, exact, rounded
from perceptutor.solutions.notation.reading import read_value
from perceptutor.solutions.notation.roots import Misfit, Unreadable
from perceptutor.solutions.precision import FIGURES, places_for, size_of

__all__ = ["Misfit", "Unreadable", "read_value", "show"]

SHORT_DECIMAL = 6  # places; a number that needs more is shown as a fraction


def show(value: Value, digits: int | None = None) -> str:
    """The value as a student would type it: exact, or rounded to `digits` places.

    A small number gets more places, so that it keeps its significant figures.
    """
    if isinstance(value, list | tuple):
        return "[" + ", ".join(show(item, digits) for item in value) + "]"
    if isinstance(value, float | sympy.Float):
        # A float stands for its shortest decimal: 0.1, not the binary fraction next to it.
        text = repr(float(value) + 0.0).removesuffix(".0")
        if digits is None or not isfinite(value):
            return text
        value = sympy.Rational(text if size_of(value) else 0)
    x = exact(value)
    if not isinstance(x, sympy.Expr):
        return str(x)
    if digits is not None:
        places = places_for(x, digits)
        if places > max(digits, SHORT_DECIMAL):  # so many zeros are hard to count
            power = places - FIGURES + 1
            return f"{show(x * 10**power, FIGURES - 1)}e-{power}"
        return _decimal(rounded(x, places), places)
    if not x.is_Rational:
        x = x.expand()
    return _decimal(x, SHORT_DECIMAL) if x.is_Rational and 10**SHORT_DECIMAL % x.q == 0 else str(x)


def is_unwieldy(x: Value) -> bool:
    """Whether it is a fraction that nobody could compare with a decimal, such as 682946/390625."""
    return isinstance(x, sympy.Rational) and x.q > 10_000 and 10**SHORT_DECIMAL % x.q != 0


def _decimal(x: Number, places: int) -> str:
    whole, fraction = divmod(abs(x.p) * 10**places // x.q, 10**places)
    return f"{'-' * (x.p < 0)}{whole}.{fraction:0{places}}".rstrip("0").rstrip(".")
