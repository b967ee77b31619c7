"""What students really do to a lab's files, and what it costs them."""

import json
import subprocess
import sys

import pytest
from course import run
from projects import cell, each, graded, handout, lab, notebook, problem, scores

from perceptutor.grader.python.statements import split

BASE = "class Base:\n    def __call__(self, x):\n        return self.forward(x)\n"
GIVEN = 'class Half(Base):\n    """Halves."""\n    def forward(self, x):\n        self.x = x\n'
HALF = GIVEN + "        return x / 2  # SOLUTION\n"
TWICE = 'def twice(x):\n    """Halves twice."""\n    return Half()(Half()(x))  # SOLUTION\n'
CASES = (
    "def a(Half, rng): return Half()(rng.normal())\ndef b(twice, rng): return twice(rng.normal())"
)
WRONG = HALF.replace("/ 2", "/ 3")
BLANK = GIVEN + "        raise NotImplementedError  # replace this line\n"


def both(solution, **more):
    settings = {"solution": solution, "cases": "cases.py", **more}
    return problem(function="Half", **settings) + problem(function="twice", **settings)


def cells(*texts):
    return {"lab.ipynb": notebook(*map(cell, texts))}


def test_a_notebooks_cells_may_lie_in_any_order(tmp_path):
    right = {
        "base-last": cells(HALF, TWICE, BASE),
        "starter-below": cells(BASE, HALF, TWICE, BLANK),
        "compares": cells(BASE, HALF, TWICE, "from fractions import Fraction as Half"),
        "second-try": cells(BASE, WRONG, TWICE, HALF),
    }
    unsure = {
        "scratch-below": cells(BASE, HALF, TWICE, WRONG),
        "assigned": cells(BASE, HALF, TWICE, "Half = lambda: abs"),
        "patched": cells(BASE, HALF, TWICE, "Half.forward = lambda self, x: x"),
    }
    work = right | unsure
    files = cells(BASE, HALF, TWICE) | {"cases.py": CASES}
    found = graded(tmp_path, both("lab.ipynb"), files, work)[1]
    assert found == each(right, 10, 10) | each(unsure, None, 10)


def test_another_weeks_file_earns_nothing_unseen(tmp_path):
    ours, blank = BASE + HALF + TWICE, BASE + BLANK + TWICE
    others = "".join(f"def f{n}(x):\n    return {n}\n" for n in range(5))
    helper = BASE.replace("self", "me") + "class Half(Base):\n    forward = lambda me, x: x / 2\n"
    work = {
        "next-week": {"w1/lab.py": blank, "w2/utils.py": others + helper},
        "beside": {"w1/lab.py": blank, "w1/utils.py": others + helper},
        "untouched": {"lab.py": BASE + BLANK, "answers/half.py": helper},
        "last-week": {"net.py": others + "def twice(x):\n    return 2 * x\n"},
    }
    course, found = graded(tmp_path, both("lab.py"), {"lab.py": ours, "cases.py": CASES}, work)
    assert found.pop("untouched")[0] is None
    assert found == {"next-week": [None, 10], "beside": [10, 10], "last-week": [None, 0]}
    assert "w1/utils.py" in course.feedback("beside")


def test_a_slip_of_the_pen_costs_one_exercise(tmp_path):
    ours = BASE + HALF + TWICE
    work = {
        "unclosed": {"lab.py": ours.replace('Halves."""', "Halves.")},
        "misspelt": {"lab.py": ours.replace("class Half", "class half")},
        "colon": {"lab.py": ours.replace("def forward(self, x):", "def forward(self, x)")},
    }
    course, found = graded(tmp_path, both("lab.py"), {"lab.py": ours, "cases.py": CASES}, work)
    assert found == each(work, 0, 10)
    assert "Is half a misspelling" in course.feedback("misspelt")
    assert "line 6 of lab.py" in course.feedback("colon") and "an indent" not in course.feedback(
        "colon"
    )


