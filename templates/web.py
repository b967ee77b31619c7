"""The jinja2 environment for HTML and SVG, in which everything is escaped."""

from collections.abc import Callable
from functools import cache
from typing import Any

from jinja2 import (
    BytecodeCache,
    Environment,
    FileSystemBytecodeCache,
    PackageLoader,
    StrictUndefined,
)

from perceptutor.solutions.notation import show


def score(x: float | None) -> str:
    return "–" if x is None else f"{round(x, 2):g}"


def points(x: float) -> str:
    return "1 point" if x == 1 else f"{score(x)} points"


@cache
def compiled_templates() -> BytecodeCache:
    """Compiling the templates takes longer than a small command's own work."""
    return FileSystemBytecodeCache(pattern="perceptutor-1-%s.cache")


@cache
def environment() -> Environment:
    pages = Environment(
        loader=PackageLoader("perceptutor.templates", "pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=compiled_templates(),
    )
    pages.filters |= {"show": show, "score": score, "points": points}
    pages.globals |= {"zip": zip}
    return pages


def render(page: str, **context: Any) -> str:
    return environment().get_template(f"{page}.j2").render(context)


@cache
def macro(name: str) -> Callable[..., str]:
    found: Callable[..., str] = getattr(environment().get_template("widgets.html.j2").module, name)
    return found
