"""Turns plain data into a function's arguments, and what it returned into plain data."""

import math
import numbers
import os
from typing import Any

LONGEST_LINE = 150_000  # characters in the report for one value
LONGEST_RESULT = 8_000_000  # the same for a lab: 700,000 numbers
MOST_ITEMS = 20_000
SHOWN_ITEMS, LONGEST_TEXT = 60, 1500  # of a value in the feedback
DEEPEST = 12
LARGEST_INTEGER = 2**63


class Unusable(Exception):
    """Its message follows "Your function returned"."""


TOO_LARGE = "far more data than was asked for"


def argument(given: Any, folder: str) -> Any:
    import numpy as np  # the grader itself reads this file's limits, and does without numpy

    if isinstance(given, list):
        return np.array(given, dtype=float)
    if not isinstance(given, dict):
        return given
    if "list" in given:
        return [argument(item, folder) for item in given["list"]]
    path = os.path.join(folder, f"argument-{len(os.listdir(folder))}.txt")
    save(path, given["file"].encode())
    return path


def as_source(given: Any) -> str:
    if isinstance(given, list):
        return f"np.array({given}, dtype=float)"
    if not isinstance(given, dict):
        return repr(given)
    if "list" in given:
        return f"[{', '.join(map(as_source, given['list']))}]"
    return f'"example.txt"  # a file that holds {given["file"]!r}'


def as_text(value: Any) -> str:
    """A lab's argument or result, short enough to read."""
    if isinstance(value, float):
        return repr(float(f"{value:.6g}"))
    if isinstance(value, dict):
        items = (f"{key!r:.40}: {as_text(item)}" for key, item in list(value.items())[:SHOWN_ITEMS])
        return f"{{{', '.join(items)}{', ...' * (len(value) > SHOWN_ITEMS)}}}"[:LONGEST_TEXT]
    if isinstance(value, list | tuple):
        text = ", ".join(map(as_text, value[:SHOWN_ITEMS])) + ", ..." * (len(value) > SHOWN_ITEMS)
        return (f"[{text}]" if isinstance(value, list) else f"({text})")[:LONGEST_TEXT]
    if hasattr(type(value), "tolist") and hasattr(value, "shape"):
        maker = "torch.tensor" if hasattr(value, "detach") else "np.array"
        if math.prod(value.shape) > SHOWN_ITEMS:
            return f"<an array of shape {tuple(value.shape)}>"
        text = as_text(value.tolist())
        rows = text.replace("], [", "],\n        [") if len(text) > 70 else text
        return f"{maker}({rows})" if value.shape else text
    if value is None or isinstance(value, int | str):
        return f"{value!r:.200}"
    if type(value).__module__ == "torch" and type(value).__name__ in ("dtype", "device"):
        return repr(value)
    if type(value).__name__.endswith("Namespace") or hasattr(type(value), "__dataclass_fields__"):
        parts = (f"{name}={as_text(item)}" for name, item in getattr(value, "__dict__", {}).items())
        return f"{type(value).__name__}({', '.join(parts)})"[:LONGEST_TEXT]
    return f"<{getattr(value, '__name__', '') or 'a ' + type(value).__name__}>"


def save(path: str, content: bytes) -> None:
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "wb") as file:
        file.write(content)


def plain(value: Any, depth: int = 0) -> Any:
    kind = type(value)
    if value is None or kind in (float, bool, str):
        return value
    if kind is int:
        if abs(value) <= LARGEST_INTEGER:
            return value
        return float(value) if value.bit_length() < 1000 else float("inf" if value > 0 else "-inf")
    if depth >= DEEPEST:
        raise Unusable("lists that are nested too deeply")
    if hasattr(kind, "tolist"):  # numpy's arrays and scalars, and their like in other libraries
        size = getattr(value, "size", 0)
        if isinstance(size, int) and size > MOST_ITEMS:
            raise Unusable(TOO_LARGE)
        items = value.tolist()
        code = getattr(getattr(value, "dtype", None), "char", "O")
        if code in "dfil?" and depth + value.ndim < DEEPEST:
            return items
        return plain(float(value) if type(items) is kind else items, depth + 1)
    if isinstance(value, list | tuple | range):
        if len(value) > MOST_ITEMS:
            raise Unusable(TOO_LARGE)
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, numbers.Real) or kind.__name__ == "Decimal":
        return float(value)
    raise Unusable(f"an object of type {kind.__name__}, where numbers or arrays were expected")
