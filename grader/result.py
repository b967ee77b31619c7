"""A student's result: what the record keeps, and what every report is made from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any


class Status(StrEnum):
    GRADED = "graded"
    MISSING = "missing"  # nothing was handed in
    HELD = "held"  # a person must look
    EXCUSED = "excused"


@dataclass(frozen=True)
class Score:
    id: str  # the problem's number
    score: float | None
    out_of: float
    mistakes: Sequence[str] = ()
    comment: str = ""
    overridden: bool = False
    excused: bool = False
    told: Sequence[str] = ()  # each mistake's explanation


@dataclass(frozen=True)
class Result:
    student: str
    status: Status
    score: float | None
    out_of: float
    problems: Sequence[Score]
    review: Sequence[str] = ()  # for the instructor only
    name: str = ""
    sheet: str = ""
    comment: str = ""
    late_penalty: float = 0  # in points, already taken off the score
    overridden: bool = False  # the total was set by hand
    # Fingerprints of answers, by problem number, for finding copies.
    right: dict[str, str] = field(default_factory=dict)
    unexplained: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # by name, where sheets are shared
    prose: dict[str, str] = field(default_factory=dict)  # what a person marks, by field
    awaiting: str = ""  # the sentence of `review`, if any, that only asks for marks

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Result":
        problems = [Score(**score) for score in data["problems"]]
        return replace(Result(**data), status=Status(data["status"]), problems=problems)
