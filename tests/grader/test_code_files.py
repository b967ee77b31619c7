import json

import pytest

from perceptutor.grader.reading.code_files import LONGEST_CODE, find_code

FUNCTIONS = ["hardlim", "sim"]
STARTER = 'def {}(W):\n    """Says: return\n\n    more.\n    """\n    raise NotImplementedError\n'


def script(*done):
    parts = [f"def {f}(W):\n    return W\n" if f in done else STARTER.format(f) for f in FUNCTIONS]
    return "import numpy as np\n\n" + "\n\n".join(parts)


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


def find(files):
    return find_code({name: text.encode() for name, text in files.items()}, FUNCTIONS)


NONE, HALF, ALL = script(), script("sim"), script(*FUNCTIONS)


@pytest.mark.parametrize(
    ("chosen", "text", "others"),
    [
        ("homework.py", HALF, {"homework.ipynb": notebook(NONE), "test_homework.py": ALL}),
        ("homework.ipynb", notebook(ALL), {"homework.py": HALF}),
        ("homework.py", ALL, {"homework.ipynb": notebook(ALL)}),
        ("mine.py", "def sim(W)\n    return (", {"homework.py": NONE}),
        ("mine.py", "sim = lambda W: W", {"homework.py": NONE}),
        ("mine.py", "def sim(W): return W", {"homework.py": NONE}),
        ("homework (10).py", ALL, {"homework.py": ALL, "homework (2).py": ALL}),
        ("hw_final.py", ALL, {"hw.py": ALL, "homework_old.py": ALL}),
        ("a/b/HOMEWORK.PY.txt", HALF, {"homework.py": NONE}),
        ("homework.py", HALF, {".ipynb_checkpoints/homework-checkpoint.py": ALL, "._a.py": ALL}),
        ("homework.py", "from parts import *", {"parts.py": ALL}),
        ("homework.py", ALL, {"plots.py": "from homework import sim"}),
    ],
)
def test_the_file_with_the_most_work_is_chosen_in_any_order(chosen, text, others):
    assert find({chosen: text} | others).filename == chosen
    assert find(others | {chosen: text}).filename == chosen


def test_the_student_is_told_of_work_that_was_passed_over():
    code = find({"homework.py": HALF, "homework.ipynb": notebook(ALL)})
    assert code.notes[0] == "Your code was read from homework.ipynb."
    assert "also work in homework.py" in code.notes[1]
    assert find({"homework.py": ALL}).notes == ()


def test_our_own_test_file_is_not_a_submission():
    assert find({"test_homework (1).py": ALL, "answers.txt": ""}) is None


def test_a_damaged_file_is_named():
    assert "homework.ipynb could not be read" in find({"homework.ipynb": "{"}).unreadable
    beside = find({"homework.ipynb": "{", "homework.py": NONE})
    assert "homework.ipynb could not be read" in beside.notes[-1]


def test_only_data_beside_the_code_goes_with_it():
    files = {"hw/homework.py": ALL, "hw/d/iris.csv": "1", "hw/answers.txt": "", "other.csv": ""}
    assert find(files).data == {"d/iris.csv": b"1"}


@pytest.mark.parametrize("piece", ["def sim(", "def sim(W):\n", " ", "\n", '"""', "# %%time\n"])
def test_long_and_odd_files_are_read_up_to_the_limit(piece):
    text = "def sim(W):\n" + piece * ((LONGEST_CODE - 20) // len(piece))
    assert find({"a.py": text, "b.ipynb": notebook(text), "homework.py": ALL})
    assert "more than 500,000 characters" in find({"a.py": text * 2}).unreadable
