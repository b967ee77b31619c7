"""A look at an assignment before any sheet is stored."""

from pathlib import Path
from random import Random

import click

from perceptutor.commands import in_folder
from perceptutor.course.dealing import sample_sheet
from perceptutor.course.printing import typeset


@click.command("preview")
@in_folder
@click.option("--watch", is_flag=True, help="Show it in a browser, afresh after each save.")
@click.option("--browser/--no-browser", default=True, help="With --watch, open the page.")
def command(folder: Path, watch: bool, browser: bool) -> None:
    """Write one sample sheet and its solution; store nothing."""
    if watch:
        from perceptutor.watching import serve

        serve(folder, browser)
        return
    sheet = sample_sheet(folder, Random())
    (target := folder / "preview").mkdir(exist_ok=True)
    for name, content in (typeset("handouts", sheet) | typeset("solutions", sheet)).items():
        if name.endswith((".pdf", ".html")):
            (target / name).write_bytes(content)
    click.echo(f"Open {target / 'sheet.pdf'} and {target / 'solution.pdf'}.")
