"""A student's files, however they are laid out, in the course's project."""

import shutil
import subprocess
import sys

import pytest
from course import run
from projects import cell, each, graded, handout, lab, notebook, problem, scores
from sweeps import long_case

from perceptutor.course.authoring.settings import read_settings
from perceptutor.problems.lab import lab_of

LAYERS = """
from .base import Module

class Linear(Module):
    def __init__(self, w):
        self.w = w

    def forward(self, x):
        return x @ self.w  # SOLUTION

class Sequential(Module):
    def __init__(
        self, layers
    ):
        self.layers = layers

    def forward(self, x):
        # BEGIN SOLUTION
        for layer in self.layers:
            assert isinstance(layer, Module)
            x = layer(x)
        return x
        # END SOLUTION
"""
FILES = {
    "mlp/__init__.py": "from .layers import Linear, Sequential\n",
    "mlp/base.py": "class Module:\n    def __call__(self, x):\n        return self.forward(x)\n",
    "mlp/layers.py": LAYERS,
    "cases.py": """
        def one(Linear, rng):
            return Linear(rng.normal(size=(3, 2)))(rng.normal(size=3))
        def two(Sequential, Linear, rng):
            return Sequential([Linear(rng.normal(size=(3, 3))) for _ in "ab"])(rng.normal(size=3))
        """,
}
BOTH = "".join(
    problem(function=name, solution="mlp/layers.py", cases="cases.py", data=["mlp"])
    for name in ("Linear", "Sequential")
)
UNWRITTEN = "raise NotImplementedError"
NO_LINEAR = LAYERS.replace("return x @ self.w", UNWRITTEN)
BAD_LINEAR = LAYERS.replace("x @ self.w", "-x @ self.w + 1")
LINEAR, _, SEQUENTIAL = LAYERS.partition("class Sequential")
HELPED = LAYERS.replace("x @ self.w", "times(x, self.w)") + "from .mine import times\n"
TIMES = "def times(x, w):\n    return x @ w\n"


@pytest.mark.parametrize("runner", ["native", long_case("wasm")])
def test_work_is_found_wherever_it_lies(tmp_path, runner):
    right = {
        "in-place": {"mlp/layers.py": LAYERS},
        "flat": {"layers.py": LAYERS},
        "zipped": {"hw 3/mlp/layers.py": LAYERS, "hw 3/mlp/base.py": "class Module: 1 / 0"},
        "renamed": {"Copy of LAYERS (2).py": LAYERS, "mlp/layers.py": NO_LINEAR},
        "any-name": {"mine.py": LAYERS, "util.py": TIMES},
        "notebook": {"a.ipynb": notebook(cell(LAYERS.replace(".base", "mlp.base")))},
        "own-module": {"mlp/layers.py": HELPED, "mlp/mine.py": TIMES},
        "own-flat-module": {"layers.py": HELPED, "mine.py": TIMES},
        "split": {"mlp/layers.py": NO_LINEAR, "mlp/linear.py": LINEAR},
        "backup": {"mlp/layers.py": LAYERS, "old/mlp/layers.py": BAD_LINEAR},
        "bad-method": {"layers.py": LAYERS + "\n    def size(self):\n        return (1))\n"},
        "own-file": {
            "mlp/layers.py": LAYERS.replace("self.w  #", "self.w * int(open('k.model').read())  #"),
            "k.model": "1",
        },
    }
    faulty = {
        "wrong": {"layers.py": BAD_LINEAR},
        "syntax": {"layers.py": LAYERS.replace("x @ self.w", "x @@ self.w")},
        "endless": {"layers.py": LAYERS.replace("return x @ self.w", "raise MemoryError")},
        "unattempted": {"layers.py": NO_LINEAR, "README.md": "Hello", "plot.png": "?"},
        "added": {
            "layers.py": HELPED.replace(".mine", ".base"),
            "mlp/base.py": FILES["mlp/base.py"] + TIMES,
        },
        "two-versions": {"hw0/layers.py": BAD_LINEAR, "hw1/layers.py": LAYERS},
    }
    course, found = graded(tmp_path, BOTH, FILES, right | faulty, "--runner", runner)
    if runner == "wasm":  # where running out of memory is held
        del found["endless"], faulty["endless"]
    due = each(right, 10, 10) | each(faulty, 0, 10)
    assert found == due | {"unattempted": [0, 0], "two-versions": [None, 10], "added": [None, 10]}
    assert "marked with a right Linear" in course.feedback("wrong")
    assert "own mlp/base.py was used" in course.feedback("zipped")
    assert "no work on Linear" in course.feedback("unattempted")


