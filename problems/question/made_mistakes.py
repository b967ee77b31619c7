"""Mistakes that nobody wrote: small changes to a part's formula, or to a `let` that it uses.

They never change a score, and their words give the formula away.
"""

import ast
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count, islice
from math import isclose
from weakref import WeakKeyDictionary

import sympy

from perceptutor.problems.kind import Kind, Mistake, Problem
from perceptutor.problems.own_question import Part
from perceptutor.solutions.exact import Value, each, entries, shape
from perceptutor.solutions.formulas import Scope
from perceptutor.solutions.formulas.calculus import substitution
from perceptutor.solutions.formulas.changes import (
    ONCE,
    THROUGHOUT,
    WHOLE_SIGN,
    Change,
    changes,
    changes_of_result,
)
from perceptutor.solutions.formulas.lets import first_arguments, lets_behind
from perceptutor.solutions.formulas.meter import BUDGET, metered
from perceptutor.solutions.formulas.rewriting import FAILURES

MOST = 120  # for one part
SCREENING = 4000  # the work that may go into rating a draw
THRESHOLD = re.compile(r"[<>]|\b(relu|hardlim|satlin|sign|abs|clip|m(ax|in)(imum)?)s?\(")
ADVICE = {
    "term-left-out": "Write the formula down first, and tick off each term as you use it.",
    "factor-left-out": "Write the formula down first, and tick off each factor as you use it.",
    "derivative-factor-left-out": "Differentiate one operation at a time, and keep every factor.",
    "sign-reversed": "Put each negative number in brackets, and check the order of a difference.",
    "function-skipped": "Work from the inside out, and apply every function on the way.",
    "transposed": "An entry of a product is a row on the left times a column on the right.",
    "slope-not-taken": "The chain rule multiplies by the slope of each function on the way.",
    "steps-miscounted": "The starting value is step 0.",
}
OTHER_ADVICE = "Compare your working with the formula, one operation at a time."


@dataclass(frozen=True)
class Made:
    name: str
    words: str
    formula: str
    let: str = ""  # whose formula it replaces; by default the part's own

    def value(self, part: Part, scope: Scope) -> Value:
        """None if it has none for these numbers."""
        try:
            if not self.let:
                return scope.work_out(self.formula)
            changed = {self.let: replace(scope.definitions[self.let], formula=self.formula)}
            other = replace(scope, definitions={**scope.definitions, **changed}, known={})
            return other.work_out(part.answer)
        except FAILURES:
            return None


_made: WeakKeyDictionary[Kind, dict[object, list[Made]]] = WeakKeyDictionary()


def is_calculated(problem: Problem, part: Part) -> bool:
    field = problem.fields[part.name]
    return bool(part.answer) and not (part.check or field.choices or field.by_hand or field.shapes)


