"""Finds options that only steer a draw, set on a problem whose numbers are not drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from perceptutor.course import settings
from perceptutor.course.settings import SetProblem
from perceptutor.errors import BadInput
from perceptutor.problems.engine import catalogue, posing
from perceptutor.problems.engine.posing import BadSetting
from perceptutor.problems.kind import Option, Problem
from perceptutor.problems.sheet import Item, Sheet


def refuse_idle_options(
    folder: Path, entries: Sequence[SetProblem], sample: Sequence[Problem]
) -> None:
    """An option is idle if the sheet and its solution are the same for any value of it."""
    for number, entry in enumerate(entries, 1):
        problem = entry.slot.problem
        # An option of the instructor's own kind may show only in how it is marked.
        if (
            not ((entry.given and entry.slot.fixed) or entry.source)
            or problem.kind not in catalogue.built_in()
        ):
            continue
        earlier = sample[entry.source - 1] if entry.source else None
        for key in entry.typed:
            option = problem.kind.options.get(key)
            others = list(_others(option, problem.options[key])) if option else []
            pages = {_page(entry, earlier, key, value) for value in others}
            if others and pages == {_page(entry, earlier, key, problem.options[key])}:
                beside = "points_from" if entry.source else "[problem.given]"
                with settings.placed(folder, number):
                    raise BadSetting(key, f"{key} does nothing beside {beside}. Remove it.")


def _others(option: Option, value: Any) -> Iterator[Any]:
    if isinstance(value, bool):
        yield not value
    elif option.choices:
        yield from {option.choices[0], option.choices[-1], option.default} - {value}


def _page(entry: SetProblem, earlier: Problem | None, key: str, value: Any) -> str:
    from perceptutor.templates.documents.document import document

    problem = entry.slot.problem
    blank = replace(problem, options=problem.options | {key: value}, given={})
    try:
        posed = posing.reuse(blank, earlier) if earlier else posing.with_given(blank, entry.given)
    except BadInput:
        return "refused"
    return document(Sheet("", [Item(posed)]), solved=True).source