@pytest.mark.parametrize("form", ["tar", "gztar"])
def test_work_may_come_in_a_tar_file(tmp_path, form):
    course = lab(tmp_path, BOTH, FILES)
    (course.submissions / "ann").mkdir(parents=True)
    shutil.make_archive(course.submissions / "ann/handin", form, course.folder, "mlp")
    assert scores(course.grade()) == {"ann": [10, 10]}


def test_a_student_can_try_the_examples_in_a_package(tmp_path):
    course = lab(tmp_path, BOTH, FILES)
    folder = course.folder / "handouts/ann"
    assert "FAILS" in run("check", folder, status=1).stdout
    (folder / "mlp/layers.py").write_text(LAYERS)
    assert run("check", folder).stdout.count("passes all 1") == 2
    command = [sys.executable, "-m", "pytest", "-q", "test_homework.py"]
    assert b"2 passed" in subprocess.run(command, cwd=folder, capture_output=True).stdout


def test_the_second_run_waits_for_the_deadline_and_tells_only_its_score(tmp_path):
    prying = BAD_LINEAR.replace("x = layer(x)", "raise ValueError(layer.forward.__code__)")
    work = {"ann": {"layers.py": BAD_LINEAR}, "bob": {"layers.py": prying}}
    course, found = graded(tmp_path, f"deadline = 2999-01-01 12:00:00Z\n{BOTH}", FILES, work)
    assert found == {"ann": [0, 0], "bob": [0, 0]}
    assert "After the deadline this is tried again" in course.feedback("ann")
    assert "np.array" not in course.feedback("ann")
    course.edit("2999", "2001")
    course.write("overrides.csv", "id,days_late\nann,0\nbob,0\n")
    course.run("grade")
    assert scores(course.results()) == {"ann": [0, 10], "bob": [0, 0]}
    assert "&lt;student" in course.feedback("bob") and "swapped" not in course.feedback("bob")


def test_two_exercises_never_earn_their_marks_by_each_other(tmp_path):
    files = {
        "lab.py": "def f(x):\n    return 2 * x\ndef g(x):\n    return 4 * x\n",
        "cases.py": "def a(f, rng): return f(rng.normal())\ndef b(g, rng): return g(rng.normal())",
    }
    settings = "".join(problem(function=f, solution="lab.py", cases="cases.py") for f in "fg")
    work = {"ann": {"homework.py": "def f(x): return g(x) / 2\ndef g(x): return 2 * f(x)\n"}}
    assert graded(tmp_path, settings, files, work)[1] == {"ann": [0, 0]}


def test_exercises_that_use_each_other_are_lent_without_the_one_being_marked(tmp_path):
    code = """
        def up(x, back=False):
            return down(x) if back else x + 1  # SOLUTION
        def down(x, back=False):
            return up(x) if back else x - 1  # SOLUTION
        """
    cases = "".join(
        f"def {f}_{b}({f}): return {f}(2.5, {b})\n" for f in ("up", "down") for b in "01"
    )
    settings = "".join(problem(function=f, solution="lab.py", cases="c.py") for f in ("up", "down"))
    work = {"ann": {"lab.py": code.replace("x - 1", "x - 2")}}
    course, found = graded(tmp_path, settings, {"lab.py": code, "c.py": cases}, work)
    assert found == {"ann": [10, 5]}
    down = lab_of(read_settings(course.folder).entries[1].slot.problem)
    assert "x - 1" in down.to_lend and "x + 1" not in down.to_lend


