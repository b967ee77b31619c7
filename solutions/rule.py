"""The one learning loop. A textbook, LMS, learnpn and a learner's mistake each swap its parts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple, TypeAlias

import sympy

from perceptutor.solutions.exact import Matrix, Number, Value, Vector, dot
from perceptutor.solutions.textbooks import Textbook

# Called with each result as it is worked out; the calculation goes on from what it returns.
# Returning the result gives the key. Returning what a student wrote follows their working.
Write: TypeAlias = Callable[..., Value]


def unchanged(name: str, value: Value, about: object = None, **form: object) -> Value:
    return value


class Step(NamedTuple):
    """One pattern presented to a layer. All but k, epoch, q and p have an entry for each neuron."""

    k: int  # from 1
    epoch: int  # from 1
    q: int  # which pattern, from 0
    p: Vector
    t: Vector
    W_used: Matrix  # what n is computed from: in a batch, the weights at the start of the pass
    b_used: Vector
    W_old: Matrix
    b_old: Vector
    n: Vector
    a: Vector
    e: Vector
    W: Matrix
    b: Vector
    ends_pass: bool


def move(rule: "Rule", w: Vector, b: Number, p: Vector, t: Number, g: Number) -> Value:
    """One neuron's new weights and bias, after a push of g."""
    for_w, for_b = rule.scale(p)
    return rule.move_weights(w, g * for_w, p), rule.move_bias(b, g * for_b, p)


@dataclass(frozen=True)
class Rule:
    """The perceptron rule of `book`, until a part is swapped."""

    book: Textbook
    rate: Number = 1
    learns_bias: bool = True
    batch: bool = False
    restarts: bool = False  # whether an update ends the pass
    start: Callable[..., Value] = lambda weights: weights
    net: Callable[..., Number] = lambda w, p, b: dot(w, p) + b
    output: Callable[..., Number] = lambda book, n, b: book.step(n)
    error: Callable[..., Number] = lambda t, a, n: t - a
    push: Callable[..., Number] = lambda book, t, n, e: t if e and book.update == "target" else e
    scale: Callable[..., Vector] = lambda p: (1, 1)
    move: Callable[..., Value] = move
    move_weights: Callable[..., Vector] = lambda w, g, p: [
        w_j + g * p_j for w_j, p_j in zip(w, p, strict=True)
    ]
    move_bias: Callable[..., Number] = lambda b, g, p: b + g
    settled: Callable[..., bool] = lambda steps: not any(any(step.e) for step in steps)
    epoch_cap: Callable[..., int] = lambda max_epochs: max_epochs
    epochs_made: Callable[..., int] = lambda passes, settled: passes


def delta_rule(book: Textbook, rate: Number) -> Rule:
    """The delta rule: no threshold, and a step down the gradient of e²."""
    return Rule(
        book, rate, output=lambda book, n, b: n, push=lambda book, t, n, e: book.lms_factor * e
    )


def _shrink(p: Vector) -> Number:
    return 1 / sympy.sqrt(1 + dot(p, p))


# The readings of learnpn, as the `scale` part. MATLAB treats the bias as a weight of its own whose
# input is 1; the other normalises (p, 1) as one vector, which the convergence theorem covers.
NORMALISED: dict[str, Callable[..., Vector]] = {
    "matlab": lambda p: (_shrink(p), _shrink([1])),
    "augmented": lambda p: (_shrink(p), _shrink(p)),
}


def outputs(rule: Rule, W: Matrix, b: Vector, p: Vector) -> list[Number]:
    return [rule.output(rule.book, rule.net(w, p, b_i), b_i) for w, b_i in zip(W, b, strict=True)]


def learn(
    rule: Rule,
    W: Matrix,
    b: Vector,
    P: Matrix,
    T: Matrix,
    order: Sequence[int] = (),
    write: Write = unchanged,
) -> Iterator[Step]:
    """Present the patterns for ever: in turn, or cycling through the indices in `order`."""
    book, neurons, k = rule.book, range(len(W)), 0
    W, b = rule.start((W, b))
    for epoch in count(1):
        W_used, b_used = W, b
        for place in range(len(P)):
            q = order[k % len(order)] if order else place
            k, p, t, W_old, b_old = k + 1, P[q], T[q], W, b
            if not rule.batch:
                W_used, b_used = W, b
            n = write("n", [rule.net(W_used[i], p, b_used[i]) for i in neurons], step=k)
            a = write("a", [rule.output(book, n[i], b_used[i]) for i in neurons], step=k)
            e = write("e", [rule.error(t[i], a[i], n[i]) for i in neurons], step=k)
            g = [rule.rate * rule.push(book, t[i], n[i], e[i]) for i in neurons]
            moved = [
                rule.move(rule, W[i], b[i], p, t[i], g[i]) if g[i] else (W[i], b[i])
                for i in neurons
            ]
            W = write("W", [w for w, _ in moved], step=k)
            if rule.learns_bias:
                b = write("b", [b_i for _, b_i in moved], step=k)
            last = place == len(P) - 1 or (rule.restarts and any(e))
            yield Step(k, epoch, q, p, t, W_used, b_used, W_old, b_old, n, a, e, W, b, last)
            if last:
                break


def passes(rule: Rule, steps: Iterator[Step], max_epochs: int) -> list[list[Step]]:
    """Take whole passes from `steps`, up to the first without an error or to `max_epochs`."""
    made: list[list[Step]] = []
    current: list[Step] = []
    while len(made) < rule.epoch_cap(max_epochs):
        current.append(next(steps))
        if current[-1].ends_pass:
            made.append(current)
            if rule.settled(current):
                break
            current = []
    return made
