"""From marks to a result: points, corrections, lateness, and whether a person must look."""

from collections.abc import Sequence
from datetime import datetime

from perceptutor.dates import days_late
from perceptutor.grader.result import Result, Score, Status
from perceptutor.grader.verdict import Verdict
from perceptutor.intake import HandIn
from perceptutor.overrides import WHOLE, Override, Overrides
from perceptutor.problems.sheet import Sheet
from perceptutor.settings import Settings


def _score(number: str, points: float, verdict: Verdict | None, override: Override) -> Score:
    names = [mistake.name for mistake in verdict.mistakes] if verdict else []
    if override.excused or not points:
        return Score(number, 0, 0, names, override.comment, excused=override.excused)
    if override.score is not None:
        return Score(number, override.score, points, names, override.comment, overridden=True)
    if verdict is None:
        return Score(number, None, points, names, override.comment)
    # Rounding must never turn wrong work into full marks.
    earned = (
        points if verdict.credit == 1 else min(round(verdict.credit * points, 2), points - 0.01)
    )
    return Score(number, max(round(earned, 6), 0), points, names, override.comment)


def lateness(settings: Settings, work: HandIn, extension: datetime | None) -> tuple[int, list[str]]:
    """The days that count against the work, and what the instructor should know of them."""
    deadline = extension or settings.deadline
    if work.submitted and deadline:
        days = days_late(datetime.fromisoformat(work.submitted), deadline, settings.zone)
    elif work.late and extension:
        unknown = "Marked late, but the download gives no time."
        return 0, [f"{unknown} With the extension, no penalty applies."] * bool(
            settings.late_penalty
        )
    else:
        days = int(bool(work.late))
    return days, []


def settle(
    settings: Settings,
    sheet: Sheet,
    work: HandIn | None,
    verdicts: Sequence[Verdict | None],
    overrides: Overrides,
    doubts: Sequence[str],
    review: Sequence[str],
) -> Result:
    """A problem without a verdict or an override holds the student. `doubts` say why."""
    whole, absent = overrides[WHOLE], Verdict(0)
    scores = [
        _score(str(i), item.points, verdict if work else absent, overrides[str(i)])
        for i, (item, verdict) in enumerate(zip(sheet.items, verdicts, strict=True), 1)
    ]
    out_of = round(sum(score.out_of for score in scores), 6)
    total: float | None = round(sum(score.score or 0 for score in scores), 6)
    unmarked = [score.id for score in scores if score.score is None]
    status, penalty, review = Status.GRADED, 0.0, list(review)
    if whole.excused or (not out_of and any(score.excused for score in scores)):
        status, total = Status.EXCUSED, None
    elif whole.score is not None:
        total = whole.score
    elif not work:
        status = Status.GRADED if any(score.overridden for score in scores) else Status.MISSING
    elif unmarked:
        by_hand = f"Problem {', '.join(unmarked)} awaits a score in an overrides file."
        some_marked = not doubts or len(unmarked) < len(scores)
        status, total, review = Status.HELD, None, [*doubts, *[by_hand] * some_marked, *review]
    else:
        days, remarks = lateness(settings, work, whole.deadline)
        penalty = round((total or 0) * min(1, days * settings.late_penalty / 100), 2)
        total, review = round((total or 0) - penalty, 6), review + remarks
    return Result(
        sheet.student, status, total, out_of, scores, review, sheet.name, sheet.code,
        whole.comment, penalty, overridden=whole.score is not None,
    )  # fmt: skip
