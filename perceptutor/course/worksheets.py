"""Lateness, extensions and drafts from Moodle's grading worksheet, since its download has none."""

from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from perceptutor.course.assignment import Assignment
from perceptutor.course.dates import read_deadline
from perceptutor.course.record import Record
from perceptutor.course.roster import find_roster
from perceptutor.platforms.gradebooks import moodle_standings
from perceptutor.platforms.model import Standing

FACTS = "worksheet"


def take_in(assignment: Assignment, record: Record, path: Path) -> None:
    """Each student's row in the newest worksheet counts, unless it dates from before their work."""
    known, saved = record.facts(FACTS), path.stat().st_mtime
    for student, standing in moodle_standings(path, assignment.roster() or []).items():
        earlier, before = known.get(student, (0, {}))
        blank = standing.days_late is None and not standing.unclear
        if saved >= earlier and not (blank and before.get("days_late") is not None):
            known[student] = [saved, asdict(standing)]
    record.note_facts(FACTS, known)


def standings(assignment: Assignment, record: Record) -> dict[str, Standing]:
    aliases = (alias for one in assignment.roster() or () for alias in one.aliases)
    if any(alias.startswith("moodle:") for alias in aliases):
        take_in(assignment, record, find_roster(assignment.folder) or Path())
    return {student: Standing(**row) for student, (_, row) in record.facts(FACTS).items()}


def extension(assignment: Assignment, standing: Standing) -> datetime | None:
    """The worksheet gives times in the teacher's zone, which is taken to be the course's."""
    with suppress(ValueError):
        return read_deadline(standing.extension, assignment.settings.zone)
    return None
