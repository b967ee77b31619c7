"""Takes a download into the record, so that later runs can do without it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from perceptutor.grader.answers import sheet_code
from perceptutor.platforms.downloads import Download, Submission, open_download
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
    doubted: Sequence[str] = ()  # it counts only while one of these entries is unplaced
    withdraws: int = 0  # instead of work: the row of a submission that was not theirs after all


def hand_in(work: Submission) -> HandIn:
    submitted = work.submitted.isoformat() if work.submitted else None
    code = sheet_code(work.files)
    return HandIn(
        _digest(work), code, submitted, work.late, work.origin, work.trouble, work.notes,
        work.doubted,
    )  # fmt: skip


def _digest(work: Submission) -> str:
    files = sorted((name, sha256(content).digest()) for name, content in work.files.items())
    about = (str(work.submitted), work.late, work.origin, work.trouble, work.notes)
    return sha256(repr((files, about)).encode()).hexdigest()


def _history(record: Record) -> dict[str, dict[int, HandIn]]:
    """Each student's submissions that still stand, oldest first, by their rows in the record."""
    unplaced = record.unplaced()
    history: dict[str, dict[int, HandIn]] = defaultdict(dict)
    for row, student, details in record.submissions():
        work = HandIn(**details)
        if work.withdraws:
            del history[student][work.withdraws]
        elif not work.doubted or any(entry in unplaced for entry in work.doubted):
            history[student][row] = work
    return history


def latest(record: Record) -> dict[str, tuple[int, HandIn]]:
    """Each student's submission that counts, with its row."""
    return {student: rows.popitem() for student, rows in _history(record).items() if rows}


def take_in(
    record: Record, path: Path, roster: Sequence[Student] | None, assign: Mapping[str, str]
) -> list[str]:
    """Stores what is new in a download. Returns sentences about what was passed over."""
    history, remarks = _history(record), []
    with open_download(path, roster, record.assigned() | dict(assign)) as download:
        # A folder may have been put right in place. A zip of the same name may be another zip.
        source = sha256(bytes(path.resolve())).hexdigest() if path.is_dir() else ""
        record.place(download.names, source, download.unmatched)
        for student in [one.id for one in roster] if roster else {*history, *download.work}:
            work = download.work[student]() if student in download.work else Submission({})
            known = HandIn()
            for row, earlier in history[student].items():
                if assign and _given_away(earlier, work, download):
                    record.add_submission(student, asdict(HandIn(withdraws=row)), {})
                else:
                    known = earlier
            if _digest(work) == known.digest or not (work.files or work.trouble):
                continue
            if _is_older(work.submitted, known.submitted):
                remarks.append(f"{student}: a later attempt is already in the record, and counts.")
            else:
                record.add_submission(student, asdict(hand_in(work)), work.files)
    record.assign(assign)
    record.db.commit()
    return remarks


def _given_away(earlier: HandIn, now: Submission, download: Download) -> bool:
    """Whether stored work is in this download too, and no longer this student's."""
    return any(name in download.names and name not in now.origin for name in earlier.origin)


def _is_older(new: datetime | None, stored: str | None) -> bool:
    if not (new and stored):
        return False
    known = datetime.fromisoformat(stored)
    return bool(new.tzinfo) == bool(known.tzinfo) and new < known
