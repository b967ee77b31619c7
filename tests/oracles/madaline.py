import numpy as np

from oracles import fractions

VARIANTS = [{}, {"units": 3, "dimension": 3, "rate": "0.2", "steps": 4}]


def check(problem):
    P, W, b, rate = (fractions(problem[name]) for name in ("inputs", "W", "b", "rate"))
    for k in range(1, problem["steps"] + 1):
        p, t = P[(k - 1) % len(P)], int(problem["targets"][(k - 1) % len(P)])
        n = W @ p + b
        h = np.where(n >= 0, 1, -1)
        a = 1 if h.sum() + len(h) - 1 >= 0 else -1
        learns = np.arange(len(n)) == np.argmin(abs(n)) if t == 1 else n >= 0
        change = rate * (t - n) * learns * (a != t)
        W, b = W + np.outer(change, p), b + change
        for name, value in zip("nhaWb", (n, h, a, W, b), strict=True):
            assert np.array_equal(fractions(problem.key.answers[f"{name}{k}"]), value)
