"""Marks a student's functions. The child process gets arguments; only this side has the answers."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from perceptutor.grader.code_files import Code
from perceptutor.grader.compare import complaint, floats
from perceptutor.grader.diagnose import diagnose, other_textbook
from perceptutor.grader.sandbox import Outcome, Sandbox
from perceptutor.grader.verdict import Check, FailedCall, Verdict
from perceptutor.problems.function import ENDLESS, Case, cases, function_of, solved
from perceptutor.problems.kind import Mistake, Note, Problem, swapped
from perceptutor.solutions.exact import Value, entries
from perceptutor.solutions.textbooks import Textbook

NEVER_RAN = ("missing", "starter", "syntax", "forbidden")  # no particular call is to blame


def mark_functions(
    sandbox: Sandbox, code: Code, problems: Sequence[Problem], which: str = "graded"
) -> tuple[list[Verdict], tuple[str, ...]]:
    """A verdict for each problem, and notes on the file as a whole."""
    verdicts, notes = _run(sandbox, code, problems, which)
    for helper, verdict in zip(problems, list(verdicts), strict=True):
        function = function_of(helper)
        failed = [
            i
            for i, problem in enumerate(problems)
            if verdicts[i].credit < 1 and function in function_of(problem).helpers
        ]
        if function.shields_callers and verdict.credit < 1 and failed:
            right = {function.name: function.source(helper.book)}
            again, _ = _run(sandbox, code, [problems[i] for i in failed], which, right)
            once = f"This was marked with a right {function.name}, so that yours costs you once."
            for i, better in zip(failed, again, strict=True):
                if better.credit > verdicts[i].credit or (
                    better.credit == verdicts[i].credit and better.call != verdicts[i].call
                ):
                    verdicts[i] = replace(better, notes=[*better.notes, Note.for_all(once)])
    return verdicts, notes


def _run(
    sandbox: Sandbox,
    code: Code,
    problems: Sequence[Problem],
    which: str,
    stand_ins: Mapping[str, str] = {},
) -> tuple[list[Verdict], tuple[str, ...]]:
    names = [function_of(problem).name for problem in problems]
    asked = list(zip(names, problems, strict=True))
    run = sandbox.run(
        code,
        {name: [_plain(case)[0] for case in cases(p, which)] for name, p in asked},
        replace=stand_ins,
        forbid={name: problem["forbid"] for name, problem in asked if problem["forbid"]},
    )
    return [_verdict(p, cases(p, which), run.outcomes[name]) for name, p in asked], run.notes


@lru_cache(maxsize=4096)  # the whole class shares its cases
def _plain(case: Case) -> tuple[Value, Value]:
    return floats(case.arguments), floats(case.expected)


def _fault(case: Case, outcome: Outcome) -> str:
    if outcome.failure:
        return outcome.message
    function = function_of(case.problem)
    if function.judge:
        return function.judge(case.problem.book, case.arguments, outcome.value)
    return complaint(outcome.value, _plain(case)[1], function.returns)


def _verdict(problem: Problem, asked: list[Case], outcomes: list[Outcome]) -> Verdict:
    function = function_of(problem)
    tried = list(zip(asked, outcomes, strict=True))
    faults = [(c, o, fault) for c, o in tried if (fault := _fault(c, o)) or o.failure]
    failed = {case.group for case, _, _ in faults}
    checks = [Check(group.title, i not in failed) for i, group in enumerate(function.groups)]
    credit = sum(check.passed for check in checks) / len(checks)
    if not faults:
        return Verdict(1, checks=checks)

    case, outcome, fault = min(
        faults, key=lambda f: (f[1].failure == "skipped", len(list(entries(f[0].arguments))))
    )
    if outcome.failure in NEVER_RAN:
        return Verdict(credit, notes=[Note.for_all(fault)], checks=checks)
    call = FailedCall(*_plain(case), outcome.value, fault, unique=not function.judge)
    if function.judge or any(o.failure not in (None, "timeout", "skipped") for o in outcomes):
        return Verdict(credit, checks=checks, call=call)
    behaviour = json.dumps([(outcome.failure, outcome.value) for outcome in outcomes])
    return Verdict(credit, *_diagnose(tuple(asked), case, behaviour), checks=checks, call=call)


@lru_cache(maxsize=256)  # students who make the same mistake return the same values
def _diagnose(
    asked: tuple[Case, ...], failing: Case, behaviour: str
) -> tuple[list[Mistake], list[Note]]:
    problem, names = failing.problem, function_of(failing.problem).returns
    seen = dict(zip(asked, json.loads(behaviour), strict=True))
    # A failing case comes first, since it rules out most mistakes at once.
    evidence = [case for case in (failing, *asked) if seen[case][0] != "skipped"]

    def results(*found: Mistake, book: Textbook | None = None) -> Iterator[Value]:
        return (_result(case, found, book) for case in evidence)

    def matches(case: Case, result: Value) -> bool:
        hung, value = seen[case]
        if hung or result == ENDLESS:
            return bool(hung and result == ENDLESS)
        return not complaint(value, result, names)

    mistakes = diagnose(
        problem.mistakes,
        lambda *found: all(map(matches, evidence, results(*found))),
        lambda *found: list(results(*found)),
    )
    other = other_textbook(problem.book, lambda b: all(map(matches, evidence, results(book=b))))
    if other and mistakes:
        return mistakes, [Note.for_all(other.explanation)]
    return [other] if other else mistakes, []


@lru_cache(maxsize=20_000)  # the whole class shares its cases
def _result(case: Case, mistakes: tuple[Mistake, ...], book: Textbook | None) -> Value:
    """What a function returns if it has these mistakes, or follows this book."""
    return floats(solved(case.problem, case.arguments, swapped(mistakes), book))
