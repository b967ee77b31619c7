"""One student, from their files to their result and their feedback page."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

from perceptutor.assignment import Assignment
from perceptutor.dates import spell
from perceptutor.grader.answers import Answers, read_answers
from perceptutor.grader.copies import fingerprints
from perceptutor.grader.result import Result
from perceptutor.grader.sandbox import Limits, Sandbox
from perceptutor.grader.submission import Marked, mark_submission, typed_for
from perceptutor.grader.verdict import Verdict
from perceptutor.intake import HandIn
from perceptutor.overrides import WHOLE, Overrides
from perceptutor.own_kinds import blame
from perceptutor.problems.sheet import Sheet
from perceptutor.record import StoredSheet
from perceptutor.roster import Student
from perceptutor.scoring import settle
from perceptutor.templates.feedback import feedback_page

BY_HAND = "Mark it in overrides.csv, or ask for it again."


@dataclass(frozen=True)
class Job:
    student: Student
    stored: StoredSheet
    work: HandIn | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    overrides: Overrides = field(default_factory=Overrides)
    doubt: str = ""  # why the work cannot be marked against this sheet
    handed_out: Sequence[str] = ()  # digests of the handout's files, which are not work
    hints: bool = False


@dataclass(frozen=True)
class Graded:
    result: Result
    page: str
    fault: str = ""  # ours or this machine's, so worth trying again


@contextmanager
def marker(
    assignment: Assignment, private: Sequence[Path] = (), trust: bool = False
) -> Iterator[Callable[[Job], Graded]]:
    limits = Limits(assignment.settings.time_limit, assignment.settings.memory_limit)
    with Sandbox(limits, private=[assignment.folder, *private], trust=trust) as sandbox:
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
    marked = Marked([None] * len(sheet.items), [], has_code=False)
    doubts = [doubt for doubt in (job.doubt, job.work and job.work.trouble) if doubt]
    review = list(job.work.notes) if job.work else []
    right: dict[str, str] = {}
    unexplained: dict[str, str] = {}
    if job.work and not doubts:
        answers = read_answers(job.files, sheet.fields)
        marked = mark_submission(sheet, job.files, answers, sandbox)
        unread = _unread_files(job, answers)
        if unread and not _holds_work(sheet, answers, marked):
            # Functions that ran keep their marks, so that a person marks only the rest.
            marked = replace(marked, verdicts=[v if _ran(v) else None for v in marked.verdicts])
            doubts.append(f"The work seems to be in {unread}, which cannot be read. {BY_HAND}")
        else:
            doubts += [marked.fault] * bool(marked.fault)
            review += _gaps(sheet, answers, marked, unread)
            right, unexplained = fingerprints(sheet, answers, marked.verdicts)
    result = settle(
        assignment.settings, sheet, job.work, marked.verdicts, job.overrides, doubts, review
    )
    result = replace(result, right=right, unexplained=unexplained)
    return Graded(result, feedback_page(sheet, result, marked, job.hints), marked.fault)


def _ran(verdict: Verdict | None) -> bool:
    return bool(verdict and (verdict.credit or verdict.call))


def _holds_work(sheet: Sheet, answers: Answers, marked: Marked) -> bool:
    if sheet.fields:
        return bool(answers.fields)
    return not sheet.coded or bool(marked.fault) or any(map(_ran, marked.verdicts))


def _unread_files(job: Job, answers: Answers) -> str:
    read = {
        *answers.files,
        *(name for name in job.files if name.lower().endswith((".py", ".ipynb"))),
    }
    others = [
        name
        for name, content in job.files.items()
        if name not in read and sha256(content).hexdigest() not in job.handed_out
    ]
    return ", ".join(others[:5])


def _gaps(sheet: Sheet, answers: Answers, marked: Marked, unread: str) -> Iterator[str]:
    dropped = "On some platforms, handing in again drops the earlier files."
    if sheet.fields and sheet.coded and marked.has_code and not answers.fields:
        yield f"There is code, but there are no typed answers. {dropped}"
    if sheet.fields and not answers.fields and not marked.has_code:
        yield "No answer is typed in. It may be the blank handout, sent by mistake."
    blank = [
        str(number)
        for number, problem in enumerate(sheet.problems, 1)
        if problem.fields and not typed_for(answers, number, problem)
    ]
    if blank and unread:
        yield f"Nothing is typed for problem {', '.join(blank)}. The answer may be in {unread}."
    if sheet.coded and answers.fields and not marked.has_code:
        yield f"There are typed answers, but there is no code. {dropped}"
    if unreadable := [name for name, typed in answers.fields.items() if typed.value is None]:
        yield f"These answers could not be read, and earned nothing: {', '.join(unreadable[:12])}."
