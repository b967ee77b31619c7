"""Grades one submission on Gradescope, by the same path as `perceptutor grade`.

run_autograder has already written a result that reports a fault, so any failure may simply raise.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from perceptutor.course.assignment import Assignment
from perceptutor.course.intake import hand_in
from perceptutor.course.overrides import WHOLE, Override, Overrides
from perceptutor.course.record import StoredSheet
from perceptutor.course.settings import read_settings
from perceptutor.exports.autograder_results import Json, scored, unscored
from perceptutor.grader.result import Status
from perceptutor.grading.one_student import Job, marker
from perceptutor.grading.plan import sheet_for
from perceptutor.people import Student
from perceptutor.platforms.downloads import read_work
from perceptutor.platforms.matching import Index
from perceptutor.platforms.model import Label

CLASS = "class.json"
MEMORY_LIMIT = 600  # MB for student code, so that it and the grader fit in Gradescope's 768

FAULT = "The autograder failed, which is not your doing. Tell your instructor."
NOBODY = "This submission has no student's name on it, so there is no sheet to mark it against."
GROUP = "Each student has their own sheet, so a group cannot be marked. Hand in your work alone."
STRANGER = (
    "Your student id and email address on Gradescope do not match exactly one student who has a "
    "sheet. Tell your instructor."
)
EMPTY = "No files were found in this submission. Hand in your work again."
OTHER_SHEET = (
    "Your answers do not carry the code of your own sheet. Check that you worked on the right "
    "sheet and that the line “sheet = ...” has its code, then hand in again."
)
HELD = (
    "A person needs to look at your work, because some of it could not be read. Only typed answers "
    "and Python are: hand in answers.txt and homework.py, or homework.ipynb, with no photo, PDF or "
    "Word file. Otherwise tell your instructor."
)
EXCUSED = "You are excused: this homework does not count for you."


def load(root: Path) -> tuple[Assignment, Json]:
    folder = root / "source/assignment"
    data, settings = json.loads((folder / CLASS).read_bytes()), read_settings(folder)
    settings = replace(settings, memory_limit=min(settings.memory_limit, MEMORY_LIMIT))
    return Assignment(folder, settings, {int(n): e for n, e in data["editions"].items()}), data


def grade(root: Path) -> Json:
    assignment, data = load(root)
    about = json.loads((root / "submission_metadata.json").read_bytes())
    if len(users := about.get("users") or []) != 1:
        return unscored(GROUP if users else NOBODY)
    if not (student := _student(users[0], data)):
        return unscored(STRANGER, "Correct the roster here or on Gradescope, and regrade.")
    job = _job(assignment, data, student, root / "submission", about)
    if not (job.files or (job.work and job.work.trouble)):
        return unscored(EMPTY)

    # Problems that await a person would hold back all feedback, so they count as 0 for now.
    awaited = _awaited(assignment, job)
    rows = job.overrides.rows | {n: replace(job.overrides[n], score=0) for n in awaited}
    deadlines = _deadlines(assignment, data, job)
    # While Gradescope still takes work, a student who saw the key could hand it in.
    secret = any(due > datetime.now(UTC) for due in (*deadlines, *_due_dates(about)))
    hints = bool(awaited) or assignment.settings.hints or not deadlines
    private = [root / name for name in ("source", "submission", "results")]
    with marker(assignment, private) as mark:
        graded = mark(replace(job, overrides=Overrides(rows), hints=hints, secret=secret))
    if graded.result.status is Status.EXCUSED:
        return unscored(EXCUSED)
    if graded.result.status is not Status.GRADED:
        reason = FAULT if graded.fault else OTHER_SHEET if job.doubt else HELD
        return unscored(reason, *graded.result.review)
    sheet = assignment.sheet(job.stored, student)
    withheld = [str(n) for n, p in enumerate(sheet.problems, 1) if secret and p.has_choice]
    return scored(graded, sum(item.points for item in sheet.items), awaited, withheld)


def _student(user: Json, data: Json) -> Student | None:
    """Never by name: students can change theirs."""
    ids = tuple(str(user[key]).strip() for key in ("sid", "email") if user.get(key))
    if not data["students"]:  # anonymous sheets, and no roster
        return Student(ids[0] if ids else "")
    index = Index([Student(one, "", email, tuple(more)) for one, email, more in data["students"]])
    owner = index.match_all([Label("user", ids=ids)])["user"].owner
    return index.students[owner] if owner else None


def _job(assignment: Assignment, data: Json, student: Student, folder: Path, about: Json) -> Job:
    submitted = datetime.fromisoformat(about["created_at"]) if about.get("created_at") else None
    submission = replace(read_work(folder), submitted=submitted)
    work, rows = hand_in(submission), data["overrides"].get(student.id, {})
    for row in rows.values():
        if row["deadline"]:
            due = datetime.fromisoformat(row["deadline"])
            row["deadline"] = due.astimezone(assignment.settings.zone or due.tzinfo)
    overrides = Overrides({problem: Override(**row) for problem, row in rows.items()})
    if (extension := _extension(about)) and not overrides[WHOLE].deadline:
        later = max(extension, assignment.settings.deadline or extension)
        overrides.rows[WHOLE] = replace(
            overrides[WHOLE], deadline=later.astimezone(assignment.settings.zone)
        )
    sheets = [StoredSheet(**sheet) for sheet in data["sheets"]]
    own = {sheet.student: sheet for sheet in sheets if sheet.student in data["holders"]}
    redrawn = sum(sheet.student == student.id for sheet in sheets) > 1
    stored, doubt = sheet_for(student, work, overrides, own, {s.code: s for s in sheets}, redrawn)
    return Job(student, stored, work, submission.files, overrides, doubt, in_parts=True)


def _awaited(assignment: Assignment, job: Job) -> list[str]:
    """The numbers of the problems that a person has yet to mark."""

    def is_open(problem: str) -> bool:
        return job.overrides[problem].score is None and not job.overrides[problem].excused

    return [
        str(number)
        for number, entry in enumerate(assignment.entries(job.stored.edition), 1)
        if entry.points and is_open(str(number)) and is_open(WHOLE)
        if any(is_open(f"{number}{part}") for part in entry.by_hand)
    ]


def _deadlines(assignment: Assignment, data: Json, job: Job) -> list[datetime]:
    """Those that a key must wait for."""
    found = [assignment.settings.deadline, job.overrides[WHOLE].deadline]
    if assignment.shares_keys():
        others = (rows.get(WHOLE, {}).get("deadline") for rows in data["overrides"].values())
        found += [datetime.fromisoformat(due) for due in others if isinstance(due, str)]
    return list(filter(None, found))


def _date(holder: Json, name: str) -> datetime | None:
    with suppress(LookupError, TypeError, ValueError):
        return datetime.fromisoformat(holder["assignment"][name]).astimezone(UTC)
    return None


def _due_dates(about: Json) -> Iterator[datetime]:
    holders, names = (about, *about["users"]), ("due_date", "late_due_date")
    return filter(None, (_date(holder, name) for holder in holders for name in names))


def _extension(about: Json) -> datetime | None:
    """A user's own due date includes any extension that was granted on Gradescope."""
    usual, own = _date(about, "due_date"), _date(about["users"][0], "due_date")
    return own if usual and own and own > usual else None


def main(root: Path) -> None:
    if "--check" in sys.argv:
        assignment, _ = load(root)
        assignment.entries(max(assignment.editions))
        return
    draft = root / "results/draft.json"
    draft.write_text(json.dumps(grade(root), indent=1))
    draft.replace(root / "results/results.json")


if __name__ == "__main__":
    main(Path.cwd())
