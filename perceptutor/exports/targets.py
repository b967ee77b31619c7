"""Writes export/<target>/."""

from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

from perceptutor.course.outputs import Outputs
from perceptutor.course.record import Record, open_record
from perceptutor.exports.choices import Choices, Exported
from perceptutor.exports.grades import grades

GRADEBOOKS = ("canvas", "moodle", "blackboard", "brightspace")
# Each is a function of the assignment, its record and the choices, and is loaded only when used.
OTHERS = {
    "moodle-sheets": "exports.delivering:for_moodle",
    "page": "exports.class_page:class_page",
    "print": "exports.delivering:to_print",
    "site": "exports.private_site:site",
    "gradescope": "exports.autograder_zip:autograder_zip",
    "marking": "desk.stacks:packets",
}
TARGETS = (*GRADEBOOKS, *OTHERS)


def export(folder: Path, target: str, choices: Choices) -> list[str]:
    if target in GRADEBOOKS:
        exported = grades(folder, target, choices)
        with open_record(folder) as record:
            return _write(folder, record, f"export/{target}", exported)
    from perceptutor.course.assignment import open_assignment  # which loads sympy

    with open_assignment(folder) as (assignment, record):
        exported = resolve_name(f"perceptutor.{OTHERS[target]}")(assignment, record, choices)
        return _write(folder, record, f"export/{target}", exported)


def _write(folder: Path, record: Record, place: str, exported: Exported) -> list[str]:
    files, said = exported
    Outputs(folder, record).write(place, {f"{place}/{name}": files[name] for name in files})
    for inner in (folder / place).glob("*/*/"):
        with suppress(OSError):  # it goes only if it is empty, as a dropped student's is
            inner.rmdir()
    return [*said, f"The files are in {folder / place}"]
