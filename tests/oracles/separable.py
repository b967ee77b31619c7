import numpy as np
from scipy.optimize import linprog

from oracles import CONVENTIONS, floats, fractions

VARIANTS = [
    {},
    {"bias": False, "outcome": "no", "patterns": 10},
    {"outcome": "yes", "dimension": 3},
]


def _rows(book, P, fires, bias):
    """The rows that weights must face, and which of them may not be merely touched."""
    low, at_zero, _, _ = CONVENTIONS[book]
    Z = np.column_stack([fractions(P), [int(bias)] * len(P)]) * np.where(fires, 1, -1)[:, None]
    return Z, np.where(fires, 1, low) != at_zero


def highs(book, P, fires, bias):
    Z, strict = _rows(book, P, fires, bias)
    return linprog(np.zeros(Z.shape[1]), -floats(Z), -1.0 * strict, bounds=(None, None)).success


def proves(book, P, fires, bias, proof):
    """Checks weights, or shares that rule all weights out, by substitution."""
    Z, strict = _rows(book, P, fires, bias)
    if "shares" in proof:
        shares = fractions(proof["shares"])
        return min(shares) >= 0 and any(shares[strict]) and not any(shares @ Z)
    room = Z @ fractions([*proof["W"], proof.get("b", 0)])
    return all(room[strict] > CONVENTIONS[book][2]) and all(room >= 0)


def check(problem):
    key, fires = problem.key.answers, [t == 1 for t in problem["targets"]]
    posed = (problem.book.name, problem["inputs"], fires, problem["bias"])
    assert key["separable"] == ("yes" if highs(*posed) else "no")
    assert ("shares" in key) == (key["separable"] == "no")
    assert proves(*posed, key)
    assert problem["outcome"] in ("either", key["separable"])
