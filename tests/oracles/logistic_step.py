import numpy as np
from scipy.special import softmax

from oracles import floats, gradient

BOOKS = ["hagan", "fausett"]
VARIANTS = [{}, {"classes": 3, "patterns": 2}, {"bias": False, "patterns": 1, "dimension": 3}]


def check(problem):
    key = {name: floats(value) for name, value in problem.key.answers.items()}
    P, t = floats(problem["inputs"]), floats(problem["targets"]).astype(int)
    weights = {"W": floats(problem["W"]), "b": floats(problem.get("b", 0))}

    def loss(W, b):
        n = P @ W.T + b
        chances = softmax(n if W.ndim == 2 else np.c_[0 * n, n], axis=1)
        return -np.log(chances[range(len(P)), t - (W.ndim == 2)]).mean()

    np.testing.assert_allclose(key["loss"], loss(**weights))
    for name in "Wb" if problem["bias"] else "W":
        slope = gradient(loss, weights, name)
        new = weights[name] - float(problem["rate"]) * slope
        np.testing.assert_allclose([key[f"d{name}"], key[f"{name}_new"]], [slope, new], atol=1e-8)
