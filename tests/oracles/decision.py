import numpy as np

from oracles import CONVENTIONS, fractions

VARIANTS = [
    {},
    {"dimension": 5, "against": 2, "patterns": 10, "friend": False},
    {"question": "Go for a #walk?", "factors": ["It is $sunny", "I have *time"], "against": 0},
]


def threshold(problem, n):
    """Yes or no, even under a book that has a third output."""
    low, at_zero, _, _ = CONVENTIONS[problem.book.name]
    return np.where(n > 0 if at_zero == low else n >= 0, 1, low)


def check(problem):
    key, w = problem.key.answers, problem["W"]
    sums = fractions(problem["inputs"]) @ fractions(w)
    assert list(sums) == key["sums"]
    assert list(threshold(problem, sums - fractions(problem["threshold"]))) == key["a"]
    assert key["b"] + problem["threshold"] == 0
    first = problem.book.name in ("tlu", "mitchell", "russell-norvig")
    assert key["extended"] == ([key["b"], *w] if first else [*w, key["b"]])
    assert sum(bool(w_j < 0) for w_j in w) == problem["against"]
    if problem["friend"]:
        assert key["friend_threshold"] + problem["friend_b"] == 0
        assert list(threshold(problem, sums + fractions(problem["friend_b"]))) == key["friend_a"]
