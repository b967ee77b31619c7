from math import floor

import numpy as np
from pytest import approx
from scipy.optimize import nnls

from oracles import CONVENTIONS, floats, fractions, threshold

VARIANTS = [
    {},
    {"separator": "own", "bias": False, "digits": 4},
    {"separator": "best", "train": False, "dimension": 3, "patterns": 3},
]


def largest_margin(Z):
    """The distance from the origin to the rows' convex hull, by Lawson and Hanson's method."""
    A = np.vstack([floats(Z).T, np.ones(len(Z))])
    shares = nnls(A, np.eye(len(A))[-1])[0]
    return np.linalg.norm(A[:-1] @ shares / shares.sum())


def check(problem):
    key, bias = problem.key.answers, problem["bias"]
    X = fractions([[*p, *[1] * bias] for p in problem["inputs"]])
    sides = np.where(np.array(problem["targets"]) == 1, 1, -1)
    weights = problem.given | key
    v = fractions([*weights["W"], *[weights.get("b")] * bias])
    m = sides * (X @ v)
    R2, gamma2 = max((X * X).sum(axis=1)), min(m) ** 2 / (v @ v)
    bound = (R2 + 2 * CONVENTIONS[problem.book.name][2]) / gamma2
    assert min(m) > 0
    assert [key[name] for name in ("m", "R2", "gamma2", "bound")] == [list(m), R2, gamma2, bound]
    assert [float(key["R"]), float(key["gamma"])] == approx([R2**0.5, gamma2**0.5])
    if problem["separator"] == "best":
        assert gamma2**0.5 == approx(largest_margin(X * sides[:, None]))
    if problem["train"]:
        v, updates = 0 * v, 0
        while any(threshold(problem, X @ v) != problem["targets"]):
            for x, t, side in zip(X, problem["targets"], sides, strict=True):
                if threshold(problem, x @ v) != t:
                    v, updates = v + side * x, updates + 1
        assert (key["final"], key["updates"]) == (list(v), updates)
        assert key["spare"] == floor(bound) - updates >= 0
