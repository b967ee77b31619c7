"""The lines, words and tables of one part's working, as they are written."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from perceptutor.solutions.exact import Value
from perceptutor.solutions.formulas import Scope, Use
from perceptutor.solutions.formulas.arithmetic import settled
from perceptutor.solutions.formulas.arrays import flat
from perceptutor.solutions.formulas.meter import BUDGET, metered
from perceptutor.solutions.formulas.rewriting import (
    FAILURES,
    names,
    substituted,
)
from perceptutor.templates.documents.maths import Typst
from perceptutor.templates.documents.worked.printing import Printer

WIDEST = 80  # characters of a matrix or a fraction, which cannot be broken
MOST_NUMBERS = 72  # in one side of an equation


@dataclass
class Step:
    """Some words, then equations, then perhaps a table whose first row is its heading."""

    words: str = ""
    lines: list[Typst] = field(default_factory=list)
    table: list[list[Typst]] = field(default_factory=list)


@dataclass
class Page:
    """The working of one part. A number in a tree is a name such as #3, kept in `numbers`."""

    scope: Scope
    digits: int | None
    from_zero: frozenset[str] = frozenset()  # see Printer
    gradients: Sequence[tuple[str, str]] = ()  # what earlier parts have differentiated, and by what
    steps: list[Step] = field(default_factory=lambda: [Step()])
    numbers: dict[str, Value] = field(default_factory=dict)
    seen: set[str] = field(default_factory=set)  # lines and words, which are given only once

    def say(self, words: str) -> None:
        if words not in self.seen:
            self.seen.add(words)
            self.steps.append(Step(words))

    def write(self, sides: list[ast.expr], scope: Scope) -> None:
        """One equation. A side that cannot be printed, or would leave the page, is left out."""
        printer, line, before, was_rounded = self.printer(scope), "", "", False
        for side in sides:
            with metered(BUDGET), suppress(*FAILURES):
                text = printer.text(side)
                if text != before and (side is sides[-1] or self.fits(side)):
                    is_rounded = printer.is_rounded(side)
                    relation = "approx" if is_rounded or was_rounded else "="
                    line += f" {relation} {text}" if line else text
                    before, was_rounded = text, is_rounded
        if line and line not in self.seen:
            self.seen.add(line)
            if self.steps[-1].table:
                self.steps.append(Step())
            self.steps[-1].lines.append(Typst(line))

    def define(self, head: ast.expr, formula: ast.expr, scope: Scope) -> None:
        """What has variables in it can have only the sheet's own numbers put in."""
        self.printer(scope).text(formula)  # what cannot be printed raises, and leaves no bare head
        sheets = {
            name: self.number(value)
            for name, value in scope.values.items()
            if name in names(formula) - names(head) and getattr(value, "is_Rational", False)
        }
        self.write([head, formula, substituted(formula, sheets)], scope)

    def number(self, value: Value) -> ast.expr:
        self.numbers[name := f"#{len(self.numbers)}"] = value
        return ast.Name(name)

    def is_number(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node.id in self.numbers

    def value(self, node: ast.expr) -> Value:
        return settled(replace(self.scope, local=self.numbers).value(node, Use.ENTRIES))

    def printer(self, scope: Scope) -> Printer:
        inside = replace(scope, local={**scope.local, **self.numbers})
        return Printer(inside, self.numbers, self.digits, self.from_zero)

    def fits(self, node: ast.expr) -> bool:
        printer, count = self.printer(self.scope), 0
        for inner in ast.walk(node):
            if isinstance(inner, ast.Name) and inner.id in self.numbers:
                count += len(flat(self.numbers[inner.id]))
            is_fraction = isinstance(inner, ast.BinOp) and isinstance(inner.op, ast.Div)
            is_solid = is_fraction or isinstance(inner, ast.List | ast.Call | ast.Name)
            if is_solid and printer.width(inner) > WIDEST:  # type: ignore[arg-type]
                return False
        return count <= MOST_NUMBERS
