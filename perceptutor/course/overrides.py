"""The instructor's corrections: overrides.csv, and any overrides-NAME.csv from an assistant."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from difflib import get_close_matches
from itertools import count
from pathlib import Path
from typing import Any

from perceptutor.course import marks
from perceptutor.course.assignment import Assignment
from perceptutor.course.dates import read_deadline
from perceptutor.course.identities import loosely
from perceptutor.course.record import Record
from perceptutor.errors import BadInput
from perceptutor.files.tables import csv_bytes, read_rows
from perceptutor.words import suggest

COLUMNS = ("id", "problem", "score", "comment", "excused", "deadline")
ALSO = ("out_of", "sheet", "days_late")
UNREAD = ("name", "email", "rubric", "answer", "notes")  # for the marker's eyes
FACTS = "points on offer"  # when each score was first seen
WHOLE = ""  # in place of a problem's number: the whole homework
YES, NO = ("yes", "y", "true", "1", "x", "ex", "excused"), ("", "no", "n", "false", "0")


@dataclass(frozen=True)
class Override:
    score: float | None = None
    comment: str = ""
    excused: bool = False
    deadline: datetime | None = None
    sheet: str = ""  # mark the work against the sheet with this code, whatever code it carries
    days_late: int | None = None  # overrules the platform and every deadline


@dataclass(frozen=True)
class Overrides:
    """One student's, by problem number or WHOLE. A blank row counts too: it has been handed out."""

    rows: dict[str, Override] = field(default_factory=dict)
    typed: dict[str, str] = field(default_factory=dict)  # answers that a person copied from paper

    def __getitem__(self, problem: str) -> Override:
        return self.rows.get(problem, Override())


def override_files(folder: Path) -> list[Path]:
    """Refuses a file that was surely meant to be one, and would otherwise be passed over."""
    found = []
    for path in sorted(folder.iterdir()):
        name = path.name.lower()
        if re.fullmatch(r"overrides(?![a-z]).*\.(csv|tsv|xlsx)", name):
            found.append(path)
        elif _is_near_miss(name) and path.is_file():
            raise BadInput(
                f"{path} is not read under that name. Save it as overrides.csv or "
                "overrides-NAME.csv (or .xlsx), or move it out of the folder."
            )
    return found


def _is_near_miss(name: str) -> bool:
    is_table = re.fullmatch(r"[^.~][^.]*(.*\.(csv|tsv|txt|xls[xm]?|ods|numbers))?", name)
    words = re.findall("[a-z]+", name)
    return bool(is_table and get_close_matches("overrides", words, cutoff=0.8))


def read_overrides(
    assignment: Assignment, record: Record, students: Collection[str], codes: Collection[str]
) -> dict[str, Overrides]:
    """`students` are all who ever had a sheet or handed in, so a dropped one's rows do no harm."""
    spellings: dict[str, set[str]] = defaultdict(set)
    for student in students:
        spellings[loosely(student)].add(student)
    for one in assignment.roster() or ():
        for alias in filter(None, (one.email, *one.aliases)):
            spellings.setdefault(loosely(alias), {one.id})
    assistants: dict[str, Overrides] = defaultdict(Overrides)
    own: dict[str, Overrides] = defaultdict(Overrides)
    places: dict[tuple[str, str], str] = {}
    offered, still_offered = record.facts(FACTS), {}
    # The instructor's own file is read first, so that it can settle what the others disagree on.
    for path in sorted(
        override_files(assignment.folder), key=lambda p: p.stem.lower() != "overrides"
    ):
        found = own if path.stem.lower() == "overrides" else assistants
        for line, row in read_rows(path, ["id"]):
            place = f"{path}, line {line}"
            try:
                student = _student(row["id"], students, spellings)
                cell = _cells(row)
                # A score keeps its share when the points are edited after it was given.
                if cell["score"] and not cell["out_of"]:
                    problem = _problem(assignment, cell)
                    given = f"{student} {problem} {_number('the score', cell['score'])}"
                    still_offered[given] = (
                        offered.get(given) or assignment.settings.on_offer[problem]
                    )
                    cell["out_of"] = str(still_offered[given])
                for problem, new in _row(assignment, cell, codes).items():
                    if found is assistants and own[student][problem].score is not None:
                        new = replace(new, score=None, comment="")
                    earlier = places.get((student, problem), "")
                    found[student].rows[problem] = _merge(found[student][problem], new, earlier)
                    if new != Override():
                        places[student, problem] = place
            except ValueError as error:
                raise BadInput(f"{place}: {error}") from None
    record.note_facts(FACTS, still_offered)
    from_packets, at_the_desk = _from_marks(assignment, codes)
    return _layered(from_packets, assistants, at_the_desk, own)


