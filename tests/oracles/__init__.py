"""For each kind, the options to try it with and an independent check of its key.

A module is named after the kind, or for code after the function as code_NAME. It has VARIANTS, a
list of options, and check(problem), which must not use the product's solvers. BOOKS may narrow the
textbooks that apply.
"""

from fractions import Fraction

import numpy as np

# Typed out apart from the product's table: (output when off, output at zero, band, update).
CONVENTIONS = {
    "hagan": (0, 1, 0, "error"),
    "matlab": (0, 1, 0, "error"),
    "tlu": (-1, -1, 0, "target"),
    "fausett": (-1, 0, Fraction(1, 5), "target"),
    "nielsen": (0, 0, 0, "error"),
    "mitchell": (-1, -1, 0, "error"),
    "rosenblatt": (-1, 0, 0, "target"),
    "deep-learning": (0, 1, 0, "error"),
    "russell-norvig": (0, 1, 0, "error"),
}


def fractions(value):
    """An array of exact fractions."""
    return np.vectorize(lambda x: Fraction(str(x)), otypes=[object])(np.array(value, dtype=object))


def floats(value):
    return np.array(value, dtype=object).astype(float)


def threshold(problem, n):
    low, at_zero, band, _ = CONVENTIONS[problem.book.name]
    return np.where(n > band, 1, np.where(n < -band, low, at_zero))


def gradient(loss, weights, name, h=1e-6):
    """By central differences."""
    found = np.zeros_like(weights[name])
    for index in np.ndindex(found.shape):
        nudge = np.zeros_like(found)
        nudge[index] = h
        up, down = (loss(**weights | {name: weights[name] + d}) for d in (nudge, -nudge))
        found[index] = (up - down) / (2 * h)
    return found