def test_a_notebook_may_import_files_that_have_its_exercises_too(tmp_path):
    loss = "def loss(x):\n    return x * x / 2  # SOLUTION\n"
    descend = "def descend(x):\n    return x * x - x  # SOLUTION\n"
    files = {
        "lab.ipynb": notebook(cell(loss), cell("import descend"), cell(descend)),
        "costs.py": loss,
        "descend.py": descend,
        "cases.py": "def a(loss, rng): return loss(rng.random())\n"
        "def b(descend, rng): return descend(rng.random())",
    }
    data = {"cases": "cases.py", "data": ["costs.py", "descend.py"]}
    settings = "".join(
        problem(function=f, solution="lab.ipynb", **data) for f in ("loss", "descend")
    )
    calling = cell("def descend(x): return 2 * loss(x) - x")
    work = {
        "slip": {"lab.ipynb": notebook(cell("def loss(x): return x * x"), calling)},
        "importing": {"lab.ipynb": notebook(cell(loss), cell("from costs import *"), calling)},
    }
    assert graded(tmp_path, settings, files, work)[1] == {"slip": [0, 10], "importing": [10, 10]}


def test_two_files_may_each_have_a_main(tmp_path):
    def main(n, title=None):
        return f"TITLE = {title or n}\ndef main(x):\n    return {n} * x  # SOLUTION\n"

    cases = "def one(main, rng):\n    return main(rng.normal())\n"
    files = {"double.py": main(2), "triple.py": main(3), "cases.py": cases}
    settings = "".join(problem(function="main", solution=f, cases="cases.py") for f in [*files][:2])
    work = {
        "both": {"double.py": main(2), "triple-1.py": main(3)},
        "one": {
            "triple.py": main(2, title=3),
            "double.py": "TITLE = 2",
            "plot.py": "def main(): 1",
        },
        "renamed": {"task.py": main(2), "final.py": main(3)},
    }
    found = graded(tmp_path, settings, files, work)[1]
    assert found == {"both": [10, 10], "one": [0, 0], "renamed": [10, 10]}


def test_each_student_is_marked_on_their_own_saved_model(tmp_path):
    code = """
        import pickle
        class Scale:
            pass  # SOLUTION
        def f(x):
            return pickle.load(open("out/net.model", "rb")).k * x  # SOLUTION
        """
    saved = "c__main__\nScale\n)R(dS'k'\nI{}\nsb.".format  # as the script itself would save it
    files = {"lab.py": code, "out/net.model": saved(2), "c.py": "def a(f): return f(3.0)"}
    settings = problem(
        function="f", solution="lab.py", cases="c.py", data=["out"], hand_in=["out/net.model"]
    )
    work = {name: {"lab.py": code, "out/net.model": saved(k)} for name, k in [("ann", 2), ("b", 3)]}
    course, found = graded(tmp_path, settings, files, work | {"forgot": {"lab.py": code}})
    assert found == {"ann": [10], "b": [0], "forgot": [None]}
    assert "out/net.model" not in handout(course)
    assert b"out/net.model" in handout(course)["sheet.html"]


def test_a_notebook_is_graded_without_its_demonstrations(tmp_path):
    def written(body):
        return notebook(
            cell("%matplotlib inline\nimport numpy as np\nimport matplotlib.pyplot as plt"),
            cell("def unused(x):\n    return x  # SOLUTION"),
            cell(f"RATE = 0.5\ndef step(w):\n    {body}"),
            cell("TABLE = {'step': step, 'unused': unused}\nwhile True: plt.plot(step(1))"),
        )

    files = {
        "Lab 1.ipynb": written("return RATE * w  # SOLUTION"),
        "cases.py": "def one(step, rng):\n    return step(rng.normal())\n",
    }
    settings = problem(function="step", solution="Lab 1.ipynb", cases="cases.py")
    course = lab(tmp_path, settings, files)
    starter = handout(course)["Lab 1.ipynb"]
    course.hand_in("ann", {"Lab 1.ipynb": starter, "Copy of Lab 1.ipynb": written("return w / 2")})
    assert scores(course.grade()) == {"ann": [10]}


