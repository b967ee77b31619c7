"""A formula's tree as Typst mathematics, with names or with numbers at its leaves."""

import ast
import re
from dataclasses import dataclass

import sympy

from perceptutor.solutions.exact import Value, entries, shape
from perceptutor.solutions.formulas import Scope
from perceptutor.solutions.formulas.arrays import rank
from perceptutor.solutions.formulas.rewriting import FAILURES, operands, parameters
from perceptutor.solutions.notation import is_unwieldy
from perceptutor.solutions.notation.names import GREEK
from perceptutor.templates.documents.maths import maths, string

CONDITION, SUM, PRODUCT, POWER, ATOM = range(5)  # how tightly each binds
CALLS = {
    "sqrt": "sqrt(%s)", "abs": "abs(%s)", "norm": "norm(%s)", "floor": "floor(%s)",
    "ceil": "ceil(%s)",
}  # fmt: skip
FUNCTIONS = {"sigmoid": "σ", "log": "ln", "log2": "log_2", "log10": "log_10"}
RELATIONS = {
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "=", ast.NotEq: "!=",
}  # fmt: skip
LETTERS = GREEK | {"eps": "ε", "lam": "λ", "inf": "∞"}
ACCENTS = {"hat": "hat", "bar": "macron", "tilde": "tilde"}
TALLEST = 6  # entries of a vector that is set as a column

Printed = tuple[str, int]


class TooInvolved(ValueError):
    """It would read no better as mathematics."""


def symbol(name: str) -> str:
    """w1 has a subscript, eta is Greek, yhat has its hat, and a word is upright."""
    if name.endswith("_prime"):
        return f"{symbol(name.removesuffix('_prime'))}'"
    if name.startswith("∂"):
        top, bottom = name[1:].split("/∂")
        return f"display(frac(∂ {symbol(top)}, ∂ {symbol(bottom)}))"
    if name in LETTERS or len(name) == 1:
        return LETTERS.get(name, name)
    if found := re.fullmatch(r"([^\W\d_]+?)_?(hat|bar|tilde)(_?\d+|_[^\W_]+)?", name):
        base, accent, index = found.groups("")
        if len(base) == 1 or base in LETTERS:
            below = f"_{symbol(index.lstrip('_'))}" if index else ""
            return f"{ACCENTS[accent]}({symbol(base)}){below}"
    if found := re.fullmatch(r"([^\W\d_]+)(?:_(\w+)|(\d+))", name):
        base, index = found[1], found[2] or found[3]
        if len(base) == 1 or base in LETTERS:
            below = index if len(index) == 1 and index != "_" else string(index.replace("_", ","))
            return f"{symbol(base)}_{below}"
    return string(name.replace("_", " "))


def matrix(rows: list[list[str]]) -> str:
    cells = "; ".join(", ".join(row) for row in rows)
    return f"display(mat({cells.replace('display(frac', 'inline(frac')}))"


