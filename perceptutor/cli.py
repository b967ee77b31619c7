"""The commands. Each imports what it needs only when it runs, so that --help is instant."""

import atexit
import gc
import io
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from perceptutor.errors import BadInput

TOPICS = ("neurons", "perceptron", "adaline", "multilayer")
TARGETS = (
    "canvas", "moodle", "blackboard", "brightspace", "moodle-sheets",
    "page", "print", "site", "gradescope",
)  # fmt: skip

in_folder = click.argument(
    "folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path)
)
existing = click.Path(exists=True, path_type=Path)
trusting = click.option(
    "--trust-code", is_flag=True, help="Run students' code even where it cannot be confined."
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows lacks most characters
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except BadInput as error:
            message = str(error)
        except BrokenPipeError:
            raise
        except OSError as error:
            message = (
                f"{error.filename or 'A file'}: {error.strerror or error}. Check the path, its "
                "permissions and the free disk space, then run the command again."
            )
        except KeyboardInterrupt:
            click.echo("\nStopped. Run the command again to finish the job.", err=True)
            ctx.exit(130)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception as error:
            from perceptutor.own_kinds import blame

            if not (blamed := blame(error)):
                raise
            message = blamed
        click.echo(f"Error: {message}", err=True)
        sys.exit(2)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="perceptutor")
def main() -> None:
    """Homework for a first neural-networks course: a sheet for each student, worked solutions,
    and grading that names the mistake. To see it all, run: perceptutor demo demo
    """
    # Collecting garbage among sympy's objects, while they load and at exit, is a tenth of a run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)


@main.command()
@in_folder
@click.pass_context
def demo(ctx: click.Context, folder: Path) -> None:
    """Do the whole job for a simulated class."""
    from perceptutor import demo as simulation

    simulation.set_up(folder)
    click.echo(f"This class of {len(simulation.CLASS)} is simulated. Everything else is real.\n")
    ctx.invoke(generate, folder=folder)
    ctx.invoke(solutions, folder=folder)
    # The simulated code is our own, so it may run on any machine.
    ctx.invoke(grade, folder=folder, submissions=simulation.hand_in(folder), trust_code=True)
    simulation.show_hints(folder)
    click.echo("\nStart with these:")
    for path, what in simulation.WORTH_OPENING.items():
        click.echo(f"  {folder / path!s:{len(str(folder)) + 30}}{what}")


@main.command()
@in_folder
@click.option("--topic", type=click.Choice(TOPICS), default="perceptron", show_default=True)
@click.option(
    "--from", "old", metavar="OLD", type=existing, help="Copy this one's settings and roster."
)
def init(folder: Path, topic: str, old: Path | None) -> None:
    """Start an assignment that works as it is."""
    from perceptutor import starting

    settings = folder / "assignment.toml"
    if old:
        starting.init_from(folder, old)
        click.echo(f"Edit the title, the deadline and the problems in {settings}.")
    else:
        starting.init(folder, topic)
        click.echo(f"Edit {settings}, and save your roster as {folder / 'roster.csv'}.")
    click.echo(f"Then run: perceptutor preview {folder}")


@main.command()
@click.argument("name", required=False)
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a page with a sample of each.",
)
def kinds(name: str | None, html: Path | None) -> None:
    """List the kinds of problem and their options."""
    from perceptutor import listing

    if html:
        _write_new(html, listing.page().encode())
    else:
        click.echo(listing.text(name), nl=False)


def _write_new(path: Path, content: bytes) -> None:
    if path.exists():
        raise BadInput(f"{path} exists already. Delete it, or choose another name.")
    path.write_bytes(content)
    click.echo(f"Open {path}")


@main.command()
@in_folder
def preview(folder: Path) -> None:
    """Write one sample sheet and its solution; store nothing."""
    from perceptutor import starting

    target = starting.preview(folder)
    click.echo(f"Open {target / 'sheet.pdf'} and {target / 'solution.pdf'} (also as .html).")


@main.command()
@in_folder
@click.option("--redraw", multiple=True, metavar="ID", help="Give this student a new sheet.")
@click.option("--redraw-all", is_flag=True, help="Give everyone a new sheet.")
def generate(folder: Path, redraw: tuple[str, ...], redraw_all: bool) -> None:
    """Draw and store the sheets, and write handouts/."""
    from perceptutor.assignment import Assignment
    from perceptutor.generating import draw_missing
    from perceptutor.identities import known_as
    from perceptutor.printing import write_documents
    from perceptutor.record import open_record, refuse_if_lost
    from perceptutor.settings import read_settings

    settings = read_settings(folder)
    holders = Assignment(folder, settings, {}).holders()
    if not redraw_all:
        refuse_if_lost(folder)
    with open_record(folder, create=True) as record:
        assignment = Assignment(folder, settings, record.editions(), known_as(record))
        assignment, new, caveats = draw_missing(assignment, record, redraw, redraw_all)
        _say([*caveats, *write_documents(assignment, record, "handouts")])
    click.echo(f"{len(holders)} sheets, {new} of them new, are in {folder / 'handouts'}")


@main.command()
@in_folder
def solutions(folder: Path) -> None:
    """Write each student's worked solution to solutions/."""
    from perceptutor.assignment import open_assignment
    from perceptutor.printing import write_documents

    with open_assignment(folder) as (assignment, record):
        _say(write_documents(assignment, record, "solutions"))
    click.echo(f"The worked solutions are in {folder / 'solutions'}")


