"""The perceptron in code: hardlim, sim, learnp and train."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any

from perceptutor.problems import mistakes
from perceptutor.problems.function import ENDLESS, Arguments, Function, Group, code_kind
from perceptutor.problems.kind import Mistake
from perceptutor.solutions.exact import Matrix, Value, Vector, dot, each, entries
from perceptutor.solutions.rule import Rule, learn, outputs, passes
from perceptutor.solutions.textbooks import Textbook


def numbers(rng: Random, *shape: int, parts: int = 1, reach: int = 3) -> Value:
    """Multiples of 1/parts. With `parts` a power of two, floats hold them exactly."""
    if shape:
        return [numbers(rng, *shape[1:], parts=parts, reach=reach) for _ in range(shape[0])]
    whole = rng.randint(-reach * parts, reach * parts)
    return Fraction(whole, parts) if whole % parts else whole // parts


def _visible_in_code(*table: Mistake) -> list[Mistake]:
    """Where the update is t p, a function never reveals the sign of its error."""
    by_error = mistakes.only(mistakes.ERROR_REVERSED, lambda p: p.book.update == "error")
    return [by_error if m is mistakes.ERROR_REVERSED else m for m in table]


def update_in_words(book: Textbook) -> str:
    if book.update == "error":
        return "With e = t - a, add outer(e, p) to W and e to b."
    return "A neuron whose output is wrong adds t * p to its row of W, and t to its b."


def update_in_code(book: Textbook) -> str:
    return "t - a" if book.update == "error" else "np.where(a == t, 0, t)"


# hardlim


def hardlim_source(book: Textbook) -> str:
    *tests, (otherwise, _) = book.regions()
    body = str(otherwise)
    for output, condition in reversed(tests):
        band = f"np.abs(n) <= {float(book.band):g}"
        body = f"np.where({band if output == 0 else condition}, {output}, {body})"
    return f'''def hardlim(n):
    """The threshold function: {book.step_in_words()}.

    n is a number, or an array of any shape.
    Returns one output for each entry, in the same shape.
    """
    n = np.asarray(n)
    return {body}
'''


def hardlim(book: Textbook, n: Value, **swap: Any) -> Value:
    rule = replace(Rule(book), **swap)
    return each(lambda x: rule.output(book, x, 0), n)


def _net_inputs(*shape: int, ties: bool, parts: int = 1) -> Callable[..., Arguments | None]:
    def draw(book: Textbook, rng: Random) -> Arguments | None:
        n = numbers(rng, *shape, parts=parts, reach=3 if shape else 40)
        return [n] if (0 in entries(n)) == ties else None

    return draw


HARDLIM = Function(
    "hardlim",
    "The threshold function, for a number or an array.",
    hardlim_source,
    hardlim,
    [
        Group("single numbers", _net_inputs(ties=False, parts=2)),
        Group("lists of numbers", _net_inputs(4, ties=False)),
        Group("matrices", _net_inputs(2, 3, ties=False)),
        Group("fractions", _net_inputs(5, ties=False, parts=8)),
        Group("n exactly 0", _net_inputs(3, ties=True)),
    ],
    mistakes=mistakes.THRESHOLD,
    shields_callers=True,
    any_numbers=True,
)

# sim


def sim_source(book: Textbook) -> str:
    return f'''def sim(W, b, P):
    """The outputs of a layer of S neurons with R inputs, for Q patterns.

    W has shape (S, R) and b has shape (S,).
    P has shape (Q, R), with one pattern p in each row.
    With n = W p + b, each output is {book.step_in_words()}.
    Returns an array of shape (Q, S).
    """
    return hardlim(P @ W.T + b)
'''


def sim(book: Textbook, W: Matrix, b: Vector, P: Matrix, **swap: Any) -> Value:
    rule = replace(Rule(book), **swap)
    return [outputs(rule, W, b, p) for p in P]


def _layer(
    S: int, R: int, Q: int, book: Textbook, rng: Random, ties: bool = False, parts: int = 1
) -> Arguments | None:
    W, b, P = (numbers(rng, *shape, parts=parts) for shape in ((S, R), (S,), (Q, R)))
    tied = any(dot(w, p) + b_i == 0 for w, b_i in zip(W, b, strict=True) for p in P)
    return [W, b, P] if tied == ties else None


SIM = Function(
    "sim",
    "The outputs of a layer for several patterns.",
    sim_source,
    sim,
    [
        Group("one neuron", partial(_layer, 1, 2, 3)),
        Group("several neurons", partial(_layer, 2, 2, 3)),
        Group("W is not square", partial(_layer, 2, 3, 4)),
        Group("fractional weights", partial(_layer, 3, 2, 2, parts=2)),
        Group("n exactly 0", partial(_layer, 2, 2, 3, ties=True)),
    ],
    mistakes=mistakes.ACTIVATION,
    sizes=("S R", "S", "Q R"),
    shields_callers=True,
    helpers=[HARDLIM],
    any_numbers=True,
)

# learnp


def learnp_source(book: Textbook) -> str:
    return f'''def learnp(W, b, p, t):
    """One step of the perceptron rule, for a layer of S neurons with R inputs.

    W has shape (S, R) and the pattern p has shape (R,).
    b and the targets t have shape (S,).
    With n = W p + b, each output a is {book.step_in_words()}.
    {update_in_words(book)}
    Returns the new W, b.
    """
    a = hardlim(W @ p + b)
    change = {update_in_code(book)}
    return W + np.outer(change, p), b + change
'''


def learnp(book: Textbook, W: Matrix, b: Vector, p: Vector, t: Vector, **swap: Any) -> Value:
    step = next(learn(replace(Rule(book), **swap), W, b, [p], [t]))
    return [step.W, step.b]


def one_pattern(S: int, R: int, book: Textbook, rng: Random, **how: Any) -> Arguments | None:
    if not (layer := _layer(S, R, 1, book, rng, **how)):
        return None
    W, b, (p,) = layer
    return [W, b, p, [book.target(rng.random() < 0.5) for _ in W]] if any(p) else None


LEARNP = Function(
    "learnp",
    "One step of the perceptron rule.",
    learnp_source,
    learnp,
    [
        Group("one neuron", partial(one_pattern, 1, 2)),
        Group("several neurons", partial(one_pattern, 2, 2)),
        Group("W is not square", partial(one_pattern, 2, 3)),
        Group("fractional weights", partial(one_pattern, 3, 2, parts=2)),
        Group("n exactly 0", partial(one_pattern, 2, 2, ties=True)),
    ],
    returns=("W", "b"),
    mistakes=_visible_in_code(*mistakes.ACTIVATION, *mistakes.PERCEPTRON_UPDATE),
    sizes=("S R", "S", "R", "S"),
    shields_callers=True,
    helpers=[HARDLIM],
    any_numbers=True,
)

# train


def train_source(book: Textbook) -> str:
    return f'''def train(W, b, P, T, max_epochs):
    """Train a layer with the perceptron rule, starting from W (S, R) and b (S,).

    P (Q, R) holds one pattern p in each row, and T (Q, S) the targets t.
    Present the rows in order, and update after each one:
    with n = W p + b, each output a is {book.step_in_words()}.
    {update_in_words(book)}
    Stop after the first pass without an error, or after max_epochs passes.
    Returns W, b, epochs. epochs is the number of passes made: 1 if the start is
    already right, max_epochs if no pass is ever free of errors.
    """
    for epochs in range(1, max_epochs + 1):
        clean = True
        for p, t in zip(P, T):
            clean = clean and np.array_equal(hardlim(W @ p + b), t)
            W, b = learnp(W, b, p, t)
        if clean:
            break
    return W, b, epochs
'''


def train(
    book: Textbook, W: Matrix, b: Vector, P: Matrix, T: Matrix, max_epochs: int, **swap: Any
) -> Value:
    rule = replace(Rule(book), **swap)
    made = passes(rule, learn(rule, W, b, P, T), max_epochs)
    if len(made) == mistakes.NO_CAP:
        return ENDLESS
    return [made[-1][-1].W, made[-1][-1].b, rule.epochs_made(len(made), rule.settled(made[-1]))]


def _separable(
    S: int, R: int, book: Textbook, rng: Random, start: str = "drawn"
) -> Arguments | None:
    if not (teacher := _layer(S, R, 4, book, rng)):
        return None
    T, P = sim(book, *teacher), teacher[2]
    # Half a unit of bias keeps every n away from 0, so that ties cost only their own groups.
    W, b = numbers(rng, S, R), [b_i + Fraction(1, 2) for b_i in numbers(rng, S)]
    if start == "zero":
        W, b = each(lambda _: 0, [W, b])
    elif start == "sometimes right" and rng.random() < 0.5:
        return [*teacher, T, rng.randint(3, 9)]
    cap = 8 + rng.randrange(5)
    epochs = train(book, W, b, P, T, cap)[2]
    return [W, b, P, T, cap] if 1 < epochs < 7 and [T[0]] * len(T) != T else None


def _inseparable(book: Textbook, rng: Random) -> Arguments | None:
    """The corners of a parallelogram, with opposite corners alike: XOR in disguise."""
    corner, u, v = numbers(rng, 3, 2, reach=2)
    bits = rng.sample([(0, 0), (0, 1), (1, 0), (1, 1)], 4)
    P = [[corner[j] + x * u[j] + y * v[j] for j in (0, 1)] for x, y in bits]
    T = [[book.target(x != y)] for x, y in bits]
    W, b = numbers(rng, 1, 2), [numbers(rng) + Fraction(1, 2)]
    return [W, b, P, T, rng.randint(2, 6)] if u[0] * v[1] != u[1] * v[0] else None


TRAIN = Function(
    "train",
    "The perceptron rule, repeated until a pass has no error.",
    train_source,
    train,
    [
        Group("a zero start", partial(_separable, 1, 2, start="zero")),
        Group("a non-zero start", partial(_separable, 1, 2)),
        Group("several neurons", partial(_separable, 2, 3)),
        Group("a start that may be right", partial(_separable, 2, 2, start="sometimes right")),
        Group("data that cannot be separated", _inseparable),
    ],
    returns=("W", "b", "epochs"),
    mistakes=[
        *LEARNP.mistakes,
        *mistakes.ORDER,
        *mistakes.STOPPING,
        mistakes.NEVER_STOPS_EARLY,
        mistakes.NO_EPOCH_CAP,
        mistakes.START_IGNORED,
    ],
    counts=("epochs",),
    sizes=("S R", "S", "Q R", "Q S", ""),
    shields_callers=True,
    helpers=[HARDLIM, LEARNP],
    any_numbers=True,
)

KINDS = [code_kind(function) for function in (HARDLIM, SIM, LEARNP, TRAIN)]
