"""Everything about one student, for a regrade request."""

from datetime import datetime
from pathlib import Path

import click

from perceptutor.commands import in_folder
from perceptutor.course import intake
from perceptutor.course.assignment import open_assignment
from perceptutor.course.outputs import Outputs
from perceptutor.course.roster import check_known
from perceptutor.desk.papers import take_roll
from perceptutor.desk.stacks import paper
from perceptutor.grading.report import feedback_path
from perceptutor.grading.whole_class import grade_class
from perceptutor.people import file_name
from perceptutor.templates.web import render


def review(folder: Path, student: str) -> Path:
    """For a regrade request."""

    with open_assignment(folder) as (assignment, record):
        # Grading comes first, since it may end a trial and so change whose files count.
        results = {result.student: result for result in grade_class(assignment, record).results}
        check_known(student, list(results))
        roll = take_roll(assignment, record)
        job = roll.jobs[student]
        page = render(
            "review.html",
            sheet=assignment.sheet(job.stored, job.student),
            result=results[student],
            trial=intake.is_trial(record),
            made=datetime.now().astimezone().strftime("%Y-%m-%d %H:%M"),
            submitted=job.work and job.work.submitted,
            feedback=(folder / feedback_path(student)).read_text(encoding="utf-8"),
            **paper(roll, record, student, ""),
        )
        path = f"review/{file_name(student)}.html"
        Outputs(folder, record).write(path, {path: page.encode()})
    return folder / path


@click.command("review")
@in_folder
@click.argument("student")
def command(folder: Path, student: str) -> None:
    """Write one page with a student's sheet, files, key and score."""

    click.echo(f"Open {review(folder, student)}")
