"""Grades a class: decides what needs marking, spreads the work, and writes the reports."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from perceptutor import intake, worksheets
from perceptutor.assignment import Assignment, held_sheets
from perceptutor.grader.copies import find_copies
from perceptutor.grader.result import Result, Status
from perceptutor.grader.statistics import summarise
from perceptutor.intake import HandIn
from perceptutor.marking import Job, marker
from perceptutor.outputs import Outputs
from perceptutor.overrides import WHOLE, Overrides, read_overrides, write_rows_to_mark
from perceptutor.platforms.model import Standing, some
from perceptutor.pool import spread
from perceptutor.record import Record, StoredSheet
from perceptutor.roster import Student, file_name
from perceptutor.settings import Settings
from perceptutor.tables import csv_bytes
from perceptutor.templates.web import render, score

TRIAL = "This is a trial on our own files. It replaces no student's work, and is never exported."


@dataclass(frozen=True)
class Report:
    results: list[Result]
    changed: list[tuple[Result, Result]]  # before and after
    marked: int  # the rest were unchanged
    remarks: list[str]
    warnings: list[str]  # the remarks that matter to an export too

    def changes(self) -> list[str]:
        return _some(
            f"{new.student}: {_standing(old)} → {_standing(new)}" for old, new in self.changed
        )

    def summary(self) -> list[str]:
        counts = Counter(result.status for result in self.results)
        tally = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
        unchanged = len(self.results) - self.marked
        flagged = [r.student for r in self.results if r.review]
        return [
            *self.changes(),
            *_some([*self.remarks, *self.warnings]),
            f"{tally or 'Nobody has handed in'}{f' ({unchanged} unchanged)' * bool(unchanged)}.",
            *[f"To look at: {', '.join(_some(flagged))}."] * bool(flagged),
        ]


def _standing(result: Result) -> str:
    return score(result.score) if result.status is Status.GRADED else result.status


def _some(lines: Iterable[str], most: int = 50) -> list[str]:
    lines = list(lines)
    return lines[:most] + [f"and {len(lines) - most} more"] * (len(lines) > most)


def feedback_path(student: str) -> str:
    return f"feedback/{file_name(student)}.html"


def plan(assignment: Assignment, record: Record) -> list[tuple[int | None, Job]]:
    """Each student's job without its files, and the row of the record that has them."""
    own = {student.id: stored for stored, student in held_sheets(assignment, record)}
    by_code = {sheet.code: sheet for sheet in record.all_sheets()}
    handed_in = intake.latest(record)
    students = assignment.roster() or [Student(name) for name in sorted(handed_in)]
    known = {*(s.id for s in students), *handed_in, *(s.student for s in by_code.values())}
    corrections = read_overrides(assignment, record, known, by_code)
    standings = worksheets.standings(assignment, record)
    redrawn = {sheet.student for sheet in by_code.values() if sheet != own.get(sheet.student)}
    jobs: list[tuple[int | None, Job]] = []
    for student in students:
        row, work = handed_in.get(student.id, (None, None))
        overrides = corrections.get(student.id, Overrides())
        standing = standings.get(student.id, Standing())
        if not overrides[WHOLE].deadline and (until := worksheets.extension(assignment, standing)):
            overrides = Overrides(
                overrides.rows | {WHOLE: replace(overrides[WHOLE], deadline=until)}
            )
        stored, doubt = sheet_for(student, work, overrides, own, by_code, student.id in redrawn)
        hints = assignment.settings.hints
        jobs.append((row, Job(student, stored, work, {}, overrides, doubt, standing, hints)))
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


def grade_class(
    assignment: Assignment,
    record: Record,
    download: Path | None = None,
    assign: Mapping[str, str] = {},
    trust: bool = False,
    anew: bool = False,
) -> Report:
    """Without a download, it brings the results up to date with the settings and overrides."""
    held_sheets(assignment, record)
    had = {student: row for student, (row, _) in intake.latest(record).items()} if download else {}
    passed_over = intake.take_in(assignment, record, download, assign, anew) if download else []
    if not download:
        intake.end_trial(record, only_over_real_work=True)
    unplaced = list(record.unplaced().values())
    outputs, jobs = Outputs(assignment.folder, record), plan(assignment, record)
    before = {student: Result.from_json(data) for student, data in record.results().items()}
    stamps = {job.student.id: assignment.stamp(row, job) for row, job in jobs}
    stale = [
        (row, job)
        for row, job in jobs
        if not outputs.is_fresh(feedback_path(job.student.id), stamps[job.student.id])
    ]
    worker = partial(marker, private=[download] if download else [], trust=trust)
    loaded = (with_files(record, row, job) for row, job in stale)
    now, faults = dict(before), set()
    for graded in spread(worker, assignment, loaded, len(stale), "Grading"):
        student, path = graded.result.student, feedback_path(graded.result.student)
        now[student] = graded.result
        record.add_result(student, asdict(graded.result))
        outputs.write(path, {path: graded.page.encode()}, "" if graded.fault else stamps[student])
        faults |= {graded.fault} if graded.fault else set()
    record.db.commit()

    results = [now[job.student.id] for _, job in jobs]
    keys = {sheet.student: sheet.keys for sheet in record.sheets().values()}
    copies = find_copies(results, keys)
    results = [replace(r, review=[*r.review, *copies.get(r.student, ())]) for r in results]
    outputs.write("reports", _reports(assignment, results, unplaced, intake.is_trial(record)))
    changed = [
        (old, new)
        for new in results
        if (old := before.get(new.student)) and (old.status, old.score) != (new.status, new.score)
    ]
    remarks = [*unplaced, *passed_over, *sorted(faults)[:5], *_rows_to_mark(assignment, jobs, now)]
    if intake.is_trial(record):
        remarks.append(TRIAL)
    elif download:
        new = [job for row, job in jobs if row and row != had.get(job.student.id)]
        remarks += _about_new_work(new, before, assignment.settings)
    return Report(results, changed, len(stale), remarks, list(_warnings([job for _, job in jobs])))


