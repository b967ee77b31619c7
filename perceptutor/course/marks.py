"""marks.jsonl: what people did at the desk and in packets, a line each, only ever added to."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from filelock import FileLock
from msgspec import Meta, Struct

from perceptutor.course.settings import SetProblem, Settings

NAME = "marks.jsonl"
INSTRUCTOR = ""  # as `who`
Points = Annotated[float, Meta(ge=-10_000, le=10_000)]
Words = Annotated[str, Meta(max_length=10_000)]


class Event(Struct, frozen=True, tag_field="did", tag=str.lower):
    id: str
    who: str
    when: str


class Ticked(Event, frozen=True):
    """A mark for one answer. `items` is None when it has been taken back."""

    question: str
    student: str
    items: list[str] | None
    bonus: Points = 0
    comment: Words = ""


class Worded(Event, frozen=True):
    """A rubric's item, new or changed."""

    question: str
    item: str
    points: Points
    text: Words


class Settled(Event, frozen=True):
    """A row as overrides.csv would have it."""

    row: dict[str, Words]


class Copied(Event, frozen=True):
    """Answers that a person typed in from paper, by field."""

    student: str
    answers: dict[str, Words]


class Placed(Event, frozen=True):
    """Whose a scanned page is; nobody's if it is to be set aside."""

    page: str
    student: str
    problem: int


AnyEvent = Ticked | Worded | Settled | Copied | Placed
Sort = TypeVar("Sort", bound=Event)


def read_events(folder: Path) -> list[AnyEvent]:
    events, path, decoder = [], folder / NAME, msgspec.json.Decoder(AnyEvent)
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(msgspec.DecodeError):  # it was cut short, and so was never reported as saved
            events.append(decoder.decode(line))
    return events


def add_events(folder: Path, events: Iterable[Event]) -> None:
    lines = b"".join(b"\n" + msgspec.json.encode(event) for event in events)
    with FileLock(folder / ".marks.lock"), (folder / NAME).open("ab") as file:
        file.write(lines)
        file.flush()
        os.fsync(file.fileno())


def only(sort: type[Sort], events: Iterable[Event]) -> list[Sort]:
    return [event for event in events if isinstance(event, sort)]


@dataclass(frozen=True)
class Rubric:
    """For something that a person marks: a whole problem such as 3, or a part such as 2.why."""

    name: str
    title: str
    out_of: float
    items: dict[str, tuple[float, str]]  # each with its points and its words


def rubrics(settings: Settings, events: Sequence[Event] = ()) -> dict[str, Rubric]:
    found = {
        rubric.name: rubric
        for number, entry in enumerate(settings.entries, 1)
        if entry.points
        for rubric in _as_set(number, entry, settings.is_exam)
    }
    for event in sorted(only(Worded, events), key=lambda event: event.who == INSTRUCTOR):
        if event.question in found:
            found[event.question].items[event.item] = event.points, event.text
    return found


def _as_set(number: int, entry: SetProblem, is_exam: bool) -> Iterator[Rubric]:
    problem = entry.slot.problem
    title, parts = (
        entry.item(problem).heading,
        problem.kind.question.parts if problem.kind.question else (),
    )
    if is_exam or problem.kind.by_hand:
        whole = sum(part.weight for part in parts)
        shares = {p.name: (entry.points * p.weight / whole, f"{p.name} is right") for p in parts}
        items = shares if len(parts) > 1 else {"full": (entry.points, "Full marks")}
        yield Rubric(str(number), title, entry.points, items)
        return
    for part in parts:
        if part.rubric:
            items = {str(i): (one.points, one.about) for i, one in enumerate(part.rubric)}
            yield Rubric(f"{number}.{part.name}", title, part.out_of, items)


def standing(events: Iterable[Event]) -> dict[tuple[str, str], list[Ticked]]:
    """For each question and student, the instructor's last mark, or else each assistant's."""
    last = {(mark.question, mark.student, mark.who): mark for mark in only(Ticked, events)}
    marks = defaultdict(list)
    for (question, student, _), mark in last.items():
        if mark.items is not None:
            marks[question, student].append(mark)
    return {key: [m for m in found if m.who == INSTRUCTOR] or found for key, found in marks.items()}


def points_of(mark: Ticked, rubric: Rubric) -> float:
    """Only a bonus goes past the maximum."""
    ticked = sum(rubric.items[item][0] for item in {*(mark.items or ())} & rubric.items.keys())
    return round(max(min(ticked, rubric.out_of) + mark.bonus, 0), 6)


def said(mark: Ticked, rubric: Rubric) -> str:
    """What the student reads."""
    ticked = [rubric.items[item] for item in rubric.items if item in (mark.items or ())]
    ticked += [(mark.bonus, "Adjustment")] if mark.bonus else []
    return " ".join(
        [*(f"{text.rstrip('.')} ({points:+.3g})." for points, text in ticked), mark.comment]
    ).strip()
