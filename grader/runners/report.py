"""Reads what a child wrote. Student code can write there too, so every line is checked."""

import json
import re
from collections.abc import Mapping, Sequence, Sized
from functools import lru_cache
from typing import Any

from perceptutor.grader.python.journal import NEW_STACK
from perceptutor.grader.python.statements import Source
from perceptutor.grader.python.values import DEEPEST, LARGEST_INTEGER, LONGEST_LINE
from perceptutor.grader.runners import Outcome

FAILURES = (
    "error", "array", "parameters", "exit", "missing", "starter", "syntax", "forbidden", "unusable",
    "lack",
)  # fmt: skip
FRAME = re.compile(r' *File "<student (\d{1,6})>", line (\d{1,7})')  # as faulthandler writes it
MOST_NOTES = 10
SHORT = 1000  # characters in a line that is worth remembering

Place = tuple[int, int]  # a source's index, and a line in it


class Report:
    def __init__(self, path: str, calls: Mapping[str, Sized], longest: int = LONGEST_LINE) -> None:
        self.longest = longest
        self.path, self.calls, self.offset = path, calls, 0
        self.size = 0
        self.started = False  # the guards were raised
        self.account = "start"  # whose time is running: see python/journal.py
        self.function: str | None = None
        self.statement: Place | None = None
        self.out_of_memory = False
        self.closed = False  # from now on, only the stack is taken
        self.stack: list[Place] = []  # where it was last seen, innermost first
        self.outcomes: dict[str, list[Outcome]] = {name: [] for name in calls}
        self.notes: list[str] = []
        self.lacked: list[str] = []  # see `lack` in python/explain.py
        self.our_fault = ""
        self.loaded: list[str] = []  # the libraries' modules, in a run for a key
        self.causes: dict[str, dict[str, str]] = {"rebound": {}, "broken": {}}

    def catch_up(self) -> None:
        with open(self.path, "rb") as file:
            file.seek(self.offset)
            written = file.read()
        self.size = self.offset + len(written)
        whole_lines = written[: written.rfind(b"\n") + 1]
        self.offset += len(whole_lines)
        for line in filter(None, whole_lines.decode("ascii", "replace").split("\n")):
            if line.startswith("[") and len(line) <= self.longest and not self.closed:
                try:
                    self._take(_remembered(line) if len(line) < SHORT else _event(line))
                except (ValueError, RecursionError):
                    continue
                self.stack = []
            elif line.endswith(NEW_STACK):
                self.stack = []
            elif (frame := FRAME.match(line)) and len(self.stack) < 100:
                self.stack.append((int(frame[1]), int(frame[2])))

    def unfinished(self) -> list[str]:
        return [name for name, calls in self.calls.items() if len(self.outcomes[name]) < len(calls)]

    def _take(self, event: object) -> None:
        match event:
            case Outcome():
                self._add(event)
            case ["failure", failure, str(message)] if failure in FAILURES:
                self._add(Outcome(None, failure, _printable(message)))
            case ["at", "needed" | "spare" | "import" as account, [int(source), int(line)]]:
                self.account, self.statement = account, (source, line)
            case ["at", "call" | "import" | "read" as account, None]:
                self.account, self.statement, self.started = account, None, True
            case ["function", str(name)] if name in self.calls:
                self.function = name
            case ["note", str(note)] if len(self.notes) < MOST_NOTES:
                self.notes.append(_printable(note))
            case ["rebound" | "broken" as cause, str(words)] if self.function:
                self.causes[cause][self.function] = _printable(words)
            case ["lacked", str(what)] if len(self.lacked) < MOST_NOTES:
                self.lacked.append(what[:100])
            case ["loaded", list(modules)]:
                self.loaded = [name for name in modules if isinstance(name, str)]
            case ["ours", str(words)]:
                self.our_fault = _printable(words)
            case ["memory"]:
                self.out_of_memory = True

    def _add(self, outcome: Outcome) -> None:
        if self.function and len(self.outcomes[self.function]) < len(self.calls[self.function]):
            self.outcomes[self.function].append(outcome)


def _event(line: str) -> object:
    match event := json.loads(line):
        case ["value", value]:
            return Outcome(_checked(value))
    return event


_remembered = lru_cache(maxsize=4096)(_event)  # most of a class returns the same values


def _checked(value: Any, depth: int = 0) -> Any:
    kind = type(value)
    if kind is list and depth < DEEPEST:
        return [item if type(item) is float else _checked(item, depth + 1) for item in value]
    if kind is str:
        return value.encode(errors="replace").decode()
    if kind in (list, dict) or (kind is int and abs(value) > LARGEST_INTEGER):
        raise ValueError
    return value


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text[:600])


def name_of(place: Place, sources: Sequence[Source]) -> str:
    index, line = place
    return f"line {line} of {sources[index].label}" if 0 <= index < len(sources) else "a line"
