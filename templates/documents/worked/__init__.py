"""A question's worked solution, from its formulas alone."""

import ast
import re
from contextlib import suppress
from dataclasses import replace

from perceptutor.problems.kind import Problem
from perceptutor.problems.own_question import Part
from perceptutor.problems.question.as_written import key_as_written
from perceptutor.problems.question.following import gradient_in
from perceptutor.problems.question.made_mistakes import is_calculated
from perceptutor.solutions.exact import Value, entries
from perceptutor.solutions.formulas import Scope, parse
from perceptutor.solutions.formulas.chain_rule import chain_of
from perceptutor.solutions.formulas.lets import first_arguments, lets_behind
from perceptutor.solutions.formulas.meter import BUDGET, metered
from perceptutor.solutions.formulas.rewriting import FAILURES, called
from perceptutor.templates.documents.maths import Typst
from perceptutor.templates.documents.shown_steps import of_matrices
from perceptutor.templates.documents.worked.by_hand import (
    explain_conditions,
    go_back,
    table_of_loop,
    work_out,
)
from perceptutor.templates.documents.worked.page import Page, Step
from perceptutor.templates.documents.worked.printing import Printer
from perceptutor.templates.markup.tex import from_latex

SUBSCRIPT_ZERO = re.compile(r"(?<![A-Za-z])([A-Za-z]+)\}?_\{?0")


def working(problem: Problem, part: Part) -> list[Step]:
    """Each `let` that this part is the first to need, and then its own formula.

    With no steps, the solution gives the key alone.
    """
    if problem.fields[part.name].shapes:
        return [Step(lines=[from_latex(of_matrices(part.name, problem.key.answers[part.name]))])]
    scope, question = problem.key.steps, problem.kind.question
    assert question
    gradients = filter(None, map(gradient_in, question.parts[: question.parts.index(part)]))
    from_zero = frozenset(SUBSCRIPT_ZERO.findall(" ".join(question.texts)))
    page = Page(scope, problem.fields[part.name].digits, from_zero, [*gradients])
    named = [] if part.name == "answer" else [ast.Name(part.name)]
    if part.check or is_calculated(problem, part):
        _show_lets(page, problem, part)
        formula = parse(part.answer)
        with metered(BUDGET):
            if not part.variables:
                work_out(page, [*named, formula], formula, scope, scope.values[part.name])
            elif key := key_as_written(problem, part):
                _show_expression(page, [*named, formula], key, scope)
            else:
                return _key_alone(problem, part, named)
    elif part.choices and (loop := _candidates_compared(part.answer)):
        _show_lets(page, problem, part)
        with metered(BUDGET), suppress(*FAILURES):
            table_of_loop(page, loop)
    return [step for step in page.steps if step.words or step.lines or step.table]


def _candidates_compared(formula: str) -> ast.ListComp | None:
    """The loop of a choice that is settled as in argmin([F(r) for r in rates])."""
    for node in ast.walk(parse(formula)):
        match node:
            case ast.Call(ast.Name("argmin" | "argmax"), [ast.ListComp() as loop]):
                return loop
    return None


def _key_alone(problem: Problem, part: Part, named: list[ast.Name]) -> list[Step]:
    """An expression in sympy's form, where the author's cannot be had."""
    scope = problem.key.steps
    with suppress(*FAILURES):
        if _has_variables(scope.values[part.name]):
            key, printer = parse(problem.key.answers[part.name]), Printer(scope, {})
            return [Step(lines=[Typst(" = ".join(map(printer.text, [*named, key])))])]
    return []


def _show_lets(page: Page, problem: Problem, part: Part) -> None:
    question, scope = problem.kind.question, page.scope
    assert question
    earlier = [p for p in question.parts[: question.parts.index(part)] if is_calculated(problem, p)]
    given = {let for one in earlier for let in lets_behind(one.answer, scope)}
    for let in lets_behind(part.answer, scope):
        if let not in given:
            with metered(BUDGET), suppress(*FAILURES):
                _show_let(page, let, replace(scope, local=first_arguments(let, part.answer, scope)))


def _show_let(page: Page, name: str, scope: Scope) -> None:
    formula, own = parse(scope.definitions[name].formula), scope.definitions[name].parameters
    if own:
        page.define(ast.Call(ast.Name(name), [ast.Name(one) for one in own], []), formula, scope)
    elif _has_variables(value := scope.work_out(name)):
        page.define(ast.Name(name), formula, scope)
    else:
        work_out(page, [ast.Name(name), formula], formula, scope, value)


def _show_expression(page: Page, named: list[ast.expr], key: ast.expr, scope: Scope) -> None:
    with suppress(*FAILURES):
        if called(named[-1]) == "diff" and len((chain := chain_of(named[-1], scope)).formulas) > 1:
            go_back(page, chain, with_numbers=False)
    explain_conditions(page, key)
    page.write([*named, key], scope)


def _has_variables(value: Value) -> bool:
    return any(getattr(x, "free_symbols", None) for x in entries(value))
