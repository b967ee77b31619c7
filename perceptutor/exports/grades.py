"""Grades and feedback for a platform's gradebook."""

from functools import partial
from pathlib import Path

from perceptutor.course.record import Record, open_record
from perceptutor.course.roster import find_roster
from perceptutor.errors import BadInput
from perceptutor.exports.choices import Choices, Exported
from perceptutor.grading.current import current_report
from perceptutor.grading.report import Report, feedback_path
from perceptutor.platforms.gradebooks import Return, export_grades
from perceptutor.templates.text.plain import plain_text


def refuse_if_ungraded(folder: Path, record: Record) -> None:
    if not record.has_results():
        raise BadInput(f"Nothing has been graded yet. Run: perceptutor grade {folder} SUBMISSIONS")


def refuse_trial(folder: Path, report: Report) -> None:
    if report.is_trial:
        raise BadInput(
            "What was graded is a trial on our own files, and a trial is never exported. First "
            f"grade the students' work: perceptutor grade {folder} SUBMISSIONS"
        )


def grades(folder: Path, platform: str, choices: Choices) -> Exported:
    with open_record(folder) as record:
        refuse_if_ungraded(folder, record)
    if platform == "moodle" and choices.file:
        _take_in_worksheet(folder, choices.file)
    # Overrides may have been edited since grading, and a stale grade must never go out.
    report = current_report(folder, choices.grading)
    refuse_trial(folder, report)

    def page(student: str) -> str:
        return (folder / feedback_path(student)).read_text(encoding="utf-8")

    def text(student: str) -> str:
        return plain_text(page(student))

    returns = [
        Return(
            student, result.status.value, result.score, result.out_of,
            tuple(report.origins.get(student.id, ())),
            partial(page, student.id), partial(text, student.id),
        )
        for student, result in zip(report.students, report.results, strict=True)
    ]  # fmt: skip
    template = choices.file or find_roster(folder)
    files, said = export_grades(
        platform, report.title, report.out_of, returns, template, choices.column, choices.out_of
    )
    return files, [*report.for_export(), *said]


def _take_in_worksheet(folder: Path, worksheet: Path) -> None:
    from perceptutor.course import worksheets  # these load sympy, which the rest does without
    from perceptutor.course.assignment import open_assignment

    with open_assignment(folder) as (assignment, record):
        worksheets.take_in(assignment, record, worksheet)
