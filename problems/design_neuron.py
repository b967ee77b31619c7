"""Find weights and a bias that classify labelled points."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import Any

import sympy

from perceptutor.problems import designing, drawing, mistakes
from perceptutor.problems.kind import Field, Judgement, Kind, Option, Problem, Solution, Values
from perceptutor.solutions.exact import dot
from perceptutor.solutions.rule import Rule, Write
from perceptutor.solutions.separate import small_separator


def draw(problem: Problem, rng: Random) -> Values:
    bias, count = problem["bias"], problem["patterns"]

    def candidate() -> Values | None:
        *P, probe = drawing.points(rng, count + 1, problem["dimension"], reach=4)
        if not (fires := drawing.split(rng, P, bias)):
            return None
        given = {"inputs": P, "targets": [problem.book.target(f) for f in fires]}
        return given | {"probe": probe} if problem["new_point"] else given

    def tests(given: Values) -> Iterator[object]:
        P, fires = given["inputs"], [t == 1 for t in given["targets"]]
        yield (found := small_separator(P, fires, bias))
        yield found and max(map(abs, found[0])) <= 3  # larger ones mean a gap too narrow to see
        yield found and sum(map(bool, found[0])) > 1  # no single input decides
        yield found and (not bias or (found[1] and not small_separator(P, fires, bias=False)))

    return drawing.best_draw(candidate, tests, tries=150 if problem["dimension"] == 2 else 16)


def complete(problem: Problem) -> Values:
    designing.check_targets(problem.book, problem["targets"])
    return {}


def fields(problem: Problem) -> list[Field]:
    count, inputs = len(problem["inputs"]), len(problem["inputs"][0])
    new = [Field("n_new", (), "n for the new point"), Field("a_new", (), "a for the new point")]
    return [
        *designing.weight_fields(inputs, problem["bias"]),
        Field("n", (count,), "n for each point"),
        Field("a", (count,), "a for each point"),
        *new * ("probe" in problem.given),
    ]


def solve(problem: Problem) -> Solution:
    line = designing.separator(problem.book, problem["inputs"], problem["targets"], problem["bias"])
    return Solution({"W": line.w, "b": line.b} if problem["bias"] else {"W": line.w}, line)


def judge(problem: Problem, chosen: Values) -> Judgement:
    P, targets = problem["inputs"], problem["targets"]
    return designing.judge_neuron(problem.book, chosen["W"], chosen.get("b"), P, targets)


def infer(problem: Problem, answers: Values) -> Values:
    """The net inputs betray the weights that they were computed from."""
    if "n" not in answers:
        return {}
    P = problem["inputs"]
    w = answers.get("W", list(sympy.symbols(f"w:{len(P[0])}")))
    b = answers.get("b", sympy.Symbol("b") if problem["bias"] else 0)
    unknowns = [x for x in (*w, b) if isinstance(x, sympy.Symbol)]
    equations = [dot(w, p) + b - n for p, n in zip(P, answers["n"], strict=True)]
    for values in sympy.linsolve(equations, unknowns):
        if not values.free_symbols:
            *w, b = (dict(zip(unknowns, values, strict=True)).get(x, x) for x in (*w, b))
            return {"W": w, "b": b}
    return {}


def work(problem: Problem, write: Write, **swap: Any) -> None:
    rule, w, b = replace(Rule(problem.book), **swap), problem["W"], problem.get("b", 0)
    n = write("n", [rule.net(w, p, b) for p in problem["inputs"]])
    write("a", [rule.output(rule.book, n_q, b) for n_q in n])
    if "probe" in problem.given:
        write("a_new", rule.output(rule.book, write("n_new", rule.net(w, problem["probe"], b)), b))


KIND = Kind(
    "design-neuron",
    "Design a neuron",
    "Find weights and a bias that classify labelled points, then check each point.",
    options={
        **designing.NEURON,
        "patterns": Option(6, "labelled points", range(2, 13)),
        "new_point": Option(False, "classify a new point too"),
    },
    given=designing.POINTS | designing.PROBE,
    draw=draw,
    complete=complete,
    fields=fields,
    solve=solve,
    judge=judge,
    infer=infer,
    work=work,
    mistakes=(*designing.MISTAKES, *mistakes.ACTIVATION),
    any_numbers=True,
)
