import numpy as np

from oracles import floats

BOOKS = ["hagan", "fausett"]
VARIANTS = [{}, {"order": "parallel", "patterns": 3}, {"binary": True, "dimension": 4}]


def check(problem):
    key = {name: floats(value) for name, value in problem.key.answers.items()}
    P, probe, binary = floats(problem["inputs"]), floats(problem["probe"]), problem["binary"]
    S = 2 * P - 1 if binary else P
    W = S.T @ S - len(P) * np.eye(len(probe))

    def update(state, start):
        n = W @ state + binary * start
        return n, np.select([n > 0, n < 0], [1, 0 if binary else -1], state)

    due = {"W": W} | dict(zip(("n_stored", "a_stored"), update(P[0], P[0]), strict=True))
    if problem["order"] == "parallel":
        due["n"], due["a"] = update(probe, probe)
    else:
        state = probe.copy()
        for i in range(len(probe)):
            n, new = update(state, probe)
            state[i] = new[i]
            due |= {f"n{i + 1}": n[i], f"a{i + 1}": state.copy()}
    np.testing.assert_equal(key, due)
