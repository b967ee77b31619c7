"""The LMS rule in code."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice
from random import Random
from typing import Any

from perceptutor.problems import lms_mistakes, mistakes
from perceptutor.problems.code_perceptron import numbers
from perceptutor.problems.function import Arguments, Function, Group, code_kind
from perceptutor.problems.kind import Mistake
from perceptutor.solutions import rule
from perceptutor.solutions.exact import Matrix, Number, Value, Vector
from perceptutor.solutions.notation import show
from perceptutor.solutions.textbooks import Textbook


def lms_source(book: Textbook) -> str:
    gain = "rate" if book.lms_factor == 1 else f"{show(book.lms_factor)} * rate"
    return f'''def lms(W, b, P, T, rate, epochs):
    """Train a linear layer with the LMS (delta) rule, starting from W (S, R) and b (S,).

    P (Q, R) holds one pattern p in each row, and T (Q, S) the targets t.
    Present the rows in order, and update after each one.
    The output is a = W p + b, with no threshold, and the error is e = t - a.
    Add {gain} * outer(e, p) to W, and {gain} * e to b.
    Make exactly `epochs` passes through the rows.
    Returns the new W, b.
    """
    for _ in range(epochs):
        for p, t in zip(P, T):
            e = t - (W @ p + b)
            W = W + {gain} * np.outer(e, p)
            b = b + {gain} * e
    return W, b
'''


def lms(
    book: Textbook, W: Matrix, b: Vector, P: Matrix, T: Matrix, alpha: Number, epochs: int,
    **swap: Any,
) -> Value:  # fmt: skip
    delta = replace(rule.lms(book, alpha), **swap)
    *_, last = islice(rule.learn(delta, W, b, P, T), len(P) * delta.epoch_cap(int(epochs)))
    return [last.W, last.b]


def _data(
    S: int, R: int, Q: int, book: Textbook, rng: Random, epochs: int = 1, parts: int = 1
) -> Arguments:
    W, b, T = (numbers(rng, *shape, parts=parts) for shape in ((S, R), (S,), (Q, S)))
    return [W, b, numbers(rng, Q, R, reach=2), T, Fraction(1, rng.choice((16, 32))), epochs]


ONE_PASS_ONLY = Mistake(
    mistakes.ONE_PASS_ONLY.name,
    "You stop after the first pass, whatever epochs is.",
    "Repeat the pass epochs times. Check how your return is indented.",
    {"epoch_cap": lambda epochs: 1},
)

LMS = Function(
    "lms",
    "The LMS (delta) rule, for a number of passes.",
    lms_source,
    lms,
    [
        Group("one pattern", partial(_data, 1, 2, 1), size=3),
        Group("one pass", partial(_data, 1, 2, 3), size=3),
        Group("several passes", partial(_data, 1, 2, 2, epochs=3), size=3),
        Group("several neurons", partial(_data, 2, 2, 2, parts=2), size=3),
        Group("W is not square", partial(_data, 2, 3, 2, epochs=2), size=3),
    ],
    returns=("W", "b"),
    mistakes=[
        *mistakes.NET_INPUT,
        *(  # the rate is an argument here, so it can always be ignored
            replace(m, applies=lambda problem: True) if m is mistakes.RATE_IGNORED else m
            for m in lms_mistakes.UPDATE
        ),
        ONE_PASS_ONLY,
        mistakes.START_IGNORED,
    ],
    sizes=("S R", "S", "Q R", "Q S", "", ""),
    any_numbers=True,
)

KIND = code_kind(LMS)