def test_an_edit_to_the_lab_is_tried_before_it_marks_anyone(tmp_path):
    solution = """
        def f(x): return 2 * x
        def judge_one(y): return y == int(open(f"due{1}.txt").read())
        """
    files = {"lab.py": solution, "cases.py": "def one(f): return f(2)", "due1.txt": "4"}
    settings = problem(function="f", solution="lab.py", cases="cases.py")
    course, found = graded(tmp_path, settings, files, {"ann": {"homework.py": "f = lambda x: 4"}})
    assert found == {"ann": [10]}
    course.write("due1.txt", "5")
    assert "fails its own cases" in course.run("grade").stdout
    assert course.results()["ann"]["status"] == "held"
    course.write("due1.txt", "4")
    course.run("grade")
    assert scores(course.results()) == {"ann": [10]}


def test_what_we_lack_is_held_until_it_is_there(tmp_path):
    right = "def f(x):\n    return 2 * x\n"
    files = {"lab.py": right, "cases.py": "def one(f, rng): return f(rng.normal())", "two.txt": "2"}
    files |= {"shared.py": "TWO = 2", "train.csv": "1"}
    settings = problem(function="f", solution="lab.py", cases="cases.py", data=["train.csv"])
    held = {
        "module": "from shared import TWO\ndef f(x): return TWO * x",
        "star": "from shared import *\ndef f(x): return TWO * x",
        "file": "two = int(open('two.txt').read())\ndef f(x): return two * x",
    }
    others = {
        "unused": f"import absent\nopen('two.txt')\n{right}",
        "misspelt": "import nunpy\ndef f(x): return nunpy.abs(x)",
        "misspelt-file": "def f(x): return open('trian.csv')",
    }
    work = {student: {"homework.py": text} for student, text in (held | others).items()}
    course, found = graded(tmp_path, settings, files, work)
    assert found == each(held, None) | each(others, 0) | {"unused": [10]}
    course.edit('"train.csv"', '"train.csv", "two.txt", "shared.py"')
    course.run("grade")
    assert [scores(course.results())[student] for student in held] == [[10]] * 3


def test_forbid_binds_only_the_students_own_lines(tmp_path):
    solution = """
        import numpy as np
        from helpers import size

        def f(A):
            given = np.linalg.norm(A)
            return np.polyfit([0, 1], [0, 1], 1)[0] * size(A) / given / A  # SOLUTION
        """
    files = {
        "lab.py": solution,
        "helpers.py": "import numpy as np\ndef size(A): return np.linalg.norm(A)",
        "cases.py": "from numpy.linalg import inv\ndef a(f, rng): return f(inv([[rng.random()]]))",
    }
    forbid = ["numpy.linalg", "numpy.reciprocal"]
    settings = problem(
        function="f", solution="lab.py", cases="cases.py", data=["helpers.py"], forbid=forbid
    )
    barred = {
        "attribute": "import numpy as np\ndef f(A): return np.linalg.inv(A)",
        "import": "from numpy.linalg import inv\ndef f(A): return inv(A)",
        "from": "from numpy import linalg as la\ndef f(A): return la.inv(A)",
        "modules": "import sys\ndef f(A): return sys.modules['numpy.' + 'linalg'].inv(A)",
        "function": "import numpy\ndef f(A): return numpy.reciprocal(A)",
    }
    free = {"given": solution, "star": "from numpy import *\ndef f(A): return array(1 / A)"}
    work = {student: {"lab.py": text} for student, text in (barred | free).items()}
    course, found = graded(tmp_path, settings, files, work)
    assert found == each(barred, 0) | each(free, 10)
    assert all("is not allowed in this problem" in course.feedback(one) for one in barred)


def test_a_folder_of_many_files_is_read_but_not_handed_out(tmp_path):
    code = "import os\ndef f(n):\n    return n * len(os.listdir('images'))  # SOLUTION\n"
    files = {f"images/{n}.txt": "1" for n in range(250)}
    files |= {"lab.py": code, "cases.py": "def one(f, rng): return f(rng.normal())"}
    settings = problem(function="f", solution="lab.py", cases="cases.py", data=["images"])
    work = {"ann": {"lab.py": code}, "bob": {"lab.py": "def f(n): return 250 * n"}}
    course, found = graded(tmp_path, settings, files, work)
    assert found == {"ann": [10], "bob": [10]}
    assert not any(name.startswith("images") for name in handout(course))
    assert b"images/" in handout(course)["sheet.html"]
