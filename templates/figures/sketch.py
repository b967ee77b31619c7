"""The plot on which a student draws, and their drawing as the sheet saves it."""

import re

from perceptutor.problems.figures import Plot, Point
from perceptutor.problems.kind import Problem
from perceptutor.templates.figures.svg import draw
from perceptutor.templates.web import macro

# Strokes in thousandths of the plot's side, as an SVG path: M 10 20 30 40 M ...
STROKES = re.compile(r"(?:M(?: \d{1,4})+\s*)+")


def sketch_plot(problem: Problem, name: str) -> Plot:
    """Each row of the part's `points` is x, y and perhaps a class."""
    from perceptutor.problems.question import scope_of

    question = problem.kind.question
    assert question
    part = next(part for part in question.parts if part.name == name)
    rows = scope_of(question, problem).work_out(part.points) if part.points else []
    classes = sorted({row[2] for row in rows if len(row) > 2})
    points = [Point(row[:2], classes.index(row[2]) if len(row) > 2 else 1) for row in rows]
    return Plot(points, groups=[f"class {c}" for c in classes], axes=("", ""), limits=part.axes)


def sketch_html(problem: Problem, name: str, typed: str) -> str:
    """Empty unless the answer is a drawing."""
    if not STROKES.fullmatch(typed):
        return ""
    return macro("sketch")(draw(sketch_plot(problem, name)), typed)
