"""Grades a folder, unless nothing has changed since the last time.

Loading sympy takes longer than all else in a run that has nothing to mark, so that is found out
first, from the files' sizes and times. Any doubt means an ordinary run.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

import msgspec

from perceptutor.course.outputs import product_digest
from perceptutor.course.record import NAME, Record, open_record
from perceptutor.grading.report import Report, Request

LAST_RUN = ".graded"
REPORTS = ("class.html", "grades.csv", "results.json")


@dataclass(frozen=True)
class LastRun:
    report: Report
    own_files: list[str]  # the instructor's questions, labs and kinds
    stamps: list[str]  # of the inputs before that run, and of what it left
    download: str


def current_report(folder: Path, asked: Request) -> Report:
    if report := _recalled(folder, asked):
        return report
    from perceptutor.course.assignment import open_assignment
    from perceptutor.grading.whole_class import grade_class

    # Inputs are stamped before they are read, so that an edit during the run is seen by the next.
    inputs, download = _inputs(folder), _download(asked)
    with open_assignment(folder) as (assignment, record):
        own_files = [str(path) for path in assignment.settings.own_files]
        own = _stamp(assignment.settings.own_files)
        report = grade_class(assignment, record, asked)
        (folder / LAST_RUN).unlink(missing_ok=True)
        if report.is_final:
            again = replace(report, changes=[], marked=0, remarks=[])
            last = LastRun(again, own_files, [inputs, own, _outputs(folder, record)], download)
            (folder / LAST_RUN).write_bytes(msgspec.json.encode(last))
    return report


def _recalled(folder: Path, asked: Request) -> Report | None:
    if asked.assign or asked.anew or not (folder / NAME).is_file():
        return None
    with suppress(OSError, msgspec.DecodeError), open_record(folder) as record:
        last = msgspec.json.decode((folder / LAST_RUN).read_bytes(), type=LastRun)
        own = _stamp(map(Path, last.own_files))
        stamps = [_inputs(folder), own, _outputs(folder, record)]
        if last.stamps == stamps and _download(asked) in ("", last.download):
            return last.report
    return None


def _inputs(folder: Path) -> str:
    files = (path for path in folder.glob("[!.]*") if path.is_file())
    theirs = (path for path in files if not (path.name in REPORTS or path.name.startswith(NAME)))
    return f"{folder} {product_digest()} {_stamp(theirs)}"


def _outputs(folder: Path, record: Record) -> str:
    files = [*(folder / name for name in REPORTS), *folder.glob("feedback/*")]
    return f"{record.state()} {_stamp(files)}"


def _download(asked: Request) -> str:
    if not asked.download:
        return ""
    top = asked.download.resolve()
    inside = (Path(place, name) for place, _, names in os.walk(top) for name in names)
    return _stamp([top, *inside])


def _stamp(paths: Iterable[Path]) -> str:
    digest = sha256()
    for name in sorted(map(str, paths)):
        with suppress(OSError):  # a file that has gone changes the stamp by its absence
            about = os.stat(name)
            digest.update(
                repr((name, about.st_size, about.st_mtime_ns, about.st_ctime_ns)).encode()
            )
    return digest.hexdigest()
