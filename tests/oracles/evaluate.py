import numpy as np

from oracles import floats, fractions, threshold

VARIANTS = [
    {},
    {"transfer": "hardlims", "neurons": 2},
    {"transfer": "hardlim", "bias": False, "dimension": 5, "patterns": 8},
    {"transfer": "logsig", "neurons": 2, "dimension": 3, "patterns": 2},
    {"transfer": "tansig", "digits": 2},
    {"transfer": "purelin", "dimension": 1, "patterns": 1},
    {"transfer": "poslin", "neurons": 4},
    {"transfer": "satlin"},
    {"transfer": "satlins"},
    {"transfer": "bipolar-sigmoid"},
]


def outputs(problem, n):
    step, x = threshold(problem, n), floats(n)
    return {
        "step": step,
        "hardlim": x >= 0,
        "hardlims": np.where(x >= 0, 1, -1),
        "purelin": x,
        "logsig": 1 / (1 + np.exp(-x)),
        "tansig": np.tanh(x),
        "poslin": np.maximum(x, 0),
        "satlins": np.clip(x, -1, 1),
        "bipolar-sigmoid": np.tanh(x / 2),
        "satlin": np.clip(x, 0, 1),
    }[problem["transfer"]]


def check(problem):
    key = problem.key.answers
    for q, p in enumerate(fractions(problem["inputs"]), 1):
        n = np.atleast_1d(fractions(problem["W"]) @ p + fractions(problem.get("b", 0)))
        assert list(n) == list(np.atleast_1d(fractions(key[f"n{q}"])))
        assert np.allclose(floats(outputs(problem, n)), floats(key[f"a{q}"]), rtol=0, atol=1e-12)
