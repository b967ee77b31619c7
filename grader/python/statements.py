"""Splits a source into top-level statements, so that a fault in one leaves the others alone."""

import __future__

import ast
import copy
import dis
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from types import CodeType
from typing import NamedTuple

from .mending import UNPARSABLE, mend_methods

DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)

IN_CONSTANTS = ("np", "math", "pi", "int", "float", "torch", "device", "cuda", "is_available")

TIMED = r"(?m)^([ \t]*)%time +"
MAGIC = r"(?m)^([ \t]*)(?:(?:\w+ *= *)?(?:!(?!=)|%%?[A-Za-z]{2})|pip3? install |[\w.]+\?+$|\?+\w).*"
STARTS_STATEMENT = r"(?!(else|elif|except|finally)\b)[^\s#)\]}]"
DEFINES = r".{0,8}?(?:def|class) +(\w+)|(\w+) *="  # perhaps after a stray character
PASTED = {
    0xA0: " ",
    0x200B: "",
    0x2060: "",
    0xFEFF: "",
}  # these come, unseen, with text from a page


class Source(NamedTuple):
    """A script, or one cell of a notebook."""

    path: str  # where the file lies when it is run
    label: str  # ends the phrase "line 3 of ..."
    text: str
    is_own: bool = True  # it is the student's, and not the course's
    test: str = ""  # the cell's name, if nbgrader gave it one


@dataclass(eq=False)
class Statement:
    source: int
    line: int
    node: ast.stmt | None = None
    code: CodeType | None = None
    error: BaseException | None = None  # why there is no code
    name: str = ""  # what it defines, as far as a first look can tell
    is_stray: bool = False  # a line at the margin, with the rest of a function indented below it

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, DEFINITIONS)

    @property
    def is_starter(self) -> bool:
        """A function that holds nothing but a docstring and `raise NotImplementedError`."""
        match self.node:
            case ast.FunctionDef(
                body=[ast.Raise(exc)] | [ast.Expr(ast.Constant()), ast.Raise(exc)]
            ):
                raised = exc.func if isinstance(exc, ast.Call) else exc
                return isinstance(raised, ast.Name) and raised.id == "NotImplementedError"
        return False

    @property
    def is_a_setting(self) -> bool:
        """It changes what a library does from then on."""
        match self.node:
            case ast.Expr(ast.Call(ast.Attribute(attr=name))):
                return name.startswith(("set_default_", "set_grad_"))
        return False

    @property
    def imports_all(self) -> bool:
        return isinstance(self.node, ast.ImportFrom) and self.node.names[0].name == "*"

    @property
    def library(self) -> str:
        """The top-level module that it imports, if it is an import."""
        match self.node:
            case ast.Import([ast.alias(module)]) | ast.ImportFrom(str(module)):
                return module.partition(".")[0]
        return ""

    @property
    def holds_functions(self) -> bool:
        return bool(self.code and any(isinstance(part, CodeType) for part in self.code.co_consts))

    @cached_property
    def binds(self) -> set[str]:
        match self.node:
            case ast.Assign([ast.Attribute(ast.Name(name))]):  # such as `sim.calls = 0`
                return {name}
            case ast.ClassDef(name) if self.code:
                return {name} | _names(self.code, ("STORE_GLOBAL",))
        return _names(self.code, ("STORE_NAME", "STORE_GLOBAL")) if self.code else {self.name}

    @cached_property
    def uses(self) -> set[str]:
        return _names(self.code, ("LOAD_NAME", "LOAD_GLOBAL")) if self.code else set()


def _names(code: CodeType, operations: tuple[str, ...]) -> set[str]:
    """Reads the bytecode itself, as dis.get_instructions would take longer than the grading."""
    names, high = set(), 0
    for number, low in zip(code.co_code[::2], code.co_code[1::2], strict=True):
        operation, index = dis.opname[number], high | low
        high = index << 8 if operation == "EXTENDED_ARG" else 0
        if operation in operations:
            names.add(code.co_names[index >> 1 if operation == "LOAD_GLOBAL" else index])
    inner = (_names(part, operations) for part in code.co_consts if isinstance(part, CodeType))
    return names.union(*inner)


def without_magics(text: str) -> str:
    """Every line keeps its number."""
    return re.sub(MAGIC, r"\1pass", re.sub(TIMED, r"\1", text.translate(PASTED)))


def split(source: int, text: str, owner: str = "student") -> Iterator[Statement]:
    """A traceback calls the source <student 3>, or <course 3>."""
    filename = f"<{owner} {source}>"
    try:
        parts: Iterable[ast.stmt | Statement] = ast.parse(text).body
    except UNPARSABLE:
        parts = _salvage(source, without_magics(text).split("\n"))
    for part in parts:
        match part:
            case Statement():
                yield part
            case ast.Expr(ast.Constant()) | ast.Pass():
                continue
            case ast.Import(names) | ast.ImportFrom(names=names):
                for name in names:  # one that is not installed does not take the others with it
                    single = copy.copy(part)
                    single.names = [name]
                    yield _compiled(source, single, filename)
            case _:
                statement = _compiled(source, part, filename)
                if statement.error and isinstance(part, ast.ClassDef):  # such as a stray return
                    statement = _compiled(source, _mended(part, text), filename)
                yield statement


