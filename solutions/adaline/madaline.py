"""MADALINE rule I: hidden ADALINEs feed a fixed OR, and only those to blame for an error learn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple, TypeAlias

from perceptutor.solutions.adaline.lms import by_size
from perceptutor.solutions.exact import Matrix, Number, Vector, sign
from perceptutor.solutions.rule import Rule, Write, unchanged
from perceptutor.solutions.textbooks import BIPOLAR

# The rule has one published form, so no course's textbook changes it.
UNITS = replace(BIPOLAR, at_zero=1)

Blame: TypeAlias = Callable[[Number, Number, Vector, Vector], Sequence[int]]


class Step(NamedTuple):
    k: int  # from 1
    q: int  # which pattern, from 0
    p: Vector
    t: Number
    W_old: Matrix
    b_old: Vector
    n: Vector
    hidden: Vector
    a: Number
    blamed: Sequence[int]
    W: Matrix
    b: Vector


def hidden_rule(rate: Number) -> Rule:
    """A blamed unit takes an LMS step: its error is measured before the threshold."""
    return Rule(UNITS, rate, error=lambda t, a, n: t - n)


def by_nearness(n: Vector) -> list[int]:
    """The units, from the net input nearest 0 to the farthest. The earlier wins a tie."""
    return sorted(range(len(n)), key=lambda i: by_size(sign(n[i]) * n[i]))


def firing(hidden: Vector) -> list[int]:
    return [i for i, output in enumerate(hidden) if output == 1]


def to_blame(t: Number, a: Number, n: Vector, hidden: Vector) -> Sequence[int]:
    """The least disturbance: one firing unit turns an OR on, but all must stop to turn it off."""
    if a == t:
        return []
    return by_nearness(n)[:1] if t == 1 else firing(hidden)


def learn(
    rule: Rule,
    W: Matrix,
    b: Vector,
    P: Matrix,
    T: Vector,
    write: Write = unchanged,
    blame: Blame = to_blame,
) -> Iterator[Step]:
    """Present the patterns in turn, for ever."""
    units = range(len(W))
    for k in count(1):
        q = (k - 1) % len(P)
        p, t, W_old, b_old = P[q], T[q], W, b
        n = write("n", [rule.net(W[i], p, b[i]) for i in units], step=k)
        hidden = write("h", [rule.output(rule.book, n[i], b[i]) for i in units], step=k)
        a = write("a", 1 if firing(hidden) else -1, step=k)
        blamed = blame(t, a, n, hidden)
        moved = [
            rule.move(rule, W[i], b[i], p, t, rule.rate * rule.error(t, hidden[i], n[i]))
            if i in blamed
            else (W[i], b[i])
            for i in units
        ]
        W = write("W", [w for w, _ in moved], step=k)
        b = write("b", [b_i for _, b_i in moved], step=k)
        yield Step(k, q, p, t, W_old, b_old, n, hidden, a, blamed, W, b)
