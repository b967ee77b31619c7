"""Arithmetic on sympy's numbers and expressions, and on nested lists of them, as numpy does it."""

import operator
from collections.abc import Callable
from functools import lru_cache

import sympy

from perceptutor.solutions.exact import Number, Value, columns, dot, each, entries, shape

MOST_ENTRIES = 10_000  # in one list
MOST_BITS = 20_000  # in one number
MOST_UNWORKED = 6  # powers and functions in a constant
PRECISION = 30  # digits, for whatever is not a fraction
NOTHING = 1e-22  # what is left of an exact zero at that precision


def number(x: Value) -> Number:
    """True counts as 1, so that sum(n > 0) counts."""
    if isinstance(x, sympy.Expr):
        return x
    if isinstance(x, int):
        return sympy.Integer(int(x))
    raise TypeError(f"{'a list' if isinstance(x, list) else repr(x)} stands where a number belongs")


def integer(x: Value) -> int:
    if not number(x).is_Integer:
        raise ValueError(f"{x} is not a whole number")
    return int(x)


def count(x: Value) -> int:
    if not 0 <= integer(x) <= MOST_ENTRIES:
        raise ValueError(f"a length must be from 0 to {MOST_ENTRIES:,}")
    return int(x)


def rank(value: Value) -> int:
    return 1 + rank(value[0]) if isinstance(value, list) and value else int(value == [])


def broadcast(function: Callable[[Value, Value], Value], u: Value, v: Value) -> Value:
    """Entry by entry. A number goes with every entry, and a vector with every row."""
    if not isinstance(u, list) and not isinstance(v, list):
        return function(u, v)
    if rank(u) > rank(v):
        return [broadcast(function, x, v) for x in u]
    if rank(u) < rank(v):
        return [broadcast(function, u, y) for y in v]
    if len(u) != len(v):
        raise ValueError(f"the shapes {shape(u)} and {shape(v)} do not fit")
    return [broadcast(function, x, y) for x, y in zip(u, v, strict=True)]


def matmul(u: Value, v: Value) -> Value:
    left, right = shape(u), shape(v)
    if not left or not right or left[-1] != right[0] or max(len(left), len(right)) > 2:
        raise ValueError(f"the shapes {left} and {right} cannot be multiplied")
    if len(left) == 2:
        return [matmul(row, v) for row in u]
    u, v = each(number, u), each(number, v)
    return [dot(u, column) for column in columns(v)] if len(right) == 2 else dot(u, v)


def divide(x: Number, y: Number) -> Number:
    if y.is_zero:
        raise ZeroDivisionError("it divides by zero")
    return x / y


def shallow(x: Number) -> Number:
    """A long constant is worked out, as sympy's time on it doubles with each level of nesting."""
    if x.is_Atom or not x.is_number or len(x.atoms(sympy.Function, sympy.Pow)) <= MOST_UNWORKED:
        return x
    return x.evalf(PRECISION)


def power(x: Number, y: Number) -> Number:
    x, y = shallow(x), shallow(y)
    if y.is_number and x.is_number:
        bits = max(abs(x.p), x.q).bit_length() if x.is_Rational else 8
        is_extreme = not (x.is_Rational or x.is_zero or 1e-300 < abs(x) < 1e300)
        if abs(y) * bits > MOST_BITS or is_extreme:
            raise OverflowError("a power is too large")
        if not (y.is_Number and (y % 1).is_zero):
            not_negative(x)
    return x**y


def not_negative(x: Number) -> Number:
    """For a root or a logarithm. sympy would go on in complex numbers, and could take minutes."""
    if x.is_number and x.is_negative:
        raise ArithmeticError("it has no real value")
    return x


def modest(x: Number) -> Number:
    """For an exponential or a sine, whose time grows with the size of its argument."""
    if x.is_number and abs(x) > MOST_BITS:
        raise OverflowError("a power or an angle is too large")
    return x


def exponential(x: Number) -> Number:
    return sympy.exp(modest(x))


def sign(x: Value) -> int:
    if not (x := number(x)).is_Rational:
        if not x.is_number:
            raise TypeError(f"whether {x} is positive depends on its variables")
        if abs(x := _settled(x)) < NOTHING:
            return 0
    return 1 if x > 0 else -1 if x < 0 else 0


def settled(value: Value) -> Value:
    """Fractions stay exact, and every other number is worked out. It must be real and finite."""
    if shape(value) is None:
        raise ValueError("its rows have different lengths")
    return each(lambda x: x if isinstance(x, str | bool) else _settled(number(x)), value)


@lru_cache(maxsize=4096, typed=True)
def _settled(x: Number) -> Number:
    if x.is_Rational or not x.is_number:
        return x
    worked = x.evalf(PRECISION, chop=NOTHING)
    if not (worked.is_Float or worked.is_Rational):
        raise ArithmeticError("it has no real value")
    if abs(worked) > 1e300:
        raise OverflowError("it is too large")
    return worked


def compare(name: str, u: Value, v: Value, slack: Number = 0) -> Value:
    """== and != compare whole lists; the others go entry by entry. Within `slack` is equal."""

    def gap(x: Value, y: Value) -> int:
        if isinstance(x, str) or isinstance(y, str):
            return int(x != y)
        difference = number(x) - number(y)
        return 0 if slack and abs(difference) <= slack else sign(difference)

    if name in ("eq", "ne"):
        unlike = rank(u) == rank(v) and shape(u) != shape(v)
        same = not unlike and not any(entries(broadcast(gap, u, v)))
        return same == (name == "eq")
    return broadcast(lambda x, y: getattr(operator, name)(gap(x, y), 0), u, v)


def truth(value: Value) -> bool:
    if isinstance(value, list):
        raise TypeError("a list is neither true nor false. Put it in all(...) or any(...)")
    return value if isinstance(value, bool) else sign(value) != 0
