"""Marks one student's files. This is the only step that reads their answers or runs their code."""

import traceback
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path

from perceptutor.course.assignment import Assignment
from perceptutor.course.authoring.own_kinds import blame
from perceptutor.course.authoring.pieces import WHOLE
from perceptutor.course.work.intake import TRIAL
from perceptutor.decisions.events import NO_WORK, Ruled
from perceptutor.grader.answers.unsure import with_doubts
from perceptutor.grader.answers.written import mark_in_secret, mark_written
from perceptutor.grader.copying.copies import file_prints, fingerprints
from perceptutor.grader.copying.same_lines import passages
from perceptutor.grader.reading.answers import Answers, read_answers
from perceptutor.grader.reading.code_files import Code
from perceptutor.grader.reading.fields import read_fields
from perceptutor.grader.reading.submission import code_for, mark_code, typed_for
from perceptutor.grader.reading.unread import unread_files
from perceptutor.grader.results import misses
from perceptutor.grader.results.concerns import Concern, Reason
from perceptutor.grader.runners import Limits
from perceptutor.grader.runners.sandbox import Sandbox
from perceptutor.grader.verdict import Verdict
from perceptutor.grading import doubts
from perceptutor.grading.cases import Case
from perceptutor.grading.marks import (
    Accounts,
    Marks,
    ProblemMarks,
    Unreadable,
    digest,
    present_rules,
)
from perceptutor.problems.kind import Problem
from perceptutor.problems.lab import labs_in
from perceptutor.problems.sheet import Sheet
from perceptutor.solutions.notation import show
from perceptutor.templates.handouts.examples import empty_examples_cell
from perceptutor.templates.handouts.starters import homework_py
from perceptutor.templates.reports.account import account_of


@dataclass(frozen=True)
class Job:
    case: Case
    files: Mapping[str, bytes]
    stale: Collection[int]  # the problems to mark, from 1; the others stay as they were
    before: Marks = field(default_factory=Marks)
    accounts: Sequence[Accounts] = ()
    may_lend: bool = False  # nobody can hand this work in again, so labs may have their second run


Done = tuple[Marks, list[Accounts]]


@dataclass(frozen=True)
class Work:
    """What could be read in the files."""

    answers: Answers
    code: Code | None
    attached: Sequence[str]


@contextmanager
def marker(
    assignment: Assignment,
    private: Sequence[Path] = (),
    trust: bool = False,
    runner: str | None = None,
) -> Iterator[Callable[[Job], Done]]:
    limits = Limits(assignment.settings.time_limit, assignment.settings.memory_limit)
    with Sandbox(
        limits, private=[assignment.folder, *private], trust=trust, runner=runner
    ) as sandbox:
        yield lambda job: _mark_safely(assignment, job, sandbox)


def _mark_safely(assignment: Assignment, job: Job, sandbox: Sandbox) -> Done:
    """One broken submission never stops the class, and a fault of ours is never a zero."""
    sheet = assignment.sheet(job.case.stored, job.case.student)
    try:
        return _mark(sheet, job, sandbox)
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(frame.filename).name}:{frame.lineno}"
        detail = blame(error) or f"Perceptutor failed on this work ({error!r:.200} at {place})."
    hold, whole = Concern(Reason.FAULT, detail=detail), _whole(job)
    seen = dict.fromkeys([WHOLE, *(str(n + 1) for n in range(len(sheet.items)))], whole)
    failed = {n: (ProblemMarks(hold=hold), Accounts()) for n in job.stale}
    problems, accounts = _with_the_rest(job, failed)
    is_same_work = job.before.seen.get(WHOLE) == whole
    return replace(job.before if is_same_work else Marks(seen=seen), problems=problems), accounts


