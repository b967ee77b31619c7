"""One forward and one backward pass through a small sigmoid network."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import count
from random import Random
from typing import Any

from perceptutor.problems.kind import Given, Kind, Option, Problem, Values, writer
from perceptutor.problems.multilayer import shared as mistakes
from perceptutor.solutions.exact import Matrix, Value, each, entries
from perceptutor.solutions.multilayer.backprop import (
    Backprop,
    Backward,
    Forward,
    Weights,
    backward,
    forward,
)
from perceptutor.solutions.rule import Write

WEIGHTS = ("W2", "b2", "W1", "b1")  # in the order of their updates
ABOUT = {
    "n1": "layer 1's net inputs", "a1": "layer 1's outputs", "n2": "layer 2's net inputs",
    "a2": "layer 2's outputs", "e": "the errors", "loss": "the loss F",
    "s2": "layer 2's sensitivities", "s1": "layer 1's sensitivities",
}  # fmt: skip
by_hand = partial(Given, sizes=dict.fromkeys("RHS", range(1, 6)), within=(-100, 100))
CLEAR = 4  # units of the last digit: a difference that no rounding explains
TARGETS = {"logsig": (0, 1), "tansig": (-1, 1), "purelin": (-1, -0.5, 0.5, 1, 1.5)}
MUST_SHOW = (
    mistakes.UPDATED_WEIGHTS, mistakes.OUTPUT_SLOPE_LEFT_OUT, mistakes.SIGMOID_TWICE,
    mistakes.LOSS_FACTOR, mistakes.NOT_TRANSPOSED, mistakes.UPHILL, mistakes.BIAS_NOT_UPDATED,
)  # fmt: skip


def _digits(problem: Problem) -> int:
    """A small rate makes small changes, which must still stand out from rounding."""
    needed = next(d for d in count(4) if problem["rate"] * 10**d >= 4000)
    return int(problem["digits"] or needed)


def _in_floats(problem: Problem, given: Values) -> Problem:
    """Draws are screened in floats, which are far quicker and have digits to spare."""
    book = replace(problem.book, loss_factor=float(problem.book.loss_factor))
    options = problem.options | {"rate": float(problem["rate"])}
    return Problem(problem.kind, book, options, {k: each(float, v) for k, v in given.items()})


def _results(problem: Problem, **swap: Any) -> Values:
    results: Values = {}
    work(problem, writer(results.setdefault), **swap)
    return results


def _gaps(one: Value, other: Value) -> list[float]:
    return [abs(x - y) for x, y in zip(entries(one), entries(other), strict=True)]


def candidates(problem: Problem, rng: Random) -> Iterator[Values]:
    R, H, S = problem["dimension"], problem["hidden"], problem["outputs"]

    def tenths(rows: int, columns: int) -> Matrix:
        """No two have the same size, so a wrong index shows."""
        sizes = iter(rng.sample(range(1, 13), rows * columns))
        return [
            [Fraction(rng.choice((-1, 1)) * next(sizes), 10) for _ in range(columns)]
            for _ in range(rows)
        ]

    while True:
        yield {
            "W1": tenths(H, R), "b1": tenths(1, H)[0], "W2": tenths(S, H), "b2": tenths(1, S)[0],
            "p": rng.sample((-2, -1, -0.5, 0.5, 2), R),
            "t": rng.choices(TARGETS[problem["output_transfer"]], k=S),
        }  # fmt: skip


def prefer(problem: Problem) -> Iterator[bool]:
    rough, clear = _in_floats(problem, problem.given), CLEAR * 10.0 ** -_digits(problem)
    key = _results(rough)
    # Large factors would magnify the rounding of a slope beyond what marking allows.
    yield max(map(abs, key["e"])) < 1 and sum(map(abs, key["s2"])) < 1.5
    yield min(map(abs, entries(list(key.values())))) > 5 * clear
    yield all(min(_gaps(key[f"{name}_new"], rough[name])) > clear for name in _updated(problem))
    for mistake in reversed(problem.must_show):
        wrong = _results(rough, **mistake.swap)
        yield max(_gaps(list(wrong.values()), list(key.values()))) > clear


def _updated(problem: Problem) -> list[str]:
    return [name for name in WEIGHTS if problem["learn_bias"] or name.startswith("W")]


def work(problem: Problem, write: Write, **swap: Any) -> tuple[Forward, Backward]:
    transfers = problem["hidden_transfer"], problem["output_transfer"]
    rule = replace(Backprop(*transfers, problem.book.loss_factor, problem["rate"]), **swap)
    old = Weights(**{name: problem[name] for name in WEIGHTS})

    def ask(name: str, value: Value) -> Value:
        return write(name, value, ABOUT[name], digits=_digits)

    out = forward(rule, old, problem["p"], ask)
    back = backward(rule, old, problem["p"], problem["t"], out, ask)
    for name in _updated(problem):
        write(
            f"{name}_new",
            getattr(back.new, name),
            "after the update",
            digits=_digits,
            before=problem[name],
        )
    return out, back


KIND = Kind(
    "backprop-step",
    "One step of backpropagation",
    "Make one forward and one backward pass through a small sigmoid network.",
    options={
        "dimension": Option(2, "inputs to the network", range(1, 4)),
        "hidden": Option(2, "hidden neurons", range(1, 4)),
        "outputs": Option(1, "output neurons", range(1, 3)),
        "hidden_transfer": Option("logsig", "layer 1's function", ("logsig", "tansig")),
        "output_transfer": Option("logsig", "layer 2's function", tuple(TARGETS)),
        "rate": Option(0.5, "the learning rate", within=(0.001, 2)),
        "learn_bias": Option(True, "whether the biases are updated"),
        "digits": Option(0, "decimal places; 0 is 4, or more at a small rate", (0, *range(4, 10))),
    },
    given={
        "W1": by_hand("H R", "one row for each hidden neuron"),
        "b1": by_hand("H", "the hidden biases"),
        "W2": by_hand("S H", "one row for each output neuron"),
        "b2": by_hand("S", "the output biases"),
        "p": by_hand("R", "the input"),
        "t": by_hand("S", "the targets", roots=True),
    },
    candidates=candidates,
    prefer=prefer,
    tries=60,
    work=work,
    mistakes=(*mistakes.FORWARD, mistakes.ERROR_REVERSED, *mistakes.BACKWARD),
    must_show=MUST_SHOW,
)
