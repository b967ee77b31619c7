"""Runs a kind's `work` as someone else would: following their answers, or making their mistake."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy

from perceptutor.problems.kind import Field, Mistake, Problem, Values, swapped
from perceptutor.solutions.exact import Number, Value, entries, exact, fast, rounded, shape, sign

# In units of the last digit asked for. Half is the answer's own rounding; the rest allows for
# terms that were rounded before they were added.
ROUNDING_SLACK = 1.5


def agreement(field: Field, typed: Value, due: Value) -> float:
    """The share of an answer's entries that are right."""
    if field.digits is None and typed == due:
        return 1
    if shape(typed) != shape(due):
        return 0
    right = [_same(x, y, field.digits) for x, y in zip(entries(typed), entries(due), strict=True)]
    return sum(right) / len(right)


def _same(typed: Number, due: Number, digits: int | None) -> bool:
    if isinstance(due, str):
        return bool(typed == due)
    if isinstance(due, float) and digits is None:
        digits = 2  # a mistake that takes a root, which the student will have rounded
    if digits is not None:
        with suppress(OverflowError, TypeError):  # a wild answer, carried on, leaves the floats
            return abs(float(typed) - float(due)) <= ROUNDING_SLACK * 10.0**-digits
        return False
    if isinstance(typed, sympy.Expr) or isinstance(due, sympy.Expr):
        return sign(typed - due) == 0
    return bool(typed == due)


def is_rough(problem: Problem, field: Field, typed: Value, due: Value) -> bool:
    """Whether an answer is the right one, rounded to two places or more but fewer than asked."""
    if field.choices or all(x % 1 == 0 for x in entries(typed)):
        return False
    # A weight that was only copied from the sheet is near the new one too.
    if typed in problem.given.values() or agreement(replace(field, digits=2), typed, due) < 1:
        return False
    pairs = list(zip(entries(exact(typed)), entries(due), strict=True))
    return any(all(x == rounded(y, d) for x, y in pairs) for d in range(2, field.digits or 17))


def is_filler(typed: Value, due: Value) -> bool:
    """Whether one number stands throughout a list that should vary, wrongly in several places."""
    written, wanted = list(entries(typed)), list(entries(due))
    return (
        len(set(written)) == 1 < len(set(wanted))
        and len(written) == len(wanted)
        and sum(not _same(written[0], y, 2) for y in wanted) > 1
    )


def choices(problem: Problem, answers: Values) -> Values:
    """The answers that are chosen, not calculated."""
    return {name: value for name, value in answers.items() if problem.fields[name].chosen}


class _Disagrees(Exception):
    pass


def follow(
    problem: Problem,
    answers: Values,
    swap: Mapping[str, Any] = {},
    insist: bool = False,
    unrounded: bool = False,
) -> Values:
    """What each calculated field should be, given the answers written before it.

    An `unrounded` student writes rounded answers but goes on with all the calculator's digits.
    """
    due: Values = {}
    fields = problem.fields

    def write(name: str, value: Value) -> Value:
        due[name] = value
        if name not in answers:
            return value
        agrees = (insist or unrounded) and agreement(fields[name], answers[name], value) == 1
        if insist and not agrees:
            raise _Disagrees
        return value if unrounded and agrees else answers[name]

    problem.kind.work(problem.quick.having(choices(problem, answers)), write, **swap)
    return due


def habits(problem: Problem) -> tuple[bool, ...]:
    """The values of `unrounded` that make a difference here."""
    rounds = any(field.digits is not None for field in problem.fields.values())
    return (False, True) if rounds else (False,)


def explains(problem: Problem, answers: Values, swap: Mapping[str, Any] = {}) -> bool:
    """Whether every answer follows from those before it, once these parts are swapped."""
    for unrounded in habits(problem):
        # A student's own numbers can send a mistake where no key goes, such as to 1/0.
        with suppress(_Disagrees, ArithmeticError):
            follow(problem, answers, swap, insist=True, unrounded=unrounded)
            return True
    return False


def breaks(problem: Problem, answers: Values) -> list[str]:
    """The fields that do not follow from the answers before them."""
    due = follow(problem, answers)
    return [
        name
        for name, field in problem.fields.items()
        if name in due and name in answers and agreement(field, answers[name], due[name]) < 1
    ]


def native(problem: Problem, answers: Values) -> Values:
    """Answers in the numbers that `follow` works with."""
    convert = fast if problem.kind.any_numbers else exact
    return {name: convert(value) for name, value in answers.items()}


def attempt(problem: Problem, *mistakes: Mistake) -> Values:
    """The answers of a student who makes these mistakes throughout, and no other."""
    chosen = dict(problem.design.answers)
    for mistake in mistakes:
        if mistake.spoil:
            chosen |= mistake.spoil(problem, chosen)
    chosen = native(problem, chosen)
    worked = chosen | follow(problem, chosen, swapped(mistakes))
    return {name: worked[name] for name in problem.fields if name in worked}


def hidden(problem: Problem, mistakes: Sequence[Mistake], least: int = 1) -> Iterator[Mistake]:
    """Those mistakes that break fewer than `least` fields, or look just like an earlier one."""
    seen: list[tuple[str, Values]] = []
    for mistake in mistakes:
        if mistake.applies(problem):
            answers = attempt(problem, mistake)
            twin = any(answers == other and name != mistake.name for name, other in seen)
            if twin or len(breaks(problem, answers)) < least:
                yield mistake
            seen.append((mistake.name, answers))
