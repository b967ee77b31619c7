"""A look at an assignment before any sheet is stored."""

from pathlib import Path
from random import Random

import click

from perceptutor.commands import in_folder
from perceptutor.course import settings
from perceptutor.course.dealing import draw_problems, vet, with_cases
from perceptutor.course.printing import check_fonts, typeset
from perceptutor.people import Student


def preview(folder: Path) -> Path:
    """Writes a sample sheet that is nobody's, and its solution."""
    current, rng = settings.read_settings(folder), Random()
    check_fonts(current)
    entries = with_cases(current.entries, rng)
    vet(folder, entries)
    problems = draw_problems(folder, entries, rng)
    items = [entry.item(problem) for problem, entry in zip(problems, entries, strict=True)]
    sheet = current.sheet(items, "SAMP-LE", Student("", "A sample student"))
    (target := folder / "preview").mkdir(exist_ok=True)
    for name, content in (typeset("handouts", sheet) | typeset("solutions", sheet)).items():
        if name.endswith((".pdf", ".html")):
            (target / name).write_bytes(content)
    return target


@click.command("preview")
@in_folder
def command(folder: Path) -> None:
    """Write one sample sheet and its solution; store nothing."""

    target = preview(folder)
    click.echo(f"Open {target / 'sheet.pdf'} and {target / 'solution.pdf'} (also as .html).")