def _layered(*layers: Mapping[str, Overrides]) -> dict[str, Overrides]:
    """Whatever a later one says overrules the earlier ones."""
    found: dict[str, Overrides] = defaultdict(Overrides)
    for layer in layers:
        for student, overrides in layer.items():
            found[student].typed.update(overrides.typed)
            for problem, new in overrides.rows.items():
                found[student].rows[problem] = _overruled(found[student][problem], new)
    return dict(found)


def _overruled(old: Override, new: Override) -> Override:
    given = {p.name: v for p in fields(Override) if (v := getattr(new, p.name)) != p.default}
    if new.score is not None:  # the old comment explained the old score
        given["comment"] = new.comment
    return replace(old, **given)


def _from_marks(
    assignment: Assignment, codes: Collection[str]
) -> tuple[dict[str, Overrides], dict[str, Overrides]]:
    """What assistants did in packets, and what the instructor did at the desk."""
    events = marks.read_events(assignment.folder)
    rubrics = marks.rubrics(assignment.settings, events)
    theirs, own = (defaultdict[str, Overrides](Overrides) for _ in range(2))
    for (question, student), given in marks.standing(events).items():
        # Assistants who disagree leave the answer unmarked, and the desk shows the clash.
        if (rubric := rubrics.get(question)) and len(
            {marks.points_of(m, rubric) for m in given}
        ) == 1:
            mark = Override(marks.points_of(given[0], rubric), marks.said(given[0], rubric))
            (own if given[0].who == marks.INSTRUCTOR else theirs)[student].rows[question] = mark
    settled = {
        (e.row["id"], e.row.get("problem", "")): e.row for e in marks.only(marks.Settled, events)
    }
    for (student, named), row in settled.items():
        if named in assignment.settings.on_offer:
            for problem, new in read_row(assignment, row, codes).items():
                own[student].rows[problem] = _overruled(own[student][problem], new)
    for copied in marks.only(marks.Copied, events):
        own[copied.student].typed.update(copied.answers)
    return theirs, own


def read_row(
    assignment: Assignment, row: Mapping[str, str], codes: Collection[str]
) -> dict[str, Override]:
    """Raises ValueError, with a remedy."""
    return _row(assignment, _cells(row), codes)


def _student(typed: str, students: Collection[str], spellings: dict[str, set[str]]) -> str:
    alike = {typed} if typed in students else spellings[loosely(typed)]
    if len(alike) != 1 or not typed:
        remedy = suggest(typed, sorted(students), "Use the id that grades.csv shows.")
        raise ValueError(f"no student has the id {typed!r}. {remedy}")
    return min(alike)


def _cells(row: Mapping[str, str]) -> dict[str, str]:
    cell = dict.fromkeys([*COLUMNS, *ALSO, *UNREAD], "")
    for heading, text in row.items():
        column = re.sub("[ -]", "_", heading)
        if column not in cell and text:
            remedy = suggest(heading, [*COLUMNS, *ALSO, "notes"])
            raise ValueError(f"there is no column {heading!r}. {remedy}")
        cell[column] = text
    return cell


