"""One forward and one backward pass through a small sigmoid network."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import count
from random import Random
from typing import Any

import sympy

from perceptutor.errors import Unsolvable
from perceptutor.problems import backprop_mistakes as mistakes
from perceptutor.problems import drawing
from perceptutor.problems.kind import Field, Given, Kind, Option, Problem, Values
from perceptutor.solutions.backprop import Backprop, Backward, Forward, Weights, backward, forward
from perceptutor.solutions.exact import Matrix, Value, each, entries, shape
from perceptutor.solutions.notation import show
from perceptutor.solutions.rule import Write

WEIGHTS = ("W2", "b2", "W1", "b1")  # in the order of their updates
MAX_SIZE, MAX_NUMBER = 5, 100
RATES = (sympy.Rational(1, 1000), 2)
CLEAR = 4  # units of the last digit: a difference that no rounding explains
TARGETS = {"logsig": (0, 1), "tansig": (-1, 1), "purelin": (-1, -0.5, 0.5, 1, 1.5)}
MUST_SHOW = (
    mistakes.UPDATED_WEIGHTS, mistakes.OUTPUT_SLOPE_LEFT_OUT, mistakes.SIGMOID_TWICE,
    mistakes.LOSS_FACTOR, mistakes.NOT_TRANSPOSED, mistakes.UPHILL, mistakes.BIAS_NOT_UPDATED,
)  # fmt: skip


def _check_rate(problem: Problem) -> None:
    if not RATES[0] <= problem["rate"] <= RATES[1]:
        raise Unsolvable(f"rate must be from {show(RATES[0])} to {RATES[1]} for a step by hand.")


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
    work(problem, results.setdefault, **swap)
    return results


def _gaps(one: Value, other: Value) -> list[float]:
    return [abs(x - y) for x, y in zip(entries(one), entries(other), strict=True)]


def draw(problem: Problem, rng: Random) -> Values:
    _check_rate(problem)
    R, H, S = problem["dimension"], problem["hidden"], problem["outputs"]
    clear = CLEAR * 10.0 ** -_digits(problem)

    def tenths(rows: int, columns: int) -> Matrix:
        """No two have the same size, so a wrong index shows."""
        sizes = iter(rng.sample(range(1, 13), rows * columns))
        return [
            [Fraction(rng.choice((-1, 1)) * next(sizes), 10) for _ in range(columns)]
            for _ in range(rows)
        ]

    def candidate() -> Values:
        return {
            "W1": tenths(H, R), "b1": tenths(1, H)[0], "W2": tenths(S, H), "b2": tenths(1, S)[0],
            "p": rng.sample((-2, -1, -0.5, 0.5, 2), R),
            "t": rng.choices(TARGETS[problem["output_transfer"]], k=S),
        }  # fmt: skip

    def tests(given: Values) -> Iterator[bool]:
        rough = _in_floats(problem, given)
        key = _results(rough)
        # Large factors would magnify the rounding of a slope beyond what marking allows.
        yield max(map(abs, key["e"])) < 1 and sum(map(abs, key["s2"])) < 1.5
        yield min(map(abs, entries(list(key.values())))) > 5 * clear
        moved = [name for name in WEIGHTS if f"{name}_new" in key]
        yield all(min(_gaps(key[f"{name}_new"], rough[name])) > clear for name in moved)
        for mistake in reversed(MUST_SHOW):
            if mistake.applies(rough):
                wrong = _results(rough, **mistake.swap)
                yield max(_gaps(list(wrong.values()), list(key.values()))) > clear

    return drawing.best_draw(candidate, tests, tries=60)


def complete(problem: Problem) -> Values:
    _check_rate(problem)
    for name, value in problem.given.items():
        if max(shape(value) or ()) > MAX_SIZE:
            raise Unsolvable(
                f"{name} is too large to work by hand. Use at most {MAX_SIZE} inputs, and "
                f"{MAX_SIZE} neurons in a layer."
            )
        if any(abs(x) > MAX_NUMBER for x in entries(value)):
            raise Unsolvable(f"{name} holds a number beyond ±{MAX_NUMBER}. Scale it down.")
    return {}


def _updated(problem: Problem) -> list[str]:
    return [name for name in WEIGHTS if problem["learn_bias"] or name.startswith("W")]


def fields(problem: Problem) -> list[Field]:
    hidden, outputs = (len(problem["b1"]),), (len(problem["b2"]),)
    asked = [
        ("n1", hidden, "layer 1's net inputs"),
        ("a1", hidden, "layer 1's outputs"),
        ("n2", outputs, "layer 2's net inputs"),
        ("a2", outputs, "layer 2's outputs"),
        ("e", outputs, "the errors"),
        ("loss", (), "the loss F"),
        ("s2", outputs, "layer 2's sensitivities"),
        ("s1", hidden, "layer 1's sensitivities"),
    ]
    digits = _digits(problem)
    old = {f"{name}_new": problem[name] for name in _updated(problem)}
    return [Field(name, size, about, digits=digits) for name, size, about in asked] + [
        Field(name, shape(value) or (), "after the update", digits=digits, before=value)
        for name, value in old.items()
    ]


def work(problem: Problem, write: Write, **swap: Any) -> tuple[Forward, Backward]:
    transfers = problem["hidden_transfer"], problem["output_transfer"]
    rule = replace(Backprop(*transfers, problem.book.loss_factor, problem["rate"]), **swap)
    old = Weights(**{name: problem[name] for name in WEIGHTS})

    out = forward(rule, old, problem["p"], write)
    back = backward(rule, old, problem["p"], problem["t"], out, write)
    for name in _updated(problem):
        write(f"{name}_new", getattr(back.new, name))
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
        "rate": Option(sympy.S.Half, "the learning rate"),
        "learn_bias": Option(True, "whether the biases are updated"),
        "digits": Option(0, "decimal places; 0 is 4, or more at a small rate", (0, *range(4, 10))),
    },
    given={
        "W1": Given("H R", "one row for each hidden neuron"),
        "b1": Given("H", "the hidden biases"),
        "W2": Given("S H", "one row for each output neuron"),
        "b2": Given("S", "the output biases"),
        "p": Given("R", "the input"),
        "t": Given("S", "the targets", roots=True),
    },
    draw=draw,
    complete=complete,
    fields=fields,
    work=work,
    mistakes=(*mistakes.FORWARD, mistakes.ERROR_REVERSED, *mistakes.BACKWARD),
    must_show=MUST_SHOW,
)
