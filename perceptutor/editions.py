"""The problems as they were set when sheets went out: how they are stored, and what has changed."""

import json
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from perceptutor.own_kinds import find_kind
from perceptutor.problems.kind import Problem
from perceptutor.problems.posing import Slot
from perceptutor.settings import Entry
from perceptutor.solutions.exact import exact
from perceptutor.solutions.notation import read_value
from perceptutor.solutions.textbooks import Textbook


def dumps(value: Any) -> str:
    return json.dumps(value, default=lambda x: {"exact": str(x)}, separators=(",", ":"))


def loads(text: str) -> Any:
    return json.loads(text, object_hook=lambda o: _number(o["exact"]) if "exact" in o else o)


def _number(text: str) -> Any:
    numerator, _, denominator = text.partition("/")
    if numerator.lstrip("-").isdigit():  # however long, unlike a typed number
        return exact(int(numerator)) / int(denominator or 1)
    return read_value(text)


def store(entries: Sequence[Entry]) -> str:
    return dumps([_stored(entry) for entry in entries])


def _stored(entry: Entry) -> dict[str, Any]:
    problem = entry.slot.problem
    return {
        "kind": problem.kind.name,
        "options": problem.options,
        "book": {part.name: getattr(problem.book, part.name) for part in fields(Textbook)},
        "given": problem.given,
        "fixed": entry.slot.fixed,
        "points_from": entry.slot.points_from,
        "points": entry.points,
        "intro": entry.intro,
        "typed": entry.typed,
    }


def restore(folder: Path, text: str, current: Sequence[Entry]) -> list[Entry]:
    """A stored edition, with today's points and wording wherever the problem is still set."""
    entries = []
    for i, stored in enumerate(loads(text)):
        today = current[i] if i < len(current) else None
        name, function = stored["kind"], stored["options"].get("function")
        if today and (name, function) != _identity(today.slot.problem):
            today = None
        kind = today.slot.problem.kind if today else find_kind(folder, name, function)[0]
        options = {key: option.default for key, option in kind.options.items()} | stored["options"]
        if today:
            options |= {k: today.slot.problem[k] for k, o in kind.options.items() if o.wording}
        problem = Problem(kind, Textbook(**stored["book"]), options, stored["given"])
        slot = Slot(problem, stored["fixed"], stored["points_from"])
        entry = Entry(slot, stored["points"], stored["intro"], tuple(stored["typed"]))
        entries.append(replace(entry, points=today.points, intro=today.intro) if today else entry)
    return entries


def _identity(problem: Problem) -> tuple[str, object]:
    return problem.kind.name, problem.options.get("function")


def change(then: Entry, now: Entry) -> str:
    """How a problem differs from the one on the sheets, or "" if only its points or wording do."""
    old, new = then.slot.problem, now.slot.problem
    if old.kind.label != new.kind.label:
        return f"was {old.kind.label} and is now {new.kind.label}"
    if old.book.name != new.book.name:
        return f"followed the textbook {old.book.name} and now follows {new.book.name}"
    # What nobody set by hand may have a new default after an upgrade, which changes no sheet.
    for key in dict.fromkeys([*then.typed, *now.typed]):
        was, has = (p.options.get(key, getattr(p.book, key, None)) for p in (old, new))
        if was != has:
            return f"had {key} = {str(was).lower()} and now has {str(has).lower()}"
    source = [(e.slot.fixed, e.slot.points_from, e.slot.problem.given) for e in (then, now)]
    return "has other numbers" if source[0] != source[1] and not new.kind.function else ""


def first_change(then: Sequence[Entry], now: Sequence[Entry]) -> str:
    for number, (old, new) in enumerate(zip(then, now, strict=False), 1):
        if how := change(old, new):
            return f"problem {number} {how}"
    return f"there were {len(then)} problems and now there are {len(now)}" * (len(then) != len(now))
