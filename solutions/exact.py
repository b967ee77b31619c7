"""Exact numbers, and lists of them.

Keys and typed answers are sympy numbers. The solvers use nothing but arithmetic, so they also
run on `fast` numbers (int and Fraction), which is how draws are screened and mistakes tried.
"""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from operator import mul
from typing import Any, TypeAlias

import sympy

Number: TypeAlias = Any  # sympy.Expr, int or Fraction
Vector: TypeAlias = Sequence[Number]
Matrix: TypeAlias = Sequence[Vector]
Value: TypeAlias = Any  # a number, a word, or nested lists of them


def each(function: Callable[[Any], Any], value: Value) -> Value:
    """Apply `function` to every entry, keeping the nesting."""
    if isinstance(value, (list, tuple)):
        return [each(function, item) for item in value]
    return function(value)


def entries(value: Value) -> Iterator[Any]:
    if isinstance(value, (list, tuple)):
        for item in value:
            yield from entries(item)
    else:
        yield value


def shape(value: Value) -> tuple[int, ...] | None:
    """() for a number, (n,) for a list, (rows, columns) for a matrix; None if rows differ."""
    if not isinstance(value, (list, tuple)):
        return ()
    inner = {shape(item) for item in value} or {()}
    row = inner.pop()
    return None if inner or row is None else (len(value), *row)


def exact(value: Value) -> Value:
    """The same value in sympy numbers. Words pass through."""
    return each(_exact, value)


def _exact(x: Any) -> Any:
    if isinstance(x, int):
        return sympy.Integer(x)
    if isinstance(x, (Fraction, Decimal, float)):
        return sympy.Rational(*x.as_integer_ratio())
    return x


def fast(value: Value) -> Value:
    """The same value in int and Fraction where it is rational. Beware that int / int is a float."""
    return each(_fast, value)


def _fast(x: Any) -> Any:
    if isinstance(x, sympy.Rational):
        return x.p if x.q == 1 else Fraction(x.p, x.q)
    return x


def sign(x: Number) -> int:
    """-1, 0 or 1, decided exactly: sums of square roots can cancel."""
    if isinstance(x, sympy.Expr):
        # Multiplied out, like roots are collected, so a sum that is zero is written as zero.
        x = x.p if x.is_Rational else x.expand().evalf(30, maxn=2000)
    return 1 if x > 0 else -1 if x < 0 else 0


def rounded(x: Number, digits: int) -> Number:
    """The nearest decimal with `digits` places, halves away from zero as people round them."""
    x = exact(x)
    scaled = (x if x.is_Rational else x.evalf(30)) * 10**digits
    return sympy.Rational(sign(scaled) * int(abs(scaled) + sympy.S.Half), 10**digits)


def dot(u: Vector, v: Vector) -> Number:
    return sum(map(mul, u, v))
