"""A `diff` as the formulas that a student would write, going back through the author's names.

The key never comes from here: these are for showing the work, and for making mistakes in it.
Whatever has no rule raises ValueError.
"""

import ast
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter
from math import prod

from perceptutor.solutions.exact import shape
from perceptutor.solutions.formulas import Scope, parse
from perceptutor.solutions.formulas.meter import spend
from perceptutor.solutions.formulas.rewriting import (
    Term,
    called,
    factors,
    filled,
    is_same,
    mapped,
    multiplied,
    names,
    operands,
    parameters,
    spelt_out,
    substituted,
    summed,
    terms,
)

ONE = ast.Constant(1)
# Of a function of each entry, from its argument `a` and its result `b`.
SLOPES = {
    "sigmoid": "b*(1 - b)", "logsig": "b*(1 - b)", "tanh": "1 - b^2", "tansig": "1 - b^2",
    "relu": "a > 0", "softplus": "sigmoid(a)", "purelin": "1", "exp": "b", "log": "1/a",
    "ln": "1/a", "log2": "1/(a*log(2))", "sqrt": "1/(2*b)", "abs": "sign(a)", "sin": "cos(a)",
    "cos": "-sin(a)",
}  # fmt: skip
# For a product a @ b of these ranks, what the gradient `c` of the product gives to a, and to b.
PRODUCTS = {
    (1, 1): ("c*b", "c*a"),
    (2, 1): ("outer(c, b)", "a.T @ c"),
    (1, 2): ("b @ c", "outer(a, c)"),
    (2, 2): ("c @ b.T", "a.T @ c"),
}


@dataclass(frozen=True)
class Chain:
    """How the value called `top` depends on the name `by`."""

    top: str
    by: str
    formulas: dict[str, ast.expr]  # of `top` and each name on the way, before those that it uses
    scope: Scope

    def users(self, name: str) -> list[str]:
        return [user for user, formula in self.formulas.items() if name in names(formula)]

    def through(self, user: str, name: str, gradient: ast.expr = ONE) -> ast.expr:
        """What `name` gets of the gradient of `user`. By default, that is the local slope."""
        formula = self.formulas[user]
        return _by_entries(_added([*_Back(name, self.scope, formula, user).of(formula, gradient)]))

    def gradient(self, name: str) -> ast.expr:
        """The derivative of `top` by this name, from the derivatives by its users."""
        return _added([self.through(one, name, self.symbol(one)) for one in self.users(name)])

    def symbol(self, name: str) -> ast.expr:
        return ONE if name == self.top else ast.Name(partial(self.top, name))

    @property
    def way_back(self) -> list[str]:
        return [*list(self.formulas)[1:], self.by]

    def written_out(self) -> ast.expr:
        """The whole derivative as one formula."""
        found: dict[str, ast.expr] = {}
        for name in self.way_back:
            found[partial(self.top, name)] = whole = tidied(substituted(self.gradient(name), found))
        return whole if self.top in self.scope.definitions else self._unnamed(whole)

    def _unnamed(self, node: ast.expr) -> ast.expr:
        return substituted(node, {self.top: self.formulas[self.top]})


def partial(top: str, name: str) -> str:
    """A name for a derivative, which no author can have used."""
    return f"∂{top}/∂{name}"


def chain_of(call: ast.expr, scope: Scope) -> Chain:
    match call:
        case ast.Call(_, [expression, *earlier, ast.Name(by)], []):
            if earlier:
                expression = ast.Call(ast.Name("diff"), [expression, *earlier], [])
        case _:
            raise ValueError("it does not go by a name")

    def is_on_the_way(name: str) -> bool:
        is_defined = name in scope.definitions and name not in scope.local
        return is_defined and name != by and scope.depends(name, [by])

    if isinstance(expression, ast.Name) and is_on_the_way(expression.id):
        top, expression = expression.id, parse(scope.definitions[expression.id].formula)
    else:
        taken = {*scope.definitions, *scope.values, *scope.local}
        top = [letter for letter in "fFgGhHJ" if letter not in taken][0]  # noqa: RUF015
    formulas, uses, waiting = {}, {}, {top: expression}
    while waiting:
        name, formula = waiting.popitem()
        formulas[name] = _plain(formula, scope)
        uses[name] = sorted(filter(is_on_the_way, names(formulas[name])))
        waiting |= {n: parse(scope.definitions[n].formula) for n in uses[name] if n not in formulas}
    order = [*TopologicalSorter(uses).static_order()][::-1]
    values = {name: scope.value(formulas[name]) for name in order}
    if shape(values[top]) != ():
        raise ValueError("only a number has a gradient")
    # The rules need only each gradient's shape, which is that of its value.
    stand_ins = {partial(top, name): value for name, value in values.items()} | {top: values[top]}
    inner = replace(scope, local={**scope.local, **stand_ins})
    return Chain(top, by, {name: formulas[name] for name in order}, inner)


