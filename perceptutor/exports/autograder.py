"""Grades one submission on Gradescope, by the same path as `perceptutor grade`.

run_autograder has already written a result that reports a fault, so any failure may simply raise.
"""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from perceptutor.course.assignment import Assignment
from perceptutor.course.authoring.settings import read_settings
from perceptutor.course.work.intake import hand_in
from perceptutor.decisions.book import open_book
from perceptutor.decisions.events import AnyDecision, AnyEdit, Extended
from perceptutor.decisions.overrides import Overrides
from perceptutor.exports.autograder_results import Json, scored, unscored
from perceptutor.grader.results.concerns import Reason
from perceptutor.grader.results.result import Result, Status
from perceptutor.grading.cases import Roll
from perceptutor.grading.classroom import Classroom
from perceptutor.grading.feedback_pages import feedback_for
from perceptutor.grading.lateness import may_still_hand_in
from perceptutor.grading.marking import Job, marker
from perceptutor.people import Student
from perceptutor.platforms.downloads import read_work
from perceptutor.platforms.matching import Index
from perceptutor.platforms.model import Label
from perceptutor.words import some

CLASS = "class.json"
MEMORY_LIMIT = 600  # MB for student code, so that it and the grader fit in Gradescope's 768

FAULT = "The autograder failed, which is not your doing. Tell your instructor."
NOBODY = "This submission has no student's name on it, so there is no sheet to mark it against."
GROUP = (
    "You are not all in one group that shares a sheet, so this cannot be marked. Hand in your work "
    "alone, or with your own group."
)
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
LACKING = (
    "Your code needs a library or a file that is not here. Hand in every file that it uses, and "
    "use only the libraries that the handout does. Otherwise tell your instructor."
)
EXCUSED = "You are excused: this homework does not count for you."
FOR_A_MARKER = (Reason.AWAITED, Reason.CHANGED, Reason.CLASH, Reason.UNSURE_ITEM)
TOLD = {
    Reason.FAULT: FAULT,
    Reason.NOT_RUN: FAULT,
    Reason.LACKING: LACKING,
    Reason.TWO_VERSIONS: "Your files hold two versions of some code. Hand in one of them.",
    Reason.STRAY_FILE: "Your work is not in the files that you were given. Hand those in, filled.",
    Reason.EDITED_MODULE: "Your code needs your edits to a given file. Move them to your own.",
    Reason.UNKNOWN_SHEET: OTHER_SHEET,
    Reason.UNCODED: OTHER_SHEET,
    Reason.OTHER_SHEET: OTHER_SHEET,
}


@dataclass(frozen=True)
class Shipped:
    editions: dict[int, str]
    roll: Roll
    events: list[AnyDecision | AnyEdit]


def load(root: Path) -> tuple[Assignment, Shipped]:
    folder = root / "source/assignment"
    shipped = msgspec.json.decode((folder / CLASS).read_bytes(), type=Shipped)
    settings = read_settings(folder)
    settings = replace(settings, memory_limit=min(settings.memory_limit, MEMORY_LIMIT))
    return Assignment(folder, settings, shipped.editions), shipped


def grade(root: Path) -> Json:
    assignment, shipped = load(root)
    about = json.loads((root / "submission_metadata.json").read_bytes())
    found = [_student(user, shipped.roll.students) for user in about.get("users") or []]
    if not found:
        return unscored(NOBODY)
    if len(found) > 1 and (len({one and one.group for one in found}) > 1 or not _group(found[0])):
        return unscored(GROUP)
    if not (student := found[0]):
        return unscored(STRANGER, "Correct the roster here or on Gradescope, and regrade.")
    submitted = datetime.fromisoformat(about["created_at"]) if about.get("created_at") else None
    work = replace(read_work(root / "submission"), submitted=submitted)
    if not (work.files or work.trouble):
        return unscored(EMPTY)

    students = shipped.roll.students | {student.id: student}
    roll = replace(shipped.roll, students=students, handed_in={student.id: (0, hand_in(work))})
    events = list(shipped.events)
    if until := _extension(about):
        for one in filter(None, found):
            events.append(Extended(id="", student=one.id, until=until, file="Gradescope"))
    book = open_book(assignment.settings, students, events, Overrides(), (), {})
    room = Classroom(assignment, roll, book, {}, Overrides(), {})
    case = room.case(student.id)
    if len(found) > 1:  # they all get one score, so nothing counts that is about one of them
        case = room.shared_case(student.id)
    private = [root / name for name in ("source", "submission", "results")]
    # While Gradescope still takes work, a student who saw the key could hand it in.
    is_open = any(due > datetime.now(UTC) for due in _due_dates(about))
    is_final = not (is_open or may_still_hand_in(assignment.settings, case, datetime.now(UTC)))
    with marker(assignment, private) as mark:
        every = range(1, len(case.inputs) + 1)
        marks, accounts = mark(Job(case, work.files, every, may_lend=is_final))
    room = replace(room, marks={student.id: (0, marks)})
    result = room.result(case)
    if refusal := _refusal(result):
        return unscored(refusal, *result.review)

    secret = every if is_open else room.secret()[student.id]
    hints = bool(result.holds) or not (assignment.settings.deadline or case.extension)
    feedback = feedback_for(room, case, result, accounts, secret=secret, hints=hints)
    return scored(feedback, assignment.settings.late_penalty)


def _group(student: Student | None) -> str:
    return student.group if student else ""


def _refusal(result: Result) -> str:
    """Why there is no score. Problems that only await a marker do not hold the others back."""
    if result.status is Status.EXCUSED:
        return EXCUSED
    holds = [hold for hold in result.holds if hold.reason not in FOR_A_MARKER]
    if holds and all(hold.reason is Reason.UNREADABLE for hold in holds):
        return _type_again([name for hold in holds for name in hold.names])
    return TOLD.get(holds[0].reason, HELD) if holds else ""


def _type_again(names: Sequence[str]) -> str:
    return (
        f"These answers could not be read: {some(names, 30)}. Type them again, or leave them "
        "blank, and hand in again."
    )


def _student(user: Json, students: Mapping[str, Student]) -> Student | None:
    """Never by name: students can change theirs."""
    ids = tuple(str(user[key]).strip() for key in ("sid", "email") if user.get(key))
    if not students:  # anonymous sheets, and no roster
        return Student(ids[0] if ids else "")
    owner = Index(list(students.values())).match_all([Label("user", ids=ids)])["user"].owner
    return students[owner] if owner else None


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