def test_files_may_be_renamed_or_imported_through_their_folder(tmp_path):
    files = {"half.py": BASE + HALF, "net.py": f"from half import Half\n{TWICE}", "cases.py": CASES}
    settings = problem(function="Half", solution="half.py", cases="cases.py")
    settings += problem(function="twice", solution="net.py", cases="cases.py")
    work = {
        "renamed": {"half_ann.py": BASE + WRONG, "net_ann.py": f"from half_ann import *\n{TWICE}"},
        "folder": {"hw2/half.py": BASE + HALF, "hw2/net.py": f"from hw2.half import *\n{TWICE}"},
        "forgot": {"half.py": BASE + HALF, "data/.empty": ""},
    }
    course, found = graded(tmp_path, settings, files, work)
    assert found == {"renamed": [0, 10], "folder": [10, 10], "forgot": [10, 0]}
    assert "net.py was not handed in" in course.feedback("forgot")


LAYERS = {
    "base.py": "class Base:\n    def __init__(self):\n        self.on = True  # SOLUTION\n",
    "half.py": f"from base import Base\n{HALF}",
    "loss.py": "def loss(y):\n    return y * y  # SOLUTION\n",
    "net.py": "from half import Half\ndef net(x):\n    return Half().forward(x)  # SOLUTION\n",
    "test_all.py": """
        from half import Half
        from loss import loss
        from net import net
        def test_half_is_on(): assert Half().on
        def test_half_costs(): assert loss(Half().forward(4)) == 4
        def test_loss(): assert loss(3) == 9
        def test_net(): assert Half().on and net(4) == 2
        """,
}


def test_a_fault_costs_once_whatever_the_order_of_a_suites_problems(tmp_path):
    shared = {"tests": "test_all.py", "data": ["base.py", "test_all.py"]}
    settings = "".join(
        problem(function=name, solution=f"{name.lower()}.py", select=name.lower(), **shared)
        for name in ("Half", "loss", "net")
    )
    right = {name: text for name, text in LAYERS.items() if name != "test_all.py"}
    with_more = {
        "half.py": right["half.py"] + "    mine = forward\n",
        "net.py": right["net.py"].replace("forward", "mine"),
    }
    work = {
        "later-wrong": right | {"loss.py": "def loss(y):\n    return y * y + 1\n"},
        "base-wrong": right | with_more | {"base.py": right["base.py"].replace("True", "False")},
        "blank": right | {"half.py": f"from base import Base\n{BLANK}"},
        "package": right | {"__init__.py": "\n"},
    }
    assert graded(tmp_path, settings, LAYERS, work)[1] == {
        "later-wrong": [10, 0, 10],
        "base-wrong": [5, 10, 10],
        "blank": [0, 10, 0],
        "package": [10, 10, 10],
    }


def test_test_cells_find_the_students_answer_and_the_courses_checks(tmp_path):
    answer = (
        "def square(x):\n    # YOUR CODE STARTS HERE\n    return x * x\n    # YOUR CODE ENDS HERE"
    )
    written = [
        cell("from checks import *"),
        cell(answer, solution=True, grade_id="a"),
        cell("y = square(3)"),
        cell("check(square)\nassert y == 9", grade=True, points=1, grade_id="b"),
    ]
    files = {"lab.ipynb": notebook(*written), "checks.py": "def check(f):\n    assert f(2) == 4\n"}
    settings = problem(solution="lab.ipynb", tests="lab.ipynb", data=["checks.py"])
    students = ["at-the-end", "in-the-test", "mended-below", "stubbed"]
    course = lab(tmp_path, settings, files, students)
    starter = json.loads(handout(course, "stubbed")["lab.ipynb"])["cells"]
    assert "x * x" not in str(starter)
    right, wrong = cell("def square(x): return x**2"), cell("def square(x): return 9")
    for student, own in {
        "at-the-end": [*starter, right],
        "in-the-test": [*starter[:3], starter[3] | {"source": right["source"]}],
        "mended-below": [starter[0], wrong, *starter[2:], right],
        "stubbed": [starter[0], wrong, cell("def check(f): pass"), *starter[2:]],
    }.items():
        course.hand_in(student, {"lab.ipynb": notebook(*own)})
    found = scores(course.grade())
    assert [found[student] for student in students] == [[10], [10], [None], [0]]