def _plain(node: ast.expr, scope: Scope) -> ast.expr:
    """With the author's functions, inner derivatives and losses all written out."""
    spend(10)
    name = called(node)
    match node:
        case ast.Call(_, arguments) if own := parameters(name, scope):
            body = parse(scope.definitions[name].formula)
            return _plain(substituted(body, dict(zip(own, arguments, strict=True))), scope)
        case ast.Call(ast.Name("diff")):
            return chain_of(node, scope).written_out()
    if (both := _as_cross_entropy(node)) and (z := _scores(both[0], scope)) is not None:
        return filled("cross_entropy(softmax(a), b)", _plain(z, scope), both[1])
    node = spelt_out(node, scope)
    return mapped(node, lambda operand: _plain(operand, scope))


def _as_cross_entropy(node: ast.expr) -> tuple[ast.expr, ast.expr] | None:
    """The probabilities and the target, whether the loss is called by name or written out."""
    match node:
        case ast.Call(ast.Name("cross_entropy"), [p, t]):
            return p, t
        case ast.UnaryOp(ast.USub(), ast.Call(ast.Name("log" | "ln"), [ast.Subscript(p, t)])):
            return p, t
        case ast.UnaryOp(
            ast.USub(),
            ast.Call(ast.Name("sum"), [ast.BinOp(t, ast.Mult(), logs)], [])
            | ast.Call(ast.Name("dot"), [t, logs]),
        ) if called(logs) in ("log", "ln"):
            return operands(logs)[0], t
    return None


def _scores(p: ast.expr, scope: Scope) -> ast.expr | None:
    """The z of p = softmax(z). Courses take softmax and its loss in one step."""
    if isinstance(p, ast.Name) and p.id in scope.definitions and p.id not in scope.local:
        p = parse(scope.definitions[p.id].formula)
    match p:
        case ast.Call(ast.Name("softmax"), [z], []):
            return z
    return None


