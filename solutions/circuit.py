"""A formula as a graph of single operations, each with its value and its local slopes."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import sympy

from perceptutor.errors import Unsolvable
from perceptutor.solutions.exact import Number, Vector, exact
from perceptutor.solutions.formulas import Unworkable, names_in, parse
from perceptutor.solutions.formulas.arithmetic import divide, power, settled, sign
from perceptutor.solutions.formulas.vocabulary import FUNCTIONS

MOST_GATES = 12


@dataclass(frozen=True)
class Operation:
    sign: str  # in its node
    written: str  # with a {} for each input
    value: Callable[..., Number]
    slopes: Callable[..., Vector]  # from its value, then its inputs


def _larger(x: Number, y: Number) -> list[int]:
    if not sign(x - y):
        raise ArithmeticError("there is no derivative at a corner")
    return [1, 0] if sign(x - y) > 0 else [0, 1]


def _called(name: str, sign: str, slopes: Callable[..., Vector], inputs: str = "{}") -> Operation:
    return Operation(sign, f"{name}({inputs})", FUNCTIONS[name], slopes)


OPERATIONS = {
    "Add": Operation("+", "{} + {}", lambda x, y: x + y, lambda v, x, y: [1, 1]),
    "Sub": Operation("−", "{} − {}", lambda x, y: x - y, lambda v, x, y: [1, -1]),
    "Mult": Operation("×", "{} × {}", lambda x, y: x * y, lambda v, x, y: [y, x]),
    "Div": Operation(
        "÷", "{} / {}", divide, lambda v, x, y: [divide(exact(1), y), divide(-x, y * y)]
    ),
    "Pow": Operation("^", "{}^{}", power, lambda v, x, y: [y * power(x, y - 1), 0]),
    "USub": Operation("neg", "−{}", lambda x: -x, lambda v, x: [-1]),
    "exp": _called("exp", "exp", lambda v, x: [v]),
    "log": _called("log", "ln", lambda v, x: [divide(exact(1), x)]),
    "sigmoid": _called("sigmoid", "σ", lambda v, x: [v * (1 - v)]),
    "tanh": _called("tanh", "tanh", lambda v, x: [1 - v * v]),
    "relu": _called("relu", "relu", lambda v, x: _larger(x, 0)[:1]),
    "max": _called("max", "max", lambda v, x, y: _larger(x, y), "{}, {}"),
}


@dataclass(frozen=True)
class Gate:
    name: str  # q1, q2 and so on; the last is f
    operation: str
    inputs: tuple[str | Number, ...]  # names, or constants

    def value(self, inputs: Vector) -> Number:
        return settled(OPERATIONS[self.operation].value(*inputs))

    def slopes(self, value: Number, inputs: Vector) -> Vector:
        return list(settled(OPERATIONS[self.operation].slopes(value, *inputs)))


@cache
def circuit(formula: str) -> tuple[list[str], list[Gate]]:
    """The variables in alphabetical order, and the gates. What is written twice is one gate."""
    made: dict[tuple[str, tuple[str | Number, ...]], str] = {}

    def walk(node: ast.expr) -> str | Number:
        match node:
            case ast.Constant(int() | float() as constant):
                return exact(constant)
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as constant)):
                return exact(-constant)
            case ast.Name(name):
                return name
            case ast.BinOp(left, sign, right):
                name, inputs = type(sign).__name__, (walk(left), walk(right))
                if name == "Pow" and not isinstance(inputs[1], sympy.Expr):
                    raise Unsolvable("in formula, a power must be a number. Use exp for the rest.")
                return gate(name, inputs)
            case ast.UnaryOp(sign, operand):
                return gate(type(sign).__name__, (walk(operand),))
            case ast.Call(ast.Name(name), arguments, []):
                return gate(name, tuple(map(walk, arguments)))
        return gate("", ())

    def gate(name: str, inputs: tuple[str | Number, ...]) -> str:
        if name not in OPERATIONS or OPERATIONS[name].written.count("{}") != len(inputs):
            raise Unsolvable(
                "formula may use + - * / ^, exp, log, sigmoid, tanh, relu and max of two."
            )
        return made.setdefault((name, inputs), f"q{len(made) + 1}")

    try:
        last, variables = walk(parse(formula)), sorted(names_in(formula) - OPERATIONS.keys())
    except Unworkable as error:
        raise Unsolvable(str(error)) from None
    if not (1 <= len(made) <= MOST_GATES and variables) or {"f", *made.values()} & {*variables}:
        raise Unsolvable(
            f"formula needs a variable, none called f or q1, and 1 to {MOST_GATES} operations."
        )
    return variables, [Gate("f" if name == last else name, *key) for key, name in made.items()]
