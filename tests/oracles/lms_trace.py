import numpy as np

from oracles import floats

VARIANTS = [
    {},
    {"story": "prices", "dimension": 3, "bias": False, "items": ["fish", "chips"]},
    {"story": "echo", "dimension": 3, "rate": "0.05"},
    {"story": "noise", "bias": False, "steps": 3, "digits": 2},
    {"story": "filter", "adapt": False},
    {"batch": True, "stopping": True, "patterns": 2},
]


def check(problem):
    P, W = floats(problem["inputs"]), floats(problem["W"])
    T, b = floats(problem.get("targets", [0] * len(P))), float(problem.get("b", 0))
    if P.ndim == 1:
        P = np.array([np.convolve(P, tap)[: len(P)] for tap in np.eye(len(W))]).T
    gain = float(problem["rate"]) * (2 if problem.book.name == "hagan" else 1) * problem["adapt"]
    found, sizes = {}, []
    for k in range(1, problem["steps"] + 1):
        p, t = P[(k - 1) % len(P)], T[(k - 1) % len(P)]
        if not problem["batch"] or (k - 1) % len(P) == 0:
            W_used, b_used = W, b
        a = W_used @ p + b_used
        W, b = W + gain * (t - a) * p, b + gain * (t - a) * problem["bias"]
        found |= {f"a{k}": a, f"e{k}": t - a, f"W{k}": W, f"b{k}": b}
        sizes.append([(t - a) ** 2, abs(gain * (t - a)) * max(*abs(p), problem["bias"])])
    if problem["stopping"]:
        squares, changes = np.transpose(sizes).reshape(2, -1, len(P))
        measures = changes.max(1) if problem.book.name == "fausett" else squares.mean(1)
        below = np.flatnonzero(measures < float(problem["tolerance"]))
        found |= {"measures": measures, "stop": below[0] + 1 if len(below) else 0}
    for name, value in problem.key.answers.items():
        np.testing.assert_allclose(floats(value), found[name], atol=1e-9)
