"""What `preview` tells an author about a lab that is sound: which marks come too cheaply."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from perceptutor.errors import BadInput
from perceptutor.grader.labs import by_cases, keys
from perceptutor.grader.labs.proof import (
    Labs,
    Proof,
    attempts,
    authors_sandbox,
    project_of,
    proof_of,
)
from perceptutor.grader.labs.running import Attempt, authors_code
from perceptutor.problems.kind import Problem
from perceptutor.problems.lab import UNWRITTEN, Lab
from perceptutor.words import counted, some


def reports(labs: Labs) -> dict[Problem, list[str]]:
    starter = authors_code(project_of(labs), "starter")
    zeros = [s._replace(text=s.text.replace(UNWRITTEN, "return 0")) for s in starter.sources]
    with authors_sandbox(labs) as sandbox:
        idle = attempts(sandbox, replace(starter, sources=tuple(zeros)), labs)
    return {problem: list(_report(problem, lab, idle[problem])) for problem, lab in labs.items()}


def _report(problem: Problem, lab: Lab, idle: Attempt) -> Iterator[str]:
    proof = proof_of(problem, lab)
    assert proof.starter
    size = counted(len(proof.tests), "test") if lab.suite else counted(len(lab.cases), "case")
    yield f"With its gaps filled, the starter passes {size}. Left as it is, it earns 0."
    if hidden := [test for test in proof.tests if not test.is_public]:
        yield (
            f"Students cannot run {len(hidden)} of them, and are told why those fail only after "
            "the deadline. To hand a file of tests out, list it under data."
        )
    if lab.suite and lab.file.by_hand:
        cells = counted(lab.file.by_hand, "cell")
        yield f"nbgrader leaves {cells} to a person. Add a manual problem for those points."
    # After the first gap, an error may only follow from that gap.
    if stops := list(takewhile(lambda note: "NotImplemented" not in note, proof.starter.notes)):
        yield f"In the starter: {stops[0].removesuffix(' Grading went on without that statement.')}"
    if free := _passed(proof, lab, proof.starter):
        yield f"The starter already passes {some(free)}, so any attempt can earn that much."
    trivial = dict.fromkeys(_passed(proof, lab, idle), "return 0")
    trivial = dict(_trivial(problem, lab)) | trivial
    for answer in dict.fromkeys(trivial.values()):
        if names := [name for name in trivial if trivial[name] == answer and name not in free]:
            yield f"A trivial answer ({answer}) would pass {some(names)}."


def _passed(proof: Proof, lab: Lab, attempt: Attempt) -> list[str]:
    names = dict.fromkeys(test.group for test in proof.tests) if lab.suite else lab.cases
    return [
        name for name, check in zip(names, attempt.verdict.checks, strict=False) if check.passed
    ]


def _trivial(problem: Problem, lab: Lab) -> Iterable[tuple[str, str]]:
    for case in lab.cases:
        own = {t: keys.key_for(lab, t) for t in keys.trials(problem, lab) if t[0] == case}
        if all(key.is_an_argument for key in own.values()) and case not in lab.judged:
            yield case, "an argument, unchanged"
        for answer, number in ("all ones", 1), ("all zeros", 0):
            try:
                marks = [by_cases.mark_value(lab, t, _all(number, own[t].value)) for t in own]
            except BadInput:  # a judge that cannot score it does not pass it
                continue
            yield from [(case, answer)] if all(mark.share == 1 for mark in marks) else []


def _all(number: int, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _all(number, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_all(number, item) for item in value]
    return np.full_like(value, number) if isinstance(value, np.ndarray) else number
