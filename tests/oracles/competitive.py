import numpy as np

from oracles import floats

BOOKS = ["hagan", "fausett"]
VARIANTS = [{}, {"neurons": 3, "dimension": 3, "rate": "0.3", "steps": 6}]


def check(problem):
    key = {name: floats(value) for name, value in problem.key.answers.items()}
    P, W, rate = floats(problem["inputs"]), floats(problem["W"]), float(problem["rate"])
    for k in range(problem["steps"]):
        d = np.linalg.norm(W - P[k % len(P)], axis=1) ** 2
        W[d.argmin()] = (1 - rate) * W[d.argmin()] + rate * P[k % len(P)]
        for name, due in {"d": d, "winner": d.argmin() + 1, "W": W[d.argmin()]}.items():
            np.testing.assert_allclose(key[f"{name}{k + 1}"], due, atol=1e-9)
