"""Grades a class: takes the work in, marks what has changed, and writes the reports."""

from dataclasses import asdict, replace
from functools import partial

from perceptutor.course import intake, scans
from perceptutor.course.assignment import Assignment, held_sheets
from perceptutor.course.outputs import Outputs
from perceptutor.course.overrides import WHOLE, Override
from perceptutor.course.pool import spread
from perceptutor.course.record import Record
from perceptutor.grader.copies import find_copies
from perceptutor.grader.result import Result, Status
from perceptutor.grading.one_student import Job, marker
from perceptutor.grading.plan import plan, with_files
from perceptutor.grading.remarks import about_new_work, rows_to_mark, warnings
from perceptutor.grading.report import AS_IT_STANDS, Report, Request, feedback_path
from perceptutor.grading.reports import reports
from perceptutor.templates.web import score
from perceptutor.words import counted

TRIAL = "This is a trial on our own files. It replaces no student's work, and is never exported."


def _standing(result: Result) -> str:
    return score(result.score) if result.status is Status.GRADED else result.status


def _without_blank_rows(job: Job) -> Job:
    """Handing out rows to fill in changes no mark, and must not cost a second run of the code."""
    rows = {name: row for name, row in job.overrides.rows.items() if row != Override()}
    return replace(job, overrides=replace(job.overrides, rows=rows))


def grade_class(assignment: Assignment, record: Record, asked: Request = AS_IT_STANDS) -> Report:
    """Without a download, it brings the results up to date with the settings and overrides."""
    download = asked.download
    held_sheets(assignment, record)
    had = {student: row for student, (row, _) in intake.latest(record).items()} if download else {}
    passed_over = []
    if download and assignment.settings.is_exam:
        passed_over = scans.take_in(assignment, record, download)
    elif download:
        passed_over = intake.take_in(assignment, record, download, asked.assign, asked.anew)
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
    stamps = {job.student.id: assignment.stamp(row, _without_blank_rows(job)) for row, job in jobs}
    stale = [
        (row, job)
        for row, job in jobs
        if not outputs.is_fresh(feedback_path(job.student.id), stamps[job.student.id])
    ]
    worker = partial(
        marker, private=[download] if download else [], trust=asked.trust, runner=asked.runner
    )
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
    handed_in = intake.latest(record)
    is_trial = any(work.source == intake.TRIAL for _, work in handed_in.values())
    outputs.write("reports", reports(assignment, results, unplaced, is_trial))
    changes = [
        f"{new.student}: {_standing(old)} → {_standing(new)}"
        for new in results
        if (old := before.get(new.student)) and (old.status, old.score) != (new.status, new.score)
    ]
    remarks = [*passed_over, *sorted(faults)[:5], *rows_to_mark(assignment, jobs, now)]
    if is_trial:
        remarks.append(TRIAL)
    elif download:
        new = [job for row, job in jobs if row and row != had.get(job.student.id)]
        remarks += about_new_work(new, before, assignment.settings)
    is_waiting = any(job.secret for _, job in jobs)
    return Report(
        title=assignment.settings.title,
        out_of=assignment.settings.on_offer[WHOLE],
        students=[job.student for _, job in jobs],
        results=results,
        origins={student: work.origin for student, (_, work) in handed_in.items()},
        unplaced=unplaced,
        warnings=list(warnings([job for _, job in jobs])),
        is_trial=is_trial,
        is_final=not (
            passed_over or faults or is_trial or is_waiting or asked.assign or asked.anew
        ),
        changes=changes,
        marked=len(stale),
        remarks=remarks,
    )
