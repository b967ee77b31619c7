"""Reads what a page sent, within limits."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from flask import request

from perceptutor.errors import BadInput


def sent() -> dict[str, Any]:
    with suppress(RecursionError):
        if isinstance(values := request.get_json(), dict):
            return values
    raise BadInput("the page did not send names with values. Load it again.")


def number(name: str, value: Any, low: float, high: float, places: int = 0) -> float:
    if type(value) not in (int, float) or not low <= value <= high or round(value, places) != value:
        wanted = f"a number with up to {places} decimals" if places else "a whole number"
        raise BadInput(f"{name} must be {wanted}, from {low:g} to {high:g}.")
    return float(value)


def one_of(name: str, value: Any, choices: Collection[Any]) -> Any:
    for choice in choices:
        if value == choice:
            return choice
    raise BadInput(f"{name} must be one of: {', '.join(map(str, choices))}.")


def listed(name: str, value: Any, least: int, most: int) -> list[Any]:
    if not isinstance(value, list) or not least <= len(value) <= most:
        count = most if least == most else f"up to {most}"
        raise BadInput(f"{name} must be a list of {count} entries.")
    return value
