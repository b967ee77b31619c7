"""A whole sheet as one notebook, which is enough to hand in."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator
from typing import Any, TypeAlias

from perceptutor.problems.function import function_of
from perceptutor.problems.kind import Problem
from perceptutor.problems.sheet import Sheet
from perceptutor.templates.examples import examples_cell
from perceptutor.templates.markdown import markdown
from perceptutor.templates.outline import tasks
from perceptutor.templates.starters import HOW_TO_TYPE, answer_lines

Cell: TypeAlias = dict[str, Any]

FOLDED = {"cellView": "form", "jupyter": {"source_hidden": True}}  # in Colab, and in Jupyter
FIGURE = re.compile(
    r'style="width: ([\d.]+)rem"[^>]*>(<svg\b[^>]*aria-label="([^"]*)".*?</svg>)', re.S
)
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def notebook(sheet: Sheet, body: str, outline: str) -> str:
    """`body` is the sheet's typeset HTML."""
    opening, *parts, handing_in = _sections(body, len(sheet.items))
    cells = [_text(markdown(opening))]
    if sheet.coded:
        cells += [
            _text("Run the next two cells first. After you change a function, run its cell again."),
            _code("import numpy as np"),
            _code(examples_cell(tasks(sheet)), FOLDED),
        ]
    first = next((n for n, problem in enumerate(sheet.problems, 1) if problem.fields), 0)
    for number, (problem, html) in enumerate(zip(sheet.problems, parts, strict=True), 1):
        cells += [_text(_question(html, bool(problem.kind.function))), *_figures(html)]
        head = [*HOW_TO_TYPE, f"sheet = {sheet.code}", ""] if number == first else []
        cells += _work(number, problem, head)
    cells.append(_text(f"{markdown(handing_in)}\n<!-- {outline} -->"))
    # Format 4.4 asks for no cell ids, and every Jupyter and Colab reads it.
    return json.dumps({"cells": cells, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 4})


def _sections(body: str, problems: int) -> Iterator[str]:
    """What comes before the problems, each problem, and what comes after."""
    start = 0
    for heading in [*(f"<h2>Problem {n + 1}. " for n in range(problems)), "<h2>How to hand in"]:
        end = body.index(heading, start)
        yield body[start:end]
        start = end
    yield body[start:]


def _question(html: str, is_code: bool) -> str:
    if is_code:  # the starter has a cell of its own
        html = re.sub(r"(?s)<pre\b.*?</pre>", "", html, count=1)
    html = re.sub(r"<small>([^<]*)</small></h2>", r"(\1)</h2>", html, count=1)  # the points
    html = html.replace("<code>answers.txt</code>", "the answer cell")
    return markdown(html.replace("<code>homework.py</code>", "the cell below"))


def _figures(html: str) -> Iterator[Cell]:
    """Colab shows no SVG in Markdown, so figures are the stored output of a folded cell."""
    images = "\n".join(
        f'<img width="{float(rem) * 16:.0f}" alt="{alt}" style="background: white" '
        f'src="data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}">'
        for rem, svg, alt in FIGURE.findall(html)
    )
    if images:
        shown = {"output_type": "display_data", "data": {"text/html": images}, "metadata": {}}
        source = f"%%html\n<!-- This cell draws the figure. -->\n{images}"
        yield _code(source, FOLDED) | {"outputs": [shown]}


def _work(number: int, problem: Problem, head: list[str]) -> Iterator[Cell]:
    if problem.fields:
        lines = "\n".join([*head, *answer_lines(number, problem)])
        inert = lines.replace("\\", "").replace('"""', '"')  # in an instructor's descriptions
        yield _code(f'answers = """\n{inert}\n"""')
    if problem.kind.function:
        function = function_of(problem)
        yield _code(function.starter(problem.book).rstrip())
        yield _code(f'try_examples("{function.name}")')


def _text(source: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": source.rstrip()}


def _code(source: str, metadata: dict[str, Any] | None = None) -> Cell:
    cell = {"cell_type": "code", "metadata": metadata or {}, "source": source}
    return cell | {"execution_count": None, "outputs": []}
