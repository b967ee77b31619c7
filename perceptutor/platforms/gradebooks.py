"""Grades and feedback as the files that a platform imports.

A student without a grade gets no row, because a blank can erase what is already there.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from perceptutor.errors import BadInput
from perceptutor.files.archives import zip_chunks
from perceptutor.files.tables import Table, read_table
from perceptutor.people import Student, fold
from perceptutor.platforms.known import PLATFORMS
from perceptutor.platforms.matching import Index
from perceptutor.platforms.model import (
    Column,
    Files,
    GradeRow,
    Label,
    Platform,
    Return,
    Standing,
    number,
)
from perceptutor.platforms.moodle import MOODLE, folder_name, standings
from perceptutor.words import some, suggest

__all__ = ["PLATFORMS", "Return", "export_grades", "moodle_sheets", "zip_chunks"]


def export_grades(
    platform: str,
    title: str,
    out_of: float,
    returns: Sequence[Return],
    template: Path | None,
    column: str | None = None,
    maximum: float | None = None,
) -> tuple[Files, list[str]]:
    """The files to upload, and what to tell the instructor. `template` is a gradebook export."""
    if platform not in PLATFORMS:
        raise BadInput(f"There is no platform called {platform}. {suggest(platform, PLATFORMS)}")
    target = PLATFORMS[platform]
    table = _gradebook(target, template)
    chosen = _column(target, table, title, column)
    if not (maximum := maximum or number(chosen.maximum)):
        raise BadInput(
            f'{table.path} does not give the points possible for "{chosen.title}", so the scores '
            f"cannot be scaled. {target.gradebook}, and name that file last in this command; or "
            f"say what the column is out of, as in --out-of {out_of:g}."
        )
    written = [chosen.maximum, *(cells[chosen.at] for _, cells in table.rows)]
    decimal = "," if any(re.fullmatch(r"\d+,\d+", text) for text in written) else "."
    origins = {result.student.id: result.origin for result in returns}
    rows = _rows(target, table, [result.student for result in returns], origins)

    marks = []
    left_out: dict[str, list[str]] = {}
    for result in returns:
        cells, listed = rows.get(result.student.id, ([], None))
        if reason := _reason_to_leave_out(target, result, cells[chosen.at] if listed else None):
            left_out.setdefault(reason, []).append(result.student.id)
        elif listed:
            grade = target.excused if _is_excused(result) else _grade(result, maximum, decimal)
            marks.append(GradeRow(cells, listed, grade, result))
    omissions = [f"Left out, {reason}: {some(ids, 20)}." for reason, ids in left_out.items()]
    if not marks:
        raise BadInput(" ".join([f"There is no grade to send to {target.name}.", *omissions]))

    files, sentences = target.upload(table, chosen, marks)
    if chosen.title:
        sentences.append(f'The grades go in the column "{chosen.title}".')
    if maximum != out_of:
        sentences.append(f"Scores out of {out_of:g} are scaled to {target.name}'s {maximum:g}.")
    before = {mark.result.student.id: (number(mark.cells[chosen.at]), mark) for mark in marks}
    if changed := [
        one for one, (old, new) in before.items() if old not in (None, number(new.grade))
    ]:
        sentences.append(f"This changes the grade that {target.name} has for {some(changed, 20)}.")
    return files, sentences + omissions


def moodle_sheets(
    template: Path, students: Sequence[Student], handout: Callable[[Student], dict[str, bytes]]
) -> Iterable[bytes]:
    """The feedback zip that gives each student their own handout."""
    rows = _rows(MOODLE, _gradebook(MOODLE, template), students, {})
    if absent := [one.id for one in students if one.id not in rows]:
        raise BadInput(
            f"{template} has no row that is clearly for {some(absent)}. "
            "Download the grading worksheet again, or correct the roster."
        )
    return zip_chunks(
        (f"{folder_name(rows[one.id][1])}/{name}", content)
        for one in students
        for name, content in handout(one).items()
    )


def moodle_standings(path: Path, students: Sequence[Student]) -> dict[str, Standing]:
    """Nothing, unless the file is a grading worksheet."""
    table = read_table(path, lambda top: 1 + MOODLE.recognises(top), ["id"])
    if not (MOODLE.recognises(table) and table.rows):
        return {}
    rows = _rows(MOODLE, table, students, {})
    return standings(table, {one: cells for one, (cells, _) in rows.items()})


def _gradebook(platform: Platform, template: Path | None) -> Table:
    remedy = f"{platform.gradebook}, and name that file last in this command."
    if template is None:
        raise BadInput(f"This export needs {platform.name}'s own list of students. {remedy}")
    table = read_table(template, lambda top: 1 + platform.recognises(top), ["id"])
    if not platform.recognises(table):
        raise BadInput(f"{template} is not a list of students from {platform.name}. {remedy}")
    return table


def _column(platform: Platform, table: Table, title: str, asked: str | None) -> Column:
    """Even the only column is not taken unless it is named: it may be last week's."""
    columns = platform.columns(table)
    if columns and not columns[0].title:  # a worksheet is for one assignment
        return columns[0]
    wanted = _plain(asked or title)
    found = [one for one in columns if wanted in (_plain(one.title), _plain(table.header[one.at]))]
    if not found:  # "Homework 2" and "Homework 2: Perceptrons"
        heads = [(one, _plain(one.title)) for one in columns]
        found = [one for one, name in heads if _head(name) == wanted or name == _head(wanted)]
    if len(found) == 1:
        return found[0]
    if found:
        choices = some(f'"{table.header[one.at]}"' for one in found)
        raise BadInput(
            f'{table.path} has several columns for "{asked or title}". '
            f"Give --column one of {choices}."
        )
    choices = some((f'"{one.title}"' for one in columns), 30)
    raise BadInput(
        f'{table.path} has no column for "{asked or title}". '
        + (f"Give --column one of {choices}, or create" if columns else "Create")
        + f" the assignment in {platform.name} and export from a new download of its gradebook."
    )