def _mark(sheet: Sheet, job: Job, sandbox: Sandbox) -> Done:
    case, in_files = job.case, _read(sheet, job)
    seen = _digests(sheet, job, in_files)
    work = _with_typed_in(sheet, case, seen, in_files)
    marked = {number: (ProblemMarks(), Accounts()) for number in job.stale}
    code_notes = () if case.doubts else job.before.code_notes
    coded = [number for number, problem in enumerate(sheet.problems, 1) if problem.kind.function]
    if not (case.doubts or sheet.is_exam) and marked.keys() & coded:
        ran = mark_code(sheet, work.code, sandbox, job.may_lend)
        code_notes = ran.notes
        for number, verdict in zip(coded, ran.verdicts, strict=True):
            marked[number] = _of_function(sheet, number, work, verdict, ran.fault)
    for number in () if case.doubts else job.stale:
        problem = sheet.problems[number - 1]
        # On an exam, what nobody has typed in is not blank, but on paper.
        if problem.fields and (not sheet.is_exam or _is_copied(case, number, problem, seen)):
            marked[number] = _of_answers(sheet, number, work, case)
    problems, accounts = _with_the_rest(job, marked)
    is_held = bool(case.doubts) or any(problem.hold for problem in problems)
    flags = [] if is_held or sheet.is_exam else [*doubts.gaps(sheet, work.answers, work.code)]
    flags += doubts.partly_blank(sheet, work.answers, work.attached)
    if case.work and case.work.source != TRIAL:
        flags += doubts.copied_from_us(sheet, work.code)
    code_with_work = work.code if any(problem.has_run for problem in problems) else None
    marks = Marks(
        problems=problems,
        seen=seen,
        prose={n: t.text for n, t in work.answers.fields.items() if sheet.fields[n].by_hand},
        attached=work.attached,
        flags=[] if case.doubts else flags,
        notes=() if case.doubts else work.answers.notes,
        code_notes=code_notes,
        recounted=job.before.recounted if len(job.stale) < len(problems) else None,
        files=file_prints(job.files, in_files.answers, code_with_work) if sheet.anonymous else {},
        passages=passages(work.code.graded_text, _handed_out(sheet)) if work.code else (),
    )
    return marks, accounts


def _handed_out(sheet: Sheet) -> str:
    """The code that every student was given, which is no sign of copying."""
    texts = [homework_py(sheet), empty_examples_cell()]
    for project in {lab.project for _, lab in labs_in(sheet.coded)}:
        texts += [cell.text for file in project.files.values() for cell in file.starter]
        texts += project.course_code.values()
    return "\n".join(texts)


def _is_copied(case: Case, number: int, problem: Problem, seen: Mapping[str, str]) -> bool:
    """Whether a person has typed its answers in, or the machine has read them all."""
    boxes = {f"{number}.{name}" for name, field in problem.fields.items() if not field.by_hand}
    typed = case.decided.typed(str(number), seen[str(number)])
    # A tick that a person has corrected is not read afresh just because its page has changed.
    return bool(typed.answers or (boxes and boxes <= case.ticked.keys() and not typed.notice))


def _with_the_rest(
    job: Job, marked: Mapping[int, tuple[ProblemMarks, Accounts]]
) -> tuple[list[ProblemMarks], list[Accounts]]:
    problems, accounts = [], []
    for number, inputs in enumerate(job.case.inputs, 1):
        if number in job.stale:
            marks, account = marked[number]
            marks = replace(marks, inputs=inputs, rules=present_rules())
        else:
            marks, account = job.before.problems[number - 1], job.accounts[number - 1]
        problems.append(marks)
        accounts.append(account)
    return problems, accounts


def _read(sheet: Sheet, job: Job) -> Work:
    has_prose = any(problem.kind.by_hand for problem in sheet.problems)
    saved = job.case.work.saved if job.case.work else {}
    answers = read_answers(job.files, sheet.fields, saved, has_prose)
    code = code_for(sheet.problems, job.files)
    read = {*answers.files, *(code.read if code else ())}.difference(answers.passed_over)
    return Work(answers, code, unread_files(job.files, read, code.text if code else ""))


def _with_typed_in(sheet: Sheet, case: Case, seen: Mapping[str, str], work: Work) -> Work:
    texts = dict(case.ticked)
    for problem in map(str, range(1, len(sheet.items) + 1)):
        texts |= case.decided.typed(problem, seen[problem]).answers
    if not (texts := {name: text for name, text in texts.items() if name in sheet.fields}):
        return work
    # A person may also type that an answer is blank.
    fields = {name: typed for name, typed in work.answers.fields.items() if name not in texts}
    answers = replace(work.answers, fields=fields | read_fields(texts, sheet.fields))
    return replace(work, answers=answers)


def _contents(job: Job, names: Collection[str]) -> list[str]:
    return sorted(sha256(job.files[name]).hexdigest() for name in names)


def _whole(job: Job) -> str:
    held = [*_contents(job, job.files), *sorted(page.name for page in job.case.pages)]
    return digest(job.case.stored.code, held) if held else NO_WORK


