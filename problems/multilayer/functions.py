"""A two-layer sigmoid network in code: forward and backprop."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any

from perceptutor.problems.drawing import numbers
from perceptutor.problems.function import Arguments, Function, Group, code_kind
from perceptutor.problems.multilayer import shared as mistakes
from perceptutor.solutions.exact import Value, each, entries, fast
from perceptutor.solutions.multilayer import backprop as passes
from perceptutor.solutions.multilayer.backprop import Backprop, Layer
from perceptutor.solutions.teaching import source
from perceptutor.solutions.textbooks import Textbook

CASES = 3  # in a group: a wrong formula does not match a sigmoid by luck
NETWORKS = {
    "one input and one output": (1, 2, 1),
    "one hidden neuron": (2, 1, 2),
    "square weight matrices": (2, 2, 2),
    "several inputs and one output": (3, 2, 1),
    "layers of different sizes": (2, 4, 3),
}


def _quick(arguments: tuple[Value, ...]) -> Value:
    """`fast` numbers as floats, which a sigmoid makes of them anyway. sympy's stay as they are."""
    return each(lambda x: float(x) if isinstance(x, Fraction) else x, arguments)


# forward


def _layers(weights: Value) -> list[Layer]:
    return [Layer("logsig", *weights[:2]), Layer("logsig", *weights[2:])]


def forward(book: Textbook, *arguments: Value, **swap: Any) -> Value:
    *weights, p = _quick(arguments)
    return [out.a for out in passes.forward(Backprop(**swap), _layers(weights), p)]


def _network(R: int, H: int, S: int, book: Textbook, rng: Random) -> Arguments | None:
    shapes = (H, R), (H,), (S, H), (S,), (R,)
    drawn = [numbers(rng, *shape, parts=8, reach=2) for shape in shapes]
    return drawn if all(entries(drawn)) else None


FORWARD = Function(
    "forward",
    "The outputs of both layers of a sigmoid network.",
    partial(source, "forward"),
    forward,
    [Group(title, partial(_network, *sizes), CASES) for title, sizes in NETWORKS.items()],
    returns=("a1", "a2"),
    mistakes=mistakes.FORWARD,
    sizes=("H R", "H", "S H", "S", "R"),
    shields_callers=True,
    any_numbers=True,
)

# backprop


def backprop(book: Textbook, *arguments: Value, **swap: Any) -> Value:
    *weights, p, t, rate, loss_factor = _quick((*arguments, fast(book.loss_factor)))
    rule, layers = replace(Backprop(loss_factor, rate), **swap), _layers(weights)
    changes = passes.backward(rule, layers, passes.forward(rule, layers, p), t)
    return [part for change in changes for part in (change.new.W, change.new.b)]


def _step(R: int, H: int, S: int, book: Textbook, rng: Random) -> Arguments | None:
    network = _network(R, H, S, book, rng)
    t = [Fraction(rng.randint(0, 4), 4) for _ in range(S)]
    return network and [*network, t, Fraction(rng.randint(1, 7), 8)]


BACKPROP = Function(
    "backprop",
    "One step of backpropagation through a sigmoid network.",
    partial(source, "backprop"),
    backprop,
    [Group(title, partial(_step, *sizes), CASES) for title, sizes in NETWORKS.items()],
    returns=("W1", "b1", "W2", "b2"),
    mistakes=[*mistakes.FORWARD, *mistakes.BACKWARD],
    sizes=("H R", "H", "S H", "S", "R", "S", ""),
    helpers=[FORWARD],
    any_numbers=True,
)

KINDS = [code_kind(function) for function in (FORWARD, BACKPROP)]
