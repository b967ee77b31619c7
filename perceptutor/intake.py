"""Takes a download into the record, so that later runs can do without it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from perceptutor.assignment import Assignment
from perceptutor.errors import BadInput, suggest
from perceptutor.grader.answers import sheet_code
from perceptutor.platforms.downloads import Download, Submission, open_download, read_work
from perceptutor.platforms.model import some
from perceptutor.platforms.words import fold, is_filler
from perceptutor.record import Record
from perceptutor.roster import Student

TRIAL = "trial"
REPORTS = ("feedback", "review", "export")


@dataclass(frozen=True)
class HandIn:
    """What is known of a stored submission, apart from its files."""

    digest: str = ""
    sheet: str | None = None  # the code that it carries, or else that of their sheet when it came
    submitted: str | None = None
    late: bool | None = None
    origin: Sequence[str] = ()
    trouble: str = ""
    notes: Sequence[str] = ()
    doubted: Sequence[str] = ()  # it counts only while one of these entries is unplaced
    withdraws: int = 0  # instead of work: the row of a submission that was not theirs after all
    source: str = ""  # a digest of the download's path, or TRIAL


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


def is_trial(record: Record) -> bool:
    """Whether what was graded is our own solutions or handouts."""
    return any(work.source == TRIAL for _, work in latest(record).values())


def take_in(
    assignment: Assignment, record: Record, path: Path, assign: Mapping[str, str], anew: bool
) -> list[str]:
    """Stores what is new in a download. Returns sentences about what was passed over."""
    roster, source = assignment.roster(), _source(assignment.folder, path)
    end_trial(record)
    anew = anew or source == TRIAL
    history, superseded = _history(record), []
    codes = {None, *(sheet.code for sheet in record.all_sheets())}
    # Work without a code is for the sheet that its student has now, whatever is drawn later.
    written = any(entry.slot.problem.kind.function is None for entry in assignment.settings.entries)
    own = {student: sheet.code for student, sheet in record.sheets().items() if written}
    with open_download(path, roster, record.assigned() | dict(assign)) as download:
        _check_assigned(assign, path, download, roster)
        # What holds nobody's work was probably the wrong file, and is mentioned only this once.
        left = download.unmatched if download.work else {}
        remarks = [advice for entry, advice in download.unmatched.items() if entry not in left]
        # A folder may have been put right in place. A zip of the same name may be another zip.
        record.place(download.names, source if path.is_dir() else "", left)

        def is_here(row: int) -> bool:
            """Two students' lone answers.txt files share a name, so only their contents tell."""
            if len(download.names) > 1:
                return True
            return {*record.files(row).values()} <= {*read_work(path).files.values()}

        for student in [one.id for one in roster] if roster else {*history, *download.work}:
            work = download.work[student]() if student in download.work else Submission({})
            known = [HandIn()]
            for row, earlier in history[student].items():
                if assign and _given_away(earlier, work, download) and is_here(row):
                    record.add_submission(student, asdict(HandIn(withdraws=row)), {})
                else:
                    known.append(earlier)
            if _digest(work) == known[-1].digest or not (work.files or work.trouble):
                continue
            # Another homework's download, graded by mistake, stands in nobody's way.
            if not anew and known[-1].sheet in codes and _is_superseded(work, source, known):
                superseded.append(student)
            else:
                details = hand_in(work)
                details = replace(details, sheet=details.sheet or own.get(student), source=source)
                record.add_submission(student, asdict(details), work.files)
    # The next answers.txt, or the next folder called "late", will be somebody else's.
    if len(download.names) > 1 or not any(n == path.name or is_filler(n) for n in download.names):
        record.assign(assign)
    record.db.commit()
    if superseded:
        remarks.append(
            f"For {some(superseded, 20)}, a later attempt is already in the record, and counts. "
            "To use the work in this download instead, add --replace."
        )
    return remarks


def _source(folder: Path, path: Path) -> str:
    home, place = folder.resolve(), path.resolve()
    if home.is_relative_to(place) or any(place.is_relative_to(home / name) for name in REPORTS):
        raise BadInput(
            f"{path} holds Perceptutor's own files. Name the platform's download, or a folder "
            "with nothing but the students' work."
        )
    if any(place.is_relative_to(home / name) for name in ("solutions", "handouts")):
        return TRIAL
    return sha256(bytes(place)).hexdigest()


def end_trial(record: Record, only_over_real_work: bool = False) -> None:
    """Our own files may be graded to try things out, but they never mix with students' work."""
    works = [(s, row, work) for s, rows in _history(record).items() for row, work in rows.items()]
    if only_over_real_work and all(work.source == TRIAL for _, _, work in works):
        return
    for student, row, work in works:
        if work.source == TRIAL:
            record.add_submission(student, asdict(HandIn(withdraws=row)), {})


def _check_assigned(
    assign: Mapping[str, str], path: Path, download: Download, roster: Sequence[Student] | None
) -> None:
    ids = {fold(one.id): one.id for one in roster or ()}
    for name, student in assign.items():
        if name not in download.assigned:
            raise BadInput(
                f'--assign: "{name}" is not the name of one entry in {path}. Copy the name from '
                "the message that asked for it."
            )
        if ids and student.strip() and fold(student.strip()) not in ids:
            remedy = suggest(student, ids.values())[:200]
            raise BadInput(f"--assign: nobody on the roster has the id {student}. {remedy}")


def _given_away(earlier: HandIn, now: Submission, download: Download) -> bool:
    """Whether stored work is in this download too, and no longer this student's."""
    return any(name in download.names and name not in now.origin for name in earlier.origin)


def _is_superseded(work: Submission, source: str, known: Sequence[HandIn]) -> bool:
    """Whether it is older than the work that counts, or was once replaced by it from elsewhere."""
    last = known[-1]
    if source != last.source and _digest(work) in {earlier.digest for earlier in known}:
        return True
    if not (work.submitted and last.submitted):
        return False
    then = datetime.fromisoformat(last.submitted)
    return bool(work.submitted.tzinfo) == bool(then.tzinfo) and work.submitted < then
