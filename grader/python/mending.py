"""Lets a class load though some of its methods are not Python, so that only those fail."""

import re
from itertools import pairwise

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
HEAD = re.compile(r"([ \t]+)def +(\w+)")


def mend_methods(lines: list[str], block: range) -> bool:
    """Puts a method that raises the error in place of each that has one. True if any has."""
    heads = {n: found for n in block if (found := HEAD.match(lines[n]))}
    if not (lines[block.start].startswith("class ") and heads):
        return False
    indent, before = heads[min(heads)][1], lines[block.start : block.stop]
    methods = [n for n in heads if _width(heads[n][1]) < 2 * _width(indent)]
    starts = [_with_decorators(lines, n) for n in methods]
    for head, (start, end) in zip(methods, pairwise([*starts, block.stop]), strict=True):
        line, words = _fault_in(lines, start, end)
        if heads[head][1] != indent:
            line, words = head, "this def is not indented like the others"
        if words:
            lines[start:end] = [""] * (end - start)
            lines[line] = f"{indent}def {heads[head][2]}(*_, **__): raise SyntaxError({words!r})"
    return lines[block.start : block.stop] != before


def _width(indent: str) -> int:
    return len(indent.expandtabs(4))


def _with_decorators(lines: list[str], head: int) -> int:
    while lines[head - 1].lstrip().startswith("@"):
        head -= 1
    return head


def _fault_in(lines: list[str], start: int, end: int) -> tuple[int, str]:
    """The index of its line, and Python's words for it, if the method has one when alone."""
    try:
        compile("\n".join(["class _:", *lines[start:end], ""]), "", "exec")
    except UNPARSABLE as error:
        line = start + (getattr(error, "lineno", None) or 2) - 2
        words = getattr(error, "msg", "Python cannot read this method")
        return min(max(line, start), end - 1), re.sub(r" (\(detected at|on) line.*", "", words)
    return start, ""
