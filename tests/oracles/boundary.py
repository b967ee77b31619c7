from oracles import fractions

VARIANTS = [
    {},
    {"fractions": True},
    {"find": "weights"},
    {"find": "weights", "fractions": True},
    {"find": "bias", "fractions": True},
]


def check(problem):
    """Substitutes points into W p + b."""
    known = problem.given | problem.key.answers

    def n(*p):
        return fractions(known["W"]) @ fractions(p) + fractions(known["b"])

    if problem["find"] == "line":
        height = known["vertical"]
        assert n(known["horizontal"], 0) == n(0, height) == n(1, height + known["slope"]) == 0
        assert n(0, height + {"above": 1, "below": -1}[known["side"]]) > 0
        assert (height.q == known["horizontal"].q == 1) != problem["fractions"]
    else:
        assert n(*known["point"]) == 0
    if problem["find"] == "weights":
        assert n(*known["other"]) == 0 < n(*known["positive"])