def _digests(sheet: Sheet, job: Job, work: Work) -> dict[str, str]:
    """Of each piece's work: its own answers, and every file that we could not look into."""
    whole, attached, code = _whole(job), _contents(job, work.attached), job.case.stored.code

    def of_fields(names: Sequence[str]) -> str:
        typed = work.answers.fields
        forms = [(sheet.fields[name].form, name in typed) for name in names]
        if any(
            form == "upload" or (form in ("prose", "sketch") and not has) for form, has in forms
        ):
            return whole  # the answer may be anywhere
        return digest(code, attached, [typed[n].text.split() if n in typed else [] for n in names])

    seen = {WHOLE: whole}
    for number, problem in enumerate(sheet.problems, 1):
        if sheet.is_exam:
            pages = sorted(page.name for page in job.case.script.pages_of(number))
            seen[str(number)] = digest(code, pages) if pages else NO_WORK
        elif problem.kind.by_hand or whole == NO_WORK:
            seen[str(number)] = whole
        elif problem.kind.function:
            seen[str(number)] = digest(attached, work.code and work.code.text)
        else:
            seen[str(number)] = of_fields([f"{number}.{name}" for name in problem.fields])
            parts = (f"{number}.{part.name}" for part in problem.kind.parts)
            seen |= {part: of_fields([part]) for part in parts}
    # A later release may read the same files differently, which is no change in the work.
    return seen | dict(job.before.seen) if job.before.seen.get(WHOLE) == whole else seen


def _of_function(
    sheet: Sheet, number: int, work: Work, verdict: Verdict | None, fault: str
) -> tuple[ProblemMarks, Accounts]:
    if not verdict:
        return ProblemMarks(hold=Concern(Reason.NOT_RUN, detail=fault)), Accounts()
    marks, accounts = _of_verdict(sheet.problems[number - 1], verdict)
    hold = verdict.doubt
    if not (hold or verdict.checks):
        hold = doubts.about_blank_code(sheet, sheet.problems[number - 1], work.attached, work.code)
    marks = replace(marks, has_run=bool(verdict.checks), awaits_deadline=verdict.awaits_deadline)
    return replace(marks, hold=hold, misses=misses.in_code(verdict)), accounts


def _of_answers(sheet: Sheet, number: int, work: Work, case: Case) -> tuple[ProblemMarks, Accounts]:
    item = sheet.items[number - 1]
    problem, typed = item.problem, typed_for(work.answers, number, item.problem)
    typed = with_doubts(problem, typed)
    unread = {
        name: digest(case.stored.code, one.text.split())
        for name, one in typed.items()
        if one.is_unreadable
    }
    rulings = {n: case.decided.ruling(Ruled, f"{number}.{n}", w).counts for n, w in unread.items()}
    ruled = {name: bool(ruling.accepted) for name, ruling in rulings.items() if ruling}
    verdict = mark_written(problem, typed, ruled)
    marks, accounts = _of_verdict(problem, verdict)
    if problem.has_choice:
        secret = account_of(problem, mark_in_secret(problem, typed, ruled))
        accounts = replace(accounts, secret=secret)
    unreadable = [
        Unreadable(
            f"{number}.{name}", typed[name].text, *_due(verdict, name), work, ruled.get(name)
        )
        for name, work in unread.items()
    ]
    automatic = [name for name, asked in problem.fields.items() if not asked.by_hand]
    hold = None
    if waiting := tuple(answer.name for answer in unreadable if answer.accepted is None):
        hold = Concern(Reason.UNREADABLE, names=waiting)
    elif automatic and not typed.keys() & automatic:
        hold = doubts.about_blank(sheet, work.attached, work.code)
    right, unexplained = fingerprints(item, typed, verdict)
    marks = replace(marks, hold=hold, unreadable=unreadable, right=right, unexplained=unexplained)
    values = {name: one.value for name, one in typed.items()}
    return replace(marks, misses=misses.in_answers(problem, verdict, values)), accounts


def _due(verdict: Verdict, name: str) -> tuple[str, bool]:
    """What it should be, and whether that is only one of many right answers."""
    for cell in verdict.cells:
        due = cell.expected if cell.due is None else cell.due
        if cell.field.name == name and due is not None:
            words = dict(zip(cell.field.choices, cell.field.words, strict=False))
            said = [
                f"{letter} ({words[letter]})" for letter in str(due).split(", ") if letter in words
            ]
            return ", ".join(said) or show(due, cell.field.digits), cell.field.chosen
    return "", False


def _of_verdict(problem: Problem, verdict: Verdict) -> tuple[ProblemMarks, Accounts]:
    account = account_of(problem, verdict)
    named = [*account.mistakes, *account.made]
    marks = ProblemMarks(
        parts=verdict.parts,
        mistakes=[mistake.name for mistake in named],
        told=[mistake.explanation for mistake in named],
    )
    return marks, Accounts(account)
