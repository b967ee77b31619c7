"""Brightspace: the grade export, the submissions download and Add Feedback Files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from perceptutor.files.archives import Folder, zip_chunks
from perceptutor.files.tables import Table, cell, csv_text
from perceptutor.people import Student, student
from perceptutor.platforms.model import Column, Files, GradeRow, Label, Platform
from perceptutor.words import some

ENTRY = re.compile(
    r"(?P<folder>(?P<handle>\d+-\d+ - (?P<name>.+?)) ?- (?P<time>(?:(?! - ).)*\d{4}(?:(?! - ).)*))"
    r"(?: - (?P<file>.+))?"
)
GRADES = re.compile(r"(?P<title>.+) Points Grade(?: <(?P<about>.*)>)?", re.S | re.I)
KEYS = ("OrgDefinedId", "Username")
END = "End-of-Line Indicator"


def recognises(table: Table) -> bool:
    return table.column(KEYS[0]) is not None or None not in map(table.column, (KEYS[1], END))


def students(table: Table) -> Iterator[tuple[int, Student]]:
    keys = [table.column(key) for key in KEYS]
    first, last, email = map(table.column, ("First Name", "Last Name", "Email"))
    for line, cells in table.rows:
        ids = [cell(cells, at).removeprefix("#") for at in keys]
        yield line, student(ids, f"{cell(cells, first)} {cell(cells, last)}", cell(cells, email))


def labels(folder: Folder) -> dict[str, Label]:
    # The numbers in a folder's name are in no export, so only the student's name can be matched.
    return {
        name: Label(
            found["handle"],
            found["name"],
            file=found["file"],
            attempt=found["time"],
            submitted=_time(found["time"]),
        )
        for name in folder
        if (found := ENTRY.fullmatch(name))
    }


def columns(table: Table) -> list[Column]:
    return [
        Column(at, found["title"], "".join(re.findall(r"MaxPoints:([\d.,]+)", heading)[:1]))
        for at, heading in enumerate(table.header)
        if (found := GRADES.fullmatch(heading))
    ]


def upload(table: Table, column: Column, marks: list[GradeRow]) -> tuple[Files, list[str]]:
    keys = {key: at for key in KEYS if (at := table.column(key)) is not None}
    rows = [[*keys, f"{column.title} Points Grade", END]]
    rows += [[*(mark.cells[at] for at in keys.values()), mark.grade, "#"] for mark in marks]
    files: Files = {"grades.csv": csv_text(rows).encode()}
    steps = [
        "In Brightspace, open Grades, choose Import and upload grades.csv. "
        "That publishes the grades of a linked assignment."
    ]
    folders = [(mark.result, _folder(mark)) for mark in marks]
    if any(folder for _, folder in folders):
        files["feedback.zip"] = zip_chunks(
            (f"{folder}/feedback.html", result.feedback_html().encode())
            for result, folder in folders
            if folder
        )
        steps.append(
            "In the assignment's submissions, upload feedback.zip with Add Feedback Files."
        )
    if without := [result.student.id for result, folder in folders if not folder]:
        steps.append(
            f"No feedback goes to {some(without)}: their work did not come from a Brightspace "
            "download. Send theirs from feedback/."
        )
    return files, steps


def _folder(mark: GradeRow) -> str | None:
    entries = map(ENTRY.fullmatch, mark.result.origin)
    return next((found["folder"] for found in entries if found), None)


def _time(text: str) -> datetime | None:
    """ "Mar 9, 2026 205 PM" is 2:05 PM: the colon is dropped, as it cannot be in a file's name."""
    text = " ".join(text.replace(",", " ").replace(".", "").split())
    text = re.sub(r"(\d{1,2})[_:]?(\d\d)( [AP]M)?$", r"\1:\2\3", text, flags=re.I)
    text = re.sub(r"\bSept\b", "Sep", text)
    for day in ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d"):
        for clock in ("%I:%M %p", "%H:%M"):
            with suppress(ValueError):
                return datetime.strptime(text, f"{day} {clock}")
    return None


BRIGHTSPACE = Platform(
    "Brightspace",
    "In Grades, choose Export, with both key fields, the points grade and the names",
    recognises,
    students,
    labels,
    columns,
    upload,
)