def _mended(node: ast.ClassDef, text: str) -> ast.ClassDef:
    lines, block = text.split("\n"), range(node.lineno - 1, node.end_lineno or 0)
    with suppress(*UNPARSABLE):
        if mend_methods(lines, block):
            mended = ast.parse("\n" * block.start + "\n".join(lines[block.start : block.stop]))
            node.body = mended.body[0].body  # type: ignore[attr-defined]
    return node


def _compiled(source: int, node: ast.stmt, filename: str) -> Statement:
    statement = Statement(source, node.lineno, node, name=getattr(node, "name", ""))
    flags = __future__.annotations.compiler_flag  # a mistake in a type hint costs nothing
    try:
        statement.code = compile(ast.Module([node], []), filename, "exec", flags)
    except UNPARSABLE as error:
        statement.error = error
    return statement


def _salvage(source: int, lines: list[str]) -> Iterator[ast.stmt | Statement]:
    """Parses a block at a time, where a block runs to the next line that is not indented."""
    starts = [n for n, line in enumerate(lines) if n and re.match(STARTS_STATEMENT, line)]
    ends, start = [len(lines), *reversed(starts)], 0
    while ends:
        errors: list[BaseException] = []
        for count, end in enumerate(reversed(ends), 1):
            try:
                yield from ast.parse("\n" * start + "\n".join(lines[start:end])).body
            except UNPARSABLE as error:
                errors.append(error)
                if end < len(lines) and _goes_on(error, lines[end - 1], lines[end]):
                    continue
            else:
                errors.clear()
                del ends[len(ends) - count + 1 :]
            break
        if errors:
            if mend_methods(lines, range(start, ends[-1])):
                continue
            line = (getattr(errors[0], "lineno", None) or 0) - 1
            if start < line < ends[-1] and lines[line].lstrip().startswith("def "):
                ends.append(line)  # a def that is indented by accident is not the block's fault
                continue
            block = "\n".join(lines[start : ends[-1]])
            defined = re.match(DEFINES, block.lstrip())
            name = defined[1] or defined[2] if defined else ""
            is_stray = bool(re.match(r"[^:\n]*\n\s*[ \t]\w", block))
            yield Statement(source, start + 1, error=errors[0], name=name, is_stray=is_stray)
        start = ends.pop()


def _goes_on(error: BaseException, last: str, following: str) -> bool:
    """Whether the block was cut inside a string, inside brackets or after a decorator."""
    if "triple-quoted" in str(error) or last.startswith("@") or last.endswith("\\"):
        return True
    return "never closed" in str(error) and not following.startswith(("def ", "class "))


def needs(function: Statement, statements: list[Statement]) -> set[str]:
    """The names that a function uses, itself or through the functions that it calls."""
    return _reach(function, _definitions(statements))[1]


def _definitions(statements: list[Statement]) -> dict[str, Statement]:
    return {name: s for s in statements if s.is_definition for name in s.binds}


def _reach(statement: Statement, defined: dict[str, Statement]) -> tuple[set[str], set[str]]:
    """The names that it binds and uses, itself or through the functions that it calls."""
    binds, uses, waiting = set(statement.binds), set(), set(statement.uses)
    while waiting:
        uses.add(name := waiting.pop())
        if called := defined.get(name):
            binds |= called.binds - {name}
            waiting |= called.uses - uses
    return binds, uses


def demonstrations(statements: list[Statement], functions: Iterable[str]) -> set[Statement]:
    """The top-level code that neither defines anything nor can affect these functions."""
    spare = {s for s in statements if s.code and not (s.is_definition or s.is_a_setting)}
    if not spare:
        return spare
    defined = _definitions(statements)
    reach = {statement: _reach(statement, defined) for statement in statements}
    # Whatever touches a variable that the functions use may change it in place.
    variables = {name for binds, _ in reach.values() for name in binds} - set(defined)
    variables -= _constants(statements)
    affecting = defaultdict(list)
    for statement, (binds, uses) in reach.items():
        for name in binds | (uses & variables):
            affecting[name].append(statement)
    waiting = list(functions)
    while waiting:
        for statement in affecting.pop(waiting.pop(), ()):
            spare.discard(statement)
            waiting += reach[statement][1]
    return spare


def _constants(statements: list[Statement]) -> set[str]:
    """Names such as RATE or device, whose values nothing can change in place."""
    constants: set[str] = set()
    others: set[str] = set()
    for statement in statements:
        is_constant = isinstance(statement.node, ast.Assign) and all(
            _is_constant(node, constants) for node in ast.walk(statement.node.value)
        )
        (constants if is_constant else others).update(statement.binds)
    return constants - others


def _is_constant(node: ast.AST, constants: set[str]) -> bool:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name in constants or name in IN_CONSTANTS
    return not isinstance(node, ast.List | ast.Dict | ast.Set | ast.comprehension)


def is_idle(statement: Statement, statements: list[Statement], spare: set[Statement]) -> bool:
    """Whether it imports something that at most a demonstration uses."""
    if not (statement.library and statement.binds):
        return False
    users = [other for other in statements if other.uses & statement.binds]
    return all(user in spare and not user.holds_functions for user in users)
