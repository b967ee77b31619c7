from oracles import fractions, threshold

VARIANTS = [{}, {"bias": False}, {"dimension": 3, "new_point": True, "patterns": 9}]


def check(problem):
    key = problem.key.answers
    w, b = fractions(key["W"]), fractions(key.get("b", 0))
    n = fractions(problem["inputs"]) @ w + b
    assert list(n) == key["n"]
    assert list(threshold(problem, n)) == key["a"] == problem["targets"]
    if problem["new_point"]:
        assert threshold(problem, fractions(problem["probe"]) @ w + b) == key["a_new"]
