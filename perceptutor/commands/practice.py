"""Serves the practice pages."""

import click

from perceptutor.practice import serve


@click.command("practice")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@click.option("--browser/--no-browser", default=True, help="Open the page.")
def command(port: int, browser: bool) -> None:
    """Practise without end, in a browser on this computer."""

    serve(port, browser)
