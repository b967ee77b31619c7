"""A weight's or a bias's gradient tells the student's δ for its layer, which later parts reuse."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from perceptutor.problems.own_question import Question
from perceptutor.solutions.exact import Value, exact, shape
from perceptutor.solutions.formulas import Scope, Unworkable, names_in, parse
from perceptutor.solutions.formulas.rewriting import factors, multiplied, operands, terms


@dataclass(frozen=True)
class Layer:
    net: str  # the sum in which the weight or the bias stands, such as W @ x + b
    sign: int
    input: str = "1"  # what the weight multiplies
    product: str = ""  # "slip @ x" or "x @ slip", unless they multiply entry by entry


def layer_of(question: Question, loss: str, name: str) -> Layer | None:
    """None unless that name is given, and reaches the loss through one such sum alone."""
    definitions = question.definitions()
    if name in definitions and names_in(definitions[name].formula) & {*definitions, *question.draw}:
        return None
    behind = sorted(question.names_behind(loss) & definitions.keys() - {name})
    trees = [parse(loss), *(parse(definitions[one].formula) for one in behind)]
    nodes = (node for tree in trees for node in ast.walk(tree))
    if sum(isinstance(node, ast.Name) and node.id == name for node in nodes) != 1:
        return None
    return next((layer for tree in trees for layer in _layers_in(tree, name)), None)


def _layers_in(node: ast.expr, name: str) -> Iterator[Layer]:
    net = ast.unparse(node)
    for sign, term in terms(node):
        match term:
            case ast.BinOp(a, ast.MatMult(), b) | ast.Call(ast.Name("dot" | "matmul"), [a, b]):
                if ast.unparse(a) == name:
                    yield Layer(net, sign, ast.unparse(b), "slip @ x")
                if ast.unparse(b) == name:
                    yield Layer(net, sign, ast.unparse(a), "x @ slip")
        others = [factor for factor in factors(term) if ast.unparse(factor) != name]
        if len(others) < len(factors(term)) and net != name:
            yield Layer(net, sign, ast.unparse(multiplied(others)))
        for operand in operands(term):
            yield from _layers_in(operand, name)


def slip_in_delta(layer: Layer, slip: Value, scope: Scope) -> Value:
    """The change in δ that would move the gradient by `slip`, or None if none would."""
    with suppress(Unworkable):
        given = {"slip": slip, "x": scope.work_out(layer.input), "side": exact(layer.sign)}
        net = shape(scope.work_out(layer.net))
        if not layer.product:
            return Scope(given).work_out("side*slip/x") if shape(slip) == net else None
        delta = Scope(given).work_out(f"side*({layer.product})/dot(x, x)")
        # The gradient is δ times x, but for rounding. A slip in one entry is not.
        is_explained = "sum(delta^2)*dot(x, x) >= 0.99*sum(slip^2)"
        if shape(delta) == net and Scope(given | {"delta": delta}).work_out(is_explained) is True:
            return delta
    return None
