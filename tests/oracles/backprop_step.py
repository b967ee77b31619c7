import numpy as np

from oracles import floats, gradient

VARIANTS = [
    {},
    {"dimension": 1, "hidden": 3, "output_transfer": "purelin", "rate": "0.1", "digits": 5},
    {"outputs": 2, "hidden_transfer": "tansig", "output_transfer": "tansig", "learn_bias": False},
    {"hidden_transfer": "relu", "bias": False, "loss": "cross-entropy", "layers": 3},
    {"hidden_transfer": "bipolar-sigmoid", "derivatives": ["W1_21", "W2_12"], "loss": "output"},
    {"hidden_transfer": "formula", "formula": "n/(1 + abs(n))", "output_transfer": "relu"},
    {"forward_only": True, "layers": 3},
]
FUNCTIONS = {
    "logsig": lambda n: 1 / (1 + np.exp(-n)), "tansig": np.tanh, "purelin": lambda n: n,
    "relu": lambda n: np.maximum(n, 0), "bipolar-sigmoid": lambda n: np.tanh(n / 2),
    "formula": lambda n: n / (1 + abs(n)),
}  # fmt: skip
ADDS_DELTA = {"mitchell", "fausett", "russell-norvig"}


def check(problem):
    key = {name: floats(value) for name, value in problem.key.answers.items()}
    layers, book, t = range(1, problem["layers"] + 1), problem.book.name, floats(problem["t"])
    weights = {f"W{m}": floats(problem[f"W{m}"]) for m in layers}
    weights |= {f"b{m}": floats(problem.get(f"b{m}", [0] * len(problem[f"W{m}"]))) for m in layers}

    def passes(**w):
        a, found = floats(problem["p"]), {}
        for m in layers:
            found[f"n{m}"] = w[f"W{m}"] @ a + w[f"b{m}"]
            f = FUNCTIONS[problem["output_transfer" if m == layers[-1] else "hidden_transfer"]]
            a = found[f"a{m}"] = f(found[f"n{m}"])
        if problem["loss"] == "cross-entropy":
            return found | {"e": t - a, "loss": -np.sum(t * np.log(a) + (1 - t) * np.log(1 - a))}
        squared = np.sum((t - a) ** 2) / {"hagan": 1, "matlab": len(t)}.get(book, 2)
        return found | {"e": t - a, "loss": a[0] if problem["loss"] == "output" else squared}

    slopes = {name: gradient(lambda **w: passes(**w)["loss"], weights, name) for name in weights}
    due = passes(**weights)
    due |= {f"s{m}": slopes[f"b{m}"] * (-1 if book in ADDS_DELTA else 1) for m in layers}
    due |= {f"{n}_new": weights[n] - float(problem["rate"]) * slopes[n] for n in weights}
    due |= {f"d{n}": slopes[n[:2]][int(n[3]) - 1, int(n[4]) - 1] for n in problem["derivatives"]}
    assert len(key) >= 6
    for name in key:
        np.testing.assert_allclose(key[name], due[name], atol=1e-8)
