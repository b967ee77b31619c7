"""A student's check before handing in: the grader's readers and sandbox, with no key."""

import re
import sys
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeAlias

import click

from perceptutor.commands import existing
from perceptutor.errors import BadInput
from perceptutor.files.archives import file_member, open_members
from perceptutor.files.submissions import MAX_FILE, MB, gather
from perceptutor.grader.reading.answer_files import find_sources
from perceptutor.grader.reading.answers import Typed, read_answers, sheet_code
from perceptutor.grader.reading.code_files import CODE_NAME, DATA_NAME, Code, find_code
from perceptutor.grader.reading.projects import find_project
from perceptutor.grader.reading.text import decode, is_notebook, notebook_cells
from perceptutor.grader.runners import NEVER_RAN, Limits, Outcome, SandboxFault
from perceptutor.grader.runners.sandbox import Sandbox
from perceptutor.problems.engine import catalogue
from perceptutor.problems.function import Function
from perceptutor.problems.kind import Field
from perceptutor.problems.lab import Project
from perceptutor.solutions.exact import Value, each, exact, shape
from perceptutor.solutions.formulas.expressions import readings
from perceptutor.solutions.notation import Unreadable, show
from perceptutor.solutions.notation.reading import read_answer
from perceptutor.solutions.textbooks import Textbook
from perceptutor.templates.handouts.outline import Outline, Task, read_outline
from perceptutor.templates.handouts.students_project import cases_for, project_in
from perceptutor.templates.handouts.trying import NOT_JUDGED, fault_in, report
from perceptutor.words import some

Files: TypeAlias = Mapping[str, bytes]
Finding: TypeAlias = tuple[str, bool]  # what to print, and whether it is in order

CARRIERS = ("*.ipynb", "sheet*.html", "test_homework*.py")
NOT_TRIED = ": not tried"
NO_OUTLINE = "Put your sheet.html or test_homework.py in the same folder"


def check(path: Path) -> bool:
    """Prints how a folder, a zip or one file would be read. False if something needs mending."""
    files = _files(path)
    code = sheet_code(files)
    outlines = list(_outlines(path, files))
    outline = next((found for found in outlines if code in (None, found.code)), None)
    findings: list[Finding] = []
    if outlines and not outline:
        mixed = f"Your answers are for sheet {code}, but this handout is sheet {outlines[0].code}."
        findings.append((f"{mixed} Use the files of your own handout.\n", False))
        outline = outlines[0]
    # A script that is checked alone need not hold the answers, nor a text file the code.
    only = path.suffix.lower() if path.is_file() else ""
    if only != ".py" or code:
        findings += _answers(files, outline.fields if outline else _typed_fields(files))
    if only != ".txt" or CODE_NAME.search(path.name):
        findings += _functions(
            files, outline, path if path.is_dir() else path.parent, named=bool(only)
        )
    if not findings:
        if outline and not (outline.fields or outline.tasks):
            click.echo("A person marks all of this sheet, so there is nothing to check.")
            return True
        raise BadInput(
            f"{path.resolve()} holds no answers or functions to check. Name the folder that "
            "has your answers.txt, homework.py or homework.ipynb."
        )
    ready = all(in_order for _, in_order in findings)
    click.echo("\n".join(text for text, _ in findings))
    if not ready:
        click.echo("Not ready yet: see above.")
    elif any(NOT_TRIED in text for text, _ in findings):
        click.echo(
            "Nothing that was tried is blank, unreadable or failing, but some was not tried."
        )
    else:
        click.echo("Nothing is blank, unreadable or failing.")
    return ready


def _files(path: Path) -> Files:
    """Of a folder, only its own files: it may be a home folder."""
    if path.is_dir():
        wanted = [p for p in sorted(path.iterdir()) if p.is_file() and _may_be_work(p)]
        work = gather(file_member(p.resolve(), p.name) for p in wanted)
    else:
        with open_members(path) as members:
            work = gather(members)
    if work.trouble:
        raise BadInput(f"{path}: {work.trouble.replace('grade again', 'check again')}")
    return work.files


def _may_be_work(path: Path) -> bool:
    if path.name.startswith("."):
        return False
    if CODE_NAME.search(path.name) or re.search(r"(?i)answer.*(?<!\.zip)$", path.name):
        return True
    return bool(DATA_NAME.search(path.name)) and path.stat().st_size <= MB


