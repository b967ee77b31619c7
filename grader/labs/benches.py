"""Runs a course's own tests on some code: the whole suite, or only what was handed out."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from perceptutor.grader.labs.merging import cells_that_test, with_test_cells
from perceptutor.grader.python.statements import Source
from perceptutor.grader.python.suites import LISTING
from perceptutor.grader.reading.code_files import Code
from perceptutor.grader.reading.text import decode
from perceptutor.grader.runners import Calls, Cases, Outcome, Run
from perceptutor.grader.runners.sandbox import Sandbox
from perceptutor.problems.kind import Problem
from perceptutor.problems.lab import Lab, Suite

STEERS_PYTEST = re.compile(
    r"(^|/)(conftest\.py|\.?pytest\.\w+|pyproject\.toml|(tox|setup)\.\w{3})$"
)


@dataclass(frozen=True)
class Test:
    name: str  # pytest's id for it, or the cell's name
    points: float
    is_public: bool = False  # it passes with the solution in a student's own folder

    @property
    def group(self) -> str:
        """A function's parameters share its time, and one line of the feedback."""
        return self.name.partition("[")[0]


def grouped(tests: Iterable[Test]) -> dict[str, list[Test]]:
    groups: dict[str, list[Test]] = {}
    for test in tests:
        groups.setdefault(test.group, []).append(test)
    return groups


def chosen_cells(suite: Suite) -> list[Test]:
    names = {one.partition("::")[2] for one in suite.chosen}
    cells = suite.notebook.whole if suite.notebook else ()
    return [
        Test(cell.name, cell.points) for cell in cells if cell.points and names & {"", cell.name}
    ]


class Bench:
    """Problems that share a notebook and their limits share one run of it."""

    def __init__(
        self, sandbox: Sandbox, code: Code, labs: Mapping[Problem, Lab], is_key: bool = False
    ) -> None:
        self.sandbox, self.code, self.is_key = sandbox, code, is_key
        self.labs = labs
        self.suites = {problem: lab.suite for problem, lab in labs.items() if lab.suite}
        self.runs: dict[object, Run] = {}

    def listing(self, problem: Problem) -> Outcome:
        return self._run(problem, {LISTING: [[]]}, is_whole=True).outcomes[LISTING][0]

    def outcomes(
        self, problem: Problem, tests: Sequence[Test], is_whole: bool
    ) -> tuple[dict[Test, Outcome], Run]:
        groups, shared = grouped(tests), (self._setting(problem), is_whole)
        if not (notebook := self.suites[problem].notebook):
            calls = {group: [[test.name] for test in own] for group, own in groups.items()}
            run = self._run(problem, calls, is_whole)
        elif shared in self.runs:
            run = self.runs[shared]
        else:
            alike = [self.suites[p] for p in self.suites if self._setting(p) == shared[0]]
            asked = {test.name for suite in alike for test in chosen_cells(suite)}
            calls = {name: [[name]] for name in cells_that_test(notebook.whole) if name in asked}
            run = self.runs[shared] = self._run(problem, calls, is_whole)
        pairs = (zip(own, run.outcomes[group], strict=True) for group, own in groups.items())
        return {test: outcome for pair in pairs for test, outcome in pair}, run

    def _setting(self, problem: Problem) -> object:
        suite = self.suites[problem]
        return *suite.files, *suite.hidden, problem["time_limit"], *problem["forbid"]

    def _run(self, problem: Problem, calls: Calls, is_whole: bool) -> Run:
        lab, suite = self.labs[problem], self.suites[problem]
        code, main = _with_files(self.code, suite, is_whole), self.code.homes[lab.file.path, ""]
        paths = suite.files if is_whole else lab.public_tests
        if suite.notebook:
            main = suite.notebook.path
            code = replace(code, sources=with_test_cells(code.sources, suite.notebook, is_whole))
        else:
            code = replace(code, promised={f.path: [*f.gapped] for f in lab.project.files.values()})
        cases = Cases(
            "cells" if suite.notebook else "pytest",
            lab.project.data,
            float(problem["time_limit"]),
            main,
            [*suite.chosen, "-k", suite.select] if LISTING in calls else paths,
            is_key=self.is_key,
        )
        forbid = dict.fromkeys(calls, tuple(problem["forbid"]))
        return self.sandbox.run(code, calls, forbid=forbid, cases=cases)


def _with_files(code: Code, suite: Suite, is_whole: bool) -> Code:
    """With none of the student's settings for pytest, and with what is hidden if `is_whole`."""
    hidden = {name: path.read_bytes() for name, path in suite.hidden.items()} if is_whole else {}
    scripts = {name: decode(hidden.pop(name) or b" ") for name in [*hidden] if name.endswith(".py")}
    # These decide how pytest imports a test, and the outermost folder has no name to go by.
    folders = {folder for file in suite.files for folder in PurePosixPath(file).parents}
    packages = {str(folder / "__init__.py") for folder in folders} - {*code.homes.values()}
    steering = (s for s in code.sources if s.path in packages or STEERS_PYTEST.search(s.path))
    left_out = {*scripts, *(source.path for source in steering if source.is_own)}
    sources = [source for source in code.sources if source.path not in left_out]
    sources += [Source(name, name, text, is_own=False) for name, text in scripts.items()]
    sources = [source for source in sources if source.path != "__init__.py"]
    data = {name: data for name, data in code.data.items() if not STEERS_PYTEST.search(name)}
    return replace(code, sources=tuple(sources), data=data | hidden)
