"""Weights that put each point on its side of a boundary, or the finding that there are none."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import product
from math import gcd, lcm

import sympy
from sympy.solvers.simplex import linprog

from perceptutor.solutions.exact import Matrix, Number, Vector, dot, exact, fast
from perceptutor.solutions.textbooks import Textbook

SEARCHED_SIZE = {1: 1, 2: 5, 3: 3, 4: 1, 5: 1}  # the largest weight tried, by number of inputs


@dataclass(frozen=True)
class Separator:
    w: Vector
    b: Number

    @property
    def point(self) -> Vector:
        """A point of the boundary that is easy to work with: where it cuts an axis."""
        axis = min((j for j, w_j in enumerate(self.w) if w_j), key=lambda j: abs(self.w[j]))
        return [-self.b / w_j if j == axis else sympy.S.Zero for j, w_j in enumerate(self.w)]


def classifies(book: Textbook, w: Vector, b: Number, P: Matrix, fires: list[bool]) -> bool:
    return all(book.step(dot(w, p) + b) == book.target(f) for p, f in zip(P, fires, strict=True))


def separate(book: Textbook, P: Matrix, fires: list[bool], bias: bool = True) -> Separator | None:
    """Small whole weights if there are any, and else whatever an exact linear program finds."""
    P = fast(P)
    found = small_separator(P, fires, bias) or _by_program(P, fires, bias, may_touch=None)
    if not found and not bias and book.at_zero in (1, book.low):
        # With no bias the boundary cannot be nudged, so it may have to pass through some points.
        found = _by_program(P, fires, bias, may_touch=book.at_zero == 1)
    if not found:
        return None
    w, b = found
    clearance = min((abs(n) for p in P if (n := dot(w, p) + b)), default=1)
    stretch = int(exact(book.band) / clearance) + 1
    w, b = exact([[stretch * w_j for w_j in w], stretch * b])
    if not classifies(book, w, b, exact(P), fires):
        raise ArithmeticError(f"the weights {w}, {b} fail their check on {P}")
    return Separator(w, b)


def conflict(book: Textbook, P: Matrix, fires: list[bool], bias: bool = True) -> list[int]:
    """The indices of a few inseparable points that are inseparable among themselves."""
    kept = list(range(len(P)))
    for dropped in range(len(P)):
        rest = [q for q in kept if q != dropped]
        if rest and not separate(book, [P[q] for q in rest], [fires[q] for q in rest], bias):
            kept = rest
    return kept


@cache
def _directions(inputs: int) -> list[list[tuple[int, ...]]]:
    """Whole weight vectors without a common factor, grouped by their largest entry."""
    return [
        [
            w
            for w in product(range(-size, size + 1), repeat=inputs)
            if max(map(abs, w)) == size and gcd(*w) == 1
        ]
        for size in range(1, SEARCHED_SIZE.get(inputs, 0) + 1)
    ]


def small_separator(P: Matrix, fires: list[bool], bias: bool) -> tuple[Vector, Number] | None:
    """Among the smallest whole weights that work, those with most room. None proves nothing."""
    above = [p for p, f in zip(P, fires, strict=True) if f]
    below = [p for p, f in zip(P, fires, strict=True) if not f]
    for directions in _directions(len(P[0])) if above and below else ():
        gaps = []
        for w in directions:
            top, bottom = min(dot(w, p) for p in above), max(dot(w, p) for p in below)
            if top > bottom and (bias or top > 0 > bottom):
                gaps.append((Fraction(top - bottom) ** 2 / dot(w, w), w, top, bottom))
        if gaps:
            _, w, top, bottom = max(gaps)
            middle = Fraction(top + bottom) / 2 if bias else 0
            return _whole([*w, -round(middle) if bottom < round(middle) < top else -middle])
    return None


def _by_program(
    P: Matrix, fires: list[bool], bias: bool, may_touch: bool | None
) -> tuple[Vector, Number] | None:
    """Maximise a margin m <= 1. Points of the class `may_touch` need no margin.

    sympy 1.14's simplex gives wrong answers unless the origin is feasible, as it is in this form.
    Its variables are never negative, so each weight is a difference of two.
    """
    rows = []
    for p, f in zip(P, fires, strict=True):
        z = [x if f else -x for x in (*p, int(bias))]
        rows.append([*(-x for x in z), *z, int(f != may_touch)])
    size = len(P[0]) + 1
    margin = [*[0] * (2 * size), 1]
    best, x = linprog([-c for c in margin], exact([*rows, margin]), [*[0] * len(rows), 1])
    return _whole(fast([x[j] - x[size + j] for j in range(size)])) if best < 0 else None


def _whole(weights_and_bias: Vector) -> tuple[Vector, Number]:
    factor = lcm(*(Fraction(x).denominator for x in weights_and_bias))
    *w, b = (int(x * factor) for x in weights_and_bias)
    return w, b