def _plain(title: str) -> str:
    return " ".join(fold(title).split())


def _head(title: str) -> str:
    return re.split(r":| [-–—] ", title)[0].strip()


def _rows(
    platform: Platform,
    table: Table,
    students: Sequence[Student],
    origins: Mapping[str, tuple[str, ...]],
) -> dict[str, tuple[list[str], Student]]:
    """Each student's row in the gradebook, and who the gradebook says they are."""
    cells = dict(table.rows)
    listed = {f"line {line}": (cells[line], one) for line, one in platform.students(table)}
    index = Index(
        [replace(one, id=key, aliases=(one.id, *one.aliases)) for key, (_, one) in listed.items()]
    )
    uploads = {
        one: label
        for one, origin in origins.items()
        for label in platform.labels({name: [] for name in origin}).values()
    }
    accounts = [label.account for label in uploads.values() if label.account]
    if len(accounts) > 1 and not any(account in index.ids for account in accounts):
        raise BadInput(
            f"{table.path} is for another assignment or course than the work that was graded. "
            f"{platform.gradebook}, and name that file last in this command."
        )
    labels = [_label(platform, one, uploads.get(one.id), index) for one in students]
    owners = {one: match.owner for one, match in index.match_all(labels).items()}
    return {one: listed[row] for one, row in owners.items() if row}


def _label(platform: Platform, one: Student, upload: Label | None, index: Index) -> Label:
    """What the roster says comes first, since the instructor may have reassigned an upload."""
    prefix = f"{platform.name.lower()}:"
    account = next((alias for alias in one.aliases if alias.startswith(prefix)), "")
    if account in index.ids:
        return Label(one.id, one.name, account=account, lasting=True)
    ids = tuple(key for key in (one.id, one.email, *one.aliases) if key)
    label = Label(one.id, one.name, ids)
    if upload and not index.lists(label):
        return replace(upload, handle=one.id, name=one.name or upload.name)
    return label


def _is_excused(result: Return) -> bool:
    return result.status == "excused" or (result.status == "graded" and not result.out_of)


def _reason_to_leave_out(platform: Platform, result: Return, before: str | None) -> str:
    if _is_excused(result):
        if not platform.excused:
            return f"to be excused by hand in {platform.name}"
    elif result.status == "missing":
        return "with nothing handed in"
    elif result.status != "graded" or result.score is None:
        return "held for you to look at"
    elif before and before.upper() == platform.excused:
        return f"already excused in {platform.name}"
    return "with no row in the gradebook that is clearly theirs" if before is None else ""


def _grade(result: Return, maximum: float, decimal: str) -> str:
    scaled = (result.score or 0) / result.out_of * maximum
    return f"{scaled:.2f}".rstrip("0").rstrip(".").replace(".", decimal)
