"""Everything about one student, for a regrade request."""

from contextlib import suppress
from pathlib import Path

import click

from perceptutor.commands import in_folder
from perceptutor.course import intake
from perceptutor.course.assignment import open_assignment
from perceptutor.course.outputs import Outputs
from perceptutor.course.roster import check_known
from perceptutor.grader.reading.text import decode
from perceptutor.grading.plan import plan
from perceptutor.grading.reports import feedback_path
from perceptutor.grading.whole_class import grade_class
from perceptutor.people import file_name
from perceptutor.problems.sheet import Sheet
from perceptutor.templates.documents.document import document
from perceptutor.templates.figures.sketch import sketch_html
from perceptutor.templates.web import render

LONGEST_FILE = 200_000  # characters shown


def review(folder: Path, student: str) -> Path:
    """For a regrade request."""

    with open_assignment(folder) as (assignment, record):
        # Grading comes first, since it may end a trial and so change whose files count.
        results = {result.student: result for result in grade_class(assignment, record).results}
        check_known(student, list(results))
        row, job = next(pair for pair in plan(assignment, record) if pair[1].student.id == student)
        sheet = assignment.sheet(job.stored, job.student)
        page = render(
            "review.html",
            sheet=sheet,
            result=results[student],
            sketches=_sketches(sheet, results[student].prose),
            work=job.work,
            trial=intake.is_trial(record),
            files={name: _text(data) for name, data in (record.files(row) if row else {}).items()},
            feedback=(folder / feedback_path(student)).read_text(encoding="utf-8"),
            solution=document(sheet, solved=True, bare=True, paper=False).html(),
        )
        path = f"review/{file_name(student)}.html"
        Outputs(folder, record).write(path, {path: page.encode()})
    return folder / path


def _sketches(sheet: Sheet, prose: dict[str, str]) -> dict[str, str]:
    drawn = {}
    for full, text in prose.items():
        number, _, name = full.partition(".")
        drawn[full] = sketch_html(sheet.problems[int(number) - 1], name, text)
    return drawn


def _text(content: bytes) -> str | None:
    with suppress(ValueError):
        return decode(content)[:LONGEST_FILE]
    return None


@click.command("review")
@in_folder
@click.argument("student")
def command(folder: Path, student: str) -> None:
    """Write one page with a student's sheet, files, key and score."""

    click.echo(f"Open {review(folder, student)}")
