"""Writes export/<platform>/."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TypeAlias, cast

from perceptutor.course import intake, worksheets
from perceptutor.course.assignment import Assignment, open_assignment
from perceptutor.course.outputs import Content, Outputs
from perceptutor.course.record import Record
from perceptutor.course.roster import find_roster
from perceptutor.errors import BadInput
from perceptutor.grading.reports import feedback_path
from perceptutor.grading.whole_class import Report, grade_class
from perceptutor.people import Student
from perceptutor.platforms.gradebooks import Return, export_grades
from perceptutor.templates.text.plain import plain_text

# Files by their path within export/<platform>/, and what to tell the instructor.
Exported: TypeAlias = tuple[Mapping[str, Content], list[str]]


@dataclass(frozen=True)
class Choices:
    file: Path | None
    column: str | None
    feedback: bool
    solutions: bool
    url: str
    trust_code: bool
    out_of: float | None = None
    assistants: Sequence[str] = ()
    split: str = "share"
    runner: str | None = None


Exporter: TypeAlias = Callable[[Assignment, Record, Choices], Exported]


def current_report(assignment: Assignment, record: Record, choices: Choices) -> Report:
    """Overrides may have been edited since grading, and a stale grade must never go out."""
    if not record.results():
        raise BadInput(
            f"Nothing has been graded yet. Run: perceptutor grade {assignment.folder} SUBMISSIONS"
        )
    report = grade_class(assignment, record, trust=choices.trust_code, runner=choices.runner)
    if intake.is_trial(record):
        raise BadInput(
            "What was graded is a trial on our own files, and a trial is never exported. First "
            f"grade the students' work: perceptutor grade {assignment.folder} SUBMISSIONS"
        )
    return report


def grades(platform: str, assignment: Assignment, record: Record, choices: Choices) -> Exported:
    if platform == "moodle" and choices.file:
        worksheets.take_in(assignment, record, choices.file)
    report = current_report(assignment, record, choices)
    folder, handed_in = assignment.folder, intake.latest(record)
    students = {student.id: student for student in assignment.roster() or ()}

    def page(student: str) -> str:
        return (folder / feedback_path(student)).read_text(encoding="utf-8")

    def text(student: str) -> str:
        return plain_text(page(student))

    returns = [
        Return(
            students.get(r.student, Student(r.student)), r.status.value, r.score, r.out_of,
            tuple(handed_in[r.student][1].origin) if r.student in handed_in else (),
            partial(page, r.student), partial(text, r.student),
        )
        for r in report.results
    ]  # fmt: skip
    title, out_of = assignment.settings.title, sum(e.points for e in assignment.settings.entries)
    template = choices.file or find_roster(folder)
    files, said = export_grades(
        platform, title, out_of, returns, template, choices.column, choices.out_of
    )
    return files, [*report.changes(), *report.warnings, *said]


def _lazily(name: str) -> Exporter:
    return lambda *arguments: cast(Exporter, resolve_name(f"perceptutor.{name}"))(*arguments)


EXPORTS: dict[str, Exporter] = {
    **{name: partial(grades, name) for name in ("canvas", "moodle", "blackboard", "brightspace")},
    "moodle-sheets": _lazily("exports.delivering:for_moodle"),
    "page": _lazily("exports.class_page:class_page"),
    "print": _lazily("exports.delivering:to_print"),
    "site": _lazily("exports.private_site:site"),
    "marking": _lazily("desk.stacks:packets"),
    "gradescope": _lazily("exports.autograder_zip:autograder_zip"),
}


def export(folder: Path, platform: str, choices: Choices) -> list[str]:
    target = f"export/{platform}"
    with open_assignment(folder) as (assignment, record):
        files, said = EXPORTS[platform](assignment, record, choices)
        Outputs(folder, record).write(target, {f"{target}/{name}": files[name] for name in files})
        for inner in (folder / target).glob("*/*/"):
            with suppress(OSError):  # it goes only if it is empty, as a dropped student's is
                inner.rmdir()
    return [*said, f"The files are in {folder / target}"]
