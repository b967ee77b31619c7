"""Gradescope's results.json. It is all plain text, so that no student's words become markup."""

from typing import Any, TypeAlias

from perceptutor.grader.result import Score
from perceptutor.grading.one_student import Graded
from perceptutor.templates.text.plain import plain_text
from perceptutor.templates.web import score

Json: TypeAlias = dict[str, Any]


def unscored(reason: str, *for_instructor: str) -> Json:
    """Gradescope rejects a result that has no number, but it can be made to hide the total."""
    message = f"NOT GRADED. This is not a zero: any total shown is a placeholder.\n\n{reason}"
    return _results(0, message, [_no_total(), *_private(*for_instructor)])


def scored(graded: Graded, out_of: float, awaited: list[str], withheld: list[str]) -> Json:
    """The feedback, as a test for each problem.

    A person has yet to mark `awaited`, and the scores of `withheld` would give a choice away.
    """
    result, feedback = graded.result, graded.feedback
    assert feedback
    tests = [
        _test(title, problem, html, problem.id in awaited, problem.id in withheld)
        for title, problem, html in feedback.parts
    ]
    if awaited or withheld:
        tests.append(_no_total())
    total, text = result.score or 0, plain_text(feedback.opening(awaited))
    if result.out_of and result.out_of != round(out_of, 6):  # Gradescope has one maximum for all
        total = round(total / result.out_of * out_of, 2)
        text += f"\nAs you are excused from a part, your total is scaled to {score(out_of)}.\n"
    return _results(total, text, [*tests, *_private(*result.review)])


def _test(name: str, problem: Score, html: str, awaited: bool, withheld: bool) -> Json:
    if awaited:
        return _text(name, "A person will mark this problem.")
    test = _text(name if problem.out_of else f"{name} (not counted)", plain_text(html))
    if withheld or problem.score is None or not problem.out_of:
        return test
    status = "passed" if problem.score == problem.out_of else "failed"
    return test | {"score": problem.score, "max_score": problem.out_of, "status": status}


def _no_total() -> Json:
    """While any test awaits publication, Gradescope shows students no total."""
    note = "The total is hidden while it is a placeholder, or while it would give an answer away."
    return _text("No total yet", note, "after_published")


def _private(*sentences: str) -> list[Json]:
    """These may name other students."""
    return [_text("For the instructor", "\n".join(sentences), "hidden")] if sentences else []


def _text(name: str, output: str, visibility: str = "visible") -> Json:
    return {"name": name, "output": output, "output_format": "text", "visibility": visibility}


def _results(total: float, output: str, tests: list[Json]) -> Json:
    return {
        "score": total, "output": output, "output_format": "text", "stdout_visibility": "hidden",
        "tests": tests,
    }  # fmt: skip