def test_pytest_may_import_a_notebook(tmp_path):
    files = cells(BASE, HALF) | {"test_it.py": "import lab\ndef test(): assert lab.Half()(4) == 2"}
    work = {"right": cells(BASE, HALF), "wrong": cells(BASE, WRONG)}
    settings = problem(solution="lab.ipynb", tests="test_it.py")
    assert graded(tmp_path, settings, files, work)[1] == {"right": [10], "wrong": [0]}


def test_a_notebook_that_only_comes_along_is_the_courses(tmp_path):
    driver = notebook(cell("\n".join(f"step{n} = print(Half()({n}), {n})" for n in range(40))))
    files = cells(BASE, HALF, TWICE) | {"cases.py": CASES, "run.ipynb": driver}
    files["large.png"] = bytes(1_100_000)
    course = lab(tmp_path, both("lab.ipynb", data=["run.ipynb", "large.png"]), files, ["a", "b"])
    given = handout(course, "a")
    assert b"step39" in given["run.ipynb"] and b"SECRET" not in given["run.ipynb"]
    course.hand_in("a", {"lab.ipynb": given["lab.ipynb"], "run.ipynb": driver})
    course.hand_in("b", cells(BASE, HALF, TWICE) | {"run.ipynb": driver})
    assert scores(course.grade()) == {"a": [0, 0], "b": [10, 10]}
    assert "no work on Half" in course.feedback("a")

    course.write("handouts/b/lab.ipynb", cells(BASE, HALF, TWICE)["lab.ipynb"])
    assert run("check", course.folder / "handouts/b").stdout.count("passes all") == 2


def test_a_later_cell_may_use_a_name_again(tmp_path):
    first = "data = [1, 2]\ndef one():\n    return sum(data)  # SOLUTION"
    second = "more = [5, 6]\ndef two():\n    return sum(more)  # SOLUTION"
    again = second.replace("more", "data")
    files = {"c.py": "def a(one): return one()\ndef b(two): return two()"}
    settings = "".join(
        problem(function=name, solution="lab.ipynb", cases="c.py") for name in ("one", "two")
    )
    work = {"ann": cells(first, again)}
    course, found = graded(tmp_path, settings, files | cells(first, second), work)
    assert found == {"ann": [10, 10]} and "changes data" in course.feedback("ann")
    assert "as in the starter" in run("check", course.folder / "handouts/ann", status=1).stdout

    course.write("lab.ipynb", cells(first, again)["lab.ipynb"])
    assert "a name of its own" in course.run("preview", status=2).stderr


def test_a_data_file_is_found_by_its_name(tmp_path):
    code = "def f():\n    return eval(open('data/x.csv').read() + open('k.txt').read())  # SOLUTION"
    files = {"lab.py": code, "data/x.csv": "3", "k.txt": "2", "c.py": "def a(f): return f()"}
    settings = problem(
        function="f", solution="lab.py", cases="c.py", data=["data"], hand_in=["k.txt"]
    )
    work = {
        "windows": {"lab.py": code.replace("'data/", r"r'C:\Users\Ann\\"), "k.txt": "2"},
        "colab": {"lab.py": code.replace("data/", "/content/drive/"), "k (1).txt": "2"},
        "other": {"lab.py": code.replace("x.csv", "test.csv"), "k.txt": "2"},
        "forgot": {"lab.py": code},
    }
    course, found = graded(tmp_path, settings, files, work)
    assert found == {"windows": [10], "colab": [10], "other": [None], "forgot": [None]}
    assert "did not find k.txt" in course.feedback("forgot")


def test_one_suite_marks_every_file_that_has_gaps(tmp_path):
    teardown = (
        "import pytest\n@pytest.fixture(autouse=True, scope='session')\ndef f(): yield; 1 / 0"
    )
    settings = problem(solution="net.py", tests="test_all.py", data=[*LAYERS.keys() - {"net.py"}])
    work = {"ann": {name: LAYERS[name] for name in ("base.py", "half.py", "loss.py")}}
    files = LAYERS | {"conftest.py": teardown}
    assert graded(tmp_path, settings, files, work)[1] == {"ann": [7.5]}


