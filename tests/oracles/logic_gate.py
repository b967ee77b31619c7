import numpy as np

from oracles import CONVENTIONS, fractions, threshold

VARIANTS = [
    {},
    {"gate": "and", "form": "bipolar"},
    {"gate": "or", "form": "binary", "dimension": 3},
    {"gate": "nand"},
    {"gate": "majority"},
    {"dimension": 4, "form": "bipolar"},
]


def check(problem):
    key, P = problem.key.answers, fractions(problem["inputs"])
    low = CONVENTIONS[problem.book.name][0]
    false = {"binary": 0, "bipolar": -1, "textbook": low}[problem["form"]]
    assert set(P.flat) == {false, 1}
    assert len({tuple(p) for p in P}) == 2 ** P.shape[1]

    n = P @ fractions(key["W"]) + fractions(key["b"])
    assert list(n) == key["n"]
    step = threshold(problem, n)
    assert list(np.where(step == low, false, step)) == key["a"] == problem["targets"]

    on, size = (P == 1).sum(axis=1), P.shape[1]
    gates = {"and": on == size, "or": on > 0, "nand": on < size, "majority": on > size / 2}
    assert list(gates.get(problem["gate"], step == 1)) == list(step == 1)
    assert all(key["W"]), "every input matters"
