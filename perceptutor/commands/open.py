"""Serves the instructor's desk."""

from pathlib import Path

import click

from perceptutor.commands import choosing_runner, in_folder, trusting
from perceptutor.course.settings import read_settings
from perceptutor.desk.server import create_app
from perceptutor.serving import run


@click.command("open")
@in_folder
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@click.option("--browser/--no-browser", default=True, help="Open the page.")
@choosing_runner
@trusting
def command(folder: Path, port: int, browser: bool, trust_code: bool, runner: str | None) -> None:
    """Open the desk: grade, settle and mark in a browser."""
    read_settings(folder)
    options = ["--runner", runner] if runner else []
    options += ["--trust-code"] if trust_code else []
    run(create_app(folder.resolve(), options), browser, port)
