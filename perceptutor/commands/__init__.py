"""One file for each command, and here what they share."""

from collections.abc import Iterable
from pathlib import Path

import click

from perceptutor.errors import BadInput

in_folder = click.argument(
    "folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path)
)
existing = click.Path(exists=True, path_type=Path)
trusting = click.option(
    "--trust-code", is_flag=True, help="Run students' code even where it cannot be confined."
)
choosing_runner = click.option(
    "--runner",
    type=click.Choice(["native", "wasm"]),
    help="What confines students' code. By default, native where its guards hold.",
)


def say(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)


def write_new(path: Path, content: bytes) -> None:
    if path.exists():
        raise BadInput(f"{path} exists already. Delete it, or choose another name.")
    path.write_bytes(content)
    click.echo(f"Open {path}")
