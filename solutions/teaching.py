"""A function of in_numpy.py as one textbook would write it."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from perceptutor.solutions.textbooks import Textbook

ENOUGH_UPDATES = 300  # what `design` promises, which makes "train, and then give up" a sound method


@cache
def source(name: str, book: Textbook) -> str:
    module = files("perceptutor.solutions").joinpath("in_numpy.py").read_text(encoding="utf-8")
    text = next(part for part in module.split("\n\n\n") if part.startswith(f"def {name}("))
    (function,) = ast.parse(text).body
    assert isinstance(function, ast.FunctionDef)
    lines = text.splitlines()
    for node in _constants(function):  # each lies within one line, and the last comes first
        line, value = lines[node.lineno - 1], f"{float(_value(node, book)):g}"
        lines[node.lineno - 1] = line[: node.col_offset] + value + line[node.end_col_offset :]
    head = f"def {name}({', '.join(parameter.arg for parameter in function.args.args)}):"
    text = "\n".join([head, *_chosen_lines(function, lines, book), ""])
    return re.sub(r"(?<![\w./])1 \* ", "", text.format(**_words(book)))


def _is_constant(node: ast.AST) -> bool:
    names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    return isinstance(node, ast.expr) and names == {"book"}


def _value(node: ast.expr, book: Textbook) -> Any:
    return eval(ast.unparse(node), {"book": book})  # our own source, never a user's


def _constants(node: ast.AST) -> Iterator[ast.expr]:
    for child in reversed(list(ast.iter_child_nodes(node))):
        if not _is_constant(child):
            yield from _constants(child)
        elif isinstance(child, ast.expr) and not isinstance(child, ast.Compare):
            yield child


def _chosen_lines(function: ast.FunctionDef, lines: list[str], book: Textbook) -> Iterator[str]:
    """The body, in which an `if` that asks the book gives way to the branch that it takes."""
    done = 1
    for statement in function.body:
        if isinstance(statement, ast.If) and _is_constant(statement.test):
            yield from lines[done : statement.lineno - 1]
            done = statement.end_lineno or 0
            for taken in statement.body if _value(statement.test, book) else statement.orelse:
                yield from (line[4:] for line in lines[taken.lineno - 1 : taken.end_lineno])
                if isinstance(taken, ast.Return):
                    return
    yield from lines[done:]


def _words(book: Textbook) -> dict[str, object]:
    by_error = book.update == "error"
    return vars(book) | {
        "step": book.step_in_words(),
        "change": "t - a" if by_error else "t if its output is wrong, and 0 if not",
        "update": "With e = t - a, add outer(e, p) to W and e to b."
        if by_error
        else "A neuron whose output is wrong adds t * p to its row of W, and t to its b.",
        "enough_updates": ENOUGH_UPDATES,
    }
