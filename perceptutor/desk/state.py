"""Where an assignment stands, read afresh whenever a command or an edit has changed it."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

from perceptutor.course import marks, scans
from perceptutor.course.assignment import open_assignment
from perceptutor.course.record import JOURNAL, NAME, Record
from perceptutor.course.settings import read_settings
from perceptutor.desk.papers import Roll, take_roll
from perceptutor.desk.stacks import Json, identity, stacks
from perceptutor.grader.copies import evidence_of_copies
from perceptutor.grader.result import Status


@dataclass(frozen=True)
class State:
    roll: Roll
    identity: str
    overview: Json


def current(folder: Path) -> State:
    inputs = (path for path in folder.iterdir() if path.is_file() and path.name[0] != ".")
    stamp = tuple(
        (path, path.stat().st_mtime_ns) for path in sorted(inputs) if path.name != marks.NAME
    )
    return _read(folder, stamp)


@lru_cache(maxsize=1)
def _read(folder: Path, stamp: object) -> State:
    with open_assignment(folder) as (assignment, record):
        roll, settings = take_roll(assignment, record), assignment.settings
        results = [roll.results[student] for student in roll.jobs if student in roll.results]
        keys = {sheet.student: sheet.keys for sheet in record.sheets().values()}
        copies, queue = evidence_of_copies(results, keys), []
        for result in results:
            found = copies.get(result.student, [])
            is_stacked = roll.rows[result.student] or roll.jobs[result.student].pages
            reasons = [r for r in result.review if r != result.awaiting or not is_stacked]
            if reasons := reasons + [said for said, _ in found]:
                beside = [other for _, other in found if other in roll.jobs][:1]
                is_held = result.status is Status.HELD and any(
                    r != result.awaiting for r in result.review
                )
                queue.append(
                    {
                        "student": result.student,
                        "reasons": reasons,
                        "beside": beside,
                        "held": is_held,
                    }
                )
        overview = {
            "title": settings.title,
            "roster": bool(assignment.roster()),
            "exam": settings.is_exam,
            "sheets": {sheet.code: sheet.student for sheet in record.all_sheets()},
            "students": {student: job.student.name for student, job in roll.jobs.items()},
            "statuses": Counter(result.status.value for result in results),
            "offered": settings.on_offer,
            "queue": queue,
            "uploads": record.unplaced(),
            "pages": [asdict(p) for p in scans.sort_pages(assignment, record).unplaced],
            "stacks": stacks(roll, record),
        }
        return State(roll, identity(record), overview)


def overview(folder: Path) -> Json:
    if not (folder / NAME).exists():
        return {"title": read_settings(folder).title}
    state, events = current(folder), marks.read_events(folder)
    newest = (folder / marks.NAME).stat().st_mtime if events else 0
    graded = (folder / "results.json").stat().st_mtime if state.overview["statuses"] else newest
    return state.overview | {"events": events, "stale": newest > graded}


@contextmanager
def reading(folder: Path) -> Iterator[Record]:
    """Stored files never change, so they can be read while a command has the folder."""
    with closing(
        sqlite3.connect(f"{(folder / NAME).as_uri()}?mode=ro", uri=True, timeout=60)
    ) as db:
        yield Record(db, folder / JOURNAL)
