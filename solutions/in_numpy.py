"""The functions that students write, as their worked solutions show them.

`teaching.source` folds whatever a function reads from `book` into plain numbers, and fills in the
{words} of its docstring.
"""

from typing import Any, TypeAlias

import numpy as np

from perceptutor.solutions.textbooks import HAGAN as book

Array: TypeAlias = Any


def hardlim(n: Array) -> Array:
    """The threshold function: {step}.

    n is a number, or an array of any shape.
    Returns one output for each entry, in the same shape.
    """
    # np.where makes the choice for every entry at once, which an if cannot do.
    n = np.asarray(n)
    if book.at_zero == 1:
        return np.where(n >= -book.band, 1, book.low)
    if book.at_zero == book.low:
        return np.where(n > book.band, 1, book.low)
    return np.where(n > book.band, 1, np.where(n < -book.band, book.low, book.at_zero))


def sim(W: Array, b: Array, P: Array) -> Array:
    """The outputs of a layer of S neurons with R inputs, for Q patterns.

    W has shape (S, R) and b has shape (S,).
    P has shape (Q, R), with one pattern p in each row.
    With n = W p + b, each output is {step}.
    Returns an array of shape (Q, S).
    """
    # Row q of P @ W.T is W times pattern q, and numpy adds b to every row.
    return hardlim(P @ W.T + b)


def learnp(W: Array, b: Array, p: Array, t: Array) -> Array:
    """One step of the perceptron rule, for a layer of S neurons with R inputs.

    W has shape (S, R) and the pattern p has shape (R,).
    b and the targets t have shape (S,).
    With n = W p + b, each output a is {step}.
    {update}
    Returns the new W, b.
    """
    a = hardlim(W @ p + b)
    if book.update == "error":
        change = t - a
    else:
        change = np.where(a == t, 0, t)
    # Row i of the outer product is change[i] * p, so a neuron that is right stays as it is.
    return W + np.outer(change, p), b + change


def train(W: Array, b: Array, P: Array, T: Array, max_epochs: int) -> Array:
    """Train a layer with the perceptron rule, starting from W (S, R) and b (S,).

    P (Q, R) holds one pattern p in each row, and T (Q, S) the targets t.
    Present the rows in order, and update after each one:
    with n = W p + b, each output a is {step}.
    {update}
    Stop after the first pass without an error, or after max_epochs passes.
    Returns W, b, epochs. epochs is the number of passes made: 1 if the start is
    already right, max_epochs if no pass is ever free of errors.
    """
    for epochs in range(1, max_epochs + 1):
        clean = True
        for p, t in zip(P, T):
            # Look before updating: one wrong output anywhere spoils the whole pass.
            clean = clean and np.array_equal(hardlim(W @ p + b), t)
            W, b = learnp(W, b, p, t)
        if clean:
            break
    return W, b, epochs


def learnpn(W: Array, b: Array, p: Array, t: Array) -> Array:
    """One step of the normalised perceptron rule, for S neurons with R inputs.

    W has shape (S, R) and the pattern p has shape (R,).
    b and the targets t have shape (S,).
    With n = W p + b, each output a is {step}.
    Each neuron's change c is {change}.
    Add c * p / sqrt(1 + |p|^2) to its row of W, and c / sqrt(2) to its b.
    Books differ here. This is MATLAB's reading, in which the bias is
    normalised on its own, as a weight whose input is 1.
    Returns the new W, b.
    """
    a = hardlim(W @ p + b)
    if book.update == "error":
        change = t - a
    else:
        change = np.where(a == t, 0, t)
    # p @ p is |p|^2. Dividing by the root keeps a long pattern from swamping the others.
    return W + np.outer(change, p) / np.sqrt(1 + p @ p), b + change / np.sqrt(2)


def read_data(path: str) -> Array:
    """Read Q labelled patterns with R inputs from the text file at path, such as:

        size,weight,ripe
        1.5,-2,yes
        0,3,no

    The first line names the columns. Each line after it has R numbers and then
    the label yes or no, separated by commas, perhaps with spaces around them.
    Skip blank lines, and lines that start with #. R differs from file to file.
    Returns P, T. P has shape (Q, R), with one pattern in each row.
    T has shape (Q, 1), with the target 1 for yes and {low} for no.
    """
    with open(path) as file:
        lines = [line.strip() for line in file][1:]
    rows = [line.split(",") for line in lines if line and not line.startswith("#")]
    # float ignores spaces around a number, but a label must be stripped before it is compared.
    P = [[float(x) for x in row[:-1]] for row in rows]
    T = [[1 if row[-1].strip() == "yes" else book.low] for row in rows]
    return np.array(P), np.array(T)


