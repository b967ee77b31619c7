"""A two-layer sigmoid network in code: forward and backprop."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any

from perceptutor.problems import backprop_mistakes as mistakes
from perceptutor.problems.code_perceptron import numbers
from perceptutor.problems.function import Arguments, Function, Group, code_kind
from perceptutor.solutions import backprop as passes
from perceptutor.solutions.backprop import Backprop, Weights
from perceptutor.solutions.exact import Value, each, entries, fast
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


def forward_source(book: Textbook) -> str:
    return '''def forward(W1, b1, W2, b2, p):
    """Pass one pattern through a network with R inputs, H hidden neurons and S outputs.

    W1 has shape (H, R), b1 (H,), W2 (S, H), b2 (S,), and the pattern p (R,).
    Both layers use logsig(n) = 1 / (1 + exp(-n)):
    a1 = logsig(W1 p + b1) and a2 = logsig(W2 a1 + b2).
    Returns a1, a2.
    """
    a1 = 1 / (1 + np.exp(-(W1 @ p + b1)))
    a2 = 1 / (1 + np.exp(-(W2 @ a1 + b2)))
    return a1, a2
'''


def forward(book: Textbook, *arguments: Value, **swap: Any) -> Value:
    *weights, p = _quick(arguments)
    out = passes.forward(replace(Backprop("logsig", "logsig"), **swap), Weights(*weights), p)
    return [out.a1, out.a2]


def _network(R: int, H: int, S: int, book: Textbook, rng: Random) -> Arguments | None:
    shapes = (H, R), (H,), (S, H), (S,), (R,)
    drawn = [numbers(rng, *shape, parts=8, reach=2) for shape in shapes]
    return drawn if all(entries(drawn)) else None


FORWARD = Function(
    "forward",
    "The outputs of both layers of a sigmoid network.",
    forward_source,
    forward,
    [Group(title, partial(_network, *sizes), CASES) for title, sizes in NETWORKS.items()],
    returns=("a1", "a2"),
    mistakes=mistakes.FORWARD,
    sizes=("H R", "H", "S H", "S", "R"),
    shields_callers=True,
    any_numbers=True,
)

# backprop


def backprop_source(book: Textbook) -> str:
    def times(factor: Value) -> str:
        return "" if factor == 1 else f"{factor} * "

    loss, slope = times(book.loss_factor), times(2 * book.loss_factor)
    return f'''def backprop(W1, b1, W2, b2, p, t, rate):
    """One step of backpropagation, for R inputs, H hidden neurons and S outputs.

    W1 has shape (H, R), b1 (H,), W2 (S, H), b2 (S,) and the pattern p (R,).
    The targets t have shape (S,).
    a1 = logsig(W1 p + b1) and a2 = logsig(W2 a1 + b2).
    logsig(n) = 1 / (1 + exp(-n)), and its slope is a (1 - a), where a is its output.
    The loss is F = {loss}sum((t - a2)**2).
    From each weight and bias subtract rate times the derivative of F with respect to it.
    Take every derivative at the old weights.
    Returns the new W1, b1, W2, b2.
    """
    a1, a2 = forward(W1, b1, W2, b2, p)
    s2 = -{slope}a2 * (1 - a2) * (t - a2)
    s1 = a1 * (1 - a1) * (W2.T @ s2)
    W1, b1 = W1 - rate * np.outer(s1, p), b1 - rate * s1
    W2, b2 = W2 - rate * np.outer(s2, a1), b2 - rate * s2
    return W1, b1, W2, b2
'''


def backprop(book: Textbook, *arguments: Value, **swap: Any) -> Value:
    *weights, p, t, rate, loss_factor = _quick((*arguments, fast(book.loss_factor)))
    rule, old = replace(Backprop("logsig", "logsig", loss_factor, rate), **swap), Weights(*weights)
    new = passes.backward(rule, old, p, t, passes.forward(rule, old, p)).new
    return [new.W1, new.b1, new.W2, new.b2]


def _step(R: int, H: int, S: int, book: Textbook, rng: Random) -> Arguments | None:
    network = _network(R, H, S, book, rng)
    t = [Fraction(rng.randint(0, 4), 4) for _ in range(S)]
    return network and [*network, t, Fraction(rng.randint(1, 7), 8)]


BACKPROP = Function(
    "backprop",
    "One step of backpropagation through a sigmoid network.",
    backprop_source,
    backprop,
    [Group(title, partial(_step, *sizes), CASES) for title, sizes in NETWORKS.items()],
    returns=("W1", "b1", "W2", "b2"),
    mistakes=[*mistakes.FORWARD, *mistakes.BACKWARD],
    sizes=("H R", "H", "S H", "S", "R", "S", ""),
    helpers=[FORWARD],
    any_numbers=True,
)

KINDS = [code_kind(function) for function in (FORWARD, BACKPROP)]
