"""Writes handouts and worked solutions from the stored sheets."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from jinja2 import TemplateError

from perceptutor.course import settings
from perceptutor.course.assignment import Assignment, held_sheets
from perceptutor.course.outputs import Outputs
from perceptutor.course.pool import spread
from perceptutor.course.record import Record, StoredSheet
from perceptutor.course.settings import Settings
from perceptutor.errors import BadInput
from perceptutor.people import Student, file_name
from perceptutor.problems.sheet import Sheet
from perceptutor.templates.documents.typeset import printable
from perceptutor.templates.handouts.files import handout, solution

MAKERS: dict[str, Callable[[Sheet], dict[str, bytes]]] = {
    "handouts": handout,
    "solutions": solution,
}
FONT_ADVICE = "Install a font that has the script, such as Noto"


def typeset(what: str, sheet: Sheet) -> dict[str, bytes]:
    try:
        return MAKERS[what](sheet)
    except (TemplateError, RuntimeError) as error:
        if not (own := sorted({p.kind.name for p in sheet.problems if p.kind.template})):
            raise
        detail = getattr(error, "diagnostic", error)
        raise BadInput(f"Correct the template of your kind {' or '.join(own)}: {detail}") from None


def check_fonts(current: Settings) -> None:
    worded = (e.slot.problem.options.values() for e in current.entries)
    options = [value for values in worded for value in values if isinstance(value, str)]
    words = [text for e in current.entries for text in (e.intro, e.title, e.text)]
    for text in [current.title, current.instructions, *words, *options]:
        if not printable(text):
            raise BadInput(
                f"{settings.NAME}: no font on this machine can print {text[:60]!r}. "
                f"{FONT_ADVICE}, or reword it."
            )


@contextmanager
def _printer(
    what: str, assignment: Assignment
) -> Iterator[Callable[[tuple[StoredSheet, Student]], tuple[dict[str, bytes], bool]]]:
    def make(job: tuple[StoredSheet, Student]) -> tuple[dict[str, bytes], bool]:
        return typeset(what, assignment.sheet(*job)), printable(job[1].name)

    yield make


def write_documents(assignment: Assignment, record: Record, what: str) -> list[str]:
    """Brings handouts/ or solutions/ up to date. Returns warnings."""
    check_fonts(assignment.settings)
    outputs = Outputs(assignment.folder, record)
    stale = {}
    for stored, student in held_sheets(assignment, record):
        name, stamp = f"{what}/{file_name(student.id)}", assignment.stamp(stored.code, student.name)
        if not outputs.is_fresh(name, stamp):
            stale[name, stamp] = stored, student
    made = spread(partial(_printer, what), assignment, stale.values(), len(stale), what.title())
    nameless = []
    for ((name, stamp), (_, student)), (files, named) in zip(stale.items(), made, strict=True):
        outputs.write(name, {f"{name}/{file}": data for file, data in files.items()}, stamp)
        nameless += [] if named else [student.id]
    warning = (
        f"No font on this machine can print the names of {', '.join(nameless[:10])}, so their PDFs "
        f"show the id alone. {FONT_ADVICE}, delete their folders in {what}/ and run this again."
    )
    return [warning] if nameless else []
