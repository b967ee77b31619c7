"""Decides, for each student, which work is marked against which sheet."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from perceptutor.course import intake, scans, worksheets
from perceptutor.course.assignment import Assignment, held_sheets
from perceptutor.course.intake import HandIn
from perceptutor.course.overrides import WHOLE, Overrides, read_overrides
from perceptutor.course.record import Record, StoredSheet
from perceptutor.grading.one_student import Job
from perceptutor.people import Student
from perceptutor.platforms.model import Standing


def plan(assignment: Assignment, record: Record) -> list[tuple[int | None, Job]]:
    """Each student's job without its files, and the row of the record that has them."""
    own = {student.id: stored for stored, student in held_sheets(assignment, record)}
    by_code = {sheet.code: sheet for sheet in record.all_sheets()}
    handed_in = intake.latest(record)
    scanned = scans.sort_pages(assignment, record)
    students = assignment.roster() or [
        Student(name) for name in sorted({*handed_in, *scanned.pages})
    ]
    known = {*(s.id for s in students), *handed_in, *(s.student for s in by_code.values())}
    corrections = read_overrides(assignment, record, known, by_code)
    standings = worksheets.standings(assignment, record)
    redrawn = {sheet.student for sheet in by_code.values() if sheet != own.get(sheet.student)}
    jobs: list[tuple[int | None, Job]] = []
    for student in students:
        row, work = handed_in.get(student.id, (None, None))
        overrides = corrections.get(student.id, Overrides())
        pages = scanned.pages.get(student.id, [])
        if assignment.settings.is_exam:
            work = scanned.hand_in(student.id, len(assignment.settings.entries)) or work
        if overrides.typed and not work:
            work = HandIn()
        standing = standings.get(student.id, Standing())
        if not overrides[WHOLE].deadline and (until := worksheets.extension(assignment, standing)):
            extended = {WHOLE: replace(overrides[WHOLE], deadline=until)}
            overrides = replace(overrides, rows=overrides.rows | extended)
        stored, doubt = sheet_for(student, work, overrides, own, by_code, student.id in redrawn)
        hints = assignment.settings.hints
        job = Job(student, stored, work, {}, overrides, doubt, standing, hints, pages=pages)
        jobs.append((row, job))
    waiting = keys_waiting(assignment, [job for _, job in jobs])
    return [(row, replace(job, secret=job.student.id in waiting)) for row, job in jobs]


def keys_waiting(assignment: Assignment, jobs: Sequence[Job]) -> set[str]:
    """The students who may not see a key yet. A trial is never exported, so it hides nothing."""
    if any(job.work and job.work.source == intake.TRIAL for job in jobs):
        return set()
    now, waiting = datetime.now(UTC), set()
    for job in jobs:
        deadline = job.overrides[WHOLE].deadline
        is_unknown = job.standing.extension and not deadline
        if is_unknown or any(due and due > now for due in (deadline, assignment.settings.deadline)):
            waiting.add(job.student.id)
    return {job.student.id for job in jobs} if waiting and assignment.shares_keys() else waiting


def sheet_for(
    student: Student,
    work: HandIn | None,
    overrides: Overrides,
    own: Mapping[str, StoredSheet],
    by_code: Mapping[str, StoredSheet],
    redrawn: bool,
) -> tuple[StoredSheet, str]:
    """The sheet to mark against, and any doubt that it is the right one."""
    if overrides[WHOLE].sheet:
        return by_code[overrides[WHOLE].sheet], ""
    carried = (work and work.sheet) or ""
    remedy = (
        "To say which sheet to mark it against, put that code in a sheet column of overrides.csv."
    )
    if student.id not in own:  # anonymous variants
        if carried in by_code:
            return by_code[carried], ""
        lost = f"The work carries no known sheet code. {remedy}" if work else ""
        return replace(next(iter(own.values())), code=""), lost
    stored = own[student.id]
    if work and work.uncoded and not carried and redrawn:
        return stored, (
            f"The answers carry no sheet code, and this student has had more than one sheet; the "
            f"newest is {stored.code}. {remedy}"
        )
    if carried in ("", stored.code):
        return stored, ""
    owner = by_code[carried].student if carried in by_code else None
    whose = {None: "no sheet of this homework", student.id: "an earlier sheet of theirs"}
    return stored, (
        f"The work goes with the code {carried}, which is that of "
        f"{whose.get(owner, f'the sheet of {owner}')}; their own is {stored.code}. {remedy}"
    )


def with_files(record: Record, row: int | None, job: Job) -> Job:
    return replace(job, files=record.files(row) if row else {})
