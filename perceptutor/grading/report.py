"""What is asked of a run of grading, and what it gives back."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from perceptutor.grader.result import Result, Status
from perceptutor.people import Student, file_name
from perceptutor.words import some

MOST_LINES = 50  # of changes, and of remarks


@dataclass(frozen=True)
class Request:
    download: Path | None = None
    assign: Mapping[str, str] = field(default_factory=dict)  # whose an entry of the download is
    anew: bool = False  # its work counts even where later work was graded
    trust: bool = False
    runner: str | None = None


AS_IT_STANDS = Request()


@dataclass(frozen=True)
class Report:
    title: str
    out_of: float
    students: list[Student]
    results: list[Result]  # in the same order
    origins: dict[str, Sequence[str]]  # the names that each student's work had in the download
    unplaced: list[str]  # a sentence on each piece of work that is nobody's yet
    warnings: list[str]  # they matter to an export too
    is_trial: bool
    is_final: bool  # the same inputs would give it again, whenever they were graded
    # What happened in this run:
    changes: list[str]
    marked: int  # the rest were unchanged
    remarks: list[str]

    def for_export(self) -> list[str]:
        return [*_first_lines(self.changes), *self.warnings]

    def summary(self) -> list[str]:
        counts = Counter(result.status for result in self.results)
        tally = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
        unchanged = len(self.results) - self.marked
        lines = _first_lines(self.changes)
        lines += _first_lines([*self.unplaced, *self.remarks, *self.warnings])
        lines.append(
            (tally or "Nobody has handed in") + (f" ({unchanged} unchanged)." if unchanged else ".")
        )
        if flagged := [result.student for result in self.results if result.review]:
            lines.append(f"To look at: {some(flagged, 50)}.")
        return lines


def _first_lines(lines: list[str]) -> list[str]:
    more = len(lines) - MOST_LINES
    return lines[:MOST_LINES] + ([f"and {more} more"] if more > 0 else [])


def feedback_path(student: str) -> str:
    return f"feedback/{file_name(student)}.html"
