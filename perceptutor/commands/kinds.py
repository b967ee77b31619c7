"""The catalogue of kinds, for a terminal and as a page with samples."""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import click

from perceptutor.commands import write_new
from perceptutor.problems.engine import catalogue, posing
from perceptutor.problems.kind import Kind, Option
from perceptutor.problems.sheet import Item, Sheet
from perceptutor.solutions.notation import show
from perceptutor.templates.documents.document import document
from perceptutor.templates.documents.typeset import Html
from perceptutor.templates.text.plain import plain_text
from perceptutor.templates.web import render


def _meaning(option: Option) -> str:
    choices = option.choices
    if isinstance(choices, range):
        return f"{option.about} ({choices[0]} to {choices[-1]})"
    return f"{option.about} ({', '.join(map(str, choices))})" if choices else option.about


def _as_toml(value: Any) -> str:
    if isinstance(value, bool | list):
        return str(value).lower()
    text = show(value)
    return f'"{text}"' if isinstance(value, str) or "/" in text else text


def settings_of(kind: Kind) -> Iterator[tuple[str, str]]:
    """A kind's options at their defaults and its given numbers, each with what it means."""
    for name, option in kind.options.items():
        yield f"{name} = {_as_toml(option.default)}", _meaning(option)
    for name, given in kind.given.items():
        yield f"given.{name}", given.about + ("" if given.required else " (optional)")


def text(name: str | None = None) -> str:
    kinds = [kind for kind in catalogue.built_in() if name in (None, kind.name)]
    page = click.HelpFormatter(max_width=100)
    for kind in kinds or [catalogue.find(str(name))]:
        with page.section(kind.label):
            page.write_text(kind.summary)
            page.write_dl(list(settings_of(kind)))
    return page.getvalue()


def _sample(kind: Kind) -> Html:
    problem = posing.draw(posing.pose(kind, posing.textbook("hagan"), {}), Random(1))
    return document(Sheet(kind.title, [Item(problem)]), bare=True).html()


def page() -> str:
    samples = [(kind, list(settings_of(kind)), _sample(kind)) for kind in catalogue.built_in()]
    return render("catalogue.html", samples=samples)


def markdown() -> str:
    """docs/catalogue.md"""
    entries = [
        (kind, list(settings_of(kind)), plain_text(_sample(kind).body).split("\n", 3)[-1])
        for kind in catalogue.built_in()
    ]
    return render("catalogue.md", entries=entries)


@click.command("kinds")
@click.argument("name", required=False)
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a page with a sample of each.",
)
def command(name: str | None, html: Path | None) -> None:
    """List the kinds of problem and their options."""

    if html:
        write_new(html, page().encode())
    else:
        click.echo(text(name), nl=False)


if __name__ == "__main__":
    print(markdown(), end="")
