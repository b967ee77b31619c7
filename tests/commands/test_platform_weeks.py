"""An instructor's week on each platform, through the real commands.

Mara is right, Åse does one problem of two, Ming hands in a photo and Tom nothing. The files for
upload are then read by each platform's import rules.
"""

import re

import pytest
from course import DESIGN, TRACE, Course, answers_text
from gradebooks import ROSTERS, download, ids, save, table, unzipped

SETTINGS = f'title = "Homework 2"\n{TRACE}points = 6\n{DESIGN}points = 4\n'


def graded(tmp_path, platform):
    course = Course.create(tmp_path, SETTINGS, students=(), generate=False)
    save(
        course.folder / ("roster.xls" if platform == "blackboard" else "roster.csv"),
        ROSTERS[platform],
    )
    course.run("generate")
    sheets = course.sheets()
    mara, ase = (answers_text(sheets[one]) for one in ids(platform)[:2])
    work = [
        {"answers.txt": mara.encode()},
        {"answers-1.txt": re.sub(r"(?m)^2\..*", "", ase).encode("utf-16")},
        {"IMG_0001.jpg": b"\xff\xd8\xff"},
    ]
    course.run("grade", save(tmp_path / "submissions.zip", download(platform, work)))
    assert [(one["status"], one["score"]) for one in course.results().values()] == [
        ("graded", 10),
        ("graded", 6),
        ("held", None),
        ("missing", 0),
    ]
    return course


@pytest.fixture
def exported(tmp_path):
    def export(platform):
        course = graded(tmp_path, platform)
        said = course.run("export", platform).stdout
        assert re.search(f"held.*{ids(platform)[2]}.*\n.*nothing.*{ids(platform)[3]}", said)
        return {
            path.name: path.read_bytes() for path in (course.folder / "export" / platform).iterdir()
        }

    return export


def about(feedback):
    """The students whom a piece of feedback names."""
    text = feedback if isinstance(feedback, str) else feedback.decode()
    return [name for name in ("Quill", "Østerbø", "李", "Reed") if name in text]


def test_canvas(exported):
    files = exported("canvas")
    assert table(files["grades.csv"]) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework 2 (8812)"],
        ["Quill, Mara", "4107", "00091", "mquill", "Sec A", "20"],
        ["Østerbø, Åse", "4110", "00092", "a_oster", "Sec A", "12"],
    ]
    attached = {}
    for name, content in unzipped(files["feedback.zip"]).items():
        user, attachment = [piece for piece in name.split("_") if piece.isdigit()][:2]
        attached[user, attachment] = about(content)
        assert name.endswith(".txt") and b"</" not in content
    assert attached == {("4107", "9900"): ["Quill"], ("4110", "9910"): ["Østerbø"]}


def test_moodle(exported):
    files = exported("moodle")
    header, *rows = table(files["grades.csv"])
    read = [header.index(name) for name in ("Identifier", "Grade")]
    assert [[row[at] for at in read] for row in rows] == [
        ["Participant 5521", "20"],
        ["Participant 5522", "12"],
    ]
    assert "Feedback comments" not in header  # so Mara's comment stays
    feedback = unzipped(files["feedback.zip"])
    assert {tuple(name.split("_", 4)[1:]): about(page) for name, page in feedback.items()} == {
        ("5521", "assignsubmission", "file", "/feedback.html"): ["Quill"],
        ("5522", "assignsubmission", "file", "/feedback.html"): ["Østerbø"],
    }


def test_blackboard(exported):
    content = exported("blackboard")["grades.xls"]
    assert content.startswith(b"\xff\xfe")
    assert len(content.decode("utf-16").splitlines()) == 3  # one record to a line
    header, *rows = table(content, "utf-16", "\t")
    assert header[2:] == [
        *("Username", "Homework 2 [Total Pts: 20 Score] |48213"),
        *("Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"),
    ]
    assert [(row[2], row[3], about(row[6]), row[7]) for row in rows] == [
        ("mquill", "20", ["Quill"], "HTML"),
        ("a_oster", "12", ["Østerbø"], "HTML"),
    ]


def test_brightspace(exported):
    files = exported("brightspace")
    assert table(files["grades.csv"]) == [
        ["OrgDefinedId", "Username", "Homework 2 Points Grade", "End-of-Line Indicator"],
        ["#00091", "#mquill", "20", "#"],
        ["#00092", "#a_oster", "12", "#"],
    ]
    assert {name: about(page) for name, page in unzipped(files["feedback.zip"]).items()} == {
        "70412-55310 - Mara Quill - Mar 9, 2026 205 PM/feedback.html": ["Quill"],
        "70413-55310 - Åse Østerbø - Mar 9, 2026 205 PM/feedback.html": ["Østerbø"],
    }


def test_gradescope(tmp_path):
    grades = table(graded(tmp_path, "gradescope").read("grades.csv").encode())
    assert grades[1][:5] == ["00091", "Mara Quill", "graded", "10", "10"]
