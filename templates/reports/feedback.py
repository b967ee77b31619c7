"""A student's feedback page."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from perceptutor.grader.python.values import as_source
from perceptutor.grader.result import Result, Score, Status
from perceptutor.grader.submission import Marked
from perceptutor.grader.verdict import FailedCall, Mark, Verdict
from perceptutor.problems.function import function_of
from perceptutor.problems.kind import Problem
from perceptutor.problems.sheet import Sheet
from perceptutor.solutions.exact import Value, each
from perceptutor.templates.figures.svg import draw
from perceptutor.templates.web import render

LONGEST_SHOWN = 400  # characters of what a function returned


@dataclass(frozen=True)
class Feedback:
    """The pieces of a page, which Gradescope shows one by one."""

    about: dict[str, Any]  # what the opening is made from
    parts: list[tuple[str, Score, str]]  # each problem's title, score and HTML

    def opening(self, awaited: Sequence[str] = ()) -> str:
        return render("feedback-opening.html", awaited=awaited, **self.about)

    def page(self) -> str:
        return render("feedback.html", opening=self.opening(), parts=self.parts, **self.about)


def feedback(
    sheet: Sheet,
    result: Result,
    marked: Marked,
    hints: bool,
    secret: bool = False,
    trial: bool = False,
    scanned: Sequence[tuple[int, bytes]] = (),
) -> Feedback:
    """While it is `secret`, it gives no score from which a choice could be worked out."""
    # Whoever is missing or held may still hand in, so they are shown nothing that was expected.
    shown = result.status is Status.GRADED
    verdicts = marked.verdicts if shown else [None] * len(sheet.items)
    parts = []
    for item, score, verdict in zip(sheet.items, result.problems, verdicts, strict=True):
        said = verdict and verdict_html(item.problem, verdict, hints, _computed(score))
        pages = [b64encode(jpeg).decode() for number, jpeg in scanned if str(number) == score.id]
        html = render("feedback-problem.html", item=item, score=score, verdict=said, pages=pages)
        parts.append((f"Problem {score.id}. {item.heading}", score, html))
    withheld = [str(n) for n, p in enumerate(sheet.problems, 1) if secret and p.has_choice]
    # Notes quote only the student's own files, and tell one who is held what to mend.
    about = {"sheet": sheet, "result": result, "notes": marked.notes}
    return Feedback(about | {"hints": hints, "withheld": withheld, "trial": trial}, parts)


def _computed(score: Score) -> float:
    return 0 if score.overridden else score.out_of


def verdict_html(problem: Problem, verdict: Verdict, hints: bool, points: float = 0) -> str:
    """What is said about one problem, and how its `points` add up. It needs feedback.css."""
    table = [cell for cell in verdict.cells if cell.field.step]
    return render(
        "verdict.html",
        verdict=verdict,
        hints=hints,
        points=points,
        spelt=problem.spelt,
        by_parts=bool(problem.kind.question),
        rows=[list(row) for _, row in groupby(table, lambda cell: cell.field.step)],
        singles=[cell for cell in verdict.cells if not cell.field.step],
        first=next((c for c in verdict.cells if c.mark is Mark.WRONG and not c.field.chosen), None),
        figure=draw(verdict.figure) if verdict.figure else None,
        call=_call(problem, verdict.call) if verdict.call else None,
    )


def call_source(problem: Problem, arguments: Sequence[Value]) -> str:
    """A call to paste into a file or a notebook."""
    function = function_of(problem)
    names, lines = function.parameters(problem.book), []
    for name, value in zip(names, arguments, strict=True):
        if isinstance(value, dict) and "file" in value:
            lines += [f'{name} = "example.txt"', f'with open({name}, "w") as file:']
            lines.append(f"    file.write({value['file']!r})")
        else:
            lines.append(f"{name} = {as_source(value)}")
    return "\n".join([*lines, f"print({function.name}({', '.join(names)}))"])


def _call(problem: Problem, call: FailedCall) -> dict[str, str]:
    names = function_of(problem).returns

    def named(value: Value) -> str:
        if names and isinstance(value, list) and len(value) == len(names):
            return "\n".join(f"{n} = {_brief(v)}" for n, v in zip(names, value, strict=True))
        return _brief(value)

    return {
        "source": call_source(problem, call.arguments),
        "returned": "" if call.returned is None else named(call.returned),
        "expected": named(call.expected),
    }


def _brief(value: Value) -> str:
    text = repr(
        each(
            lambda x: int(x) if isinstance(x, float) and abs(x) < 1e15 and x == int(x) else x, value
        )
    )
    return text if len(text) <= LONGEST_SHOWN else f"{text[:LONGEST_SHOWN]} …"
