"""The normalised perceptron rule in code, as MATLAB's learnpn reads it."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any

import sympy

from perceptutor.problems import mistakes
from perceptutor.problems.code_perceptron import (
    HARDLIM,
    LEARNP,
    learnp,
    one_pattern,
    update_in_code,
)
from perceptutor.problems.function import Arguments, Function, Group, code_kind
from perceptutor.problems.kind import Mistake
from perceptutor.problems.learnp_trace import NOT_NORMALISED, OTHER_READINGS
from perceptutor.solutions.exact import Matrix, Value, Vector, dot
from perceptutor.solutions.rule import NORMALISED
from perceptutor.solutions.textbooks import Textbook


def source(book: Textbook) -> str:
    change = "t - a" if book.update == "error" else "t if its output is wrong, and 0 if not"
    return f'''def learnpn(W, b, p, t):
    """One step of the normalised perceptron rule, for S neurons with R inputs.

    W has shape (S, R) and the pattern p has shape (R,).
    b and the targets t have shape (S,).
    With n = W p + b, each output a is {book.step_in_words()}.
    Each neuron's change c is {change}.
    Add c * p / sqrt(1 + |p|^2) to its row of W, and c / sqrt(2) to its b.
    Books differ here. This is MATLAB's reading, in which the bias is
    normalised on its own, as a weight whose input is 1.
    Returns the new W, b.
    """
    a = hardlim(W @ p + b)
    change = {update_in_code(book)}
    return W + np.outer(change, p) / np.sqrt(1 + p @ p), b + change / np.sqrt(2)
'''


def learnpn(book: Textbook, W: Matrix, b: Vector, p: Vector, t: Vector, **swap: Any) -> Value:
    return learnp(book, W, b, p, t, **{"scale": NORMALISED["matlab"], **swap})


def _outlier(book: Textbook, rng: Random) -> Arguments | None:
    if not (drawn := one_pattern(2, 2, book, rng)):
        return None
    W, b, p, t = drawn
    # Half a unit of bias keeps n away from 0, so that ties cost only their own group.
    return [W, [b_i + Fraction(1, 2) for b_i in b], [rng.randint(10, 30) * p_j for p_j in p], t]


SCALING = (
    replace(NOT_NORMALISED, applies=lambda problem: True),
    replace(
        OTHER_READINGS[0],
        hint="Books differ here. Read the docstring's rule for the bias again.",
        swap={"scale": NORMALISED["augmented"]},
        applies=lambda problem: True,
    ),
    Mistake(
        "bias-not-normalised",
        "You normalised the change to W, but not the change to b.",
        "The docstring gives the bias a divisor of its own.",
        {"scale": lambda p: (NORMALISED["matlab"](p)[0], 1)},
    ),
    Mistake(
        "one-left-out",
        "You divided by the length of p. This rule adds 1 under the square root.",
        "np.linalg.norm(p) is not quite the divisor that the docstring gives.",
        {"scale": lambda p: (1 / sympy.sqrt(dot(p, p)), NORMALISED["matlab"](p)[1])},
    ),
    Mistake(
        "root-left-out",
        "You divided by 1 + |p|² without taking its square root.",
        "The divisor is a length, so it needs np.sqrt.",
        {"scale": lambda p: (sympy.S.One / (1 + dot(p, p)), NORMALISED["matlab"](p)[1])},
    ),
)
# The rest of learnp's mistakes are rare, and slow to try on square roots.
COMMON = (
    *mistakes.THRESHOLD, mistakes.BIAS_LEFT_OUT, mistakes.ERROR_REVERSED,
    mistakes.BIAS_NOT_UPDATED, mistakes.TARGET_FOR_ERROR, mistakes.ERROR_FOR_TARGET,
)  # fmt: skip

LEARNPN = Function(
    "learnpn",
    "One step of the normalised perceptron rule, in MATLAB's reading.",
    source,
    learnpn,
    [
        Group("one neuron", partial(one_pattern, 1, 2), size=4),
        Group("W is not square", partial(one_pattern, 2, 3), size=4),
        Group("fractional weights", partial(one_pattern, 3, 2, parts=2), size=4),
        Group("an outlier", _outlier, size=4),
        Group("n exactly 0", partial(one_pattern, 2, 2, ties=True), size=4),
    ],
    returns=("W", "b"),
    mistakes=[*SCALING, *(m for m in LEARNP.mistakes if m.name in {c.name for c in COMMON})],
    sizes=("S R", "S", "R", "S"),
    helpers=[HARDLIM],
    any_numbers=True,
)

KINDS = [code_kind(LEARNPN)]
