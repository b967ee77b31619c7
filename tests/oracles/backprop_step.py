import numpy as np

from oracles import floats

VARIANTS = [
    {},
    {"dimension": 1, "hidden": 3, "output_transfer": "purelin", "rate": "0.1", "digits": 5},
    {"outputs": 2, "hidden_transfer": "tansig", "output_transfer": "tansig", "learn_bias": False},
]
FUNCTIONS = {"logsig": lambda n: 1 / (1 + np.exp(-n)), "tansig": np.tanh, "purelin": lambda n: n}
HALVED = {"tlu", "fausett", "nielsen", "mitchell", "rosenblatt"}


def gradient(loss, weights, name, h=1e-6):
    """By central differences."""
    found = np.zeros_like(weights[name])
    for index in np.ndindex(found.shape):
        nudge = np.zeros_like(found)
        nudge[index] = h
        up, down = (loss(**weights | {name: weights[name] + d}) for d in (nudge, -nudge))
        found[index] = (up - down) / (2 * h)
    return found


def check(problem):
    key = {name: floats(value) for name, value in problem.key.answers.items()}
    weights = {name: floats(problem[name]) for name in ("W1", "b1", "W2", "b2")}
    f1, f2 = FUNCTIONS[problem["hidden_transfer"]], FUNCTIONS[problem["output_transfer"]]
    p, t = floats(problem["p"]), floats(problem["t"])

    def passes(W1, b1, W2, b2):
        n1 = W1 @ p + b1
        n2 = W2 @ f1(n1) + b2
        e = t - f2(n2)
        loss = e @ e / (2 if problem.book.name in HALVED else 1)
        return {"n1": n1, "a1": f1(n1), "n2": n2, "a2": f2(n2), "e": e, "loss": loss}

    slopes = {name: gradient(lambda **w: passes(**w)["loss"], weights, name) for name in weights}
    due = passes(**weights) | {"s1": slopes["b1"], "s2": slopes["b2"]}
    for name in weights if problem["learn_bias"] else ("W1", "W2"):
        due[f"{name}_new"] = weights[name] - float(problem["rate"]) * slopes[name]
    assert due.keys() == key.keys()
    for name in due:
        np.testing.assert_allclose(key[name], due[name], atol=1e-8)
