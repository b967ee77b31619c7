"""Moodle: the offline grading worksheet, Download all submissions and the feedback zip.

Moodle translates every heading, so the worksheet's columns are found by what they hold.
"""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from statistics import mode

from perceptutor.errors import BadInput
from perceptutor.files.archives import Folder, zip_chunks
from perceptutor.files.tables import Table, cell, csv_text
from perceptutor.people import Student, student
from perceptutor.platforms.model import (
    Column,
    Files,
    GradeRow,
    Label,
    Platform,
    Standing,
    account_number,
)

ENTRY = re.compile(r"(?P<name>.*?)_(?P<number>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
IDENTIFIER = re.compile(r"\D+(\d+)")
MOMENT = re.compile(r"-|(?=.*\d{4})(?=.*\d[:.h] ?\d\d)[^<>]{10,80}")
LATE = re.compile(r"(?:(?P<days>\d+) days? )?(?:\d+ (?:hour|min|sec)s? )*late")
ANONYMOUS = (
    "The download is anonymous. In Moodle, choose Reveal student identities and download it again."
)
BY_GROUP = (
    "If that is the name of a group, it cannot be matched: each student has their own sheet, so "
    "turn off Students submit in groups."
)


def recognises(table: Table) -> bool:
    return _in_english(table) or (
        len(table.header) > 6
        and table.column("name", "first name") is None  # that is somebody's own table
        and all(IDENTIFIER.fullmatch(cells[0]) for _, cells in table.rows)
        and not re.search(r"\d", table.header[0])
        and _maximum(table) is not None
        and _modified(table) is not None
    )


def students(table: Table) -> Iterator[tuple[int, Student]]:
    identifier, name = _identity(table)
    ids = [table.column("ID number"), table.column("Username")]
    headed = table.column("Email address")
    addresses = range(_maximum(table) or 0) if headed is None else [headed]
    for line, cells in table.rows:
        if not (found := IDENTIFIER.fullmatch(cells[identifier])):
            raise BadInput(
                f'{table.path}, line {line}: "{cells[identifier]}" is not an identifier like '
                '"Participant 5521". Remove the row, or download the grading worksheet again.'
            )
        email = next((cells[at] for at in addresses if re.fullmatch(r"\S+@\S+", cells[at])), "")
        known = [*(cell(cells, at) for at in ids), email]
        account = f"moodle:{found[1]}"
        yield line, student(known if any(known) else [found[1]], cell(cells, name), email, account)


def labels(folder: Folder) -> dict[str, Label]:
    entries = [found for found in map(ENTRY.fullmatch, folder) if found]
    # Blind marking calls everyone "Participant", in the teacher's language.
    names, numbers = ({found[part] for found in entries} for part in ("name", "number"))
    blind = len(names) == 1 and len(numbers) > 3
    return {found.string: _label(found, blind) for found in entries}


def _label(found: re.Match[str], blind: bool) -> Label:
    anonymous = blind or found["name"].strip() == "Participant"
    return Label(
        handle=f"{found['name']}_{found['number']}",
        name="" if anonymous else found["name"],
        account=f"moodle:{found['number']}",
        file=found["file"] or None,
        advice=ANONYMOUS if anonymous else BY_GROUP,
    )


def standings(table: Table, rows: Mapping[str, list[str]]) -> dict[str, Standing]:
    submitted = slice(_maximum(table), _modified(table))
    # Only a user override makes a column of due dates, and gives some students another.
    due = table.column("Due date")
    usual = mode(cell(cells, due) for _, cells in table.rows)
    return {
        one: _standing(
            table, cells, submitted, "" if cell(cells, due) == usual else cell(cells, due)
        )
        for one, cells in rows.items()
    }


def _standing(table: Table, cells: list[str], submitted: slice, extension: str) -> Standing:
    """From a Status such as "Submitted for grading - 1 day 2 hours late - Graded"."""
    status = cell(cells, table.column("Status")) or next((c for c in cells if " - " in c), "")
    has_work = any(MOMENT.fullmatch(c) and c != "-" for c in cells[submitted])
    days_late, unclear = (0 if has_work else None), ""
    for part in status.split(" - "):
        if re.search(r"\d{4}", part):
            extension = part.partition(": ")[2] or part
        elif late := LATE.fullmatch(part):
            # As with our own deadlines, the minute in which it falls is still in time.
            days_late = int(late["days"] or 0) + 1 if re.search("day|hour|min", part) else 0
        elif re.search(r"\d", part) and has_work:
            days_late, unclear = None, part
    return Standing(days_late, extension, status.startswith("Draft"), unclear)


def columns(table: Table) -> list[Column]:
    at = _maximum(table)
    if at is None or not table.rows or _modified(table) is None:
        raise BadInput(
            f"{table.path} lacks a maximum grade or the date of the last grade. Set the "
            "assignment's grade type to Point, and download the grading worksheet again."
        )
    grade = table.column("Grade") if _in_english(table) else None
    return [Column(at - 1 if grade is None else grade, "", table.rows[0][1][at])]


def upload(table: Table, column: Column, marks: list[GradeRow]) -> tuple[Files, list[str]]:
    # Moodle leaves comments alone when their column is absent; a blank cell would erase one.
    needed = {*range(column.at + 2), *_identity(table), _modified(table)}
    needed.discard(table.column("Feedback comments"))
    kept = [at for at in range(len(table.header)) if at in needed]
    rows = [[table.header[at] for at in kept]]
    # Moodle skips a student whose grade changed after the time in this cell. It cannot read back
    # its own wording of it in another language or time zone, but it reads ISO 8601.
    downloaded = datetime.fromtimestamp(table.path.stat().st_mtime).astimezone()
    for mark in marks:
        ours = {column.at: mark.grade, _modified(table): downloaded.isoformat(timespec="seconds")}
        rows.append([ours.get(at, mark.cells[at]) for at in kept])
    feedback = (
        (f"{folder_name(mark.listed)}/feedback.html", mark.result.feedback_html().encode())
        for mark in marks
    )
    return {"grades.csv": csv_text(rows).encode(), "feedback.zip": zip_chunks(feedback)}, [
        "In Moodle, first upload grades.csv with Upload grading worksheet. Moodle skips students "
        f"whose grade or feedback changed after {table.path.name} was downloaded; if it does, "
        "export again from a fresh worksheet.",
        "Then upload feedback.zip with Upload feedback files in a zip.",
    ]


def folder_name(listed: Student) -> str:
    """Moodle reads the number after the first underscore, and ignores the name."""
    name = " ".join(re.sub(r"[^\w'-]|_", " ", listed.name).split())[:60] or "Participant"
    return f"{name}_{account_number(listed, 'moodle')}_assignsubmission_file_"


def _in_english(table: Table) -> bool:
    return None not in map(table.column, ("Identifier", "Last modified (grade)"))


def _identity(table: Table) -> tuple[int, int | None]:
    """The columns of the identifier and the name. Blind marking leaves the name out."""
    if _in_english(table):
        return table.column("Identifier") or 0, table.column("Full name")
    return 0, None if _maximum(table) == 3 else 1


def _maximum(table: Table) -> int | None:
    """The maximum grade is the last column with one number all the way down, before the dates."""
    if (named := table.column("Maximum grade")) is not None:
        return named
    found = None
    for at in range(3, len(table.header)):
        values = {cells[at] for _, cells in table.rows}
        if len(values) == 1 and re.fullmatch(r"\d+([.,]\d+)?", values.pop()):
            found = at
        elif found and all(MOMENT.fullmatch(cells[at]) for _, cells in table.rows):
            break
    return found


def _modified(table: Table) -> int | None:
    """When the grade last changed: the last column of dates."""
    if (named := table.column("Last modified (grade)")) is not None:
        return named
    dated = [
        at
        for at in range((_maximum(table) or 0) + 2, len(table.header))
        if all(MOMENT.fullmatch(cells[at]) for _, cells in table.rows)
    ]
    # The submission's date comes first, then the grade's. A comment may be a dash too.
    return dated[:2][-1] if dated else None


MOODLE = Platform(
    "Moodle",
    "In the assignment's submissions, choose Download grading worksheet",
    recognises,
    students,
    labels,
    columns,
    upload,
)
