"""Takes a download into the record, so that later runs can do without it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from perceptutor.course.assignment import Assignment
from perceptutor.course.record import Record
from perceptutor.errors import BadInput
from perceptutor.grader.reading.answer_files import find_sources
from perceptutor.grader.reading.code_files import find_code
from perceptutor.people import Student, fold, is_filler
from perceptutor.platforms import canvas
from perceptutor.platforms.downloads import Download, Submission, open_download, read_work
from perceptutor.words import some, suggest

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
    uncoded: bool = False  # it has typed answers, but no sheet's code
    saved: dict[str, float] = field(default_factory=dict)  # when each file was last changed
    functions: int = 0  # how many of this homework's it defines


def hand_in(work: Submission) -> HandIn:
    submitted = work.submitted.isoformat() if work.submitted else None
    sources = find_sources(work.files, work.saved)
    code = next((source.sheet for source in sources if source.sheet), None)
    return HandIn(
        _digest(work), code, submitted, work.late, work.origin, work.trouble, work.notes,
        work.doubted, uncoded=not code and any(source.filled for source in sources),
        saved={source.path: work.saved.get(source.path, 0) for source in sources},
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
    kinds = [entry.slot.problem.kind for entry in assignment.settings.entries]
    functions = [kind.function.name for kind in kinds if kind.function]
    own = _only_sheets(record) if len(functions) < len(kinds) else {}
    with open_download(path, roster, record.assigned() | dict(assign)) as download:
        _check_assigned(assign, path, download, roster)
        # What holds nobody's work was probably the wrong file, and is mentioned only this once.
        left = download.unmatched if download.work else {}
        remarks = [advice for entry, advice in download.unmatched.items() if entry not in left]
        # A folder may have been put right in place. A zip of the same name may be another zip.
        record.place(download.names, source if path.is_dir() else "", left)

        for student in [one.id for one in roster] if roster else {*history, *download.work}:
            work = download.work[student]() if student in download.work else Submission({})
            if assign:
                _withdraw(record, student, history[student], work, download, path)
            known = [HandIn(), *history[student].values()]
            if _digest(work) == known[-1].digest or not (work.files or work.trouble):
                continue
            details, code = hand_in(work), find_code(work.files, functions)
            details = replace(
                details,
                sheet=details.sheet or own.get(student),
                source=source,
                functions=len(code.defines.intersection(functions)) if code else 0,
            )
            # Another homework's download, graded by mistake, stands in nobody's way.
            if not anew and known[-1].sheet in codes and _is_superseded(details, known):
                superseded.append(student)
            else:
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


def _only_sheets(record: Record) -> dict[str, str]:
    """Work without a code is for the only sheet that its student has had, whatever comes later."""
    had = Counter(sheet.student for sheet in record.all_sheets())
    return {student: sheet.code for student, sheet in record.sheets().items() if had[student] == 1}


def _withdraw(
    record: Record,
    student: str,
    history: dict[int, HandIn],
    now: Submission,
    download: Download,
    path: Path,
) -> None:
    """Takes from a student's history the work that --assign has given to somebody else."""
    for row, earlier in list(history.items()):
        if not _given_away(earlier, now, download):
            continue
        # Two students' lone answers.txt files share a name, so only their contents tell.
        if len(download.names) > 1 or {*record.files(row).values()} <= {
            *read_work(path).files.values()
        }:
            record.add_submission(student, asdict(HandIn(withdraws=row)), {})
            del history[row]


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
            remedy = suggest(student, ids.values())
            raise BadInput(f"--assign: nobody on the roster has the id {student}. {remedy}")


def _given_away(earlier: HandIn, now: Submission, download: Download) -> bool:
    """Whether stored work is in this download too, and no longer this student's."""
    return any(name in download.names and name not in now.origin for name in earlier.origin)


def _is_superseded(work: HandIn, known: Sequence[HandIn]) -> bool:
    """Whether it is older than the work that counts, or was once replaced by it from elsewhere."""
    last = known[-1]
    if _upload_number(work) and _upload_number(last):
        return _upload_number(work) < _upload_number(last)
    if work.submitted and last.submitted:
        now, then = map(datetime.fromisoformat, (work.submitted, last.submitted))
        if bool(now.tzinfo) == bool(then.tzinfo) and now != then:
            return now < then
    seen = work.source != last.source and work.digest in {earlier.digest for earlier in known}
    # Code carries no sheet's code, so only its functions tell last week's from a later attempt.
    return seen and not (work.functions > last.functions and _has_no_answers(last))


def _has_no_answers(work: HandIn) -> bool:
    return not (work.sheet or work.uncoded)


def _upload_number(work: HandIn) -> int:
    """Canvas gives no times, but it numbers uploads in order."""
    labels = canvas.labels({name: [] for name in work.origin})
    return max((label.serial for label in labels.values()), default=0)