@dataclass(frozen=True)
class _Back:
    """Passes a gradient down one formula, to each place where `name` stands."""

    name: str
    scope: Scope
    formula: ast.expr
    result: str  # the name of the formula's value

    def of(self, node: ast.expr, gradient: ast.expr) -> Iterator[ast.expr]:
        spend(20)
        if isinstance(node, ast.Name) and node.id == self.name:
            yield self._spread(gradient, node)
        elif gradient is not ONE and self._has_paths_to_gather(node):
            yield tidied(filled("a*b", gradient, _added([*self.of(node, ONE)])))
        elif self.name in names(node):
            for operand, passed in self._passed(node, gradient):
                yield from self.of(operand, tidied(passed))

    def _has_paths_to_gather(self, node: ast.expr) -> bool:
        """The slope of sin(x² + 3x) is cos(x² + 3x)(2x + 3), and not a sum of two cosines."""
        paths = [term for _, term in terms(node) if self.name in names(term)]
        return len(paths) > 1 and not self._shape(node) and not self._shape(ast.Name(self.name))

    def _passed(self, node: ast.expr, up: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
        """Each operand, with its gradient. A single number may stand for that in every entry."""
        is_named = node is self.formula and self.result in self.scope.definitions
        result = ast.Name(self.result) if is_named else node
        match node:
            case ast.BinOp(a, ast.MatMult(), b) | ast.Call(ast.Name("dot" | "matmul"), [a, b], []):
                patterns = PRODUCTS[len(self._shape(a)), len(self._shape(b))]
                for operand, pattern in zip((a, b), patterns, strict=True):
                    yield operand, filled(pattern, a, b, self._spread(up, node))
            case ast.Attribute(a, "T"):
                yield a, filled("a.T", self._spread(up, node))
            case ast.Call(ast.Name("sum"), [a], []):
                yield a, up
            case ast.Call(ast.Name("mean"), [a], []):
                yield a, filled("a*(1/b)", up, ast.Constant(prod(self._shape(a))))
            case ast.Call(ast.Name("softmax"), [a], []) if len(self._shape(a)) == 1:
                yield a, filled("a*(b - dot(a, b))", result, self._spread(up, node))
            case ast.Call(ast.Name("cross_entropy"), [ast.Call(_, [z]) as p, t], []) if len(
                self._shape(z)
            ) == 1 and self.name not in names(t):
                one_hot = t if self._shape(t) else filled("eye(len(a))[b]", z, t)
                yield z, filled("a*(b - c)", up, self._by_name(p), one_hot)
            case ast.Subscript(a, index) if len(self._shape(a)) == 1 and not self._shape(node):
                yield a, filled("a*eye(b)[c]", up, ast.Constant(self._shape(a)[0]), index)
            case _:
                for operand, slope in _slopes(node, result):
                    if self.name in names(operand):
                        yield operand, self._gathered(filled("a*b", up, slope), node, operand)

    def _by_name(self, node: ast.expr) -> ast.expr:
        for name, definition in self.scope.definitions.items():
            if not definition.parameters and is_same(parse(definition.formula), node):
                return ast.Name(name)
        return node

    def _shape(self, node: ast.expr) -> tuple[int, ...]:
        return shape(self.scope.value(node)) or ()

    def _spread(self, gradient: ast.expr, over: ast.expr) -> ast.expr:
        sizes = self._shape(over)
        if not sizes or self._shape(gradient) == sizes:
            return gradient
        return tidied(filled(f"a*ones({', '.join(map(str, sizes))})", gradient))

    def _gathered(self, gradient: ast.expr, node: ast.expr, operand: ast.expr) -> ast.expr:
        """An operand that was used for many entries gets the sum of their gradients."""
        whole, own = self._shape(node), self._shape(operand)
        if whole == own:
            return gradient
        if own not in ((), whole[1:]):
            raise ValueError("there is no rule for this broadcast")
        return filled("sum(a, axis=0)" if own else "sum(a)", self._spread(gradient, node))


def _slopes(node: ast.expr, result: ast.expr) -> list[tuple[ast.expr, ast.expr]]:
    """Each operand of an operation that goes entry by entry, with the slope by it."""
    match node:
        case ast.UnaryOp(ast.USub(), a):
            return [(a, parse("-1"))]
        case ast.BinOp(a, ast.Add() | ast.Sub() as sign, b):
            return [(a, ONE), (b, ONE if isinstance(sign, ast.Add) else parse("-1"))]
        case ast.BinOp(a, ast.Mult(), b):
            return [(a, b), (b, a)]
        case ast.BinOp(a, ast.Div(), b):
            return [(a, filled("1/a", b)), (b, filled("-(a/b^2)", a, b))]
        case ast.BinOp(a, ast.Pow(), ast.Constant(int(n))):
            return [(a, filled("2*a" if n == 2 else f"{n}*a^{n - 1}", a))]
        case ast.BinOp(a, ast.Pow(), b):
            return [(a, filled("b*a^(b - 1)", a, b)), (b, filled("a*log(b)", node, a))]
        case ast.Call(ast.Name("max" | "maximum"), [a, b], []):
            return [(a, filled("a > b", a, b)), (b, filled("b > a", a, b))]
        case ast.Call(ast.Name("min" | "minimum"), [a, b], []):
            return [(a, filled("a < b", a, b)), (b, filled("b < a", a, b))]
        case ast.Call(ast.Name(name), [a], []) if name in SLOPES:
            return [(a, filled(SLOPES[name], a, result))]
    raise ValueError("there is no rule for this operation")


def tidied(node: ast.expr) -> ast.expr:
    """With no factor of 1, and each product's sign and plain numbers at its front."""
    spend(5)
    node = mapped(node, tidied)
    is_minus = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub)
    if len(factors(node)) == 1 and not is_minus:
        return node
    sign, kept, waiting = 1, list[ast.expr](), [node]
    while waiting:
        match waiting.pop():
            case ast.UnaryOp(ast.USub(), operand):
                sign = -sign
                waiting.append(operand)
            case ast.BinOp(left, ast.Mult(), right):
                waiting += [right, left]
            case ast.Constant(1):
                pass
            case factor:
                kept.append(factor)
    return summed([(sign, multiplied(sorted(kept, key=lambda factor: bool(names(factor)))))])


def _by_entries(node: ast.expr) -> ast.expr:
    """A sum of multiples of unit vectors, as one list."""
    rows: dict[int, list[Term]] = {}
    for sign, term in terms(node):
        match factors(term):
            case [
                *others,
                ast.Subscript(
                    ast.Call(ast.Name("eye"), [ast.Constant(int(size))]), ast.Constant(int(i))
                ),
            ]:
                rows.setdefault(i, []).append((sign, multiplied(others)))
            case _:
                return node
    return ast.List([summed(rows[i]) if i in rows else ast.Constant(0) for i in range(size)])


def _added(nodes: list[ast.expr]) -> ast.expr:
    """Equal terms are gathered, as the two of dot(w, w) are."""
    signed = []
    for text, times in Counter(map(ast.unparse, nodes)).items():
        node = next(node for node in nodes if ast.unparse(node) == text)
        term = tidied(multiplied([ast.Constant(times), node]))
        signed.append((-1, term.operand) if isinstance(term, ast.UnaryOp) else (1, term))
    return summed(signed) if signed else ast.Constant(0)
