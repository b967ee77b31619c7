"""Exact numbers, and lists of them.

Keys and typed answers are sympy numbers. The solvers use nothing but arithmetic, so they also
run on `fast` numbers (int and Fraction), which is how draws are screened and mistakes tried.
"""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from math import gcd, lcm
from operator import mul
from typing import Any, TypeAlias

import sympy

from perceptutor.solutions.nested import Value as Value
from perceptutor.solutions.nested import each as each
from perceptutor.solutions.nested import entries as entries
from perceptutor.solutions.nested import shape as shape

Number: TypeAlias = Any  # sympy.Expr, int or Fraction
Vector: TypeAlias = Sequence[Number]
Matrix: TypeAlias = Sequence[Vector]


def exact(value: Value) -> Value:
    """The same value in sympy numbers. Words pass through."""
    return each(_exact, value)


def _exact(x: Any) -> Any:
    if isinstance(x, int):
        return sympy.Integer(x)
    if isinstance(x, float):  # 0.1 stands for a tenth, not for the binary fraction next to it
        x = Decimal(repr(float(x)))
    if isinstance(x, (Fraction, Decimal)):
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


def simplest(x: Number) -> Number:
    """Multiplied out, so that square roots that cancel are seen to."""
    return fast(x.expand()) if isinstance(x, sympy.Expr) else x


def whole(vector: Vector) -> list[int]:
    """The shortest vector of whole numbers that points the same way."""
    factor = lcm(*(x.denominator for x in vector))
    scaled = [int(x * factor) for x in vector]
    common = gcd(*scaled) or 1
    return [x // common for x in scaled]


def columns(matrix: Matrix) -> Matrix:
    return [list(column) for column in zip(*matrix, strict=True)]


def rounded(x: Number, digits: int) -> Number:
    """The nearest decimal with `digits` places, halves away from zero as people round them."""
    x = exact(x)
    scaled = (x if x.is_Rational else x.evalf(30)) * 10**digits
    return sympy.Rational(sign(scaled) * int(abs(scaled) + sympy.S.Half), 10**digits)


def dot(u: Vector, v: Vector) -> Number:
    return sum(map(mul, u, v))
