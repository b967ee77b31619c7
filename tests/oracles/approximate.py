import numpy as np

from oracles import floats

VARIANTS = [{}, {"transfer": "logsig", "hidden": 6, "tolerance": "0.01"}]


def check(problem):
    W1, b1, W2, b2 = (floats(problem.key.answers[name]) for name in ("W1", "b1", "W2", "b2"))
    xs, ys = floats(problem["knots"]).T
    if problem["transfer"] == "poslin":
        p = np.linspace(xs[0], xs[-1], 200)
        a = np.maximum(np.outer(p, W1) + b1, 0) @ W2 + b2
        np.testing.assert_allclose(a, np.interp(p, xs, ys), atol=1e-9)
    else:
        a = 1 / (1 + np.exp(-np.outer(xs, W1) - b1)) @ W2 + b2
        assert max(abs(a - ys)) < problem["tolerance"]
