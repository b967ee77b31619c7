import numpy as np

from oracles import floats

BOOKS = ["hagan", "fausett"]
VARIANTS = [{}, {"bias": False, "dimension": 3}, {"task": "associator", "patterns": 2}]


def check(problem):
    key = {name: floats(value) for name, value in problem.key.answers.items()}
    P, T = floats(problem["inputs"]), floats(problem["targets"])
    if T.ndim == 2:
        n = T.T @ (P @ floats(problem["probe"]))
        due = {"W": T.T @ P, "n": n, "a": np.where(n >= 0, 1, -1)}
    else:
        due = {f"W{k}": T[:k] @ P[:k] for k in range(1, len(P) + 1)}
        due |= {f"b{k}": T[:k].sum() for k in range(1, len(P) + 1) if problem["bias"]}
    np.testing.assert_equal(key, due)
