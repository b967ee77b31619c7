"""An instructor's formulas. They are parsed and walked, and never reach `eval` or `sympify`."""

import ast
import operator
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, reduce
from itertools import count

import sympy

from perceptutor.solutions.exact import Number, Value, each, entries, exact
from perceptutor.solutions.formulas import arithmetic
from perceptutor.solutions.formulas.arithmetic import broadcast, integer, number, settled, truth
from perceptutor.solutions.formulas.vocabulary import CONSTANTS, FUNCTIONS
from perceptutor.words import suggest

LONGEST = 2000  # characters
MOST_STEPS = 300_000  # in working out one formula
OPERATORS: dict[type, Callable[[Number, Number], Number]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
    ast.Div: arithmetic.divide, ast.Pow: arithmetic.power,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
}  # fmt: skip
COMPARISONS = {
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge",
}  # fmt: skip
FORMS = ("diff", "at")  # they work their first argument out for themselves


class Unworkable(ValueError):
    """A formula is malformed, or has no value for these numbers."""

    def __init__(self, formula: str, why: str) -> None:
        super().__init__(
            f"{formula[:80]} cannot be worked out: {why.rstrip('.')}.".replace("?.", "?")
        )
        self.formula = formula


@lru_cache(maxsize=4096)
def parse(formula: str) -> ast.expr:
    if len(formula) > LONGEST:
        raise Unworkable(formula, f"it is longer than the limit of {LONGEST} characters")
    python = " ".join(formula.replace("^", "**").replace("−", "-").split())
    try:
        return ast.parse(
            re.sub(r"\b(True|False)\b", lambda m: m[0].lower(), python), mode="eval"
        ).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        advice = "write * between factors and == for equality, and close every bracket"
        raise Unworkable(formula, advice) from None


@lru_cache(maxsize=4096)
def names_in(formula: str) -> frozenset[str]:
    """Those that it uses and does not bind itself."""
    nodes = [node for node in ast.walk(parse(formula)) if isinstance(node, ast.Name)]
    bound = {node.id for node in nodes if isinstance(node.ctx, ast.Store)}
    return frozenset(node.id for node in nodes) - bound


def check_names(formula: str, known: Collection[str]) -> None:
    for name in sorted(names_in(formula) - {*known, *FUNCTIONS, *CONSTANTS, *FORMS}):
        otherwise = "Draw it, define it under let, or list it under variables"
        remedy = suggest(name, [*known, *FUNCTIONS], otherwise)
        raise Unworkable(formula, f"nothing here is called {name}. {remedy}")


@dataclass(frozen=True)
class Definition:
    formula: str
    parameters: tuple[str, ...] | None = None  # if it is a function


