from itertools import count

import numpy as np

from oracles import CONVENTIONS, floats, threshold

VARIANTS = [
    {},
    {"rate": "1/2", "shuffle": True, "steps": 8, "new_point": True},
    {"bias": False, "dimension": 3, "steps": 4},
    {"neurons": 2, "batch": True, "converge": True},
    {"learn_bias": False, "converge": True, "steps": 4},
    {"rule": "learnpn", "outlier": True, "steps": 4},
    {"rule": "learnpn", "reading": "augmented", "steps": 4},
]


def check(problem):
    key, P = problem.key.answers, floats(problem["inputs"])
    T = floats(problem["targets"]).reshape(len(P), -1)
    W = np.atleast_2d(floats(problem["W"]))
    b = np.atleast_1d(floats(problem.get("b", [0] * len(W))))
    order = [int(q) - 1 for q in problem.get("order", range(1, len(P) + 1))]
    errors, found = [], {}
    for k in count(1):
        if not problem["batch"] or (k - 1) % len(P) == 0:
            W_used, b_used = W, b
        p, t = P[order[(k - 1) % len(order)]], T[order[(k - 1) % len(order)]]
        n = np.round(W_used @ p + b_used, 12)
        a = threshold(problem, n)
        push = t - a if CONVENTIONS[problem.book.name][3] == "error" else t * (a != t)
        push = push * float(problem["rate"])
        length = np.sqrt(1 + p @ p) if problem["rule"] == "learnpn" else 1
        W = W + np.outer(push, p) / length
        if problem["bias"] and problem["learn_bias"]:
            matlab = problem["rule"] == "learnpn" and problem["reading"] == "matlab"
            b = b + push / (np.sqrt(2) if matlab else length)
        found |= {f"n{k}": n, f"a{k}": a, f"e{k}": t - a, f"W{k}": W, f"b{k}": b}
        errors.append(abs(t - a).mean())
        clean = k % len(P) == 0 and not any(errors[-len(P) :])
        if k >= problem["steps"] and (clean or not problem["converge"]):
            break
    if problem["converge"]:
        means = np.reshape(errors, (-1, len(P))).mean(axis=1)
        epochs = list(means).index(0) + 1
        found |= {"W": W, "b": b, "epochs": epochs, "mae": means[:epochs]}
    if problem["new_point"]:
        found["a_new"] = threshold(problem, W @ floats(problem["probe"]) + b)
    for name, value in key.items():
        np.testing.assert_allclose(floats(value).ravel(), np.ravel(found[name]), atol=1e-9)