def _outlines(path: Path, files: Files) -> Iterator[Outline]:
    """Those in the work itself, then those in the files beside it."""
    folder = path if path.is_dir() else path.parent
    beside = [p for pattern in CARRIERS for p in sorted(folder.glob(pattern)) if p.is_file()]
    carriers = {name: data for name, data in files.items() if CODE_NAME.search(name)}
    for near in beside:
        if near.name not in carriers and near.stat().st_size <= MAX_FILE:
            carriers[near.name] = near.read_bytes()
    for data in carriers.values():
        with suppress(ValueError):
            cells = notebook_cells(data) if is_notebook(data) else [("", decode(data))]
            yield from filter(None, (read_outline(text) for _, text in cells))


def _typed_fields(files: Files) -> dict[str, Field]:
    """With no outline, the fields that the answers file names, each of whatever form it was typed
    in.
    """
    fields: dict[str, Field] = {}
    for source in find_sources(files):
        for entry in source.entries if source.is_meant else ():
            if re.fullmatch(r"\d+\.\w+", entry.label) and entry.label not in fields:
                name = entry.label
                fields[name] = _field_like(name, entry.text)
    return fields


def _field_like(name: str, text: str) -> Field:
    """A field that any readable answer of this sort fits."""
    if re.fullmatch(r"[A-Za-z][A-Za-z -]*", text):
        return Field(name, choices=(" ".join(text.lower().split()),))
    if re.fullmatch(r"-?[0-9]+,[0-9]+", text):  # more likely a decimal than a list
        return Field(name)
    with suppress(Unreadable):
        return Field(name, (None,) * len(shape(read_answer(text)[0]) or ()))
    if letters := re.findall(r"(?<![A-Za-z])[A-Za-z](?:_?[0-9]+)?(?![A-Za-z])", text[:1000]):
        return Field(name, form="expression", variables=tuple(dict.fromkeys(letters)))
    return Field(name)


def _answers(files: Files, fields: Mapping[str, Field]) -> Iterator[Finding]:
    answers = read_answers(files, fields)
    intact = not any(source.error for source in find_sources(files))
    notes = [(_note(note), intact) for note in answers.notes]
    if not fields:
        yield from () if intact else notes
        return
    yield "Your answers, as they will be read. This does not say whether they are right.", True
    width = max(map(len, fields))
    for name in filter(answers.fields.__contains__, fields):
        typed = answers.fields[name]
        yield f"  {name:{width}} {_as_read(typed, fields[name], width + 3)}", not typed.error
    for optional, heading in (False, "BLANK"), (True, "Blank, which may be as it should"):
        blank = [n for n, f in fields.items() if n not in answers.fields and f.optional == optional]
        if blank:
            yield _note(f"{heading}: {', '.join(blank)}"), optional
    yield from notes
    yield "", True


def _as_read(typed: Typed, field: Field, indent: int) -> str:
    text = textwrap.shorten(typed.text, 80, placeholder="...")
    if typed.is_unreadable:
        advice = f"{typed.error} Please type it again, or a person will have to read it."
        return f"CANNOT BE READ: {text}\n{_note(advice, indent)}"
    if typed.is_misfit:
        return f"DOES NOT FIT: {text}\n{_note(typed.error, indent)}"
    if field.shapes:  # what its signs mean depends on the shapes
        return f"= {typed.value}"
    if field.variables:
        return "= " + " or ".join(readings(str(typed.value), field.symbols))
    return "= " + " or ".join(show(each(_short, value)) for value in (typed.value, *typed.others))


def _short(x: Value) -> Value:
    """A closed form such as ln 2 is held as a long fraction, which nobody would recognise."""
    return float(x) if getattr(x, "q", 1) > 10**9 else x


def _note(text: str, indent: int = 2) -> str:
    return textwrap.indent(textwrap.fill(text, 96 - indent), " " * indent)


def _functions(
    files: Files, outline: Outline | None, folder: Path, named: bool
) -> Iterator[Finding]:
    if outline and not outline.tasks:
        return
    names = [task["name"] for task in outline.tasks] if outline else []
    project = project_in(folder, outline.tasks if outline else [])
    if outline and project.files:
        built_in = [task["name"] for task in outline.tasks if "cases" not in task]
        code = find_project({**_in_subfolders(folder, project), **files}, built_in, project)
        named |= any(file.handed_out for file in project.files.values())
    else:
        code = find_code(files, names)
    # Whatever else happens to lie in the folder is never run.
    if code and not (named or "homework" in code.filename.lower() or _defined(code) & set(names)):
        code = None
    try:
        if code:
            yield from _examples(code, outline, project) if outline else _loading(code)
            yield "", True
        elif outline:
            yield (
                "There is no homework.py or homework.ipynb here, so your code is missing.\n",
                False,
            )
    except SandboxFault as fault:
        yield f"Your code could not be tried, which is no fault of yours. {fault}\n", False