@main.command()
@in_folder
@click.argument("submissions", type=existing, required=False)
@click.option(
    "--assign", multiple=True, metavar="NAME=ID", help="Say whose an entry is; NAME= skips it."
)
@click.option("--replace", is_flag=True, help="Use this work even where later work was graded.")
@trusting
def grade(
    folder: Path, submissions: Path | None, assign: tuple[str, ...], replace: bool, trust_code: bool
) -> None:
    """Grade a platform's download, or a folder for each student.

    Students who are not in it keep their results. Without SUBMISSIONS, apply edits to
    overrides.csv and assignment.toml.
    """
    from perceptutor.assignment import open_assignment
    from perceptutor.grading import grade_class

    if any("=" not in pair for pair in assign) or (assign and not submissions):
        raise BadInput('--assign needs SUBMISSIONS, and a pair such as --assign "hw2 final=s001".')
    pairs = {name: student for name, _, student in (pair.rpartition("=") for pair in assign)}
    with open_assignment(folder) as (assignment, record):
        report = grade_class(assignment, record, submissions, pairs, trust_code, replace)
    _say(report.summary())
    click.echo(f"Open {folder / 'class.html'}; the scores are in {folder / 'grades.csv'}")


@main.command()
@in_folder
@click.argument("student", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print it for a script.")
def show(folder: Path, student: str | None, as_json: bool) -> None:
    """Print every sheet's numbers and key, or one student's."""
    from perceptutor import showing

    _say(showing.sheets(folder, student, as_json))


@main.command()
@in_folder
@click.argument("student")
def review(folder: Path, student: str) -> None:
    """Write one page with a student's sheet, files, key and score."""
    from perceptutor import showing

    click.echo(f"Open {showing.review(folder, student)}")


@main.command()
@in_folder
@click.argument("platform", type=click.Choice(TARGETS, case_sensitive=False), metavar="PLATFORM")
@click.argument("file", type=existing, required=False)
@click.option("--column", help="The gradebook's column for this homework.")
@click.option(
    "--out-of",
    type=click.FloatRange(0, min_open=True),
    help="The column's maximum, if the gradebook does not give it.",
)
@click.option("--feedback", is_flag=True, help="site: include each student's feedback.")
@click.option("--solutions", is_flag=True, help="site: include each student's solution.")
@click.option("--url", default="", help="site: the address at which you will publish it.")
@trusting
def export(folder: Path, platform: str, **choices: Any) -> None:
    """Write grades, feedback, sheets or an autograder to export/.

    \b
    Grades and feedback: canvas, moodle, blackboard, brightspace
    Sheets:              page, print, site, moodle-sheets
    An autograder:       gradescope

    FILE is a fresh gradebook export or grading worksheet; by default, the roster.
    """
    from perceptutor.exports import targets

    _say(targets.export(folder, platform, targets.Choices(**choices)))


@main.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("kind")
@click.argument("numbers", nargs=-1, type=click.UNPROCESSED, metavar="[--NAME VALUE]...")
@click.option("--textbook", default="hagan", show_default=True)
@click.option(
    "--seed", type=int, help="Without numbers some are drawn; this makes them repeatable."
)
@click.option(
    "--pdf", type=click.Path(dir_okay=False, path_type=Path), help="Write it to this file."
)
@click.option(
    "--html", type=click.Path(dir_okay=False, path_type=Path), help="Write it to this file."
)
@click.option("--json", "as_json", is_flag=True, help="Print only the numbers and answers.")
def solve(
    kind: str, numbers: tuple[str, ...], textbook: str, seed: int | None,
    pdf: Path | None, html: Path | None, as_json: bool,
) -> None:  # fmt: skip
    """Print a worked solution for your own numbers.

    NAME is one of the kind's given numbers or options, as in:

    \b
    perceptutor solve learnp-trace --inputs "[2 2; 1 -2]" --targets "[0 1]" --steps 2
    """
    from perceptutor import solving
    from perceptutor.problems.sheet import Item, Sheet
    from perceptutor.templates.documents import document, web_page
    from perceptutor.templates.plain import plain_text

    problem = solving.problem_from(kind, numbers, textbook, seed)
    sheet = Sheet(problem.kind.title, [Item(problem)])
    # Students install us too, and a function's solution is the same for all of them.
    solved = not problem.kind.function
    worked = document(sheet, solved, bare=True)
    if pdf:
        _write_new(pdf, worked.pdf())
    if html:
        _write_new(html, web_page(sheet, worked.html(), solved=True).encode())
    if as_json:
        click.echo(json.dumps(solving.as_json(problem)))
    elif not (pdf or html):
        click.echo(plain_text(worked.html().body), nl=False)


@main.command()
@click.argument("path", type=existing, default=".")
def check(path: Path) -> None:
    """For students: see how your files will be read, before handing in."""
    from perceptutor import checking

    sys.exit(0 if checking.check(path) else 1)


@main.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@click.option("--browser/--no-browser", default=True, help="Open the page.")
def practice(port: int, browser: bool) -> None:
    """Practise without end, in a browser on this computer."""
    from perceptutor.practice import serve

    serve(port, browser)
