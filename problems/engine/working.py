"""Runs a kind's `work` as someone else would: following their answers, or making their mistake."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from perceptutor.problems.kind import Field, Mistake, Problem, Values, swapped, writer
from perceptutor.solutions.exact import Number, Value, entries, exact, rounded, shape

EXACT_PLACES = 4  # a decimal this long stands for an exact value
NOISE = 2e-7  # of a float32, as a share of its size
# In units of the last digit asked for. Half is the answer's own rounding; the rest allows for
# terms that were rounded before they were added.
ROUNDING_SLACK = Fraction(3, 2)
# What `work` may raise on numbers that no key would reach.
UNWORKABLE = (ArithmeticError, LookupError, TypeError, ValueError)


def agrees(field: Field, typed: Value, due: Value) -> bool:
    """Whether every entry of an answer is right, to the places that are asked for."""
    if typed == due:
        return True
    if field.variables:
        from perceptutor.solutions.formulas.expressions import difference

        return difference(typed, due, field.variables) is None
    pairs = zip(entries(typed), entries(due), strict=True)
    return shape(typed) == shape(due) and all(_same(x, y, field.digits) for x, y in pairs)


def _same(typed: Number, due: Number, digits: int | None) -> bool:
    if isinstance(due, str) or (isinstance(typed, int) and isinstance(due, int)):
        return bool(typed == due)
    if isinstance(due, float) and digits is None:
        digits = 2  # a mistake that takes a root, which the student will have rounded
    with suppress(OverflowError, TypeError):  # a wild answer, carried on, leaves the floats
        gap, size = abs(float(typed - due)), abs(float(due))
        if digits is not None:
            return gap <= ROUNDING_SLACK * 10.0**-digits + size * 1e-15
        return gap < 0.99 * 10.0**-EXACT_PLACES or (gap < size * NOISE and typed % 1 != 0)
    return False


def is_rough(problem: Problem, field: Field, typed: Value, due: Value) -> bool:
    """Whether an answer is the right one, rounded to two places or more but fewer than asked."""
    if field.choices or not agrees(replace(field, digits=2), typed, due):
        return False
    # Zeros, and a weight that was only copied from the sheet, may be near the answer by chance.
    if not any(entries(typed)) or typed in problem.given.values():
        return False
    pairs = list(zip(entries(exact(typed)), entries(due), strict=True))
    places = range(2, field.digits or EXACT_PLACES)
    return all(
        any(x == rounded(y, d) for d in places) or _same(x, y, field.digits) for x, y in pairs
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
    fields, posed = problem.fields, problem.quick.having(choices(problem, answers))
    due: Values = {}
    carried: list[str] = []  # the wrong answers that the working has gone on from
    impossible: list[str] = []

    def answer(name: str, value: Value) -> Value:
        due[name] = value
        if name not in answers or name in impossible:
            return value
        right = (insist or unrounded) and agrees(fields[name], answers[name], value)
        if insist and not right:
            raise _Disagrees
        if answers[name] != value:
            carried.append(name)
        return value if unrounded and right else answers[name]

    while True:
        try:
            problem.kind.work(posed, writer(answer), **swap)
            return due
        except UNWORKABLE:
            if insist or not carried:
                raise
            # Nothing follows from an answer such as "winner 7" of three, so go on from the key's.
            impossible.append(carried[-1])
            carried.clear()


def habits(problem: Problem, answers: Values) -> tuple[bool, ...]:
    """The values of `unrounded` that can make a difference here."""
    rounds = any(field.digits is not None for field in problem.fields.values()) or any(
        getattr(x, "denominator", 1) > 100 for x in entries(list(answers.values()))
    )
    return (False, True) if rounds else (False,)


def explains(problem: Problem, answers: Values, swap: Mapping[str, Any] = {}) -> bool:
    """Whether every answer follows from those before it, once these parts are swapped."""
    for unrounded in habits(problem, answers):
        # A student's own numbers can send a mistake where no key goes, such as to 1/0.
        with suppress(_Disagrees, *UNWORKABLE):
            follow(problem, answers, swap, insist=True, unrounded=unrounded)
            return True
    return False


def breaks(problem: Problem, answers: Values) -> list[str]:
    """The fields that do not follow from the answers before them."""
    due = follow(problem, answers)
    return [
        name
        for name, field in problem.fields.items()
        if name in due and name in answers and not agrees(field, answers[name], due[name])
    ]


def attempt(problem: Problem, *mistakes: Mistake) -> Values:
    """The answers of a student who makes these mistakes throughout, and no other."""
    chosen = dict(problem.design.answers)
    for mistake in mistakes:
        if mistake.spoil:
            chosen |= mistake.spoil(problem, chosen)
    chosen = problem.native(chosen)
    worked = chosen | follow(problem, chosen, swapped(mistakes))
    return {name: worked[name] for name in problem.fields if worked.get(name) is not None}


def hidden(problem: Problem, mistakes: Sequence[Mistake], least: int = 1) -> Iterator[Mistake]:
    """Those mistakes that break fewer than `least` fields, or look just like an earlier one."""
    seen: list[tuple[str, Values]] = []
    key = attempt(problem) if least > 1 else {}  # a wrong step may yet land on the key's value
    for mistake in mistakes:
        try:
            answers = attempt(problem, mistake)
        except UNWORKABLE:
            yield mistake  # it cannot be made with these numbers; `check_kind` sees if it ever can
            continue
        twin = any(answers == other and name != mistake.name for name, other in seen)
        if twin or sum(answers[n] != key.get(n) for n in breaks(problem, answers)) < least:
            yield mistake
        seen.append((mistake.name, answers))
