"""Times drawing, solving and marking for each kind, in units of F."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from time import process_time
from typing import Any

from measure import floor, header, row
from simulate import answers

from perceptutor.grader.reading.answers import read_field
from perceptutor.grader.written import mark_written
from perceptutor.problems.engine import catalogue, posing
from perceptutor.problems.function import cases
from perceptutor.problems.kind import Kind, Problem
from perceptutor.solutions.notation import show


def timed(do: Callable[[Any], Any], things: Sequence[Any]) -> tuple[list[Any], float]:
    start = process_time()
    done = [do(thing) for thing in things]
    return done, (process_time() - start) / len(things)


def mark(attempt: tuple[Problem, dict[str, str]]) -> None:
    problem, texts = attempt
    mark_written(problem, {n: read_field(text, problem.fields[n]) for n, text in texts.items()})


def costs(kind: Kind, rng: Random) -> list[float]:
    posed = posing.pose(kind, posing.textbook("hagan"), {})
    problems, to_draw = timed(
        lambda _: posing.draw(posed, rng), range(20 if kind.function else 100)
    )
    _, to_solve = timed(cases if kind.function else lambda problem: problem.key, problems)
    if kind.function:
        return [to_draw, to_solve]
    attempts = [
        (p.having({}), {n: show(v, p.fields[n].digits) for n, v in answers(p, rng).items()})
        for p in problems
    ]
    return [to_draw, to_solve, timed(mark, attempts)[1]]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        print(f"F = {(unit := floor(Path(work))) * 1000:.0f} ms")
    header("Kind", "Draw", "Solve", "Mark")
    for kind in catalogue.built_in():
        if not kind.by_hand:
            found = [f"{cost / unit:.3f}" for cost in costs(kind, Random(0))]
            row(f"`{kind.label}`", *[*found, ""][:3])
