"""How to set the same homework in each of the other graders, and read back a score."""

import json
import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from measure import Cost, measure

POINTS = 2  # for each group of five cases

# Every tool compares in the same way.
CHECK = """import numpy as np
def check(function, cases):
    for arguments, expected in cases:
        got = function(*[np.array(a, float) if isinstance(a, list) else a for a in arguments])
        pairs = zip(got, expected) if isinstance(got, tuple) else [(got, expected)]
        assert all(np.array_equal(x, y) for x, y in pairs)
"""

Groups = Sequence[tuple[str, object]]  # a function's name, and its cases for one group
Cells = Sequence[str]  # a submission
Scored = tuple[Cost, list[float | None]]


@dataclass(frozen=True)
class Grader:
    name: str
    packages: Sequence[str]  # apart from each other: nbgrader's dependencies slow otter down
    set_up: Callable[[Path, Groups], None]
    grade: Callable[[Path, Groups, Sequence[Cells], float], Scored]
    sample: int = 200


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def _one_at_a_time(
    command: Sequence[str], score: Callable[[Path], float]
) -> Callable[[Path, Groups, Sequence[Cells], float], Scored]:
    def grade(home: Path, groups: Groups, submissions: Sequence[Cells], patience: float) -> Scored:
        costs, scores = [], []
        for cells in submissions:
            for stale in [home / "results.json", *home.glob("__pycache__/submission.*")]:
                stale.unlink(missing_ok=True)
            _write(home / "submission.py", "\n".join(cells))
            costs.append(measure([home / "env/bin" / command[0], *command[1:]], home, patience))
            scores.append(score(home) if costs[-1].finished else None)
        total = Cost(sum(c.cpu for c in costs), sum(c.wall for c in costs), 0, True)
        return total, scores

    return grade


def _results_json(home: Path) -> float:
    results = home / "results.json"
    tests = json.loads(results.read_text() or "{}").get("tests", []) if results.exists() else []
    return float(sum(test.get("score") or 0 for test in tests))


def _gradescope(home: Path, groups: Groups) -> None:
    tests = "".join(
        f"    @weight({POINTS})\n    def test_{i}(self): check(submission.{name}, {cases})\n"
        for i, (name, cases) in enumerate(groups)
    )
    _write(
        home / "tests/test_homework.py",
        "import unittest, submission\n"
        "from gradescope_utils.autograder_utils.decorators import weight\n"
        f"{CHECK}class Homework(unittest.TestCase):\n{tests}",
    )
    _write(
        home / "run_tests.py",
        "import unittest\n"
        "from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner\n"
        "with open('results.json', 'w') as results:\n"
        "    JSONTestRunner(stream=results).run(unittest.defaultTestLoader.discover('tests'))\n",
    )


def _pytest(home: Path, groups: Groups) -> None:
    tests = (
        f"def test_{i}():\n    check(submission.{n}, {c})\n" for i, (n, c) in enumerate(groups)
    )
    _write(home / "test_homework.py", f"import submission\n{CHECK}{''.join(tests)}")


def _passed(home: Path) -> float:
    passed = re.search(r"(\d+) passed", (home / "log.txt").read_text())
    return POINTS * int(passed[1]) if passed else 0


def _otter(home: Path, groups: Groups) -> None:
    for function in dict(groups):
        tests = "".join(
            f"@test_case(points={POINTS})\ndef test_{i}({name}):\n    check({name}, {cases})\n"
            for i, (name, cases) in enumerate(groups)
            if name == function
        )
        head = f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {function!r}\n"
        _write(home / f"tests/{function}.py", head + CHECK + tests)
    (home / "autograder.zip").unlink(missing_ok=True)
    measure([home / "env/bin/otter", "generate"], home, must_succeed=True)


def _notebook(cells: Cells, groups: Groups) -> str:
    sources = [*cells, *(f"{CHECK}check({name}, {cases})" for name, cases in groups)]
    listed = []
    for i, source in enumerate(sources):
        test = i >= len(cells)
        role = {"grade": test, "solution": not test, "locked": test, "task": False}
        role |= {"grade_id": f"c{i}", "schema_version": 3} | ({"points": POINTS} if test else {})
        cell = {"cell_type": "code", "id": f"c{i}", "source": source, "execution_count": None}
        listed.append(cell | {"outputs": [], "metadata": {"nbgrader": role}})
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    return json.dumps({"cells": listed, "metadata": kernel, "nbformat": 4, "nbformat_minor": 5})


def _nbgrader(home: Path, groups: Groups, submissions: Sequence[Cells], patience: float) -> Scored:
    """A course of its own for each batch, graded with one command."""
    course, command = home / f"course-{len(list(home.iterdir()))}", home / "env/bin/nbgrader"
    _write(course / "source/hw/hw.ipynb", _notebook(["pass"] * len(submissions[0]), groups))
    measure([command, "generate_assignment", "hw"], course, must_succeed=True)
    for i, cells in enumerate(submissions):
        _write(course / f"submitted/s{i}/hw/hw.ipynb", _notebook(cells, groups))
    cost = measure([command, "autograde", "hw"], course, patience * len(submissions))
    query = """SELECT student_id, sum(auto_score) FROM grade
        JOIN submitted_notebook ON grade.notebook_id = submitted_notebook.id
        JOIN submitted_assignment ON submitted_notebook.assignment_id = submitted_assignment.id
        GROUP BY student_id"""
    with closing(sqlite3.connect(course / "gradebook.db")) as gradebook:
        scores = dict(gradebook.execute(query)) if cost.finished else {}
    return cost, [scores.get(f"s{i}") for i in range(len(submissions))]


OTHERS = [
    Grader(
        "gradescope-utils",
        ["gradescope-utils"],
        _gradescope,
        _one_at_a_time(["python", "run_tests.py"], _results_json),
    ),
    Grader(
        "pytest",
        ["pytest"],
        _pytest,
        _one_at_a_time(["pytest", "-q", "test_homework.py"], _passed),
        40,
    ),
    Grader("nbgrader", ["nbgrader", "ipykernel"], lambda home, groups: None, _nbgrader, 20),
    Grader(
        "otter-grader",
        ["otter-grader", "ipykernel"],
        _otter,
        _one_at_a_time(["otter", "run", "--no-logo", "submission.py"], _results_json),
        20,
    ),
]
