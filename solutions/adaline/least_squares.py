"""The error surface of a linear neuron, F(x) = c - 2 x·h + x·R x, and its lowest point."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TypeAlias

import sympy

from perceptutor.solutions.exact import Matrix, Number, Vector, dot, exact, fast, simplest

Rows: TypeAlias = tuple[tuple[Number, ...], ...]  # a matrix that can be a cache's key


@lru_cache(maxsize=256)  # marking asks again for each mistake that it tries
def moments(Z: Rows, T: Vector, weights: Vector) -> tuple[Matrix, Vector, Number]:
    """R, h and c: the weighted means of z zᵀ, t z and t²."""

    def mean(u: Iterable[Number], v: Iterable[Number]) -> Number:
        return simplest(dot(weights, [x * y for x, y in zip(u, v, strict=True)]))

    columns = list(zip(*Z, strict=True))
    R = [[mean(u, v) for v in columns] for u in columns]
    return R, [mean(T, u) for u in columns], mean(T, T)


def times(M: Matrix, v: Vector) -> Vector:
    return [simplest(dot(row, v)) for row in M]


def _cached(function: Callable[[sympy.Matrix], Matrix]) -> Callable[[Matrix], Matrix]:
    """A function of a sympy matrix, for lists of rows and with its results kept."""

    @lru_cache(maxsize=256)
    def of_rows(rows: Rows) -> Matrix:
        found: Matrix = fast(function(sympy.Matrix(exact(rows))))
        return found

    return lambda R: of_rows(tuple(map(tuple, R)))


@_cached
def inverse(R: sympy.Matrix) -> Matrix:
    """Of a singular R, the pseudo-inverse: it gives the shortest solution of R x = h."""
    found: Matrix = (R.inv() if R.det() else R.pinv()).tolist()
    return found


@_cached
def flat_directions(R: sympy.Matrix) -> Matrix:
    """Whole vectors v with R v = 0: along them the error does not change."""
    return [list(v * sympy.lcm([x.q for x in v])) for v in R.nullspace()]


@_cached
def eigenvalues(R: sympy.Matrix) -> Vector:
    """The real ones, smallest first. Those of a symmetric matrix are all real."""
    return list(R.charpoly().real_roots())


@_cached
def characteristic(R: sympy.Matrix) -> Vector:
    """The coefficients of det(λ I - R), the highest power first."""
    return list(R.charpoly().all_coeffs())