def _warnings(jobs: Sequence[Job]) -> Iterator[str]:
    if early := [job.student.id for job in jobs if job.secret and job.work]:
        yield (
            f"Until a deadline or an extension ends, the feedback of {some(early)} gives hints "
            f"only."
        )
    if drafts := [job.student.id for job in jobs if job.standing.draft and job.work]:
        yield f"In Moodle, the work of {some(drafts)} is a draft. It was graded like the rest."
    if unclear := [
        j.student.id for j in jobs if j.standing.unclear and j.overrides[WHOLE].days_late is None
    ]:
        yield (
            f"The worksheet may say that {some(unclear)} handed in late, but only English is read "
            "for certain. For a penalty, set days_late in overrides.csv."
        )
    for job in jobs:
        if job.standing.extension and not job.overrides[WHOLE].deadline:
            yield (
                f'{job.student.id} has an extension in Moodle until "{job.standing.extension}", '
                f"which "
                "cannot be read for certain. Keys wait until you put it under deadline in "
                "overrides.csv."
            )


def _about_new_work(
    jobs: Sequence[Job], before: Mapping[str, Result], settings: Settings
) -> Iterator[str]:
    scored = (job for job in jobs if any(o.score is not None for o in job.overrides.rows.values()))
    if ids := [job.student.id for job in scored if job.student.id in before]:
        yield f"There is new work from {some(ids)}, but their scores in the overrides still count."
    silent = (
        job for job in jobs if job.standing.days_late is job.overrides[WHOLE].days_late is None
    )
    works = ((job.student.id, job.work) for job in silent if job.work and job.work.late is None)
    ids = [one for one, work in works if not (work.submitted and settings.deadline)]
    if ids and settings.late_penalty:
        yield (
            f"No late penalty applies to {some(ids)}, since nothing says whether it was late. "
            "Moodle's grading worksheet does, when you export; otherwise set days_late in "
            "overrides.csv."
        )


def _reports(
    assignment: Assignment, results: Sequence[Result], unplaced: Sequence[str], trial: bool
) -> dict[str, bytes]:
    entries = assignment.settings.entries
    numbers = [
        f"problem_{i + 1}" for i in range(max(len(r.problems) for r in results) if results else 0)
    ]
    table = [("id", "name", "status", "score", "out_of", *numbers)] + [
        (
            r.student,
            r.name,
            r.status.value,
            *map(_tidy, (r.score, r.out_of, *(p.score for p in r.problems))),
        )
        for r in results
    ]
    public = [
        {
            "student": r.student, "status": r.status, "score": r.score, "out_of": r.out_of,
            "review": r.review,
            "problems": [
                {"id": p.id, "score": p.score, "out_of": p.out_of, "mistakes": p.mistakes}
                for p in r.problems
            ],
        }
        for r in results
    ]  # fmt: skip
    page = render(
        "class.html",
        title=assignment.settings.title,
        results=results,
        summary=summarise([entry.slot.problem for entry in entries], results),
        unplaced=unplaced,
        trial=trial,
        links={r.student: feedback_path(r.student) for r in results},
    )
    lines = ",\n".join(json.dumps(student) for student in public)
    return {
        "grades.csv": csv_bytes(table),
        "results.json": f"[\n{lines}\n]\n".encode(),
        "class.html": page.encode(),
    }


def _tidy(points: float | None) -> float | None:
    return int(points) if points is not None and points % 1 == 0 else points


def _rows_to_mark(
    assignment: Assignment, jobs: Sequence[tuple[int | None, Job]], results: Mapping[str, Result]
) -> Iterator[str]:
    rows = [
        (
            job.student.id,
            number,
            "",
            "",
            "",
            "",
            job.student.name,
            entry.points,
            problem.get("rubric"),
        )
        for number, entry in enumerate(assignment.settings.entries, 1)
        if (problem := entry.slot.problem).kind.by_hand and entry.points
        for _, job in jobs
        if results[job.student.id].status is Status.HELD and str(number) not in job.overrides.rows
    ]
    if rows:
        path = write_rows_to_mark(assignment.folder, rows)
        yield f"A person must mark {len(rows)} of the answers. Fill in {path}, and grade again."
