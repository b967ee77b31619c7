"""A forward and a backward pass through two layers. A mistake swaps one part of `Backprop`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import sympy

from perceptutor.solutions.exact import Matrix, Number, Vector, columns, dot
from perceptutor.solutions.rule import Write, unchanged
from perceptutor.solutions.textbooks import HAGAN
from perceptutor.solutions.transfer import TRANSFER

# Exponentials of exponentials are slow to evaluate, so a sigmoid's output is a long decimal.
PRECISION = 30
SATURATED = 700  # a sigmoid is flat long before this, and exp overflows a float soon after


def activate(name: str, n: Number) -> Number:
    """A transfer function other than a step. Given `fast` numbers, a sigmoid returns a float."""
    if not TRANSFER[name].irrational:
        return TRANSFER[name].value(HAGAN, n)
    if isinstance(n, sympy.Expr):
        n = max(-SATURATED, min(n.evalf(PRECISION), SATURATED))
        return TRANSFER[name].value(HAGAN, sympy.Float(n, PRECISION))
    return _in_floats(name)(max(-SATURATED, min(float(n), SATURATED)))


@cache
def _in_floats(name: str) -> Callable[[float], float]:
    n = sympy.Symbol("n")
    function: Callable[[float], float] = sympy.lambdify(n, TRANSFER[name].value(HAGAN, n), "math")
    return function


def slope(name: str, n: Number, a: Number, layer: int) -> Number:
    return TRANSFER[name].slope(a)


@dataclass(frozen=True)
class Backprop:
    """The parts that `forward` and `backward` are made of. `layer` is 1 or 2."""

    hidden: str
    output: str
    loss_factor: Number = 1
    rate: Number = 1
    learns_bias: bool = True
    net: Callable[[Vector, Vector, Number], Number] = lambda w, p, b: dot(w, p) + b
    fire: Callable[[str, Number, int], Number] = lambda name, n, layer: activate(name, n)
    passed_on: Callable[[Vector, Vector], Vector] = lambda n, a: a
    error: Callable[[Number, Number], Number] = lambda t, a: t - a
    square_slope: Callable[[Number], Number] = lambda loss_factor: 2 * loss_factor
    slope: Callable[[str, Number, Number, int], Number] = slope
    # Row j weighs the sensitivities that go back to hidden neuron j.
    backwards: Callable[[Matrix, Matrix], Matrix] = lambda old, new: columns(old)
    move: Callable[[Number, Number], Number] = lambda w, change: w - change
    along: Callable[[Number], Number] = lambda p_j: p_j


@dataclass(frozen=True)
class Weights:
    W1: Matrix
    b1: Vector
    W2: Matrix
    b2: Vector


@dataclass(frozen=True)
class Forward:
    n1: Vector
    a1: Vector
    n2: Vector
    a2: Vector


@dataclass(frozen=True)
class Backward:
    e: Vector
    s2: Vector
    s1: Vector
    new: Weights


def forward(rule: Backprop, old: Weights, p: Vector, write: Write = unchanged) -> Forward:
    def layer(m: int, name: str, W: Matrix, b: Vector, source: Vector) -> tuple[Vector, Vector]:
        n = write(f"n{m}", [rule.net(w, source, b_i) for w, b_i in zip(W, b, strict=True)])
        return n, write(f"a{m}", [rule.fire(name, n_i, m) for n_i in n])

    n1, a1 = layer(1, rule.hidden, old.W1, old.b1, p)
    return Forward(n1, a1, *layer(2, rule.output, old.W2, old.b2, rule.passed_on(n1, a1)))


def backward(
    rule: Backprop, old: Weights, p: Vector, t: Vector, out: Forward, write: Write = unchanged
) -> Backward:
    """One step of steepest descent. A sensitivity s is the loss's derivative by a net input."""

    def sensitivities(m: int, name: str, n: Vector, a: Vector, pull: Vector) -> Vector:
        s = [rule.slope(name, n[i], a[i], m) * pull[i] for i in range(len(n))]
        return list(write(f"s{m}", s))

    def moved(W: Matrix, s: Vector, source: Vector) -> Matrix:
        return [
            [
                rule.move(w, rule.rate * s_i * rule.along(x))
                for w, x in zip(row, source, strict=True)
            ]
            for row, s_i in zip(W, s, strict=True)
        ]

    def moved_bias(b: Vector, s: Vector) -> Vector:
        steps = zip(b, s, strict=True)
        return [rule.move(b_i, rule.rate * s_i) for b_i, s_i in steps] if rule.learns_bias else b

    e = write("e", [rule.error(t_i, a_i) for t_i, a_i in zip(t, out.a2, strict=True)])
    write("loss", rule.loss_factor * dot(e, e))
    factor = -rule.square_slope(rule.loss_factor)
    s2 = sensitivities(2, rule.output, out.n2, out.a2, [factor * e_i for e_i in e])
    W2 = moved(old.W2, s2, out.a1)
    pull = [dot(row, s2) for row in rule.backwards(old.W2, W2)]
    s1 = sensitivities(1, rule.hidden, out.n1, out.a1, pull)
    new = Weights(moved(old.W1, s1, p), moved_bias(old.b1, s1), W2, moved_bias(old.b2, s2))
    return Backward(e, s2, s1, new)
