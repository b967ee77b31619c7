"""A lab: an exercise whose key is an instructor's ordinary solution, run on their cases."""

import ast
import io
from collections.abc import Callable, Mapping
from contextlib import chdir, redirect_stdout
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from perceptutor.problems.function import Function
from perceptutor.problems.kind import Option, Problem
from perceptutor.solutions.exact import exact
from perceptutor.solutions.textbooks import Textbook

OPTIONS = {
    "function": Option("", "the function or class to write"),
    "forbid": Option([], 'modules that it may not use, such as ["sklearn"]'),
    "solution": Option("", "the Python file that holds your solution", wording=True),
    "cases": Option("", "the Python file that holds the cases", wording=True),
    "data": Option([], "files that are handed out, and that the code may read", wording=True),
    "held_back": Option([], "files that only your judges read", wording=True),
    "tolerance": Option(exact(1e-4), "as a share of a value's size", wording=True, within=(0, 1)),
    "time_limit": Option(exact(10), "CPU seconds for all its cases", wording=True, within=(0, 500)),
    "memory_limit": Option(0, "megabytes, if it needs more than the rest", range(65_537), True),
    "repeats": Option(3, "runs of each case that uses rng", range(1, 101), wording=True),
}
Found = TypeVar("Found")
UNWRITTEN = "raise NotImplementedError  # replace this line"


@dataclass(frozen=True, eq=False)
class Lab(Function):
    folder: Path = Path()
    cases: str = ""  # their source, which students may read
    names: tuple[str, ...] = ()  # of the cases, one for each of `groups`
    blank: str = ""  # the starter
    load: Callable[[], Mapping[str, Any]] = dict  # runs the solution's file
    results: dict[Any, str] = field(default_factory=dict)  # that have been worked out

    @cached_property
    def module(self) -> Mapping[str, Any]:
        return self.at_home(self.load)

    def at_home(self, work: Callable[[], Found]) -> Found:
        """The instructor's code finds its files by their plain names, and prints nothing."""
        with chdir(self.folder), redirect_stdout(io.StringIO()):
            return work()

    def starter(self, book: Textbook) -> str:
        return self.blank

    def heading(self, book: Textbook) -> str:
        return "\n".join(line for line in self.blank.splitlines() if UNWRITTEN not in line)


def lab_of(problem: Problem) -> Lab | None:
    return problem.kind.function if isinstance(problem.kind.function, Lab) else None


Definition = ast.FunctionDef | ast.ClassDef


def starter_of(source: str, definition: Definition) -> str:
    """Signatures and docstrings. A class keeps its public methods and those like __init__."""
    lines = source.splitlines()
    if isinstance(definition, ast.FunctionDef):
        indent = " " * (definition.col_offset + 4)
        return f"{_head(lines, definition)}\n{indent}{UNWRITTEN}\n"
    methods = [node for node in definition.body if isinstance(node, ast.FunctionDef)]
    public = [m for m in methods if not m.name.startswith("_") or m.name.endswith("__")]
    return "\n".join([f"{_head(lines, definition)}\n", *(starter_of(source, m) for m in public)])


def _head(lines: list[str], definition: Definition) -> str:
    """Written out afresh, so that no comment and no line of the body comes with it."""
    bare = copy(definition)
    bare.body = [ast.Pass()]
    indent = " " * definition.col_offset
    head = [indent + line for line in ast.unparse(bare).splitlines()[:-1]]
    if ast.get_docstring(definition):
        head.append(
            f"{indent}    {ast.get_source_segment(chr(10).join(lines), definition.body[0])}"
        )
    return "\n".join(head)


def solution_of(source: str, definition: Definition) -> str:
    """The definition, after whatever else in its file it needs."""
    statements, needed = ast.parse(source).body, {definition.name}
    kept: list[ast.stmt] = []
    while more := [s for s in statements if s not in kept and _binds(s) & needed]:
        kept += more
        needed |= {n.id for s in more for n in ast.walk(s) if isinstance(n, ast.Name)}
    lines, pieces = source.splitlines(), []
    for statement in sorted(kept, key=lambda s: s.lineno):
        first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", ())])
        pieces.append("\n".join(lines[first - 1 : statement.end_lineno]))
    return "\n\n\n".join(piece for piece in pieces if piece != "import numpy as np") + "\n"


def _binds(statement: ast.stmt) -> set[str]:
    if isinstance(statement, Definition):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        return {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return set()
