"""The problems as they were set when sheets went out: how they are stored, and what has changed."""

import json
import re
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from perceptutor.course.authoring.own_kinds import find_kind
from perceptutor.course.authoring.settings import SetProblem
from perceptutor.course.record import reading
from perceptutor.problems.engine.posing import Slot
from perceptutor.problems.kind import Kind, Problem
from perceptutor.solutions.exact import exact
from perceptutor.solutions.notation import read_value
from perceptutor.solutions.textbooks import Textbook


def dumps(value: Any) -> str:
    return json.dumps(value, default=lambda x: {"exact": str(x)}, separators=(",", ":"))


def loads(text: str) -> Any:
    return json.loads(text, object_hook=_untagged)


def _untagged(table: dict[str, Any]) -> Any:
    """A kind may have an option or a number of its own that is called `exact`."""
    text = table.get("exact")
    is_tag = len(table) == 1 and isinstance(text, str) and re.search(r"\d", text)
    return _number(str(text)) if is_tag else table


@lru_cache(maxsize=4096)  # a class's sheets share a few small numbers
def _number(text: str) -> Any:
    numerator, _, denominator = text.partition("/")
    if numerator.lstrip("-").isdigit():  # however long, unlike a typed number
        return exact(int(numerator)) / int(denominator or 1)
    return read_value(text)


class Identity(NamedTuple):
    """What a problem must keep, to be the same problem after an edit."""

    kind: str
    function: object
    is_lab: bool


class Stored(msgspec.Struct, kw_only=True):
    """A problem of an edition. Earlier formats lack the parts that have a default."""

    kind: str
    options: dict[str, Any]
    book: dict[str, Any]
    given: dict[str, Any]
    terms: int = 1
    fixed: bool
    points_from: int
    points: float
    intro: str
    typed: tuple[str, ...]
    shown: dict[str, Any] = {}  # its title, text and pictures

    @property
    def identity(self) -> Identity:
        is_lab = self.kind == "code" and "cases" in self.options
        return Identity(self.kind, self.options.get("function"), is_lab)


def read(text: str) -> list[Stored]:
    return msgspec.convert(loads(text), list[Stored])


def gone_out(folder: Path) -> list[Stored]:
    """Every problem for which sheets have been drawn. It is too late to refuse those."""
    try:
        with reading(folder) as record:
            return [one for text in record.editions().values() for one in read(text)]
    except sqlite3.DatabaseError:  # there is no record yet
        return []


def store(entries: Sequence[SetProblem]) -> str:
    return dumps([msgspec.structs.asdict(_stored(entry)) for entry in entries])


def _stored(entry: SetProblem) -> Stored:
    problem = entry.slot.problem
    return Stored(
        kind=problem.kind.name,
        options=problem.options,
        book=asdict(problem.book),
        given=problem.given,
        terms=problem.terms,
        fixed=entry.slot.fixed,
        points_from=entry.slot.points_from,
        points=entry.points,
        intro=entry.intro,
        typed=entry.typed,
        shown={"title": entry.title, "text": entry.text, "pictures": entry.pictures},
    )


def restore(folder: Path, text: str, current: Sequence[SetProblem]) -> list[SetProblem]:
    """A stored edition, with today's points and wording wherever the problem is still set."""
    entries, edition = [], read(text)
    labs = _labs_of_then(folder, edition, current)
    for i, stored in enumerate(edition):
        today = current[i] if i < len(current) and _is_still_set(stored, current[i]) else None
        kind = labs.get(i) or (today.slot.problem.kind if today else _kind_of_then(folder, stored))
        options = {key: option.default for key, option in kind.options.items()} | stored.options
        if today:
            options |= {k: today.slot.problem[k] for k, o in kind.options.items() if o.wording}
        problem = Problem(kind, Textbook(**stored.book), options, stored.given, terms=stored.terms)
        slot = Slot(problem, stored.fixed, stored.points_from)
        entry = SetProblem(slot, stored.points, stored.intro, stored.typed, **stored.shown)
        if today:
            entry = replace(
                entry, points=today.points, intro=today.intro, title=today.title, text=today.text,
                pictures={**entry.pictures, **today.pictures}, room=today.room,
                working=today.working,
            )  # fmt: skip
        entries.append(entry)
    return entries


def _is_still_set(stored: Stored, today: SetProblem) -> bool:
    """A question's formulas must not mark the numbers of another question."""
    unlike = today.slot.problem.kind.unlike
    return stored.identity == _stored(today).identity and not (unlike and unlike(stored.options))


def _kind_of_then(folder: Path, stored: Stored) -> Kind:
    if stored.kind == "question":
        from perceptutor.course.authoring.questions import stored_kind

        return stored_kind(stored.options["question"])
    return find_kind(folder, stored.kind, stored.options.get("function"))[0]


def _labs_of_then(
    folder: Path, edition: Sequence[Stored], current: Sequence[SetProblem]
) -> dict[int, Kind]:
    """If any of an edition's labs is no longer set, all are made afresh, as one project."""
    then = {i: stored for i, stored in enumerate(edition) if stored.identity.is_lab}
    now = {i: _stored(entry).identity for i, entry in enumerate(current)}
    if all(now.get(i) == stored.identity for i, stored in then.items()):
        return {}
    from perceptutor.course.labs import FILES, Labs

    labs = Labs(folder)
    listed = {
        i: labs.add({key: stored.options[key] for key in FILES if key in stored.options})
        for i, stored in then.items()
    }
    labs.gather()
    return {i: labs.kind(one)[0] for i, one in listed.items()}


def change(then: SetProblem, now: SetProblem) -> str:
    """How a problem differs from the one on the sheets, or "" if only its points or wording do."""
    old, new = then.slot.problem, now.slot.problem
    identity = _stored(now).identity
    is_same = _stored(then).identity == identity
    is_a_suite = identity.is_lab and identity.function == ""  # of tests, whose file may be renamed
    if old.kind.label != new.kind.label and not (is_same and is_a_suite):
        return f"was {old.kind.label} and is now {new.kind.label}"
    if not is_same:
        return "had other cases"
    if new.kind.unlike:
        return new.kind.unlike(old.options)
    if old.book.name != new.book.name:
        return f"followed the textbook {old.book.name} and now follows {new.book.name}"
    # What nobody set by hand may have a new default after an upgrade, which changes no sheet.
    for key in dict.fromkeys([*then.typed, *now.typed]):
        was, has = (p.options.get(key, getattr(p.book, key, None)) for p in (old, new))
        if was != has:
            return f"had {key} = {str(was).lower()} and now has {str(has).lower()}"
    source = [(e.slot.fixed, e.slot.points_from, e.slot.problem.given) for e in (then, now)]
    return "has other numbers" if source[0] != source[1] and not new.kind.function else ""


def first_change(then: Sequence[SetProblem], now: Sequence[SetProblem]) -> str:
    for number, (old, new) in enumerate(zip(then, now, strict=False), 1):
        if how := change(old, new):
            return f"problem {number} {how}"
    if len(then) != len(now):
        return f"there were {len(then)} problems and now there are {len(now)}"
    return ""


def extends(stored: str, then: Sequence[SetProblem], now: Sequence[SetProblem]) -> bool:
    """Whether problems have only been added at the end, and none was slipped in before others."""
    went_out = [problem.options.get("question") for problem in read(stored)]
    added = [entry.slot.problem.options.get("question") for entry in now[len(then) :]]
    has_moved = any(question and question in went_out for question in added)
    return bool(added) and not has_moved and not first_change(then, now[: len(then)])
