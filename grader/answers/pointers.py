"""What can be said of a question's wrong answer, beyond its mark. None of it changes a score."""

import ast
from contextlib import suppress
from dataclasses import replace

from perceptutor.grader.verdict import Cell, Mark
from perceptutor.problems.engine.working import agrees
from perceptutor.problems.kind import Field, Mistake, Note, Problem, Values, writer
from perceptutor.problems.own_question import Part
from perceptutor.problems.question.as_written import key_as_written
from perceptutor.problems.question.made_mistakes import explanation, is_calculated, is_close
from perceptutor.problems.question.wrong_steps import wrong_step
from perceptutor.solutions.exact import Value, each, entries, shape
from perceptutor.solutions.formulas import Scope
from perceptutor.solutions.formulas.arithmetic import number
from perceptutor.solutions.formulas.expressions import written
from perceptutor.solutions.formulas.rewriting import FAILURES

MOST_ENTRIES = 3  # that are pointed to


def made_mistake(problem: Problem, part: Part, answers: Values, due: Value) -> Mistake | None:
    """The small change to the part's formula that alone gives this wrong answer."""
    field, typed = problem.fields[part.name], answers[part.name]
    if all(x in (0, "0") for x in entries(typed)):
        return None  # zero is what a guess gives, and many mistakes give it too
    if field.shapes:
        return wrong_step(part, typed, due)
    if not is_calculated(problem, part):
        return None

    def is_answer(value: Value) -> bool:
        with suppress(*FAILURES):
            if not field.variables:
                return agrees(field, typed, each(number, value))
            # One point rules most out, at a small share of the cost of comparing expressions.
            is_near = is_close(value, scope.values[part.name], within=1e-2)
            return is_near and agrees(field, typed, written(value))
        return False

    with suppress(*FAILURES):  # nothing may follow from the student's earlier answers
        scope = _own_scope(problem, answers)
        return explanation(problem, part, scope, is_answer)
    return None


def _own_scope(problem: Problem, answers: Values) -> Scope:
    """A rounded answer that is right stands for all its digits, which the calculator still has."""

    def answer(name: str, due: Value) -> Value:
        if name not in answers or agrees(problem.fields[name], answers[name], due):
            return due
        return answers[name]

    scope: Scope = problem.kind.work(problem, writer(answer))
    return scope


def wrong_entries(field: Field, typed: Value, due: Value) -> list[Note]:
    """Where a list or a matrix is wrong, if some of it is right. Hints do not show this."""
    sizes = shape(typed)
    if not sizes or sizes != shape(due) or field.choices:
        return []
    pairs = list(zip(entries(typed), entries(due), strict=True))
    wrong = [i for i, (x, y) in enumerate(pairs) if not agrees(field, x, y)]
    if len(wrong) in (0, len(pairs)):
        return []
    places = [
        f"entry {i + 1}"
        if len(sizes) == 1
        else f"row {i // sizes[1] + 1}, column {i % sizes[1] + 1}"
        for i in wrong[:MOST_ENTRIES]
    ]
    more = f", and {len(wrong) - MOST_ENTRIES} more" if wrong[MOST_ENTRIES:] else ""
    where = f"{'in' if more else 'only in'} {' and in '.join(places)}{more}"
    return [Note(f"Your {field.symbol} goes wrong {where}.")]


def with_key_as_written(problem: Problem, part: Part, cell: Cell) -> Cell:
    """An expression is expected in its author's form, if that is one that a student could type."""
    if cell.field.shapes:  # such a key is in that form already
        return cell
    if part.variables and cell.mark is not Mark.RIGHT and (key := key_as_written(problem, part)):
        text = ast.unparse(key).replace(" ** ", "^").replace(" * ", "*").replace(" / ", "/")
        with suppress(*FAILURES):
            if agrees(cell.field, text, cell.expected):
                return replace(cell, expected=text)
    return cell
