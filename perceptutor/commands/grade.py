"""Grades a download, or applies corrections."""

from pathlib import Path

import click

from perceptutor.commands import choosing_runner, existing, in_folder, say, trusting
from perceptutor.errors import BadInput
from perceptutor.grading.current import current_report
from perceptutor.grading.report import Request


@click.command("grade")
@in_folder
@click.argument("submissions", type=existing, required=False)
@click.option(
    "--assign", multiple=True, metavar="NAME=ID", help="Say whose an entry is; NAME= skips it."
)
@click.option("--replace", is_flag=True, help="Use this work even where later work was graded.")
@choosing_runner
@trusting
def command(
    folder: Path,
    submissions: Path | None,
    assign: tuple[str, ...],
    replace: bool,
    trust_code: bool,
    runner: str | None,
) -> None:
    """Grade a platform's download, or a folder for each student.

    Students who are not in it keep their results. Without SUBMISSIONS, apply edits to
    overrides.csv and assignment.toml.
    """

    if any("=" not in pair for pair in assign) or (assign and not submissions):
        raise BadInput('--assign needs SUBMISSIONS, and a pair such as --assign "hw2 final=s001".')
    pairs = {name: student for name, _, student in (pair.rpartition("=") for pair in assign)}
    say(current_report(folder, Request(submissions, pairs, replace, trust_code, runner)).summary())
    click.echo(f"Open {folder / 'class.html'}; the scores are in {folder / 'grades.csv'}")
