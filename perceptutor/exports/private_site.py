"""A static site with one unguessable address for each student."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TypeAlias

from perceptutor.course.assignment import Assignment, held_sheets
from perceptutor.course.dealing import derive
from perceptutor.course.outputs import Content
from perceptutor.course.printing import write_documents
from perceptutor.course.record import Record
from perceptutor.errors import BadInput
from perceptutor.exports.choices import Choices, Exported
from perceptutor.exports.delivering import documents
from perceptutor.exports.grades import refuse_if_ungraded, refuse_trial
from perceptutor.files.tables import csv_bytes
from perceptutor.grader.result import Result, Status
from perceptutor.grading.one_student import Job
from perceptutor.grading.plan import plan
from perceptutor.grading.report import feedback_path
from perceptutor.grading.whole_class import grade_class
from perceptutor.people import Student
from perceptutor.templates.web import render
from perceptutor.words import some

TARGET = "export/site"
DIGITS = 32  # hexadecimal, in an address

Sections: TypeAlias = dict[str, dict[str, Path]]  # a page's headings, each with files by name


def site(assignment: Assignment, record: Record, choices: Choices) -> Exported:
    if choices.url and not re.fullmatch(r"https?://[^\s/?#][^\s?#]*", choices.url):
        raise BadInput(f"--url is {choices.url!r}. Give it as in https://example.edu/hw2.")
    said = write_documents(assignment, record, "handouts")
    pages: dict[Student, Sections] = {
        holder: {"Your sheet": documents(assignment, record, "handouts", holder.id)}
        for holder in assignment.holders()
    }
    if choices.feedback or choices.solutions:
        said += _add_returns(pages, assignment, record, choices)

    title, secret = assignment.settings.title, record.secret()
    # Without a front page, many servers would list the addresses.
    files: dict[str, Content] = {"public/index.html": _page(title, Student(""), {})}
    links = [("id", "name", "email", "link")]
    base = choices.url and f"{choices.url.rstrip('/')}/"
    for student, sections in pages.items():
        address = derive(secret, "site", student.id).hex()[:DIGITS]
        links.append((student.id, student.name, student.email, f"{base}{address}/index.html"))
        files[f"public/{address}/index.html"] = _page(title, student, sections)
        for section in sections.values():
            files |= {f"public/{address}/{name}": _read(path) for name, path in section.items()}
    _claim_strays(assignment.folder, record, files)
    return files | {"links.csv": csv_bytes(links)}, [
        *said,
        "Publish the folder public, in place of any earlier copy, and never in a repository that "
        "others can browse. Keep links.csv to yourself: it is for a mail merge.",
        *([] if base else ["For whole links, export again with --url and the folder's address."]),
    ]


def _add_returns(
    pages: dict[Student, Sections], assignment: Assignment, record: Record, choices: Choices
) -> list[str]:
    """Adds feedback and solutions. Returns what to tell the instructor."""
    refuse_if_ungraded(assignment.folder, record)
    report = grade_class(assignment, record, choices.grading)
    refuse_trial(assignment.folder, report)
    said = report.for_export()
    if choices.solutions:
        said += write_documents(assignment, record, "solutions")
    holder_of = {stored.code: holder.id for stored, holder in held_sheets(assignment, record)}
    withheld: dict[str, list[str]] = {}
    for (_, job), result in zip(plan(assignment, record), report.results, strict=True):
        student, holder = job.student, holder_of.get(result.sheet, "")
        sections = pages.setdefault(student, {})  # where sheets are anonymous, a page of their own
        if choices.feedback:  # for those who have no score, it says only why
            sections["Feedback"] = {"feedback.html": assignment.folder / feedback_path(student.id)}
        if not choices.solutions:
            continue
        if reason := _no_solution(assignment, job, result, holder):
            withheld.setdefault(f"No solution, {reason}", []).append(student.id)
        else:
            solved = documents(assignment, record, "solutions", holder)
            sections["Worked solution"] = {
                name if name.startswith("solution") else f"solution-{name}": path
                for name, path in solved.items()
            }
    return said + [f"{reason}: {some(ids, 20)}." for reason, ids in withheld.items()]


def _no_solution(assignment: Assignment, job: Job, result: Result, holder: str) -> str:
    if job.secret:
        return "until the deadline and the extensions end"
    if not job.work:  # even with a score from overrides.csv, they may still hand in
        return "with nothing handed in"
    if result.status is not Status.GRADED:
        return f"while {result.status}"
    is_theirs = holder and (assignment.settings.variants or holder == result.student)
    return "" if is_theirs else "as marked against another sheet"


def _page(title: str, student: Student, sections: Sections) -> Iterator[bytes]:
    yield render("site.html", title=title, student=student, sections=sections).encode()


def _read(path: Path) -> Iterator[bytes]:
    yield path.read_bytes()


def _claim_strays(folder: Path, record: Record, wanted: Collection[str]) -> None:
    """An export that was cut short may have left solutions that the record does not list."""
    root = folder / TARGET
    found = (path.relative_to(root).as_posix() for path in root.glob(f"public/{'?' * DIGITS}/*.*"))
    strays = {f"{TARGET}/{path}": "" for path in found if path not in wanted}
    stamp, known = record.made(TARGET)
    record.note_made(TARGET, stamp, strays | known)
