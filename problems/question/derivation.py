"""A part whose answer is an expression: what may be typed in it, and what is due."""

import ast
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

from perceptutor.problems.own_question import Part, Question
from perceptutor.solutions.exact import Value, each
from perceptutor.solutions.formulas import Scope, Unworkable, expressions, parse, steps
from perceptutor.solutions.formulas.conditions import without_spikes
from perceptutor.solutions.formulas.expressions import as_formula, readings, written
from perceptutor.solutions.notation import Unreadable
from perceptutor.solutions.notation.derivations import read_step
from perceptutor.solutions.notation.symbols import PRIME, Symbols
from perceptutor.solutions.notation.trees import Tree

MOST_NESTED = 20  # helpers inside one another


def derived(
    question: Question,
    part: Part,
    formula: str,
    value: Value,
    put: Callable[..., str],
    scope: Scope,
) -> Value:
    """Writes the expression, and gives back what the student wrote, for later parts to use.

    A part with matrices has no `value`. Its formula is its key, and what it gives back is a Step.
    """
    symbols = question.symbols(part)
    earlier = _earlier(question, part, symbols, scope)
    symbols = replace(symbols, earlier=tuple(earlier))
    if symbols.shapes:
        text = step_text(_spelt_out(parse(formula), scope, symbols, {}), symbols)
    else:
        text = written(value := each(without_spikes, value))
    due = text if symbols.is_plain else steps.step(text, symbols, earlier)
    typed = put(due, "", form="expression", **vars(symbols))
    if not isinstance(due, steps.Step):
        return value if typed == text else scope.work_out(_meant(typed, text, symbols.variables))
    if not symbols.shapes:
        return value if typed == text else scope.work_out(as_formula(steps.meant(typed, due)))
    if typed == text:
        return due
    theirs = steps.Step(typed)
    theirs.meaning = steps.meant(typed, due)
    return theirs


def step_text(tree: ast.expr, symbols: Symbols) -> str:
    text = ast.unparse(tree).replace(" ** ", "^")
    return text.replace(PRIME, "'") if symbols.functions else text


def _meant(typed: str, due: str, variables: tuple[str, ...]) -> str:
    """The formula that work goes on from: the right reading if there is one, or else the usual."""
    usual, *others = readings(typed, variables)
    if not others or not expressions.difference(usual, due, variables):
        return usual
    return next((one for one in others if not expressions.difference(one, due, variables)), usual)


def _earlier(question: Question, part: Part, symbols: Symbols, scope: Scope) -> dict[str, Tree]:
    """What the names of earlier parts stand for.

    They are those that this part builds on, and any other expression in the same variables.
    """
    found, used = {}, question.used_by(part)
    for other in question.parts[: question.parts.index(part)]:
        value = scope.values.get(other.name)
        if other.variables:
            theirs = question.symbols(other)
            may_be_typed = {*theirs.names} <= {*symbols.names} and (
                bool(symbols.shapes) or not theirs.shapes
            )
        else:
            theirs = Symbols(symbols.variables)
            may_be_typed = other.name in used and not other.options
        if may_be_typed and isinstance(value, steps.Step):
            found[other.name] = value.meaning
        elif may_be_typed and hasattr(value, "free_symbols"):
            with suppress(Unreadable):
                found[other.name] = read_step(written(value), theirs)[0]
    return found


def _bracketed(left: ast.expr, sign: ast.operator) -> ast.expr:
    """Python needs no brackets in (A @ x) * y or (A * B) @ x, but a reader does."""
    signs = {type(sign), type(left.op)} if isinstance(left, ast.BinOp) else set()
    is_mixed = ast.MatMult in signs and signs & {ast.Mult, ast.Div}
    return ast.Name(f"({ast.unparse(left)})") if is_mixed else left


def _spelt_out(
    node: ast.expr, scope: Scope, symbols: Symbols, local: Mapping[str, ast.expr], depth: int = 0
) -> ast.expr:
    """In only the names that a student has: with the sheet's numbers, and with no helpers."""
    if depth > MOST_NESTED:
        raise ValueError("it is defined by itself, or nested too deeply")

    def inner(one: ast.expr) -> ast.expr:
        return _spelt_out(one, scope, symbols, local, depth)

    match node:
        case ast.Name(name) if name in local:
            return local[name]
        case ast.Name(name) if name in symbols.names:
            return node
        case ast.Name(name) if name in scope.values:
            if not hasattr(value := scope.values[name], "free_symbols") or value.free_symbols:
                raise ValueError(f"{name} must be one drawn number, or among this part's variables")
            return parse(written(value))
        case ast.Name(name) if name in scope.definitions:
            return _spelt_out(parse(scope.definitions[name].formula), scope, symbols, {}, depth + 1)
        case ast.Call(ast.Name(name), arguments) if name in scope.definitions:
            helper = scope.definitions[name]
            given = dict(zip(helper.parameters or (), map(inner, arguments), strict=True))
            return _spelt_out(parse(helper.formula), scope, symbols, given, depth + 1)
        case ast.Call(ast.Name("diff" | "at" as name)):
            raise Unworkable(
                ast.unparse(node),
                f"{name} is not for a part with vectors or matrices. Write its result out, as "
                "students should see it",
            )
        case ast.BinOp(_, ast.Pow(), ast.Name("T")):
            raise ValueError("write W.T for a transpose, and call an exponent something but T")
        case ast.Call(function, arguments, keywords):
            return ast.Call(function, [*map(inner, arguments)], keywords)
        case ast.BinOp(left, sign, right):
            return ast.BinOp(_bracketed(inner(left), sign), sign, inner(right))
        case ast.UnaryOp(sign, operand):
            return ast.UnaryOp(sign, inner(operand))
        case ast.Compare(left, signs, others):
            return ast.Compare(inner(left), signs, [*map(inner, others)])
        case ast.Attribute(whole, attribute):
            return ast.Attribute(inner(whole), attribute)
        case ast.Subscript(whole, index):
            return ast.Subscript(inner(whole), index)
    return node