def made_for(problem: Problem, part: Part, scope: Scope) -> list[Made]:
    """They are made once for all the sheets whose values have the same shapes."""
    known = _made.setdefault(problem.kind, {})
    key = (part.name, *map(shape, scope.values.values()))
    if key not in known:
        known[key] = []
        with metered(BUDGET // 2), suppress(*FAILURES):
            for made in islice(_all_made(part, scope), MOST):
                known[key].append(made)
    return known[key]


def _all_made(part: Part, scope: Scope) -> Iterator[Made]:
    def made(change: Change, let: str = "") -> Made:
        return Made(change.name, change.words, ast.unparse(change.tree), let)

    yield from map(made, changes(part.answer, scope))
    for let in lets_behind(part.answer, scope):
        inner = replace(scope, local=first_arguments(let, part.answer, scope))
        yield from (made(one, let) for one in changes(scope.definitions[let].formula, inner))
    yield from map(made, changes_of_result(part.answer, scope))


def explanation(
    problem: Problem, part: Part, scope: Scope, is_answer: Callable[[Value], bool]
) -> Mistake | None:
    """The one mistake that gives a wrong answer, if no different one gives it too.

    `scope` has the student's own earlier answers.
    """
    listed = made_for(problem, part, problem.key.steps)
    with metered(BUDGET // 2) as meter:
        values = [(made, made.value(part, scope)) for made in listed]
        fits = [made for made, value in values if value is not None and is_answer(value)]
        if fits and not all(_are_equal(fits[0], other, part, scope) for other in fits[1:]):
            fits = _covering(fits)
    if not fits or meter.has_run_out:  # one that was not tried might fit as well
        return None
    return as_mistake(part, fits)


def _covering(fits: list[Made]) -> list[Made]:
    """Different formulas may be one mistake: made in more places or fewer, or losing the sign."""
    words = {made.words.removesuffix(THROUGHOUT).removesuffix(ONCE) for made in fits}
    if len(words) == 1:
        return [replace(fits[0], words=words.pop())]
    is_one_sort = len({made.name for made in fits}) == 1
    return [made for made in fits if is_one_sort and made.words == WHOLE_SIGN]


def as_mistake(part: Part, equals: list[Made]) -> Mistake:
    """In the words of the first whose formula is short enough to quote."""
    made = next((one for one in equals if "…" not in one.words), equals[0])
    whose = "Your answer" if part.name == "answer" else f"Your {part.name}"
    said = f"{whose} is what you get if you {made.words}."
    return Mistake(made.name, said, ADVICE.get(made.name, OTHER_ADVICE), {part.name: made})


def _are_equal(one: Made, other: Made, part: Part, scope: Scope) -> bool:
    """Whether they are one formula in two forms, and do not just meet at this sheet's numbers."""
    for moved in _elsewhere(part, scope):
        u, v = one.value(part, moved), other.value(part, moved)
        if u is not None and v is not None and not is_close(u, v):
            return False
    return True


def _elsewhere(part: Part, scope: Scope) -> Iterator[Scope]:
    """With each name moved alone, as some name may be a size or an index, and must stay whole."""
    steps = (sympy.Rational(3 + k % 11, 47) for k in count())
    for name, value in scope.values.items():
        is_numbers = all(getattr(x, "is_number", False) for x in entries(value))
        if is_numbers and name != part.name and scope.depends(part.name, [name]):
            for side in (1, -1):
                moved = each(lambda x, side=side: side * (x + next(steps)), value)  # type: ignore[misc]
                yield replace(scope, values={**scope.values, name: moved}, known={})


def _sampled(value: Value) -> list[float]:
    """Its entries. Any variable is given a value of its own that is nothing special."""
    found = []
    for x in entries(value):
        if symbols := getattr(x, "free_symbols", None):
            x = substitution({one: _some_value(one.name) for one in symbols})(x)
        found.append(float(x))
    return found


def _some_value(name: str) -> Value:
    return sympy.Rational(31 + int.from_bytes(name.encode()) * 37 % 59, 101)


def is_close(u: Value, v: Value, within: float = 1e-9) -> bool:
    """Expressions are compared at one point. What has no value there is close to nothing."""
    try:
        pairs = zip(_sampled(u), _sampled(v), strict=True)
        return shape(u) == shape(v) and all(isclose(x, y, rel_tol=within) for x, y in pairs)
    except FAILURES:
        return False


def told_apart(problem: Problem, scope: Scope) -> int:
    """How many different wrong answers the mistakes give on this draw, whose key is in `scope`."""
    assert problem.kind.question
    parts = [part for part in problem.kind.question.parts if _steers(part, scope)]
    listed = [(part, made_for(problem, part, scope)) for part in parts]
    found = set[object]()
    for part, mistakes in listed:
        key = tuple(entries(scope.values[part.name]))
        with metered(SCREENING // len(parts)):
            for made in mistakes:
                value = made.value(part, scope)
                if value is not None and (wrong := tuple(entries(value))) != key:
                    found.add((part.name, wrong))
    return len(found)


def may_steer(part: Part) -> bool:
    return bool(part.answer) and not (part.check or part.options or part.variables)


def _steers(part: Part, scope: Scope) -> bool:
    """Whether a draw is rated by this part's mistakes.

    Only where the key is a fraction can a mistake give it by chance. A part with a threshold is
    left out: its mistakes show on one side, and if most keys lay there, a guess would do well.
    """
    if not may_steer(part):
        return False
    lets = (scope.definitions[let].formula for let in lets_behind(part.answer, scope))
    if any(THRESHOLD.search(formula) for formula in (part.answer, *lets)):
        return False
    return all(getattr(x, "is_Rational", False) for x in entries(scope.values[part.name]))
