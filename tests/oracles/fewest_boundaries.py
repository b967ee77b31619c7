from itertools import combinations, product

from oracles import CONVENTIONS, fractions, threshold

VARIANTS = [
    {},
    {"class_count": 5},
    {"sense": "cells", "class_count": 2, "per_class": 3},
]


def parted(P, side):
    """Two sets in the plane are parted along a difference of points, or at right angles to one."""
    across = [q - p for p, q in combinations(P, 2)]
    for x, y in across + [(-y, x) for x, y in across]:
        n = P @ [x, y]
        one, other = n[list(side)], n[[not s for s in side]]
        if min(one) > max(other) or min(other) > max(one):
            return True
    return False


def tells_apart(classes, codes, whole):
    pairs = set(zip(classes, map(tuple, codes), strict=True))
    return len(pairs) == len({code for _, code in pairs}) and (
        not whole or len(pairs) == len(set(classes))
    )


def possible(inputs, classes, whole, lines):
    """By brute force over every labelling."""
    P, groups = fractions(inputs), list(classes) if whole else list(range(len(classes)))
    P = P.astype(int) if all(x.denominator == 1 for x in P.flat) else P
    names = sorted(set(groups))
    sides = [
        [(False, *bits)[names.index(group)] for group in groups]
        for bits in product((False, True), repeat=len(names) - 1)
        if any(bits)
    ]
    sides = [side for side in sides if parted(P, side)]
    return any(
        tells_apart(classes, zip(*some, strict=True), whole) for some in combinations(sides, lines)
    )


def check(problem):
    key, classes, whole = problem.key.answers, problem["classes"], problem["sense"] == "codes"
    n = fractions(problem["inputs"]) @ fractions(key["W"]).T + fractions(key["b"])
    codes = threshold(problem, n)
    assert set(codes.flat) == {1, CONVENTIONS[problem.book.name][0]}
    assert len(key["W"]) == key["count"]
    assert tells_apart(classes, codes, whole)
    assert key["count"] == 1 or not possible(problem["inputs"], classes, whole, key["count"] - 1)
