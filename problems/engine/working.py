"""Runs a kind's `work` as someone else would: following their answers, or making their mistake."""

from collections.abc import Iterator, Mapping, Sequence
from math import copysign
from typing import Any

from perceptutor.problems.kind import Field, Mistake, Problem, Values, swapped, writer
from perceptutor.solutions.exact import Number, Value, entries, shape
from perceptutor.solutions.precision import EXACT_PLACES, places_for, size_of

NOISE = 2e-7  # of a float32, as a share of its size
# In units of the last digit asked for. Half is the answer's own rounding; the rest allows for
# terms that were rounded before they were added.
ROUNDING_SLACK = 1.5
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
    return shape(typed) == shape(due) and all(_same(field, x, y) for x, y in pairs)


def _same(field: Field, typed: Number, due: Number) -> bool:
    if isinstance(due, str) or (_is_whole(typed) and _is_whole(due)):
        return bool(typed == due)
    try:
        size = size_of(due)
        gap = abs(float(typed - due)) if size else size_of(typed)
        has_other_sign = size > 0 and float(typed) * copysign(1, float(due)) < 0
    except (OverflowError, TypeError):  # a wild answer, carried on, leaves the floats
        return False
    if gap <= size * 1e-15:
        return True
    if has_other_sign or gap > 0.5:
        return False
    if field.digits is not None:
        unit = 10.0 ** -_places(field, due)
        # A whole number, 0 above all, is what a guess gives. It must be the very rounding.
        is_strict = _is_whole(typed) or field.digits == 0
        return gap <= (0.5 if is_strict else ROUNDING_SLACK) * unit * (1 + 1e-9)
    if isinstance(due, float):  # a mistake that takes a root, which the student will have rounded
        return gap <= ROUNDING_SLACK / 100
    # An exact value may be typed with a float's noise, cut short, or rounded.
    places = _places(field, due)
    unit = 10.0**-places
    if _is_whole(typed):
        return bool(typed) and gap <= 0.5 * unit * (1 + 1e-9)
    if not size:
        return gap < unit / 10
    if gap < max(size * NOISE, min(0.99 * unit, size / 100)):
        return True
    allowed = [d for d in range(places, places_for(due, None) + 1) if round(size, d)]
    return gap < unit and _is_as_near(typed, due, allowed)


def _is_as_near(typed: Number, due: Number, places: Sequence[int]) -> bool:
    """Whether an answer is as near as the right one is when rounded to any of these places."""
    try:
        gap, size = abs(float(typed - due)), size_of(due)
    except (OverflowError, TypeError):
        return False
    return any(gap <= abs(size - round(size, d)) * (1 + 1e-9) + size * 1e-15 for d in places)


def _places(field: Field, due: Number) -> int:
    if field.small_below:
        return places_for(due, field.digits)
    return EXACT_PLACES if field.digits is None else field.digits


def _is_whole(x: Number) -> bool:
    return getattr(x, "denominator", 0) == 1


def is_rough(field: Field, typed: Value, due: Value) -> bool:
    """Whether an answer is as near as the right one is when rounded to two places or more."""
    if isinstance(typed, str) or shape(typed) != shape(due):
        return False
    pairs = list(zip(entries(typed), entries(due), strict=True))
    if not any(_is_worked_out(field, x, y) for x, y in pairs):
        return False
    # Beside an entry that was plainly worked out, even 0.00 or 1.00 is a rounding and not a guess.
    return all(
        _same(field, x, y) or _is_as_near(x, y, range(2, _places(field, y))) for x, y in pairs
    )


def _is_worked_out(field: Field, typed: Number, due: Number) -> bool:
    """Whether an entry is near enough to keep a figure. A whole number is what a guess gives."""
    if _is_whole(typed):
        return False
    if _same(field, typed, due):
        return True
    size, places = size_of(due), range(2, _places(field, due))
    kept = [d for d in places if round(size, d) % 1 and abs(round(size, d) - size) <= size / 3]
    return _is_as_near(typed, due, kept)


def choices(problem: Problem, answers: Values) -> Values:
    """The answers that are chosen, not calculated."""
    return {name: value for name, value in answers.items() if problem.fields[name].chosen}


class _Disagrees(Exception):
    """Its argument says whether a rounded answer came before the one that disagrees."""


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
            raise _Disagrees(bool(carried))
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
    asks_to_round = any(field.digits is not None for field in problem.fields.values())
    long = (getattr(x, "denominator", 1) > 100 for x in entries(list(answers.values())))
    return (False, True) if asks_to_round or any(long) else (False,)


def explains(problem: Problem, answers: Values, swap: Mapping[str, Any] = {}) -> bool:
    """Whether every answer follows from those before it, once these parts are swapped."""
    for unrounded in False, True:
        if unrounded and unrounded not in habits(problem, answers):
            break
        try:
            follow(problem, answers, swap, insist=True, unrounded=unrounded)
            return True
        except _Disagrees as disagreement:
            if not disagreement.args[0]:  # so the other habit would end in the same place
                break
        except UNWORKABLE:  # a student's numbers can send a mistake where no key goes, as to 1/0
            continue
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
        has_twin = any(answers == other and name != mistake.name for name, other in seen)
        spoilt = [name for name in breaks(problem, answers) if answers[name] != key.get(name)]
        if has_twin or len(spoilt) < least:
            yield mistake
        seen.append((mistake.name, answers))
