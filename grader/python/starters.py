"""Tells a student's own definition from one that is still as it was handed out."""

import linecache
from collections.abc import Collection

from .statements import Statement

Cells = dict[int, list[Statement]]


def has_work(statement: Statement, given_lines: Collection[str]) -> bool:
    """A definition that cannot be read has been worked on too."""
    if not (statement.code and statement.node):
        return True
    if statement.is_starter:
        return False
    lines = linecache.getlines(statement.code.co_filename)
    own = (line.strip() for line in lines[statement.line - 1 : statement.node.end_lineno])
    return any(line not in given_lines for line in own if line[:1] not in ("", "#"))


def without_starters(
    cells: Cells, exercises: Collection[str], given_lines: Collection[str]
) -> Cells:
    """An exercise's untouched starter gives way to work on it, above or below."""
    versions = [s for cell in cells.values() for s in cell if s.name in exercises]
    worked_on = {s.name for s in versions if has_work(s, given_lines)}
    spare = {s for s in versions if s.name in worked_on and not has_work(s, given_lines)}
    return {index: [s for s in cell if s not in spare] for index, cell in cells.items()}
