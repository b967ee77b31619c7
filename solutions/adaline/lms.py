"""What LMS needs besides the one learning loop: a delay line, and the two stopping tests."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cmp_to_key
from operator import sub
from typing import Any

from perceptutor.solutions.exact import Matrix, Number, Vector, entries, sign
from perceptutor.solutions.rule import Step

# An exact order, square roots included.
by_size: Callable[[Number], Any] = cmp_to_key(lambda x, y: sign(sub(x, y)))


def delay_line(samples: Vector, taps: int) -> Matrix:
    """What the taps hold at each moment, the newest sample first. The line starts empty."""
    return [[samples[k - j] if j <= k else 0 for j in range(taps)] for k in range(len(samples))]


def mean(values: Iterable[Number]) -> Number:
    listed = list(values)
    return sum(listed) * Fraction(1, len(listed))


def mean_squared_error(steps: Sequence[Step]) -> Number:
    return mean(e * e for step in steps for e in step.e)


def changes(steps: Sequence[Any]) -> list[Number]:
    """What each step, of an ADALINE or a MADALINE, added to each weight and bias."""
    old, new = entries([(s.W_old, s.b_old) for s in steps]), entries([(s.W, s.b) for s in steps])
    return [after - before for before, after in zip(old, new, strict=True)]


def largest_change(steps: Sequence[Step]) -> Number:
    return max((sign(change) * change for change in changes(steps)), key=by_size)


# What a textbook's `lms_stop` holds against the tolerance after each pass.
MEASURES: dict[str, Callable[[Sequence[Step]], Number]] = {
    "error": mean_squared_error,
    "change": largest_change,
}
