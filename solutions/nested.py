"""Nested lists. The handouts carry this file, so it needs only the standard library."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

Value: TypeAlias = Any  # a number, a word, or nested lists of them


def each(function: Callable[[Any], Any], value: Value) -> Value:
    """Apply `function` to every entry, keeping the nesting."""
    if isinstance(value, (list, tuple)):
        return [each(function, item) for item in value]
    return function(value)


def entries(value: Value) -> Iterator[Any]:
    if isinstance(value, (list, tuple)):
        for item in value:
            yield from entries(item)
    else:
        yield value


def shape(value: Value) -> tuple[int, ...] | None:
    """() for a number, (n,) for a list, (rows, columns) for a matrix; None if rows differ."""
    if not isinstance(value, (list, tuple)):
        return ()
    inner = {shape(item) for item in value} or {()}
    row = inner.pop()
    return None if inner or row is None else (len(value), *row)