@dataclass(frozen=True)
class Printer:
    scope: Scope  # it tells a number from a list
    numbers: dict[str, Value]  # the names that are printed as their values
    digits: int | None = None  # that the answer is asked to
    from_zero: frozenset[str] = frozenset()  # the lists that the author writes a subscript 0 on

    def text(self, node: ast.expr, least: int = SUM) -> str:
        text, binds = self._printed(node)
        if binds == CONDITION < least:
            return f"lr([{text}])"
        return text if binds >= least else f"lr(({text}))"

    def is_number(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node.id in self.numbers

    def is_rounded(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Name):
            return any(map(self._is_long, entries(self.numbers.get(node.id, []))))
        return any(map(self.is_rounded, operands(node)))

    def width(self, node: ast.expr) -> int:
        """Roughly, in characters."""
        match node:
            case ast.Name(name) if name in self.numbers:
                value = self.numbers[name]
                sizes = shape(value) or (1,)
                across = sizes[-1] if len(sizes) > 1 or sizes[0] > TALLEST else 1
                return across * (2 + max(len(self._entry(x)[:8]) for x in entries(value)))
            case ast.List(rows) if len(rows) <= TALLEST or isinstance(rows[0], ast.List):
                cells = (row.elts if isinstance(row, ast.List) else [row] for row in rows)
                return 3 + max(sum(2 + self.width(cell) for cell in row) for row in cells)
            case ast.BinOp(top, ast.Div(), bottom):
                return max(self.width(top), self.width(bottom))
        return 1 + sum(map(self.width, operands(node)))

    def value(self, value: Value) -> str:
        if not isinstance(value, list):
            return self._entry(value)
        if rank(value) > 2 or not value:
            raise TooInvolved
        if rank(value) == 2:
            return matrix([[self._entry(x) for x in row] for row in value])
        return self._vector([self._entry(x) for x in value])

    def _vector(self, cells: list[str]) -> str:
        return matrix([[x] for x in cells]) if len(cells) <= TALLEST else f"{matrix([cells])}^top"

    @property
    def _places(self) -> int:
        return max(4, self.digits or 0)

    def _is_long(self, x: Value) -> bool:
        if not isinstance(x, sympy.Expr):
            return False
        if not x.is_Rational or is_unwieldy(x):
            return True
        return self.digits is not None and 10**self._places % x.q != 0

    def _entry(self, x: Value) -> str:
        if isinstance(x, bool):
            return str(int(x))
        if isinstance(x, str):
            return string(x)
        if x.is_Integer:
            return str(x.p)
        if not x.is_number or not x.is_finite:
            raise TooInvolved
        return maths(x, self._places) if self._is_long(x) else maths(x)

    def _printed(self, node: ast.expr) -> Printed:
        text = self.text
        match node:
            case ast.Name(name) if name in self.numbers:
                shown = self.value(self.numbers[name])
                if isinstance(self.numbers[name], list):
                    return shown, POWER if shown.endswith("^top") else ATOM
                return shown, SUM if shown[
                    0
                ] == "-" else PRODUCT if " " in shown or "/" in shown else ATOM
            case ast.Name(name):
                return symbol(name), ATOM
            case ast.Constant(int() | float() as constant):
                figures, _, power = str(constant).partition("e")
                if power:
                    return f"{figures} times 10^({int(power)})", PRODUCT
                return figures, SUM if constant < 0 else ATOM
            case ast.List([ast.List(), *_] as rows) if all(isinstance(r, ast.List) for r in rows):
                return matrix([[text(x) for x in operands(row)] for row in rows]), ATOM
            case ast.List([_, *_] as items):
                return self._vector([text(item) for item in items]), ATOM
            case ast.UnaryOp(ast.USub(), operand):
                return f"-{text(operand, PRODUCT)}", SUM
            case ast.BinOp(left, sign, right):
                return self._operation(left, sign, right)
            case ast.Attribute(whole, "T"):
                return f"attach({text(whole, ATOM)}, t: top)", POWER
            case ast.Subscript(ast.Name(name), ast.Constant(int(place))) if name in self.from_zero:
                return f"{symbol(name)} lr([{place}])", POWER  # w₁ could be either of two entries
            case ast.Subscript(ast.Name() as whole, index):
                places = index.elts if isinstance(index, ast.Tuple) else [index]
                below = ' "," '.join(map(self._place, places))
                return f"attach({text(whole, ATOM)}, b: {below})", POWER
            case ast.Compare(left, [sign], [right]) if type(sign) in RELATIONS:
                return f"{text(left)} {RELATIONS[type(sign)]} {text(right)}", CONDITION
            case ast.IfExp(test, yes, no):
                first = f'{text(yes)} quad & "if" {text(test, CONDITION)}'
                return f'cases({first}, {text(no)} quad & "otherwise")', SUM
            case ast.Call(ast.Name(name)):
                return self._call(name, node)
        raise TooInvolved

    def _place(self, index: ast.expr) -> str:
        """Mathematics counts from 1."""
        match index:
            case ast.Constant(int(place)):
                return str(place + 1)
            case ast.BinOp(place, ast.Sub(), ast.Constant(1)):
                return self.text(place)
            case ast.Slice(None | ast.Constant(int()) as first, ast.Constant(int(last)), None):
                return f'"{self._place(first or ast.Constant(0))}:{last}"'
        raise TooInvolved

    def _operation(self, left: ast.expr, sign: ast.operator, right: ast.expr) -> Printed:
        text = self.text
        match sign:
            case ast.Add():
                after = text(right)
                return f"{text(left)} + {f'lr(({after}))' if after[0] == '-' else after}", SUM
            case ast.Sub():
                return f"{text(left)} - {text(right, PRODUCT)}", SUM
            case ast.Mult() if self._rank(left) and self._rank(right):
                one, other = (text(x, POWER if _is_matmul(x) else PRODUCT) for x in (left, right))
                return f"{one} ⊙ {other}", PRODUCT
            case ast.Mult():
                return self._side_by_side(left, right)
            case ast.MatMult():
                if self._rank(left) == 1:
                    if self._rank(right) == 1:
                        return f"{text(left, POWER)} dot {text(right, POWER)}", PRODUCT
                    left = ast.Attribute(left, "T")
                return f"{self._factor(left, PRODUCT)} {text(right, POWER)}", PRODUCT
            case ast.Div():
                return f"display(frac({text(left)}, {text(right)}))", PRODUCT
            case ast.FloorDiv():
                return f"floor(display(frac({text(left)}, {text(right)})))", ATOM
            case ast.Mod():
                return f"{text(left, POWER)} mod {text(right, POWER)}", SUM
            case ast.Pow():
                power = "⊙ " if self._rank(left) > 1 else ""
                return f"attach({text(left, ATOM)}, t: {power}{_small(text(right))})", POWER
        raise TooInvolved

    def _factor(self, node: ast.expr, least: int) -> str:
        """An entrywise product keeps its brackets beside any other sort."""
        text = self.text(node, least)
        return f"lr(({text}))" if "⊙" in text and self._printed(node)[1] == PRODUCT else text

    def _side_by_side(self, left: ast.expr, right: ast.expr) -> Printed:
        """(2)(-3) for numbers, 2 x y for letters, and a dot where those would run together."""
        is_minus = isinstance(left, ast.UnaryOp) and isinstance(left.op, ast.USub)
        one, other = (
            f"lr(({self.text(side)}))"
            if self.is_number(side) and not self._rank(side)
            else self.text(side, SUM if side is left and is_minus else PRODUCT)
            for side in (left, right)
        )
        start = re.sub(r"^(attach\()+", "", other)  # a power starts with its base
        is_word = one.endswith('"') or start.startswith('"')
        is_twice = one == other and len(one) == 1
        runs_on = start[0].isdigit() or start.startswith("display(frac") or is_word or is_twice
        gap = " dot " if runs_on else " thin " if start.startswith(("σ", "op(")) else " "
        return f"{one}{gap}{other}", SUM if one[0] == "-" else PRODUCT

    def _call(self, name: str, call: ast.Call) -> Printed:
        text = self.text
        is_theirs = bool(parameters(name, self.scope))
        match "" if is_theirs else name, call.args, call.keywords:
            case "dot" | "matmul", [left, right], []:
                return self._operation(left, ast.MatMult(), right)
            case "outer", [left, right], []:
                return f"{text(left, POWER)} {text(ast.Attribute(right, 'T'))}", PRODUCT
            case "transpose", [whole], []:
                return self._printed(ast.Attribute(whole, "T"))
            case "inv", [whole], []:
                return f"attach({text(whole, ATOM)}, t: -1)", POWER
            case "eye", [size], []:
                return f"attach(I, b: {text(size)})", ATOM
            case "exp", [power], [] if not self._rank(power) and "e" not in self.scope.values:
                return f"attach(e, t: {_small(text(power))})", POWER
            case "diff", [top, *by], []:
                below = " ".join(f"∂ {text(one, ATOM)}" for one in by)
                d = f"∂^{len(by)}" if by[1:] else "∂"
                if isinstance(top, ast.Name):
                    return f"display(frac({d} {text(top)}, {below}))", ATOM
                return f"display(frac({d}, {below})) {text(top, POWER)}", PRODUCT
            case "iterate", [ast.Name(rule), _, _], [] if own := parameters(rule, self.scope):
                return f'attach({symbol(own[0])}, b: "last")', ATOM
            case "hstack" | "concatenate" | "concat", [ast.List(blocks)], _:
                call = ast.Call(call.func, blocks, call.keywords)  # a list would be a column
            case known, [argument], [] if known in CALLS:
                return CALLS[known] % text(argument), ATOM
        shown = [text(argument, CONDITION) for argument in call.args]
        shown += [f"{symbol(str(one.arg))} = {text(one.value)}" for one in call.keywords]
        function = symbol(name) if is_theirs or name not in FUNCTIONS else FUNCTIONS[name]
        function = f"op({function})" if function[0] in '"l' and len(function) > 1 else function
        return f"{function} lr(({', '.join(shown)}))", POWER

    def _rank(self, node: ast.expr) -> int:
        if isinstance(node, ast.Constant):
            return 0
        try:
            return rank(self.scope.value(node))
        except FAILURES:
            return 0


def _small(power: str) -> str:
    return power.replace("display(frac", "script(frac")


def _is_matmul(node: ast.expr) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult)
