"""The LMS rule in code."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice
from random import Random
from typing import Any

from perceptutor.problems.adaline import shared
from perceptutor.problems.drawing import numbers
from perceptutor.problems.function import Arguments, Function, Group, code_kind
from perceptutor.problems.kind import Mistake
from perceptutor.problems.shared import rule_mistakes
from perceptutor.solutions import rule
from perceptutor.solutions.exact import Matrix, Number, Value, Vector
from perceptutor.solutions.teaching import source
from perceptutor.solutions.textbooks import Textbook


def lms(
    book: Textbook, W: Matrix, b: Vector, P: Matrix, T: Matrix, alpha: Number, epochs: int,
    **swap: Any,
) -> Value:  # fmt: skip
    delta = replace(rule.delta_rule(book, alpha), **swap)
    *_, last = islice(rule.learn(delta, W, b, P, T), len(P) * delta.epoch_cap(int(epochs)))
    return [last.W, last.b]


def _data(
    S: int, R: int, Q: int, book: Textbook, rng: Random, epochs: int = 1, parts: int = 1
) -> Arguments:
    W, b, T = (numbers(rng, *shape, parts=parts) for shape in ((S, R), (S,), (Q, S)))
    return [W, b, numbers(rng, Q, R, reach=2), T, Fraction(1, rng.choice((16, 32))), epochs]


ONE_PASS_ONLY = Mistake(
    rule_mistakes.ONE_PASS_ONLY.name,
    "You stop after the first pass, whatever epochs is.",
    "Repeat the pass epochs times. Check how your return is indented.",
    {"epoch_cap": lambda epochs: 1},
)

LMS = Function(
    "lms",
    "The LMS (delta) rule, for a number of passes.",
    partial(source, "lms"),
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
        *rule_mistakes.NET_INPUT,
        *(  # the rate is an argument here, so it can always be ignored
            replace(m, applies=lambda problem: True) if m is rule_mistakes.RATE_IGNORED else m
            for m in shared.UPDATE
        ),
        ONE_PASS_ONLY,
        rule_mistakes.START_IGNORED,
    ],
    sizes=("S R", "S", "Q R", "Q S", "", ""),
    any_numbers=True,
)

KIND = code_kind(LMS)
