from oracles import fractions, threshold

VARIANTS = [
    {},
    {"bias": False, "per_class": 1},
    {"dimension": 3, "fixed_codes": True, "new_point": True, "per_class": 3},
]


def check(problem):
    key = problem.key.answers
    codes = problem.get("codes") or key["codes"]
    W, b = fractions(key["W"]), fractions(key.get("b", [0, 0]))
    outputs = threshold(problem, fractions(problem["inputs"]) @ W.T + b)
    assert outputs.tolist() == [codes[c - 1] for c in problem["classes"]]
    assert len({tuple(code) for code in codes}) == 4
    if problem["new_point"]:
        assert list(threshold(problem, W @ fractions(problem["probe"]) + b)) == key["a_new"]
