"""Draws the sheets and writes the handouts."""

from pathlib import Path

import click

from perceptutor.commands import in_folder, say
from perceptutor.course.assignment import Assignment
from perceptutor.course.dealing import draw_missing
from perceptutor.course.identities import known_as
from perceptutor.course.printing import write_documents
from perceptutor.course.record import open_record, refuse_if_lost
from perceptutor.course.settings import read_settings


@click.command("generate")
@in_folder
@click.option("--redraw", multiple=True, metavar="ID", help="Give this student a new sheet.")
@click.option("--redraw-all", is_flag=True, help="Give everyone a new sheet.")
def command(folder: Path, redraw: tuple[str, ...], redraw_all: bool) -> None:
    """Draw and store the sheets, and write handouts/."""

    settings = read_settings(folder)
    holders = Assignment(folder, settings, {}).holders()
    if not redraw_all:
        refuse_if_lost(folder)
    with open_record(folder, create=True) as record:
        assignment = Assignment(folder, settings, record.editions(), known_as(record))
        assignment, new, caveats = draw_missing(assignment, record, redraw, redraw_all)
        say([*caveats, *write_documents(assignment, record, "handouts")])
    click.echo(f"{len(holders)} sheets, {new} of them new, are in {folder / 'handouts'}")
