import numpy as np

from oracles import floats, gradient
from perceptutor.problems.descent.graph import formula_of

BOOKS = ["hagan", "fausett"]
VARIANTS = [{}, {"formula": "sigmoid(x*y - z) + log(x^2) * tanh(y) + exp(z/x)"}]
KNOWN = {"relu": lambda x: max(x, 0), "sigmoid": lambda x: 1 / (1 + np.exp(-x))}


def check(problem):
    def f(at):
        names = KNOWN | {"log": np.log, "exp": np.exp, "tanh": np.tanh}
        return eval(
            formula_of(problem).replace("^", "**"), names | dict(zip("xyz", at, strict=True))
        )

    at, key = floats(problem["at"]), problem.key.answers
    np.testing.assert_allclose(float(key["f"]), f(at))
    np.testing.assert_allclose(floats(key["gradient"]), gradient(f, {"at": at}, "at"), atol=1e-6)
