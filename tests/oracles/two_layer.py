import numpy as np

from oracles import CONVENTIONS, floats, fractions, threshold

VARIANTS = [
    {},
    {"task": "parity", "bits": 4, "shifted": False},
    {"task": "region"},
    {"task": "region", "sides": 5, "outside": True},
]


def inside(corners, p):
    """Whether a ray from p crosses the outline an odd number of times."""
    sides = zip(corners, np.roll(corners, 1, axis=0), strict=True)
    return (
        sum(
            (y0 > p[1]) != (y1 > p[1]) and p[0] < x0 + (p[1] - y0) * (x1 - x0) / (y1 - y0)
            for (x0, y0), (x1, y1) in sides
        )
        == 1
    )


def check(problem):
    key = problem.key.answers
    if "corners" not in problem.given:
        W1, b1, W2, b2 = (fractions(key[name]) for name in ("W1", "b1", "W2", "b2"))
        a1 = threshold(problem, fractions(problem["inputs"]) @ W1.T + b1)
        assert list(threshold(problem, a1 @ W2 + b2)) == problem["targets"]
        assert a1[:8].T.tolist() == key["a1"]
        assert key["a2"] == problem["targets"][:8]
        assert len(W1) == len(problem["inputs"][0])
        return
    W1, b1, W2, b2 = (floats(key[name]) for name in ("W1", "b1", "W2", "b2"))
    P = np.random.default_rng(0).uniform(-5, 5, (200, 2))
    corners, low = floats(problem["corners"]), CONVENTIONS[problem.book.name][0]
    a2 = threshold(problem, np.where(P @ W1.T + b1 > 0, 1, low) @ W2 + b2)
    assert list(a2) == [1 if inside(corners, p) != problem["outside"] else low for p in P]
