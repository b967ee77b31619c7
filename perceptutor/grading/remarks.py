"""What an instructor is told after grading, besides the scores."""

from collections.abc import Iterator, Mapping, Sequence

from perceptutor.course.assignment import Assignment
from perceptutor.course.overrides import WHOLE, write_rows_to_mark
from perceptutor.course.settings import Settings
from perceptutor.grader.result import Result, Status
from perceptutor.grading.one_student import Job
from perceptutor.words import some

LONGEST_CELL = 5000  # characters of an answer; `review` shows all of it


def warnings(jobs: Sequence[Job]) -> Iterator[str]:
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


def about_new_work(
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


def rows_to_mark(
    assignment: Assignment, jobs: Sequence[tuple[int | None, Job]], results: Mapping[str, Result]
) -> Iterator[str]:
    held = [job for _, job in jobs if results[job.student.id].status is Status.HELD]
    rows = []
    for number, entry in enumerate(assignment.settings.entries, 1):
        asked = entry.by_hand
        if assignment.settings.is_exam:  # every problem is on paper, and is marked whole
            asked = {"": (entry.points, "; ".join(rubric for _, rubric in asked.values()))}
        for part, (points, rubric) in asked.items() if entry.points else ():
            for job in held:
                name, student = f"{number}{part}", job.student
                scores = {score.id: score.score for score in results[student.id].problems}
                if name not in job.overrides.rows and scores.get(str(number), 0) is None:
                    answer = results[student.id].prose.get(name, "")[:LONGEST_CELL]
                    rows.append(
                        (student.id, name, "", "", "", "", student.name, points, rubric, answer)
                    )
    if rows:
        path = write_rows_to_mark(assignment.folder, rows)
        yield (
            f"A person must mark {len(rows)} of the answers. Run perceptutor open "
            f"{assignment.folder}, or fill in {path} and grade again."
        )
