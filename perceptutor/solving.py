"""One problem from the command line."""

from collections.abc import Sequence
from dataclasses import fields
from random import Random
from typing import Any

from perceptutor.errors import BadInput, suggest
from perceptutor.problems import catalogue, posing
from perceptutor.problems.kind import Problem
from perceptutor.solutions.exact import each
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
    given = {key: _numbers(key, typed[key]) for key in kind.given if key in typed}
    book = posing.textbook(
        textbook, {key: typed[key] for key in parts if key in typed and key not in given}
    )
    options = {key: typed[key] for key in kind.options if key in typed and key not in given}
    problem = posing.pose(kind, book, options, given or None)
    return problem if given else posing.draw(problem, Random(seed))


def _numbers(key: str, text: str) -> Any:
    try:
        return each(str, read_value(text))
    except Unreadable as error:
        raise BadInput(f"--{key}: {error}") from None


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