def _in_subfolders(folder: Path, project: Project) -> Files:
    """The files beside those with gaps."""
    places = {(folder / file.name).parent for file in project.files.values()} - {folder}
    paths = [path for place in places for path in place.glob("*") if path.is_file()]
    wanted = [path for path in sorted(paths) if _may_be_work(path)]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in wanted}


def _defined(code: Code) -> set[str]:
    """The functions that need arguments, as those of a starter do."""
    text = "\n".join(source.text for source in code.sources if source.path == code.main)
    return set(re.findall(r"(?m)^def (\w+) *\(\s*\w+\s*[,):]", text)) - {"try_examples"}


def _loading(code: Code) -> Iterator[Finding]:
    """With no examples to try, a call without arguments shows whether each function is there."""
    names = sorted(_defined(code))
    with Sandbox(Limits(), trust=True) as sandbox:
        run = sandbox.run(code, {name: [[]] for name in names})
    yield f"Your functions in {code.filename}. {NO_OUTLINE}, to try them on examples.", True
    for name, (outcome,) in run.outcomes.items():
        loads = outcome.failure == "parameters"
        yield f"  {name}: {'loads' if loads else f'FAILS. {outcome.message}'}", loads
    if not names:
        yield _note(code.unreadable or "There is no function in it."), False
    yield from ((_note(note), True) for note in (*code.notes, *run.notes))


def _examples(code: Code, outline: Outline, project: Project) -> Iterator[Finding]:
    where = "" if any("file" in task for task in outline.tasks) else f" in {code.filename}"
    yield f"Your functions{where}, on the public examples. Grading uses others.", True
    notes = list(code.notes)
    lacking = [file for file, path in project.data.items() if not path.is_file()]
    with Sandbox(Limits(outline.time_limit, outline.memory_limit), trust=True) as sandbox:
        for task in outline.tasks:
            name, calls = task["name"], [example["arguments"] for example in task["examples"]]
            label = _label(task)
            if task.get("tests"):
                yield f"  {label}{NOT_TRIED}. Run the tests in {some(task['tests'])}.", True
            elif not calls:
                yield f"  {label}{NOT_TRIED}, as it has no public examples.", True
            else:
                cases = cases_for(task, project, code) if "cases" in task else None
                run = sandbox.run(code, {name: calls}, forbid={name: task["forbid"]}, cases=cases)
                notes += run.notes
                if lacking and any(outcome.failure == "lack" for outcome in run.outcomes[name]):
                    yield f"  {label}{NOT_TRIED}. Put {some(lacking)} in this folder.", False
                else:
                    yield _tried(task, run.outcomes[name])
    yield from ((_note(note), True) for note in dict.fromkeys(notes))


def _label(task: Task) -> str:
    is_named = task.get("file", task["name"]) != task["name"]
    return f"{task['name']} in {task['file']}" if is_named else str(task["name"])


def _tried(task: Task, outcomes: list[Outcome]) -> Finding:
    tried = [(e, o, _fault(task, e, o)) for e, o in zip(task["examples"], outcomes, strict=True)]
    failed = [one for one in tried if one[2] not in ("", NOT_JUDGED)]
    if not failed:
        unsure = any(fault for _, _, fault in tried)
        return f"  {_label(task)}: {NOT_JUDGED if unsure else f'passes all {len(tried)}'}", True
    example, outcome, fault = failed[0]
    if outcome.failure in NEVER_RAN:
        return f"  {_label(task)}: FAILS. {fault}", False
    details = textwrap.indent(report(task, example, fault, outcome.value), "    ")
    return f"  {_label(task)}: FAILS {len(failed)} of {len(tried)}\n{details}", False


def _fault(task: Task, example: dict[str, Any], outcome: Outcome) -> str:
    if outcome.failure:
        return outcome.message or outcome.failure
    if "book" in task:
        function = catalogue.find("code", task["name"]).function
        if isinstance(function, Function) and function.judge:
            book = Textbook(**{part: _as_drawn(value) for part, value in task["book"].items()})
            return function.judge(book, _as_drawn(example["arguments"]), outcome.value)
    return fault_in(outcome.value, task, example)


def _as_drawn(value: Value) -> Value:
    return each(lambda x: exact(Fraction(repr(x))) if isinstance(x, float) else x, value)


@click.command("check")
@click.argument("path", type=existing, default=".")
def command(path: Path) -> None:
    """For students: see how your files will be read, before handing in."""

    sys.exit(0 if check(path) else 1)
