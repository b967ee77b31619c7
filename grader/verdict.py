"""The result of marking one problem, as data."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from perceptutor.problems.figures import Plot
from perceptutor.problems.kind import Field, Mistake, Note
from perceptutor.solutions.exact import Value


class Mark(StrEnum):
    RIGHT = "right"
    CARRIED = "carried"  # not the key's value, but it follows from the student's own earlier work
    WRONG = "wrong"
    BLANK = "blank"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Cell:
    field: Field
    mark: Mark
    typed: str = ""
    expected: Value = None  # for a chosen field, one of the many right answers
    due: Value = None  # what follows from the student's own earlier answers
    error: str = ""  # why it is unreadable


@dataclass(frozen=True)
class Check:
    """One group of calls to a student's function."""

    title: str
    passed: bool


@dataclass(frozen=True)
class FailedCall:
    arguments: Sequence[Value]
    expected: Value
    returned: Value  # None if it raised or hung
    complaint: str
    unique: bool = True  # whether `expected` is the only right result


@dataclass(frozen=True)
class Verdict:
    credit: float  # 0 to 1
    mistakes: Sequence[Mistake] = ()
    notes: Sequence[Note] = ()
    cells: Sequence[Cell] = ()
    figure: Plot | None = None
    checks: Sequence[Check] = ()
    call: FailedCall | None = None  # the smallest one
    slips: int = 0  # answers that follow from nothing
