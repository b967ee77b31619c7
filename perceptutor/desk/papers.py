"""One student's work and key as HTML. Their files are data: all that is shown is text or pixels."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256

from perceptutor.course import scans
from perceptutor.course.assignment import Assignment
from perceptutor.course.record import Record
from perceptutor.errors import BadInput
from perceptutor.files.images import as_jpeg, page_count, page_image
from perceptutor.grader.reading.code_files import CODE_NAME
from perceptutor.grader.reading.text import decode, is_notebook, notebook_cells
from perceptutor.grader.result import Result
from perceptutor.grading.one_student import Job
from perceptutor.grading.plan import plan
from perceptutor.templates.documents.document import document
from perceptutor.templates.figures.sketch import sketch_html
from perceptutor.templates.web import render

LONGEST_TEXT = 200_000  # characters of one file that are shown
MOST_PICTURES = 30  # from one file
Piece = tuple[str, str]  # "text", "jpeg" or "note", and that thing


@dataclass(frozen=True)
class Roll:
    """The class as it stood at one moment."""

    assignment: Assignment
    jobs: dict[str, Job]
    rows: dict[str, int | None]  # where the record has each student's files
    results: dict[str, Result]


def take_roll(assignment: Assignment, record: Record) -> Roll:
    planned = plan(assignment, record)
    results = {student: Result.from_json(data) for student, data in record.results().items()}
    jobs = {job.student.id: job for _, job in planned}
    return Roll(assignment, jobs, {job.student.id: row for row, job in planned}, results)


def _pictures(content: bytes) -> list[Piece]:
    count = page_count(content)
    try:
        jpegs = [as_jpeg(page_image(content, i)) for i in range(min(count, MOST_PICTURES))]
    except BadInput:
        return [("note", "This file is damaged.")]
    more = (
        [("note", f"{count - len(jpegs)} more pages are not shown.")] if count > len(jpegs) else []
    )
    return [*(("jpeg", b64encode(jpeg).decode()) for jpeg in jpegs), *more]


def _notebook(content: bytes) -> Iterator[Piece]:
    cells = json.loads(decode(content))["cells"]
    for (_, source), cell in zip(notebook_cells(content), cells, strict=True):
        if not source.startswith(("# @title Run this cell once", "%%html\n<!-- This cell draws")):
            yield "text", source[:LONGEST_TEXT]
        for output in cell.get("outputs", ()):
            data = output.get("data", {})
            if picture := data.get("image/png") or data.get("image/jpeg"):
                yield from _pictures(b64decode("".join(picture)))
            elif printed := output.get("text") or data.get("text/plain"):
                yield "note", "".join(printed)[:5000]


def _pieces(content: bytes) -> list[Piece]:
    if is_notebook(content):
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return list(_notebook(content))
    if pictures := _pictures(content):
        return pictures
    with suppress(ValueError):
        return [("text", decode(content)[:LONGEST_TEXT])]
    return [("note", "This file cannot be shown here. Open it from the download.")]


def work_html(roll: Roll, student: str, files: Mapping[str, bytes], question: str = "") -> str:
    """With a `question`, what was written for it comes first, and other files are folded."""
    job, number = roll.jobs[student], question.partition(".")[0]
    problems = roll.assignment.sheet(job.stored, job.student).problems
    written = []
    for name, text in roll.results[student].prose.items() if student in roll.results else ():
        of, _, part = name.partition(".")
        if question in ("", name):
            written.append((name, text, sketch_html(problems[int(of) - 1], part, text)))
    folder = roll.assignment.folder / scans.FOLDER
    pages = [
        b64encode((folder / p.name).read_bytes()).decode()
        for p in job.pages
        if number in ("", str(p.problem))
    ]
    # A file's name often holds the student's, and marking is blind.
    shown = [
        (f"File {i}" if question else name, _pieces(data), not (written and _is_typed_work(name)))
        for i, (name, data) in enumerate(files.items(), 1)
    ]
    notes = job.work.notes if job.work and job.pages else ()
    return render("work.html", written=written, pages=pages, files=shown, notes=notes)


def _is_typed_work(name: str) -> bool:
    return bool(CODE_NAME.search(name)) or (
        "answers" in name.lower() and name.lower().endswith(".txt")
    )


def key_html(roll: Roll, student: str, question: str = "") -> str:
    job = roll.jobs[student]
    if job.doubt or not job.stored.code:
        return "<p>No key is shown until it is known which sheet this work is for.</p>"
    sheet = roll.assignment.sheet(job.stored, job.student)
    if question:
        sheet = replace(
            sheet, items=[sheet.items[int(question.partition(".")[0]) - 1]], instructions=""
        )
    html = document(sheet, solved=True, bare=True, paper=False).html()
    return f"<style>{html.style}</style>{html.body}"


def likeness(roll: Roll, student: str, question: str, names: list[str]) -> str:
    """Equal for the same words in answer to the same numbers, with nothing attached."""
    job, result = roll.jobs[student], roll.results.get(student)
    if not result or "." not in question or not all(map(_is_typed_work, names)):
        return student
    numbers = json.loads(job.stored.numbers)[int(question.partition(".")[0]) - 1]
    drawn = {name: value for name, value in numbers.items() if "." not in name}
    words = " ".join(result.prose.get(question, "").split())
    # A blank may have been answered somewhere that we did not read.
    return sha256(repr((words, drawn)).encode()).hexdigest()[:16] if words else student
