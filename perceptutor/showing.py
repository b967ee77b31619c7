"""What only the instructor may see: the keys, and everything about one student."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from perceptutor import intake
from perceptutor.assignment import held_sheets, open_assignment
from perceptutor.errors import BadInput, suggest
from perceptutor.grader.text import decode
from perceptutor.outputs import Outputs
from perceptutor.problems.sheet import Sheet
from perceptutor.roster import file_name
from perceptutor.solutions.notation import show
from perceptutor.solving import as_json

LONGEST_FILE = 200_000  # characters shown


def _check_known(student: str, known: Sequence[str]) -> None:
    if student not in known:
        raise BadInput(
            f"Nobody on the roster has the id {student}. {suggest(student, known)[:200]}"
        )


def sheets(folder: Path, student: str | None, for_script: bool) -> Iterator[str]:
    with open_assignment(folder) as (assignment, record):
        held = held_sheets(assignment, record)
    if student:
        _check_known(student, [holder.id for _, holder in held])
        held = [(stored, holder) for stored, holder in held if holder.id == student]
    for i, one in enumerate(held):
        sheet = assignment.sheet(*one)
        if for_script:
            yield (
                ("[" if i == 0 else "")
                + json.dumps(_as_json(sheet))
                + ("," if i + 1 < len(held) else "]")
            )
        else:
            yield from _as_text(sheet)


def _as_json(sheet: Sheet) -> dict[str, object]:
    problems = [
        {"id": str(number), "points": int(item.points) if item.points % 1 == 0 else item.points}
        | as_json(item.problem)
        for number, item in enumerate(sheet.items, 1)
    ]
    return {"student": sheet.student, "sheet": sheet.code, "problems": problems}


def _as_text(sheet: Sheet) -> Iterator[str]:
    yield f"{sheet.student}  {sheet.name}  sheet {sheet.code}"
    for number, problem in enumerate(sheet.problems, 1):
        yield f"  {number}. {problem.kind.label}"
        if problem.fields:
            key = problem.key.answers
            yield "     given: " + "; ".join(f"{k} = {show(v)}" for k, v in problem.given.items())
            yield "     key:   " + "; ".join(
                f"{k} = {show(key[k], problem.fields[k].digits)}" for k in key
            )


def review(folder: Path, student: str) -> Path:
    """For a regrade request."""
    from perceptutor.grading import feedback_path, grade_class, plan
    from perceptutor.templates.documents import document
    from perceptutor.templates.web import render

    with open_assignment(folder) as (assignment, record):
        # Grading comes first, since it may end a trial and so change whose files count.
        results = {result.student: result for result in grade_class(assignment, record).results}
        _check_known(student, list(results))
        row, job = next(pair for pair in plan(assignment, record) if pair[1].student.id == student)
        sheet = assignment.sheet(job.stored, job.student)
        page = render(
            "review.html",
            sheet=sheet,
            result=results[student],
            work=job.work,
            trial=intake.is_trial(record),
            files={name: _text(data) for name, data in (record.files(row) if row else {}).items()},
            feedback=(folder / feedback_path(student)).read_text(encoding="utf-8"),
            solution=document(sheet, solved=True, bare=True, paper=False).html(),
        )
        path = f"review/{file_name(student)}.html"
        Outputs(folder, record).write(path, {path: page.encode()})
    return folder / path


def _text(content: bytes) -> str | None:
    with suppress(ValueError):
        return decode(content)[:LONGEST_FILE]
    return None
