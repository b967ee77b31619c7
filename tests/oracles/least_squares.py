import numpy as np

from oracles import floats

VARIANTS = [
    {},
    {"line": "misses", "bias": False, "patterns": 4},
    {"singular": True, "line": "separates"},
    {"classify": False, "patterns": 6},
]


def check(problem):
    Z, T = floats(problem["inputs"]), floats(problem["targets"])
    inputs = Z.shape[1]
    Z = np.column_stack([Z, np.ones(len(Z))]) if problem["bias"] else Z
    x, _, rank, singular_values = np.linalg.lstsq(Z, T, rcond=1e-9)
    steepest, middle = singular_values[0] ** 2 / len(Z), (T.max() + T.min()) / 2
    found = {
        "R": Z.T @ Z / len(Z), "h": T @ Z / len(Z), "c": np.mean(T**2),
        "W": x[:inputs], "b": x[-1], "mse": np.mean((T - Z @ x) ** 2), "lambda_max": steepest,
        "rate_max": (1 if problem.book.name == "hagan" else 2) / steepest,
        "a": Z @ x, "missed": np.sum((Z @ x - middle) * (T - middle) < 1e-9),
    }  # fmt: skip
    for name, value in problem.key.answers.items():
        np.testing.assert_allclose(floats(value), found[name], atol=1e-9)
    assert (rank < len(x)) == problem["singular"]
    assert problem["line"] != ("separates" if found["missed"] else "misses")
