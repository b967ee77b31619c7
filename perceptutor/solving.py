"""One problem from the command line."""

from collections.abc import Sequence
from dataclasses import fields
from random import Random
from typing import Any

from perceptutor.errors import BadInput, suggest
from perceptutor.problems import catalogue, posing
from perceptutor.problems.kind import Given, Problem
from perceptutor.solutions.exact import each, shape
from perceptutor.solutions.notation import Unreadable, read_value, show
from perceptutor.solutions.textbooks import Textbook


def _pairs(arguments: Sequence[str]) -> dict[str, str]:
    pairs: dict[str, list[str]] = {}
    for word in arguments:
        if word.startswith("--"):
            name, _, value = word[2:].partition("=")
            pairs[name.replace("-", "_")] = words = [value] if value else []
        elif pairs:
            words.append(word)  # a shell splits an unquoted [1, 2]
        else:
            raise BadInput(f"{word!r} belongs to no name. Write each as --NAME VALUE.")
    return {name: " ".join(words) or "true" for name, words in pairs.items()}


def problem_from(name: str, arguments: Sequence[str], textbook: str, seed: int | None) -> Problem:
    """Without numbers, some are drawn."""
    typed = _pairs(arguments)
    kind = catalogue.find(name, typed.get("function"))
    parts = [part.name for part in fields(Textbook) if part.name not in ("name", *kind.options)]
    for key in typed.keys() - {*kind.given, *kind.options, *parts}:
        raise BadInput(f"{name} has no --{key}. {suggest(key, [*kind.given, *kind.options])}")
    given = {key: _numbers(key, typed[key], kind.given[key]) for key in kind.given if key in typed}
    book = posing.textbook(
        textbook, {key: typed[key] for key in parts if key in typed and key not in given}
    )
    options = {key: typed[key] for key in kind.options if key in typed and key not in given}
    problem = posing.pose(kind, book, options, given or None)
    return problem if given else posing.draw(problem, Random(seed))


def _numbers(key: str, text: str, wanted: Given) -> Any:
    """As typed, or wrapped to fit: 1 may be a list, and [1; 2] or [1 2] a matrix."""
    try:
        value = read_value(text)
    except Unreadable as error:
        raise BadInput(f"--{key}: {error}") from None
    least = min(len(form.split()) for form in wanted.shape.split("|"))
    while (found := shape(value)) is not None and len(found) < least:
        value = [[x] for x in value] if len(found) == 1 and ";" in text else [value]
    return each(str, value)


def as_json(problem: Problem) -> dict[str, Any]:
    """The numbers and one right answer for each field, as exact strings."""
    given = {"function": problem["function"]} if problem.kind.function else problem.given
    return {
        "kind": problem.kind.name,
        "given": {name: each(str, value) for name, value in given.items()},
        "answers": {
            name: each(lambda x, digits=problem.fields[name].digits: _exactly(x, digits), value)  # type: ignore[misc]
            for name, value in problem.key.answers.items()
        },
    }


def _exactly(x: Any, digits: int | None) -> str:
    """Exact if it can be typed, and else, like a sigmoid's value, to twelve places."""
    try:
        return str(x) if digits is None or read_value(str(x)) == x else show(x, 12)
    except Unreadable:
        return show(x, 12)
