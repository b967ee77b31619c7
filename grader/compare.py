"""Compares what a function returned with what it should have: presence, shape, then value."""

from collections.abc import Sequence
from math import isclose

from perceptutor.solutions.nested import Value, entries, shape

TOLERANCE = 1e-5  # room for a few steps in float32


def complaint(returned: Value, expected: Value, names: Sequence[str] = ()) -> str:
    """What is wrong with `returned`, or "" if nothing is. `names` are those of several values."""
    if returned == expected:
        return ""
    if returned is None:
        return "It returned None. Did you forget to return?"
    if not names:
        return _compare(returned, expected, "The result")
    if not isinstance(returned, list) or len(returned) != len(names):
        return f"It should return {len(names)} values: return {', '.join(names)}."
    for part, due, name in zip(returned, expected, names, strict=True):
        if fault := _compare(part, due, name):
            return fault
    return ""


def _compare(returned: Value, expected: Value, name: str) -> str:
    have, want = shape(returned), shape(expected)
    if want is None:  # a list of arrays of different shapes
        if not isinstance(returned, list) or len(returned) != len(expected):
            return f"{name} should be a list of {len(expected)} arrays."
        return complaint(returned, expected, [f"{name}[{i}]" for i in range(len(expected))])
    if have is None:
        return f"{name} has rows of different lengths. It should have shape {want}."
    if not _fits(have, want):
        turned = " Is it transposed?" if have == want[::-1] else ""
        return f"{name} has shape {have}, but should have shape {want}.{turned}"
    for x, y in zip(entries(returned), entries(expected), strict=True):
        if isinstance(y, int | float) and not isinstance(x, int | float):
            return f"{name} should hold numbers."
        if x != y and not (isinstance(y, int | float) and _close(x, y)):
            return f"{name} has the wrong value."
    return ""


def _close(x: float, y: float) -> bool:
    return abs(x) < 1e300 and isclose(x, y, rel_tol=TOLERANCE, abs_tol=TOLERANCE)


def _fits(have: tuple[int, ...], want: tuple[int, ...]) -> bool:
    """A row or a column stands for a flat list, and the other way round; a transpose does not."""
    if len(have) == len(want):
        return have == want
    return [n for n in have if n != 1] == [n for n in want if n != 1]
