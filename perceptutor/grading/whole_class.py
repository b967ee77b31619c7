"""Grades a class: takes the work in, marks what has changed, and writes the reports."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from perceptutor.course import intake, scans
from perceptutor.course.assignment import Assignment, held_sheets
from perceptutor.course.outputs import Outputs
from perceptutor.course.pool import spread
from perceptutor.course.record import Record
from perceptutor.grader.copies import find_copies
from perceptutor.grader.result import Result, Status
from perceptutor.grading.one_student import marker
from perceptutor.grading.plan import plan, with_files
from perceptutor.grading.remarks import about_new_work, rows_to_mark, warnings
from perceptutor.grading.reports import feedback_path, reports
from perceptutor.templates.web import score
from perceptutor.words import counted, some

TRIAL = "This is a trial on our own files. It replaces no student's work, and is never exported."


@dataclass(frozen=True)
class Report:
    results: list[Result]
    changed: list[tuple[Result, Result]]  # before and after
    marked: int  # the rest were unchanged
    remarks: list[str]
    warnings: list[str]  # the remarks that matter to an export too

    def changes(self) -> list[str]:
        return _first_lines(
            f"{new.student}: {_standing(old)} → {_standing(new)}" for old, new in self.changed
        )

    def summary(self) -> list[str]:
        counts = Counter(result.status for result in self.results)
        tally = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
        unchanged = len(self.results) - self.marked
        flagged = [r.student for r in self.results if r.review]
        lines = [*self.changes(), *_first_lines([*self.remarks, *self.warnings])]
        lines.append(
            (tally or "Nobody has handed in") + (f" ({unchanged} unchanged)." if unchanged else ".")
        )
        if flagged:
            lines.append(f"To look at: {some(flagged, 50)}.")
        return lines


def _standing(result: Result) -> str:
    return score(result.score) if result.status is Status.GRADED else result.status


def _first_lines(lines: Iterable[str], most: int = 50) -> list[str]:
    lines = list(lines)
    return lines if len(lines) <= most else [*lines[:most], f"and {len(lines) - most} more"]


def grade_class(
    assignment: Assignment,
    record: Record,
    download: Path | None = None,
    assign: Mapping[str, str] = {},
    trust: bool = False,
    anew: bool = False,
    runner: str | None = None,
) -> Report:
    """Without a download, it brings the results up to date with the settings and overrides."""
    held_sheets(assignment, record)
    had = {student: row for student, (row, _) in intake.latest(record).items()} if download else {}
    passed_over = []
    if download and assignment.settings.is_exam:
        passed_over = scans.take_in(assignment, record, download)
    elif download:
        passed_over = intake.take_in(assignment, record, download, assign, anew)
    else:
        intake.end_trial(record, only_over_real_work=True)
    unplaced = list(record.unplaced().values())
    if loose := scans.sort_pages(assignment, record).unplaced:
        unplaced.append(
            f"To place {counted(len(loose), 'scanned page')}, run: perceptutor open "
            f"{assignment.folder}"
        )
    outputs, jobs = Outputs(assignment.folder, record), plan(assignment, record)
    before = {student: Result.from_json(data) for student, data in record.results().items()}
    stamps = {job.student.id: assignment.stamp(row, job) for row, job in jobs}
    stale = [
        (row, job)
        for row, job in jobs
        if not outputs.is_fresh(feedback_path(job.student.id), stamps[job.student.id])
    ]
    worker = partial(marker, private=[download] if download else [], trust=trust, runner=runner)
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
    outputs.write("reports", reports(assignment, results, unplaced, intake.is_trial(record)))
    changed = [
        (old, new)
        for new in results
        if (old := before.get(new.student)) and (old.status, old.score) != (new.status, new.score)
    ]
    remarks = [*unplaced, *passed_over, *sorted(faults)[:5], *rows_to_mark(assignment, jobs, now)]
    if intake.is_trial(record):
        remarks.append(TRIAL)
    elif download:
        new = [job for row, job in jobs if row and row != had.get(job.student.id)]
        remarks += about_new_work(new, before, assignment.settings)
    return Report(results, changed, len(stale), remarks, list(warnings([job for _, job in jobs])))
