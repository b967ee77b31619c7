"""One student, from their files to their result and their feedback page."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from perceptutor.course.assignment import Assignment
from perceptutor.course.dates import spell
from perceptutor.course.intake import TRIAL, HandIn
from perceptutor.course.overrides import WHOLE, Overrides
from perceptutor.course.own_kinds import blame
from perceptutor.course.record import StoredSheet
from perceptutor.course.scans import FOLDER, Page
from perceptutor.grader.copies import file_prints, fingerprints
from perceptutor.grader.reading.answers import Answers, read_answers
from perceptutor.grader.reading.fields import read_fields
from perceptutor.grader.result import Result
from perceptutor.grader.runners import Limits
from perceptutor.grader.runners.sandbox import Sandbox
from perceptutor.grader.submission import Marked, mark_submission, typed_for
from perceptutor.grader.written import mark_in_secret
from perceptutor.grading.doubts import copied_from_us, gaps, unread_work
from perceptutor.grading.points import settle, with_marks
from perceptutor.people import Student
from perceptutor.platforms.model import Standing
from perceptutor.problems.sheet import Sheet
from perceptutor.templates.reports.feedback import Feedback, feedback

BY_HAND = "Mark it in overrides.csv, or ask for it again."


@dataclass(frozen=True)
class Job:
    student: Student
    stored: StoredSheet
    work: HandIn | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    overrides: Overrides = field(default_factory=Overrides)
    doubt: str = ""  # why the work cannot be marked against this sheet
    standing: Standing = field(default_factory=Standing)
    hints: bool = False
    secret: bool = False  # they, or a classmate with the same key, may still hand in
    pages: Sequence[Page] = ()  # of an exam
    in_parts: bool = False  # give back the pieces of the feedback as well as its page


@dataclass(frozen=True)
class Graded:
    result: Result
    page: str
    fault: str = ""  # ours or this machine's, so worth trying again
    feedback: Feedback | None = None


@contextmanager
def marker(
    assignment: Assignment,
    private: Sequence[Path] = (),
    trust: bool = False,
    runner: str | None = None,
) -> Iterator[Callable[[Job], Graded]]:
    limits = Limits(assignment.settings.time_limit, assignment.settings.memory_limit)
    with Sandbox(
        limits, private=[assignment.folder, *private], trust=trust, runner=runner
    ) as sandbox:
        yield lambda job: _grade_safely(assignment, job, sandbox)


def _grade_safely(assignment: Assignment, job: Job, sandbox: Sandbox) -> Graded:
    """One broken submission never stops the class, and a fault of ours is never a zero."""
    try:
        return _grade(assignment, job, sandbox)
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        fault = blame(error) or (
            f"Perceptutor failed on this work ({error!r:.200} at {Path(frame.filename).name}:"
            f"{frame.lineno}). {BY_HAND}"
        )
        return replace(_grade(assignment, replace(job, doubt=fault), sandbox), fault=fault)


def _grade(assignment: Assignment, job: Job, sandbox: Sandbox) -> Graded:
    sheet = assignment.sheet(job.stored, job.student)
    if extension := job.overrides[WHOLE].deadline:
        sheet = replace(sheet, due=f"{spell(extension)} (extended)")
    marked = Marked([None] * len(sheet.items), [])
    work, answers = job.work, Answers(None, {}, (), ())
    doubts = [doubt for doubt in (job.doubt, work and work.trouble) if doubt]
    review, unread = list(work.notes if work else ()), list[str]()
    if work and not doubts:
        has_prose = any(problem.kind.by_hand for problem in sheet.problems)
        answers = read_answers(job.files, sheet.fields, work.saved, has_prose)
        copied = {n: text for n, text in job.overrides.typed.items() if text and n in sheet.fields}
        answers = replace(answers, fields=answers.fields | read_fields(copied, sheet.fields))
        marked = mark_submission(sheet, job.files, answers, sandbox)
        verdicts = list(marked.verdicts)
        for i, (problem, verdict) in enumerate(zip(sheet.problems, verdicts, strict=True)):
            if sheet.is_exam and not typed_for(answers, i + 1, problem):
                verdicts[i] = None  # what nobody has typed in is not blank, but on paper
            elif verdict:
                verdicts[i] = with_marks(i + 1, problem, verdict, job.overrides)
        marked = replace(marked, verdicts=verdicts)
        unread, remarks = unread_work(sheet, job.files, answers, marked, job.overrides)
        doubts += [marked.fault] if marked.fault else []
        review += [*remarks, *([] if unread or sheet.is_exam else gaps(sheet, answers, marked))]
        if work.source != TRIAL:
            review += copied_from_us(sheet, marked.code)
    result = settle(
        assignment.settings, sheet, work, marked.verdicts, job.overrides, doubts, review,
        unread, job.standing,
    )  # fmt: skip
    right, unexplained = fingerprints(sheet, answers, marked.verdicts)
    shared = file_prints(job.files, answers, marked) if assignment.settings.variants else {}
    result = replace(result, right=right, unexplained=unexplained, files=shared)
    prose = {n: t.text for n, t in answers.fields.items() if sheet.fields[n].by_hand}
    result = replace(result, prose=prose)
    shown = _in_secret(sheet, answers, marked) if job.secret else marked
    scanned = [
        (page.problem, (assignment.folder / FOLDER / page.name).read_bytes()) for page in job.pages
    ]
    is_trial = bool(work and work.source == TRIAL)
    said = feedback(sheet, result, shown, job.hints or job.secret, job.secret, is_trial, scanned)
    return Graded(result, said.page(), marked.fault, said if job.in_parts else None)


def _in_secret(sheet: Sheet, answers: Answers, marked: Marked) -> Marked:
    verdicts = [
        mark_in_secret(problem, typed_for(answers, number, problem))
        if verdict and problem.has_choice
        else verdict
        for number, (problem, verdict) in enumerate(
            zip(sheet.problems, marked.verdicts, strict=True), 1
        )
    ]
    return replace(marked, verdicts=verdicts)
