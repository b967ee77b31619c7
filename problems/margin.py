"""Work out R, the margin and Novikoff's bound, and compare the bound with the updates made."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from perceptutor.errors import Unsolvable
from perceptutor.problems import design_neuron, designing, drawing, margin_mistakes, tracing
from perceptutor.problems.figures import plane
from perceptutor.problems.kind import (
    Field,
    Given,
    Judgement,
    Kind,
    Note,
    Option,
    Problem,
    Solution,
    Values,
)
from perceptutor.problems.working import hidden
from perceptutor.solutions.exact import Matrix, Number, Vector, dot, exact, fast, sign
from perceptutor.solutions.inequalities import whole
from perceptutor.solutions.margin import from_zero, least, ratio, root, simplest, whole_part, widest
from perceptutor.solutions.notation import show
from perceptutor.solutions.rule import Step, Write
from perceptutor.solutions.separate import conflict, separate, signed, small_separator
from perceptutor.solutions.textbooks import TEXTBOOKS

MAX_INPUTS, MAX_EPOCHS = 8, 60
STRICT = TEXTBOOKS["rosenblatt"]  # under which no point may lie on the boundary


@dataclass(frozen=True)
class Theorem:
    """The parts of the calculation, which a mistake swaps."""

    square: Callable[..., Number] = lambda p, bias: dot(p, p) + int(bias)
    net: Callable[..., Number] = lambda w, p, b: dot(w, p) + b
    side: Callable[..., Number] = lambda t: 1 if t == 1 else -1
    closest: Callable[..., Number] = least
    length: Callable[..., Number] = lambda w, b: dot(w, w) + b * b
    bound: Callable[..., Number] = ratio
    updates: Callable[..., int] = lambda passes: sum(map(tracing.updates, passes))


def _rows(problem: Problem) -> Matrix:
    return signed(fast(problem["inputs"]), [t == 1 for t in problem["targets"]], problem["bias"])


def _weights(problem: Problem, v: Vector) -> Values:
    return {"W": list(v[:-1]), "b": v[-1]} if problem["bias"] else {"W": list(v)}


def _passes(problem: Problem) -> list[list[Step]]:
    P, targets = tuple(map(tuple, fast(problem["inputs"]))), tuple(fast(problem["targets"]))
    return from_zero(problem.quick.book, P, targets, problem["bias"], MAX_EPOCHS)


def _trained(problem: Problem, passes: list[list[Step]]) -> Vector:
    last = passes[-1][-1]
    return [*last.W[0], *last.b * problem["bias"]]


def _margin(problem: Problem, w: Vector, b: Number) -> tuple[Vector, Number]:
    """Each point's m, and the square of the margin."""
    v = [*w, *[b] * problem["bias"]]
    m = [simplest(dot(z, v)) for z in _rows(problem)]
    return m, ratio(least(m) ** 2, dot(v, v))


def work(problem: Problem, write: Write, **swap: Any) -> list[list[Step]]:
    parts, P, w, b = (
        replace(Theorem(), **swap),
        problem["inputs"],
        problem["W"],
        problem.get("b", 0),
    )
    R2 = write("R2", max(parts.square(p, problem["bias"]) for p in P))
    write("R", root(R2))
    pairs = zip(P, problem["targets"], strict=True)
    m = write("m", [simplest(parts.side(t) * parts.net(w, p, b)) for p, t in pairs])
    gamma2 = write("gamma2", ratio(parts.closest(m) ** 2, parts.length(w, b)))
    write("gamma", root(gamma2))
    # An update may also come at up to `band` on the right side, which lets the weights grow more.
    bound = write("bound", parts.bound(R2 + 2 * problem.book.band, gamma2))
    if not problem["train"]:
        return []
    passes = _passes(problem)
    write("final", _trained(problem, passes))
    write("spare", whole_part(bound) - write("updates", parts.updates(passes)))
    return passes


def fields(problem: Problem) -> list[Field]:
    count, inputs, digits = len(problem["inputs"]), len(problem["inputs"][0]), problem["digits"]
    extended = (inputs + problem["bias"],)
    nested = [(r"[\[\]]", " ")]  # the sheet writes them as (W, b)
    training = [
        Field(
            "final",
            extended,
            "the weights after training, any bias last",
            unique=True,
            spellings=nested,
        ),
        Field("updates", (), "the updates made", unique=True),
        Field("spare", (), "further updates that the bound allows"),
    ]
    return [
        *designing.weight_fields(inputs, problem["bias"]) * (problem["separator"] != "given"),
        Field("R2", (), "R squared, exactly", unique=True),
        Field("R", (), f"R, to {digits} places", digits=digits, unique=True),
        Field("m", (count,), "m for each point"),
        Field("gamma2", (), "the margin squared, exactly"),
        Field("gamma", (), f"the margin, to {digits} places", digits=digits),
        Field("bound", (), "the bound, exactly"),
        *training * problem["train"],
    ]


def _any_separator(problem: Problem) -> Values:
    P, fires, bias = problem["inputs"], [t == 1 for t in problem["targets"]], problem["bias"]
    if line := separate(STRICT, P, fires, bias):
        return _weights(problem, [*line.w, *[line.b] * bias])
    culprits = ", ".join(show(P[q]) for q in conflict(STRICT, P, fires, bias))
    raise Unsolvable(
        f"no boundary{'' if bias else ' through the origin'} has {culprits} clear of it on their "
        "own sides, so there is no margin. Move one of these points or change its target."
    )