@dataclass(frozen=True)
class Scope:
    """A name has its value if there is one, and is otherwise worked out from its definition."""

    values: Mapping[str, Value]
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    slack: Number = 0  # numbers this close compare as equal
    local: Mapping[str, Value] = field(default_factory=dict)  # definitions do not see these
    steps: list[int] = field(default_factory=lambda: [0])
    within: list[str] = field(default_factory=list)  # what the derivatives under way go by
    known: dict[str, Value] = field(default_factory=dict)  # definitions already worked out

    def work_out(self, formula: str) -> Value:
        try:
            return settled(self.value(parse(formula)))
        except Unworkable:
            raise
        except RecursionError:
            raise Unworkable(formula, "it is defined by itself, or nested too deeply") from None
        except (ArithmeticError, LookupError, TypeError, ValueError, AttributeError) as error:
            why = re.sub(r"^\S*\(\) ", "a function ", str(error))
            raise Unworkable(formula, why) from None

    def depends(self, name: str, on: Collection[str]) -> bool:
        seen, waiting = set(), [name]
        while waiting:
            if (name := waiting.pop()) in on:
                return True
            if name in self.definitions and name not in seen:
                seen.add(name)
                waiting += names_in(self.definitions[name].formula)
        return False

    def changed(self, new: Mapping[str, Value]) -> "Scope":
        """With other values for some names, and so for all that is defined from them."""
        kept = {name: v for name, v in self.values.items() if not self.depends(name, new)}
        local = {name: v for name, v in self.local.items() if name not in new}
        return replace(self, values=kept | dict(new), local=local, known={})

    def value(self, node: ast.expr) -> Value:
        self.steps[0] += 1
        if self.steps[0] > MOST_STEPS:
            raise OverflowError("it takes too long")
        match node:
            case ast.Constant(int() | float() | str() as constant):
                return exact(constant)
            case ast.Name(name):
                return self._named(name)
            case ast.List(items) | ast.Tuple(items):
                return [self.value(item) for item in items]
            case ast.UnaryOp(ast.Not(), operand):
                return not truth(self.value(operand))
            case ast.UnaryOp(ast.USub(), operand):
                return each(lambda x: -number(x), self.value(operand))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.value(operand)
            case ast.BinOp(left, ast.MatMult(), right):
                return arithmetic.matmul(self.value(left), self.value(right))
            case ast.BinOp(left, sign, right) if type(sign) in OPERATORS:
                u, v = each(number, [self.value(left), self.value(right)])
                return broadcast(OPERATORS[type(sign)], u, v)
            case ast.BoolOp(sign, operands):
                gather = all if isinstance(sign, ast.And) else any
                return gather(truth(self.value(operand)) for operand in operands)
            case ast.Compare():
                return self._compared(node)
            case ast.IfExp(test, yes, no):
                return self.value(yes if truth(self.value(test)) else no)
            case ast.Attribute(matrix, "T"):
                return FUNCTIONS["transpose"](self.value(matrix))
            case ast.Subscript(whole, index):
                indices = index.elts if isinstance(index, ast.Tuple) else [index]
                return self._picked(self.value(whole), indices)
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                return self._gathered(item, loops)
            case ast.Call(ast.Name("diff"), [expression, *variables], []) if variables:
                return self._derivative(expression, variables)
            case ast.Call(ast.Name("at"), [expression], keywords):
                return self._at(expression, {str(k.arg): self.value(k.value) for k in keywords})
            case ast.Call(ast.Name(name), arguments, keywords):
                is_theirs = name in self.definitions and self.definitions[name].parameters
                function = (
                    FUNCTIONS[name] if name in FUNCTIONS and not is_theirs else self._named(name)
                )
                if not callable(function) or isinstance(function, sympy.Expr):
                    raise TypeError(f"{name} is not a function. To multiply, write {name}*(...)")
                options = {str(keyword.arg): self.value(keyword.value) for keyword in keywords}
                return function(*map(self.value, arguments), **options)
        raise ValueError(f"{ast.unparse(node)[:40]} is not part of the language of formulas")

    def _named(self, name: str) -> Value:
        for table in (self.local, self.values, self.known):
            if name in table:
                return table[name]
        if name not in self.definitions:
            return (CONSTANTS | FUNCTIONS)[name]
        body, parameters = parse(self.definitions[name].formula), self.definitions[name].parameters
        if parameters is None:
            self.known[name] = replace(self, local={}).value(body)
            return self.known[name]

        def function(*arguments: Value) -> Value:
            if len(arguments) != len(parameters):
                raise TypeError(f"{name} takes {', '.join(parameters)}")
            return replace(self, local=dict(zip(parameters, arguments, strict=True))).value(body)

        return function

    def _compared(self, node: ast.Compare) -> Value:
        sides, results = [self.value(side) for side in (node.left, *node.comparators)], []
        for sign, u, v in zip(node.ops, sides, sides[1:], strict=False):
            if isinstance(sign, ast.In | ast.NotIn):
                found = any(arithmetic.compare("eq", u, item, self.slack) for item in v)
                results.append(found == isinstance(sign, ast.In))
            else:
                results.append(arithmetic.compare(COMPARISONS[type(sign)], u, v, self.slack))
        return reduce(lambda u, v: broadcast(operator.and_, u, v), results)

    def _picked(self, whole: Value, indices: list[ast.expr]) -> Value:
        if not indices:
            return whole
        if not isinstance(whole, list):
            raise TypeError("a number has no entries")
        index, *rest = indices
        if not isinstance(index, ast.Slice):
            return self._picked(whole[integer(self.value(index))], rest)
        ends = [
            integer(self.value(x)) if x else None for x in (index.lower, index.upper, index.step)
        ]
        return [self._picked(item, rest) for item in whole[slice(*ends)]]

    def _gathered(self, item: ast.expr, loops: list[ast.comprehension]) -> Value:
        if not loops:
            return [self.value(item)]
        loop, gathered = loops[0], []
        for value in self.value(loop.iter):
            if isinstance(loop.target, ast.Tuple):
                bound = dict(zip(map(ast.unparse, loop.target.elts), value, strict=True))
            else:
                bound = {ast.unparse(loop.target): value}
            inner = replace(self, local={**self.local, **bound})
            if all(truth(inner.value(test)) for test in loop.ifs):
                gathered += inner._gathered(item, loops[1:])
        return gathered

    def _at(self, expression: ast.expr, new: dict[str, Value]) -> Value:
        others = {n: v for n, v in new.items() if self._named(n) != variable(n)}
        symbols = {variable(n): number(v) for n, v in new.items() if n not in others}
        return each(lambda x: number(x).subs(symbols), self.changed(others).value(expression))

    def _derivative(self, expression: ast.expr, variables: list[ast.expr]) -> Value:
        """By a variable, or by a name with numbers in it: then at those, and in their shape."""
        *earlier, last = variables
        inner = ast.Call(ast.Name("diff"), [expression, *earlier], []) if earlier else expression
        point = self.value(last)
        if all(isinstance(x, sympy.Symbol) for x in entries(point)):
            return each(lambda y: each(lambda x: _diff(number(y), x), point), self.value(inner))
        if not isinstance(last, ast.Name):
            raise TypeError("diff goes by a name, as in diff(L, W). Pick an entry afterwards")
        # The same symbols each time, so that the derivative is remembered for the next point.
        names = (f"unknown {len(self.within)}.{i}" for i in count())
        symbols = each(lambda _: variable(next(names)), point)
        place = dict(zip(entries(symbols), map(number, entries(point)), strict=True))

        def slope(y: Number, x: Number) -> Number:
            derivative = _diff(number(y), x)
            for corner in derivative.atoms(sympy.Heaviside, sympy.sign):
                if corner.args[0].xreplace(place).is_zero:
                    raise ArithmeticError("there is no derivative at a corner")
            return derivative.xreplace(place)

        self.within.append(last.id)
        try:
            varying = self.changed({last.id: symbols}).value(inner)
        finally:
            self.within.pop()
        return each(lambda y: each(lambda x: slope(y, x), symbols), varying)


@lru_cache(maxsize=4096, typed=True)
def _diff(y: Number, x: Number) -> Number:
    return y.diff(x)


def variable(name: str) -> sympy.Symbol:
    return sympy.Symbol(name, real=True)
