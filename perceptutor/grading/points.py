"""From marks to a result: points, corrections, lateness, and whether a person must look."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from perceptutor.course.dates import days_late
from perceptutor.course.intake import HandIn
from perceptutor.course.overrides import WHOLE, Override, Overrides
from perceptutor.course.settings import Settings
from perceptutor.grader import credit
from perceptutor.grader.result import Result, Score, Status
from perceptutor.grader.verdict import Verdict
from perceptutor.platforms.model import Standing
from perceptutor.problems.kind import Note, Problem
from perceptutor.problems.sheet import Sheet

NOTHING_SAID = Standing()


def _score(number: str, points: float, verdict: Verdict | None, override: Override) -> Score:
    names = [mistake.name for mistake in verdict.mistakes] if verdict else []
    if override.excused or not points:
        return Score(number, 0, 0, names, override.comment, excused=override.excused)
    if override.score is not None:
        return Score(number, override.score, points, names, override.comment, overridden=True)
    if verdict is None or any(part.awaited for part in verdict.parts):
        return Score(number, None, points, names, override.comment)
    # Rounding must never turn wrong work into full marks.
    earned = round(verdict.credit * points, 2)
    if verdict.credit < 1:
        earned = min(earned, points - 0.01)
    elif verdict.credit == 1:
        earned = points
    else:  # a bonus
        earned = max(earned, points)
    return Score(number, max(round(earned, 6), 0), points, names, override.comment)


def with_marks(number: int, problem: Problem, verdict: Verdict, overrides: Overrides) -> Verdict:
    """The verdict, with what a person gave for each part that has a rubric."""
    asked = problem.kind.question.parts if problem.kind.question else ()
    out_of = {part.name: part.out_of for part in asked if part.rubric}
    parts, notes = [], list(verdict.notes)
    for part in verdict.parts:
        given = overrides[f"{number}.{part.name}"]
        if part.awaited and given.score is not None:
            part = credit.for_part(part.name, part.weight, given.score / out_of[part.name])
        if given.comment:
            notes.append(Note.for_all(f"From your marker, on {part.name}: {given.comment}"))
        parts.append(part)
    return replace(verdict, parts=parts, notes=notes)


def lateness(
    settings: Settings, work: HandIn, whole: Override, standing: Standing
) -> tuple[int, list[str]]:
    """The days that count against the work, and what the instructor should know of them."""
    deadline, remedy = (
        whole.deadline or settings.deadline,
        "To change that, set days_late in overrides.csv.",
    )
    if whole.days_late is not None:
        return whole.days_late, []
    if work.submitted and deadline:
        return days_late(datetime.fromisoformat(work.submitted), deadline, settings.zone), []
    if standing.unclear:
        said = f'The worksheet says "{standing.unclear}", which cannot be read for certain'
        return 0, [f"{said}, so no late penalty applies. {remedy}"]
    days = int(bool(work.late)) if standing.days_late is None else standing.days_late
    if days and whole.deadline and not standing.extension:
        return 0, ["Marked late, but with no time. With the extension, no penalty applies."]
    if work.late:
        return days, [f"Marked late, but with no time, so one day counts. {remedy}"]
    return days, []


def settle(
    settings: Settings,
    sheet: Sheet,
    work: HandIn | None,
    verdicts: Sequence[Verdict | None],
    overrides: Overrides,
    doubts: Sequence[str],
    review: Sequence[str],
    unread: Sequence[str] = (),
    standing: Standing = NOTHING_SAID,
) -> Result:
    """A problem without a verdict or an override holds the student, and `doubts` say why.

    Work that is `unread` holds them too, although every problem has a mark.
    """
    whole = overrides[WHOLE]
    on_paper = not work and any(row.score is not None for row in overrides.rows.values())
    absent = None if on_paper and whole.score is None else Verdict()
    scores = [
        _score(str(i), item.points, verdict if work else absent, overrides[str(i)])
        for i, (item, verdict) in enumerate(zip(sheet.items, verdicts, strict=True), 1)
    ]
    scores = [
        replace(score, told=[problem.spelt(m.explanation) for m in verdict.mistakes])
        if verdict and verdict.mistakes
        else score
        for score, problem, verdict in zip(scores, sheet.problems, verdicts, strict=True)
    ]
    out_of = round(sum(score.out_of for score in scores), 6)
    total: float | None = round(sum(score.score or 0 for score in scores), 6)
    unmarked = [score.id for score in scores if score.score is None]
    awaiting = ""
    status, penalty, review = Status.GRADED, 0.0, list(review)
    if work and standing.draft:
        review.append("In Moodle this is a draft: the student did not press Submit.")
    if whole.excused or (not out_of and any(score.excused for score in scores)):
        status, total = Status.EXCUSED, None
    elif whole.score is not None:
        total = whole.score
    elif not (work or on_paper):
        status = Status.MISSING
    elif unmarked or unread:
        reasons = [*doubts, *unread]
        if unmarked and (not doubts or len(unmarked) < len(scores)):
            awaiting = (
                f"Problem {', '.join(unmarked)} awaits a score, at the desk or in an overrides "
                f"file."
            )
            reasons.append(awaiting)
        status, total, review = Status.HELD, None, reasons + review
    elif settings.late_penalty:
        days, remarks = lateness(settings, work or HandIn(), whole, standing)
        penalty = round((total or 0) * min(1, days * settings.late_penalty / 100), 2)
        total, review = round((total or 0) - penalty, 6), review + remarks
    return Result(
        sheet.student, status, total, out_of, scores, review, sheet.name, sheet.code,
        whole.comment, penalty, overridden=whole.score is not None, awaiting=awaiting,
    )  # fmt: skip
