"""perceptutor check, on the files that a student may have."""

import json
import shutil
from dataclasses import replace

import pytest
from course import run
from marks import drawn
from samples import (
    ABOVE,
    files_of,
    key_text,
    posed,
    solved_files,
    solved_notebook,
    unusual,
    usual,
    write,
)

from perceptutor.commands.check import check
from perceptutor.errors import BadInput
from perceptutor.problems.engine import catalogue
from perceptutor.problems.function import code_kind
from perceptutor.problems.sheet import Item, Sheet
from perceptutor.templates.handouts.outline import outline_line


@pytest.fixture
def checked(tmp_path, capsys):
    def run_check(files, name=""):
        return check(write(tmp_path, files) / name), capsys.readouterr().out

    return run_check


def page(sheet):
    return {"sheet.html": outline_line(sheet)}


def test_the_command_exits_1_until_the_work_is_done(tmp_path):
    said = run("check", status=1, cwd=write(tmp_path, files_of(usual()))).stdout
    assert "BLANK: 1.W, 1.b" in said
    assert "learnp on line 15 of homework.py is still as in the starter" in said
    said = run("check", write(tmp_path, solved_files(usual()))).stdout
    assert "learnp: passes all 5" in said


def test_it_shows_how_answers_were_read_and_not_whether_they_are_right(checked):
    right = key_text(usual()).replace("1.b = ", "1.b = 0*")
    wrong = key_text(usual()).replace("1.b = ", "1.b = 98765 + 0*")
    first = checked(page(usual()) | {"answers.txt": right}, "answers.txt")
    second = checked({"answers.txt": wrong}, "answers.txt")
    assert first == (True, second[1].replace("98765", "0"))
    assert second[0]

    ready, said = checked({"answers.txt": "1.W = (1; -1/2)\n1.n = [1, 2]\n1.bb = 1"}, "answers.txt")
    assert not ready
    assert "1.W     = [1, -0.5]" in said
    assert "DOES NOT FIT: [1, 2]" in said
    assert "should be a list of 6 numbers" in said
    assert "CANNOT BE READ: 1.bb = 1" in said and 'such as "1.b ="' in said


def test_it_asks_again_for_what_cannot_be_read_and_shows_each_reading(checked):
    text = "1.a = 1,250\n1.b = ln 2\n1.c = 1/2x"
    ready, said = checked({"answers.txt": text}, "answers.txt")
    assert not ready
    assert "CANNOT BE READ: 1,250" in said and "type it again" in " ".join(said.split())
    assert "1.b = 0.693147" in said
    assert "1.c = 1/2*x or 1/(2*x)" in said


@pytest.mark.parametrize("sheet", [usual, unusual])
def test_a_notebook_is_enough_even_without_its_metadata(checked, sheet):
    notebook = {"cells": solved_notebook(sheet())["cells"]}
    ready, said = checked(
        {"Copy of homework.ipynb": json.dumps(notebook)}, "Copy of homework.ipynb"
    )
    assert ready, said
    assert said.count("passes all") == 2


def test_a_zip_is_read_as_the_grader_reads_it(checked, tmp_path):
    (tmp_path / "work").mkdir()
    shutil.make_archive(tmp_path / "mine", "zip", write(tmp_path / "work", solved_files(usual())))
    ready, said = checked(page(usual()), "mine.zip")
    assert (ready, said.count("passes all 5")) == (True, 2)


def test_without_the_handout_it_checks_what_it_can(checked):
    ready, said = checked(solved_files(usual()))
    assert (ready, said.count(": loads")) == (True, 2)
    blank = files_of(usual())["answers.txt"].replace(b"1.W = ", b"1.W = [1, 2, 3]")
    ready, said = checked({"answers.txt": blank, "homework.py": "def hardlim(n)\n    return 1\n"})
    assert not ready
    for words in ("[1, 2, 3]", "BLANK: 1.b", "syntax error on line 1"):
        assert words in said


def test_answers_for_another_sheet_are_caught(checked):
    ready, said = checked(page(replace(usual(), code="AAAA-BB")) | solved_files(usual()))
    assert not ready
    assert "are for sheet K7QF-2M, but this handout is sheet AAAA-BB" in said
    assert checked({"sheet (1).html": outline_line(usual())})[0]


def test_code_runs_under_the_assignments_limits_and_bans(checked):
    problems = [drawn("code", function="hardlim", forbid=["statistics"]), usual().coded[1]]
    sheet = Sheet("Code", [Item(problem) for problem in problems], time_limit=0.2)
    source = """import time
def hardlim(n):
    import statistics
def learnp(*a):
    while time.process_time() < 1.5:  # within the default limit
        pass
"""
    ready, said = checked(page(sheet) | {"homework.py": source})
    assert not ready
    assert "statistics on line 3 of homework.py is not allowed" in said
    assert "its time (0.2 s) ran out" in said


def test_our_judges_are_used_and_an_instructors_are_not(checked, monkeypatch):
    problem = posed(code_kind(ABOVE))
    too_low = {"homework.py": "def above(x):\n    return x - 1\n"}
    ready, said = checked(page(Sheet("Theirs", [Item(problem)])) | too_low)
    assert ready
    assert "cannot tell whether its result is right" in said

    monkeypatch.setattr(catalogue, "built_in", lambda: (problem.kind,))
    ready, said = checked(page(Sheet("Ours", [Item(replace(problem))])))
    assert not ready
    assert "It is too low." in said
    assert checked({"homework.py": "def above(x):\n    return x + 50\n"})[0]


def test_other_scripts_in_the_folder_are_never_run(checked, monkeypatch):
    monkeypatch.setattr("perceptutor.commands.check.Sandbox", None)
    others = {
        "assignment.toml": '[[problem]]\nkind = "own"',
        "own.py": "def draw(x):\n    return 1",
    }
    with pytest.raises(BadInput, match="holds no answers or functions"):
        checked(others)
    ready, said = checked(page(usual()) | {"answers.txt": key_text(usual())})
    assert not ready
    assert "your code is missing" in said


def test_a_damaged_file_is_named(checked):
    cut = {"homework.ipynb": files_of(usual())["homework.ipynb"][:900]}
    ready, said = checked(cut, "homework.ipynb")
    assert not ready
    assert "it is damaged" in said
    ready, said = checked({"answers.txt": bytes(range(256))}, "answers.txt")
    assert not ready
    assert "answers.txt was not read. This is not a text file." in said