def _problem(assignment: Assignment, cell: Mapping[str, str]) -> str:
    offered = assignment.settings.on_offer
    problem = cell["problem"].removesuffix(".0")
    problem = WHOLE if problem.lower() in ("all", "total") else problem
    alike = [name for name in offered if name.lower() == problem.lower()]
    if problem not in offered and len(alike) != 1:
        parts = "".join(f", or {name}" for name in offered if "." in name)
        raise ValueError(
            f"there is no problem {problem!r}. Give a number from 1 to "
            f"{len(assignment.settings.entries)}{parts}, or leave it blank for the whole homework."
        )
    if "." in problem and cell["excused"].lower() in YES:
        raise ValueError("a part cannot be excused. Excuse its whole problem, or give it a score.")
    return problem if problem in offered else alike[0]


def _row(
    assignment: Assignment, cell: Mapping[str, str], codes: Collection[str]
) -> dict[str, Override]:
    problem = _problem(assignment, cell)
    if not re.fullmatch(r"(\d{1,3}(\.0)?)?", cell["days_late"]):
        raise ValueError(f"days_late is {cell['days_late']!r}. Write a whole number, such as 2.")
    days = int(float(cell["days_late"])) if cell["days_late"] else None
    if cell["excused"].lower() not in (*YES, *NO):
        raise ValueError(f"excused is {cell['excused']!r}. Write yes, or leave it blank.")
    if cell["sheet"] and cell["sheet"].upper() not in codes:
        raise ValueError(f"no sheet has the code {cell['sheet']!r}. Copy it from the sheet.")
    try:
        deadline = (
            read_deadline(cell["deadline"], assignment.settings.zone) if cell["deadline"] else None
        )
    except ValueError as error:
        raise ValueError(f"the deadline {cell['deadline']!r} cannot be used. {error}") from None
    if cell["score"].isdigit() and re.fullmatch(r"\d\d?", cell["comment"]):
        raise ValueError(
            f"the score is {cell['score']} and the comment {cell['comment']}. If that is one "
            f"number, write {cell['score']}.{cell['comment']}; if not, add a word to the comment."
        )
    score = _score(cell["score"], cell["out_of"], assignment.settings.on_offer[problem])
    own = Override(score, cell["comment"], cell["excused"].lower() in YES)
    whole = replace(
        Override() if problem else own,
        deadline=deadline,
        sheet=cell["sheet"].upper(),
        days_late=days,
    )
    return {problem: own} | {WHOLE: whole}


def _score(typed: str, out_of: str, points: float) -> float | None:
    if not typed:
        return None
    score, most = _number("the score", typed), _number("out_of", out_of or "0") or points
    if not points:  # a voided problem's old scores simply stop counting
        return score
    if score > most:
        raise ValueError(f"the score {typed} is more than the {most:g} points on offer. Lower it.")
    return round(score * points / most, 6)


def _number(what: str, typed: str) -> float:
    if not re.fullmatch(r"\d{0,6}[.,]?\d{1,20}([eE][-+]?\d\d?)?", typed):
        raise ValueError(f"{what} {typed!r} is not a number of points. Write it as in 7.5.")
    return float(typed.replace(",", "."))


def _merge(old: Override, new: Override, earlier: str) -> Override:
    merged: dict[str, Any] = {}
    for part in fields(Override):
        was, now = getattr(old, part.name), getattr(new, part.name)
        given = [value for value in dict.fromkeys([was, now]) if value != part.default]
        if len(given) > 1 and part.name != "comment":
            raise ValueError(f"its {part.name} disagrees with {earlier}. Delete one of the two.")
        merged[part.name] = " ".join(given) if len(given) > 1 else (*given, part.default)[0]
    return Override(**merged)


def write_rows_to_mark(folder: Path, rows: Iterable[Sequence[object]]) -> Path:
    """A new file each time, because a marker may already be filling in the last one."""
    names = (f"overrides-to-mark{f'-{n}' if n > 1 else ''}.csv" for n in count(1))
    path = next(folder / name for name in names if not (folder / name).exists())
    draft = folder / ".draft"
    draft.write_bytes(csv_bytes([(*COLUMNS, "name", "out_of", "rubric", "answer"), *rows]))
    return draft.replace(path)