def design(P: Array, t: Array) -> Array:
    """Find a neuron that gives every pattern its target, or find that there is none.

    P has shape (Q, R), with one pattern p in each row.
    t has shape (Q,), and each target is {low} or 1.
    With n = w p + b, the output is {step}.
    Returns w, b, where w has shape (R,) and b is a number. Any that work are right.
    Returns None if no w and b work.
    Use any method. Q is at most 8, and whenever an answer exists here, the
    perceptron rule finds one from a zero start within {enough_updates} updates.
    """
    from itertools import combinations

    # With v = (w, b), each row z must have z v >= goal. If any v does, then the shortest
    # one has z v = goal on at most R + 1 of the rows, so it is enough to try those sets.
    Z = np.column_stack([P, np.ones(len(P))]) * np.where(t == 1, 1, -1)[:, None]
    goal = 1 + 2 * book.band
    for size in range(1, Z.shape[1] + 1):
        for rows in combinations(Z, size):
            v = np.linalg.lstsq(np.array(rows), np.full(size, goal), rcond=None)[0]
            if np.all(Z @ v > 0.75 * goal):
                return v[:-1], v[-1]
    return None


def lms(W: Array, b: Array, P: Array, T: Array, rate: float, epochs: int) -> Array:
    """Train a linear layer with the LMS (delta) rule, starting from W (S, R) and b (S,).

    P (Q, R) holds one pattern p in each row, and T (Q, S) the targets t.
    Present the rows in order, and update after each one.
    The output is a = W p + b, with no threshold, and the error is e = t - a.
    Add {lms_factor} * rate * outer(e, p) to W, and {lms_factor} * rate * e to b.
    Make exactly `epochs` passes through the rows.
    Returns the new W, b.
    """
    for _ in range(epochs):
        for p, t in zip(P, T):
            # Find the error once, so that W and b both move by the same one.
            e = t - (W @ p + b)
            W = W + book.lms_factor * rate * np.outer(e, p)
            b = b + book.lms_factor * rate * e
    return W, b


def forward(W1: Array, b1: Array, W2: Array, b2: Array, p: Array) -> Array:
    """Pass one pattern through a network with R inputs, H hidden neurons and S outputs.

    W1 has shape (H, R), b1 (H,), W2 (S, H), b2 (S,), and the pattern p (R,).
    Both layers use logsig(n) = 1 / (1 + exp(-n)):
    a1 = logsig(W1 p + b1) and a2 = logsig(W2 a1 + b2).
    Returns a1, a2.
    """
    # np.exp works on each entry, and the second layer's input is the first one's output.
    a1 = 1 / (1 + np.exp(-(W1 @ p + b1)))
    a2 = 1 / (1 + np.exp(-(W2 @ a1 + b2)))
    return a1, a2


def backprop(W1: Array, b1: Array, W2: Array, b2: Array, p: Array, t: Array, rate: float) -> Array:
    """One step of backpropagation, for R inputs, H hidden neurons and S outputs.

    W1 has shape (H, R), b1 (H,), W2 (S, H), b2 (S,) and the pattern p (R,).
    The targets t have shape (S,).
    a1 = logsig(W1 p + b1) and a2 = logsig(W2 a1 + b2).
    logsig(n) = 1 / (1 + exp(-n)), and its slope is a (1 - a), where a is its output.
    The loss is F = {loss_factor} * sum((t - a2)**2).
    From each weight and bias subtract rate times the derivative of F with respect to it.
    Take every derivative at the old weights.
    Returns the new W1, b1, W2, b2.
    """
    a1, a2 = forward(W1, b1, W2, b2, p)
    # s is the derivative of F by a layer's net inputs. It goes back through the old W2.
    s2 = -2 * book.loss_factor * a2 * (1 - a2) * (t - a2)
    s1 = a1 * (1 - a1) * (W2.T @ s2)
    # A weight's derivative is its neuron's s times the weight's own input.
    W1, b1 = W1 - rate * np.outer(s1, p), b1 - rate * s1
    W2, b2 = W2 - rate * np.outer(s2, a1), b2 - rate * s2
    return W1, b1, W2, b2
