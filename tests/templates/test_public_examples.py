"""test_homework.py as a student runs it, and what a handout must not give away."""

import re
import subprocess
import sys
from dataclasses import replace

from marks import drawn
from samples import files_of, marked, solved_files, unusual, usual, write

from perceptutor.problems.function import cases, floats
from perceptutor.problems.kind import Solution
from perceptutor.problems.sheet import Item
from perceptutor.templates.handouts.files import handout
from perceptutor.templates.handouts.outline import read_outline

ONLY_NUMPY = "import sys; sys.modules.update(perceptutor=None, sympy=None); import pytest; "


def run_pytest(folder, sheet, homework):
    files = {"test_homework.py": files_of(sheet)["test_homework.py"]}
    write(folder, files | ({"homework.py": homework} if homework else {}))
    command = [sys.executable, "-B", "-c", ONLY_NUMPY + "pytest.main(['-q', '-rs'])"]
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.check_output(command, cwd=folder, env=environment, text=True, timeout=60)


def test_it_accepts_what_the_grader_accepts(tmp_path):
    source = """import numpy as np
def hardlim(n):
    return np.asarray(n) >= 0
def learnp(W, b, p, t):
    e = t - hardlim(W @ p + b)
    W += np.outer(e, p) + 1e-12
    return [np.matrix(W), (b + e).reshape(-1, 1)]
"""
    assert [v.credit for v in marked(usual(), {"homework.py": source.encode()}).verdicts[3:]] == [
        1,
        1,
    ]
    assert "10 passed" in run_pytest(tmp_path, usual(), source)


def test_a_failure_shows_the_call_and_the_students_own_line(tmp_path):
    source = """import numpy as np
def hardlim(n):
    return np.asarray(n) > 0
def learnp(W, b, p, t):
    return np.linalg.inv(p)
"""
    said = run_pytest(tmp_path, usual(), source)
    assert "6 failed, 4 passed" in said
    tie = cases(usual().coded[0], "public")[-1]
    assert f"n = np.array({tie.arguments[0]}, dtype=float)\n    hardlim(n)" in said
    assert f"It should return:\n    {tie.expected}" in said
    assert "It stopped at line 5:\n    return np.linalg.inv(p)" in said
    assert "try_example" not in said


def test_a_file_that_does_not_load_is_explained(tmp_path):
    assert "There is no homework.py" in run_pytest(tmp_path, unusual(), None)
    assert "Python cannot read line 2" in run_pytest(tmp_path, unusual(), "x = 1\ndef above(x)\n")


def test_lists_and_files_arrive_and_a_result_that_cannot_be_judged_is_not_passed(tmp_path):
    source = solved_files(unusual())["homework.py"].replace("x + 1", "x - 1")
    said = run_pytest(tmp_path, unusual(), source)
    assert "1 passed, 1 skipped" in said
    assert "cannot tell" in said


def test_a_handout_does_not_depend_on_the_key_the_graded_cases_or_the_solution():
    items = []
    for problem in usual().problems:
        if function := problem.kind.function:
            other = drawn("code", 1, function=function.name)["graded"]
            assert other != problem["graded"]
            hidden = replace(function, source=function.starter)
            problem = replace(
                problem.having({"graded": other}), kind=replace(problem.kind, function=hidden)
            )
        else:
            problem, fields = replace(problem), problem.fields
            vars(problem).update(fields=fields, key=Solution({}), design=Solution({}))
        items.append(Item(problem))
    assert handout(replace(usual(), items=items)) == files_of(usual())


def test_the_examples_are_not_graded_cases_and_no_solver_is_copied():
    files = files_of(usual())
    outline = read_outline(files["sheet.html"].decode())
    for task, problem in zip(outline.tasks, usual().coded, strict=True):
        graded = [floats(case.arguments) for case in cases(problem)]
        assert [example["arguments"] in graded for example in task["examples"]] == [False] * 5
    for name in ("test_homework.py", "homework.ipynb", "sheet.html"):
        assert not re.search(r"(import|from) (perceptutor|sympy)", files[name].decode())
