"""Marks a lab by the course's own tests, which run beside the student's code.

The whole suite gives the score. What a student may read before the deadline comes from another
child, which holds nothing but what was handed out, so no message can carry a hidden test away.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from perceptutor.errors import BadInput
from perceptutor.grader import credit
from perceptutor.grader.labs.benches import Bench, Test, chosen_cells, grouped
from perceptutor.grader.labs.keys import remedy_for
from perceptutor.grader.labs.merging import cells_that_test
from perceptutor.grader.labs.running import Attempt
from perceptutor.grader.python.suites import PASSED, SKIPPED
from perceptutor.grader.runners import Outcome, lack_in
from perceptutor.grader.verdict import Check, Verdict
from perceptutor.problems.kind import Note, Problem
from perceptutor.problems.lab import Lab


def list_tests(bench: Bench, problem: Problem) -> list[Test]:
    """Those that the solution passes. It may skip some, and must fail none."""
    lab, suite = bench.labs[problem], bench.suites[problem]
    if suite.notebook:
        tests = chosen_cells(suite)
    else:
        if (listed := bench.listing(problem)).failure:
            raise BadInput(f"the tests cannot be loaded. {listed.message} {remedy_for(listed)}")
        tests = [Test(name, points) for name, points in json.loads(listed.value) if points > 0]
    outcomes, _ = bench.outcomes(problem, tests, is_whole=True)
    for test, outcome in outcomes.items():
        if outcome.failure:
            fails = f"your solution fails {test.name}. {outcome.message}"
            raise BadInput(f"{fails} {remedy_for(outcome)}")
    if not (tests := [test for test in tests if outcomes[test].value != SKIPPED]):
        raise BadInput(f"{', '.join(suite.chosen)} has no test that runs. Name another.")
    if not _hides(lab):
        return [replace(test, is_public=True) for test in tests]
    if not lab.public_tests:
        return tests
    outcomes, _ = bench.outcomes(problem, tests, is_whole=False)
    return [replace(test, is_public=outcomes[test].value == PASSED) for test in tests]


def attempt(bench: Bench, problem: Problem, tests: Sequence[Test]) -> Attempt:
    outcomes, run = bench.outcomes(problem, tests, is_whole=True)
    failed = [test for test in tests if outcomes[test].value != PASSED]
    public, notes = outcomes, run.notes
    if _hides(bench.labs[problem]):
        public, notes = {}, ()
        if any(test.is_public for test in failed):
            shown = [test for test in failed if test.is_public]
            public, public_run = bench.outcomes(problem, shown, is_whole=False)
            notes = public_run.notes
    checks, said, hidden_count = [], [], count(1)
    for group, own in grouped(tests).items():
        wrong = [test for test in own if test in failed]
        title = group if own[0].is_public else f"hidden test {next(hidden_count)}"
        part = f" ({len(own) - len(wrong)} of {len(own)} pass)" if wrong and own[1:] else ""
        checks.append(Check(title + part, not wrong, 1 - len(wrong) / len(own)))
        seen = [test for test in wrong if test in public and public[test].value != PASSED]
        if seen:
            said.append(Note.for_all(_words(seen[0], public[seen[0]])))
        elif wrong:
            said.append(Note(_words(wrong[0], outcomes[wrong[0]])))
    earned = sum(test.points for test in tests if test not in failed)
    line = credit.for_tests(earned, sum(test.points for test in tests))
    verdict = Verdict([line], notes=said, checks=checks, doubt=lack_in(outcomes.values()))
    return Attempt(verdict, notes, next(filter(None, run.unfair.values()), ""))


def _words(test: Test, outcome: Outcome) -> str:
    return f"{test.name}: {outcome.message or 'It was skipped, so it did not pass.'}"


def _hides(lab: Lab) -> bool:
    assert lab.suite
    notebook = lab.suite.notebook
    is_cut = notebook and cells_that_test(notebook.whole) != cells_that_test(notebook.filled)
    return bool(lab.suite.hidden or is_cut or not lab.public_tests)
