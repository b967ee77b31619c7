"""Mistakes that nobody wrote, in a step of a derivation with vectors or matrices."""

from contextlib import suppress
from itertools import chain, islice

from perceptutor.problems.kind import Mistake
from perceptutor.problems.own_question import Part
from perceptutor.problems.question.derivation import step_text
from perceptutor.problems.question.made_mistakes import MOST, Made, as_mistake
from perceptutor.solutions.exact import Value, exact
from perceptutor.solutions.formulas import Scope, steps
from perceptutor.solutions.formulas.changes import changes, changes_of_result
from perceptutor.solutions.formulas.rewriting import FAILURES
from perceptutor.solutions.notation.symbols import Symbols, with_slopes

SIZE = 4  # of the stand-ins, which only tell vectors from matrices


def wrong_step(part: Part, typed: str, due: steps.Step) -> Mistake | None:
    """All changes that fit are equal formulas, as each equals the answer."""
    scope, fits = _stand_ins(due.symbols), []
    formula = str(due)
    for change in islice(chain(changes(formula, scope), changes_of_result(formula, scope)), MOST):
        text = step_text(change.tree, due.symbols)
        with suppress(*FAILURES):  # its shapes may not fit together
            if steps.is_right(typed, steps.step(text, due.symbols, due.earlier)):
                fits.append(Made(change.name, change.words, text))
    return as_mistake(part, fits) if fits else None


def _stand_ins(symbols: Symbols) -> Scope:
    values: dict[str, Value] = dict.fromkeys(with_slopes(symbols.functions), lambda x: x)
    for name, letters in zip(symbols.variables, symbols.shapes, strict=True):
        values[name] = exact(1)
        for _ in letters.split():
            values[name] = [values[name]] * SIZE
    return Scope(values)