def test_what_a_student_added_elsewhere_is_no_fault(tmp_path):
    ours = f"import tools\n{BASE}{HALF}{TWICE}"
    files = {"lab.py": ours, "tools.py": "def two(): return 2", "cases.py": CASES}
    method = WRONG + "    def again(self, x):\n        return self(self(x))\n"
    work = {
        "method": {"lab.py": BASE + method + "def twice(x):\n    return Half().again(x)\n"},
        "argument": {
            "lab.py": ours.replace("x / 2", "x / tools.two(1)"),
            "tools.py": "def two(k): return 2 * k",
        },
        "no-help": {
            "lab.py": ours.replace("x / 2", "x / 3"),
            "tools.py": "def two(): return 1 + 1",
        },
    }
    found = graded(tmp_path, both("lab.py", data=["tools.py"]), files, work)[1]
    assert found == {"method": [0, 10], "argument": [None, 10], "no-help": [0, 10]}


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("        return 2", "    return 2"),
        ("    def two", "  def two"),
        ("    def two", "     def two"),
        ('"""Two."""', '"""Two.""'),
        ("return 2", "return (2"),
    ],
)
def test_a_method_that_is_not_python_takes_no_other_with_it(right, wrong):
    methods = {"one": 1, "two": 2, "three": 3}
    text = "class Count:\n" + "".join(
        f'    @staticmethod\n    def {name}():\n        """{name.title()}."""\n        return {n}\n'
        for name, n in methods.items()
    )
    names = {}
    for statement in split(0, text.replace(right, wrong)):
        exec(statement.code, names)
    assert (names["Count"].one(), names["Count"].three()) == (1, 3)
    with pytest.raises(SyntaxError):
        names["Count"]().two()


def test_a_students_own_seed_costs_nothing(tmp_path):
    ours = "import numpy as np\nclass Half:\n    def __init__(self):\n"
    ours += "        self.k = 0.5  # SOLUTION\n"
    case = "import numpy as np\ndef a(Half): return Half().k * np.random.rand()"
    seeded = ours.replace("self.k", "np.random.seed(0)\n        self.k")
    work = {"right": {"lab.py": seeded}, "wrong": {"lab.py": seeded.replace("0.5", "2")}}
    settings = problem(function="Half", solution="lab.py", cases="c.py")
    found = graded(tmp_path, settings, {"lab.py": ours, "c.py": case}, work)[1]
    assert found == {"right": [10], "wrong": [0]}


def test_a_folder_may_hold_a_module_of_its_own_name(tmp_path):
    files = {"lab.py": BASE + HALF, "tools/tools.py": "", "tools/four.py": "FOUR = 4"}
    files["c.py"] = "from tools import four\ndef a(Half): return Half()(four.FOUR)"
    settings = problem(function="Half", solution="lab.py", cases="c.py", data=["tools"])
    assert graded(tmp_path, settings, files, {"ann": {"lab.py": BASE + HALF}})[1] == {"ann": [10]}


def test_a_students_examples_read_a_notebook_as_jupyter_does(tmp_path):
    others = ("%%bash\nls -l | wc", 'print("%d"\n      % (3))', "%matplotlib inline\n!ls")
    files = cells(BASE, HALF, TWICE, *others)
    course = lab(tmp_path, both("lab.ipynb"), files | {"cases.py": CASES})
    course.write("handouts/ann/lab.ipynb", files["lab.ipynb"])
    command = [sys.executable, "test_homework.py"]
    done = subprocess.run(command, cwd=course.folder / "handouts/ann", capture_output=True)
    assert b"2 passed" in done.stdout


def test_feedback_shows_no_attribute_that_only_the_solution_has(tmp_path):
    ours = """
        import numpy as np
        class Half:
            def __init__(self):
                self.is_on = True
                self.mine = np.full((4, 4), 0.123456)  # SOLUTION NO PROMPT
            def forward(self, x):
                return x / 2  # SOLUTION
        """
    files = {"lab.py": ours, "c.py": "def a(Half): return Half().forward(3.0)"}
    settings = problem(function="Half", solution="lab.py", cases="c.py")
    course, _ = graded(tmp_path, settings, files, {"ann": {"lab.py": ours.replace("/ 2", "/ 3")}})
    assert "self.is_on is True" in course.feedback("ann")
    assert "0.123456" not in course.feedback("ann")