def solve(problem: Problem) -> Solution:
    if problem["separator"] != "best":
        return Solution(_any_separator(problem) if problem["separator"] == "own" else {})
    v, shares = widest(_rows(problem))
    stretch = ratio(max(whole(v), key=abs), max(v, key=abs))
    steps = {q: exact(share) * stretch for q, share in shares.items()}
    return Solution(_weights(problem, whole(v)), steps)


def complete(problem: Problem) -> Values:
    designing.check_targets(problem.book, problem["targets"])
    if len(problem["inputs"][0]) > MAX_INPUTS:
        raise Unsolvable(f"the points may have at most {MAX_INPUTS} inputs. Use fewer.")
    names, found = problem.given.keys() & {"W", "b"}, _any_separator(problem)
    if names and problem["separator"] != "given":
        raise Unsolvable('the student is to find W and b. Remove them, or set separator = "given".')
    if names and names != found.keys():
        raise Unsolvable(f"give {' and '.join(found)} and no other weights, or give none.")
    found = {name: problem[name] for name in names} or solve(problem).answers or found
    m, gamma2 = _margin(problem, found["W"], found.get("b", 0))
    if failed := [show(problem["inputs"][q]) for q, m_q in enumerate(m) if m_q <= 0]:
        raise Unsolvable(
            f"the weights given do not have {failed[0]} clear of the boundary on its own side. "
            "Change them, or leave them out to have some found."
        )
    if gamma2 * 100 ** (problem["digits"] - 1) < 1:
        raise Unsolvable("the margin is too small to show in so few places. Raise digits.")
    if problem["train"] and tracing.updates(_passes(problem)[-1]):
        raise Unsolvable(f"training takes over {MAX_EPOCHS} passes here. Set train = false.")
    return found if problem["separator"] == "given" else {}


def judge(problem: Problem, chosen: Values) -> Judgement:
    book, P, w, b = problem.book, problem["inputs"], chosen["W"], chosen.get("b", 0)
    m, gamma2 = _margin(problem, w, b)
    wrong = [q for q, m_q in enumerate(m) if sign(m_q) <= 0]
    figure = plane(book, P, problem["targets"], [w], [b], ringed=wrong)
    if wrong:
        text = f"Every m must be above 0, but yours is not for {designing.named(wrong, book)}."
        touching = any(w) and not any(sign(m[q]) for q in wrong)
        backwards = all(sign(m_q) < 0 for m_q in m)
        named = [margin_mistakes.TOUCHING] * touching + [designing.BOUNDARY_REVERSED] * backwards
        credit = designing.NEAR_MISS / 2 * len(named)
        return Judgement(credit, [Note.for_all(text)], named, figure, trivial=not any(w))
    if problem["separator"] == "best":
        best = _margin(problem, problem.design.answers["W"], problem.design.answers.get("b", 0))[1]
        if sign(best - gamma2) > 0:
            text = "Your weights separate the points, but others have a larger margin."
            sizes = f"Yours give γ² = {show(gamma2)}, and the best give {show(best)}."
            return Judgement(0.4, [Note(f"{text} {sizes}", text)], figure=figure)
    return Judgement(1)


def infer(problem: Problem, answers: Values) -> Values:
    if "m" not in answers:
        return {}
    n = [Theorem.side(t) * m for t, m in zip(problem["targets"], answers["m"], strict=True)]
    return design_neuron.infer(problem, answers | {"n": n})


def draw(problem: Problem, rng: Random) -> Values:
    quick, bias, best = problem.quick, problem["bias"], problem["separator"] == "best"

    def candidate() -> Problem | None:
        P = drawing.points(rng, problem["patterns"], problem["dimension"])
        fires = drawing.split(rng, P, bias)
        if not fires or not (found := small_separator(P, fires, bias)):
            return None
        given = {"inputs": P, "targets": [problem.book.target(f) for f in fires]}
        weights = _weights(problem, [*found[0], *[found[1]] * bias])
        return quick.having(given | weights)

    def tests(drawn: Problem) -> Iterator[object]:
        passes = _passes(drawn)
        yield not tracing.updates(passes[-1]) and len(passes) <= 4
        yield 3 <= Theorem.updates(passes) <= 5
        weights = drawn.design.answers if best else drawn.given
        v = [*weights["W"], *[weights.get("b", 0)] * bias]
        yield max(map(abs, v)) <= 5
        yield v != _trained(drawn, passes)  # or one answer could be copied from another
        yield all(v[-1:]) and sum(map(bool, weights["W"])) > 1
        yield not any(hidden(drawn, margin_mistakes.MUST_SHOW))

    given = drawing.best_draw(candidate, tests, tries=200).given
    keep = given if problem["separator"] == "given" else ("inputs", "targets")
    return {name: given[name] for name in keep}


KIND = Kind(
    "margin",
    "The margin and Novikoff's bound",
    "Work out R, the margin and the bound on updates, and compare it with the updates made.",
    options={
        "separator": Option(
            "given",
            "the weights are given, the student's own, or the best: those of the largest margin",
            ("given", "own", "best"),
        ),
        "train": Option(True, "also train from zero, and compare the updates with the bound"),
        **designing.NEURON,
        "patterns": Option(4, "labelled points", range(3, 7)),
        "digits": Option(3, "decimal places asked for in R and the margin", range(3, 10)),
    },
    given={
        **designing.POINTS,
        "W": Given("R", "separating weights; found if left out", required=False),
        "b": Given("", "their bias", required=False),
    },
    draw=draw,
    complete=complete,
    fields=fields,
    solve=solve,
    judge=judge,
    infer=infer,
    work=work,
    mistakes=margin_mistakes.MISTAKES,
    must_show=margin_mistakes.MUST_SHOW,
    judged_share=0.35,
    any_numbers=True,
)
