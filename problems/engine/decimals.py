"""Whether answers are short enough to ask for exactly, and to how many places if not."""

from math import floor, log10

from perceptutor.errors import Unsolvable
from perceptutor.solutions.exact import Value, entries, exact
from perceptutor.solutions.notation import SHORT_DECIMAL

SHORT_FRACTION = 1000  # the largest denominator that can be worked by hand
LARGEST = 10**9  # beyond this, a calculator shows no decimal places
LONGEST = 1500  # digits of an exact value; Python prints no integer of over 4300


def is_short(value: Value) -> bool:
    return all(
        x.is_Rational and (x.q <= SHORT_FRACTION or 10**SHORT_DECIMAL % x.q == 0)
        for x in entries(exact(value))
    )


def places(value: Value) -> int:
    """Four decimal places, or as many as show three digits of the largest entry."""
    size = float(min(1, max(abs(x) for x in entries(value)))) or 1
    return max(4, 2 - floor(log10(size)))


def in_range(value: Value) -> bool:
    return all(abs(x) < LARGEST for x in entries(value))


def check_growth(weights: Value) -> None:
    if not in_range(weights):
        raise Unsolvable(
            f"the weights grow past {LARGEST:,}, because every step overshoots. "
            "Lower the rate, or ask for fewer steps."
        )
    if any(x.q > 10**LONGEST for x in entries(exact(weights))):
        raise Unsolvable(
            f"the exact weights need over {LONGEST} digits. Round the numbers, or take fewer steps."
        )
