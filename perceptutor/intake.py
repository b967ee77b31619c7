"""Takes a download into the record, so that later runs can do without it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from perceptutor.grader.answers import sheet_code
from perceptutor.platforms.downloads import Submission, open_download
from perceptutor.record import Record
from perceptutor.roster import Student


@dataclass(frozen=True)
class HandIn:
    """What is known of a stored submission, apart from its files."""

    digest: str = ""
    sheet: str | None = None  # the code that it carries
    submitted: str | None = None
    late: bool | None = None
    origin: Sequence[str] = ()
    trouble: str = ""
    notes: Sequence[str] = ()
    source: str = ""  # the download's own name
    empty: bool = False  # only a doubt: an entry may belong to this student
    withdrawn: bool = False  # that doubt has been cleared up


def hand_in(work: Submission, source: str = "") -> HandIn:
    submitted = work.submitted.isoformat() if work.submitted else None
    code = sheet_code(work.files)
    return HandIn(
        _digest(work), code, submitted, work.late, work.origin, work.trouble, work.notes, source,
        empty=not work.files,
    )  # fmt: skip


def _digest(work: Submission) -> str:
    files = sorted((name, sha256(content).digest()) for name, content in work.files.items())
    about = (str(work.submitted), work.late, work.origin, work.trouble, work.notes)
    return sha256(repr((files, about)).encode()).hexdigest()


def latest(record: Record) -> dict[str, tuple[int, HandIn]]:
    """Each student's submission that counts, with its row in the record."""
    history: dict[str, list[tuple[int, HandIn]]] = {}
    for row, student, details in record.submissions():
        earlier = [one for one in history.get(student, []) if not one[1].empty]
        new = HandIn(**details)
        history[student] = earlier if new.withdrawn else [*earlier[-1:], (row, new)]
    return {student: rows[-1] for student, rows in history.items() if rows}


def take_in(
    record: Record, path: Path, roster: Sequence[Student] | None, assign: Mapping[str, str]
) -> list[str]:
    """Stores what is new in a download. Returns sentences about what could not be placed."""
    stored = {student: known for student, (_, known) in latest(record).items()}
    with open_download(path, roster, record.assigned() | dict(assign)) as download:
        remarks = list(download.unmatched)
        for student, load in download.work.items():
            work, known = load(), stored.get(student, HandIn())
            if _digest(work) == known.digest or not (work.files or work.trouble):
                continue
            if _is_older(work.submitted, known.submitted):
                remarks.append(f"{student}: a later attempt is already in the record, and counts.")
            else:
                record.add_submission(student, asdict(hand_in(work, path.name)), work.files)
        for student, known in stored.items():
            if (
                known.empty
                and student not in download.work
                and (assign or known.source == path.name)
            ):
                record.add_submission(student, asdict(HandIn(withdrawn=True)), {})
    record.assign(assign)
    record.db.commit()
    return remarks


def _is_older(new: datetime | None, stored: str | None) -> bool:
    if not (new and stored):
        return False
    known = datetime.fromisoformat(stored)
    return bool(new.tzinfo) == bool(known.tzinfo) and new < known
