"""What a handout says of its sheet, so that `check` can do without the assignment.

It holds the fields' names and forms, the public examples and the limits: no key, no graded case,
and no code but a lab's cases. It is one line, which sheet.html, homework.ipynb and
test_homework.py each carry.
"""

import json
import re
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any, TypeAlias

from msgspec import Struct, ValidationError, convert, structs, to_builtins

from perceptutor.problems.engine import catalogue
from perceptutor.problems.function import cases, floats, function_of
from perceptutor.problems.kind import Field, Problem
from perceptutor.problems.lab import Lab, crowded_folders, lab_of, labs_in
from perceptutor.problems.sheet import Sheet
from perceptutor.solutions.notation import read_value, show
from perceptutor.templates.markup.macros import public_part, shared_texts

Task: TypeAlias = dict[str, Any]  # one function and its examples, as plain data

LABEL = "For perceptutor check, format 1:"
_LINE = re.compile(re.escape(LABEL) + r" (\{.*\})")
_INERT = str.maketrans({sign: f"\\u{ord(sign):04x}" for sign in "<>$`"})  # in HTML and Markdown


class Form(Struct, array_like=True):
    """All that a handout tells of a Field. Earlier handouts lack the last few parts."""

    shape: tuple[int | None, ...]
    about: str
    choices: tuple[str, ...]
    optional: bool
    spellings: tuple[tuple[str, str], ...]
    step: int | None
    before: str | None = None
    form: str = ""
    variables: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    shapes: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()
    earlier: tuple[str, ...] = ()


Written: TypeAlias = tuple[str, dict[str, Form], list[Task], float, int]  # in Outline's order


@dataclass(frozen=True)
class Outline:
    code: str
    fields: dict[str, Field]
    tasks: list[Task]
    time_limit: float
    memory_limit: int


@lru_cache(maxsize=64)  # the whole class shares its examples
def task(problem: Problem, time_limit: float) -> Task:
    if lab := lab_of(problem):
        return _lab_task(problem, lab)
    function = function_of(problem)
    examples = [
        {
            "title": function.groups[case.group].title,
            "arguments": floats(case.arguments),
            "expected": floats(case.expected),
        }
        for case in cases(problem, "public")
    ]
    found = {
        "name": function.name,
        "parameters": function.parameters(problem.book),
        "returns": list(function.returns),
        "unique": not function.judge,
        "forbid": list(problem["forbid"]),
        "patience": 1 + 2 * time_limit,  # seconds by the clock, on a computer that may be slow
        "examples": examples,
    }
    # `check` has our own judges, and needs only the textbook to call one.
    if function.judge and problem.kind in catalogue.built_in():
        found["book"] = floats(asdict(problem.book))
    return found


def _lab_task(problem: Problem, lab: Lab) -> Task:
    from perceptutor.grader.labs import keys, proof
    from perceptutor.grader.python.importing import module_name

    proof.require_sound({problem: lab})
    project, crowded = lab.project, tuple(crowded_folders(lab.project.given))
    paths = [*project.given, *project.files]
    own = [file for file in project.files.values() if file.handed_out]
    found = {
        "name": lab.name,
        "cases": project.modules.get(lab.cases_path, ""),
        "cases_path": lab.cases_path,
        "tests": lab.public_tests,
        "data": [*crowded, *(name for name in project.given if not name.startswith(crowded))],
        "modules": {file.path: module_name(file.path, paths) for file in own},
        "others": {name: file.name for name, file in lab.others.items()},
        "tolerance": float(problem["tolerance"]),
        "forbid": list(problem["forbid"]),
        "patience": 1 + 2 * float(problem["time_limit"]),
        "examples": keys.examples(problem, lab),
    }
    return found | ({"file": lab.file.path} if lab.file.handed_out else {})


def tasks(sheet: Sheet) -> list[Task]:
    if labs := dict(labs_in(sheet.coded)):
        from perceptutor.grader.labs.proof import try_all  # together, they load a library once

        try_all(labs)
    return [task(problem, sheet.time_limit) for problem in sheet.coded]


def outline_line(sheet: Sheet) -> str:
    forms = {
        f"{number}.{name}": _form(field, problem)
        for number, problem in enumerate(sheet.problems, 1)
        for name, field in problem.fields.items()
    }
    outline = [sheet.code, to_builtins(forms), tasks(sheet), sheet.time_limit, sheet.memory_limit]
    return f"{LABEL} {json.dumps({'sheet': outline}, separators=(',', ':')).translate(_INERT)}"


def _form(field: Field, problem: Problem) -> Form:
    form = Form(*(getattr(field, part) for part in Form.__struct_fields__))
    words = tuple(public_part(text, shared_texts(problem)) for text in field.words)
    before = None if field.before is None else show(field.before)
    return structs.replace(form, before=before, words=words)


def _field(name: str, form: Form) -> Field:
    field = Field(name, **structs.asdict(form))
    return replace(field, before=read_value(form.before)) if form.before else field


def read_outline(text: str) -> Outline | None:
    """None if the text has no such line, or a damaged one."""
    if not (line := _LINE.search(text)):
        return None
    try:
        code, forms, found, seconds, megabytes = convert(json.loads(line[1])["sheet"], Written)
        fields = {name: _field(name, form) for name, form in forms.items()}
    except (ValidationError, ValueError, LookupError, RecursionError):
        return None
    return Outline(code, fields, found, seconds, megabytes)
