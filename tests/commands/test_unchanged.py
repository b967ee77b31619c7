"""A run with nothing to do is cut short, and no change is ever taken for none."""

import os
import subprocess
import sys

import pytest
from course import DESIGN, Course, answers_text

from perceptutor.grading import whole_class

SETTINGS = DESIGN + '[[problem]]\nkind = "question"\nfile = "own/q.toml"\n'
QUESTION = 'text = "Add."\n[[part]]\nname = "s"\nanswer = "1 + {}"\n'


@pytest.fixture
def course(tmp_path):
    course = Course.create(tmp_path, SETTINGS, generate=False)
    (course.folder / "own").mkdir()
    course.write("own/q.toml", QUESTION.format(1))
    course.run("generate")
    course.hand_in("ann", {"answers.txt": answers_text(course.sheets()["ann"])})
    assert course.grade()["ann"]["score"] == 20
    return course


def test_an_unchanged_regrade_says_the_same_without_sympy(course):
    program = (
        "import atexit, sys; from perceptutor.cli import main; "
        "atexit.register(lambda: print('sympy' in sys.modules)); main()"
    )
    words = [sys.executable, "-c", program, "grade", course.folder, course.submissions]
    *said, loaded = subprocess.check_output(words, text=True).splitlines()
    assert loaded == "False"
    (course.folder / ".graded").write_text("cut short")
    assert course.run("grade", course.submissions).stdout.splitlines() == said


def test_every_change_is_seen(course):
    course.write("overrides.csv", "id,problem,score\nann,1,4\n")
    assert course.grade()["ann"]["score"] == 14

    before = (course.folder / "overrides.csv").stat()
    course.write("overrides.csv", "id,problem,score\nann,1,5\n")
    os.utime(course.folder / "overrides.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert course.grade()["ann"]["score"] == 15

    (course.folder / "overrides.csv").unlink()
    assert course.grade()["ann"]["score"] == 20

    course.write("own/q.toml", QUESTION.format(2))
    assert course.grade()["ann"]["score"] == 10

    course.hand_in("bob", {"answers.txt": answers_text(course.sheets()["bob"])})
    assert course.grade()["bob"]["score"] == 20

    for name in "feedback/ann.html", "grades.csv":
        (course.folder / name).unlink()
        course.grade()
        assert (course.folder / name).exists()

    course.run("generate", "--redraw", "bob")
    assert course.grade()["bob"]["status"] == "held"


def test_an_edit_during_a_run_is_seen_by_the_next(course, monkeypatch):
    reports = whole_class.reports

    def meanwhile(*given):
        course.write("overrides.csv", "id,problem,score\nann,1,0\n")
        return reports(*given)

    with monkeypatch.context() as patch:
        patch.setattr(whole_class, "reports", meanwhile)
        (course.folder / "grades.csv").unlink()
        assert course.grade()["ann"]["score"] == 20
    assert course.grade()["ann"]["score"] == 10


def test_a_run_before_the_deadline_is_never_taken_as_final(course):
    course.write("assignment.toml", "deadline = 2099-01-01 10:00:00Z\n" + SETTINGS)
    course.grade()
    assert not (course.folder / ".graded").exists()
