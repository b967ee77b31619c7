"""Random numbers that are easy by hand, and the search for a draw on which mistakes show."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from random import Random
from typing import TypeVar

from perceptutor.errors import Unsolvable
from perceptutor.solutions.exact import Value, dot

Draw = TypeVar("Draw")


def best_of(candidates: Iterable[Draw], tests: Callable[[Draw], Iterable[object]]) -> Draw:
    """The first candidate to pass every test, or else the one that passed most before failing.

    `tests` yields its verdicts lazily, the most important first, so most draws cost only one.
    """
    best, record = None, -1
    for drawn in candidates:
        passed = next((i for i, verdict in enumerate(tests(drawn)) if not verdict), None)
        if passed is None:
            return drawn
        if passed > record:
            best, record = drawn, passed
    if best is None:
        raise Unsolvable("no numbers could be drawn for these options. Ask for fewer points.")
    return best


def best_draw(
    candidate: Callable[[], Draw | None], tests: Callable[[Draw], Iterable[object]], tries: int
) -> Draw:
    """The same, among this many calls of a function that gives None for a miss."""
    return best_of((drawn for _ in range(tries) if (drawn := candidate()) is not None), tests)


def vector(rng: Random, length: int, reach: int = 3) -> list[int]:
    """Whole numbers from -reach to reach, not all zero."""
    while not any(drawn := rng.choices(range(-reach, reach + 1), k=length)):
        pass
    return drawn


def numbers(rng: Random, *shape: int, parts: int = 1, reach: int = 3) -> Value:
    """Multiples of 1/parts. With `parts` a power of two, floats hold them exactly."""
    if shape:
        return [numbers(rng, *shape[1:], parts=parts, reach=reach) for _ in range(shape[0])]
    whole = rng.randint(-reach * parts, reach * parts)
    return Fraction(whole, parts) if whole % parts else whole // parts


def points(rng: Random, count: int, inputs: int, reach: int = 3) -> list[list[int]]:
    """Distinct points, none at the origin."""
    if count >= (2 * reach + 1) ** inputs:
        raise Unsolvable(f"{count} points do not fit on the grid. Ask for fewer.")
    drawn: list[list[int]] = []
    while len(drawn) < count:
        if (p := vector(rng, inputs, reach)) not in drawn:
            drawn.append(p)
    return drawn


def split(rng: Random, P: list[list[int]], bias: bool = True) -> list[bool] | None:
    """Which points lie beyond a random boundary; None if it touches one or the sides are uneven."""
    w = vector(rng, len(P[0]))
    n = [dot(w, p) for p in P]
    middle = sorted(n)[len(P) // 2] - 0.5 if bias else 0
    fires = [n_q > middle for n_q in n]
    even = abs(2 * sum(fires) - len(P)) <= 1
    return fires if even and middle not in n else None
