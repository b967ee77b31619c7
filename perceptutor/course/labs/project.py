"""Gathers what all of an assignment's labs share, and decides what of it goes to students."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from perceptutor.course.labs.outline import Outline
from perceptutor.course.labs.paths import files_under, name_in
from perceptutor.course.labs.versions import Original, with_gaps, without_markers
from perceptutor.errors import BadInput
from perceptutor.grader.reading.work import definitions, reached_from
from perceptutor.problems.engine import posing
from perceptutor.problems.engine.posing import BadSetting
from perceptutor.problems.lab import OPTIONS, Cell, LabFile, Project
from perceptutor.words import suggest

CODE = (".py", ".ipynb")


@dataclass(frozen=True)
class Listed:
    """One lab's settings, with each file as a path from the assignment's folder."""

    function: str
    solution: Original
    cases: str
    tests: Sequence[str]  # each may end in ::name
    select: str
    data: Sequence[str]  # what folders hold is listed too
    held_back: Sequence[str]
    hand_in: Sequence[str]
    memory_mb: int

    @property
    def test_files(self) -> list[str]:
        return list(dict.fromkeys(test.partition("::")[0] for test in self.tests))


def listed_in(folder: Path, table: Mapping[str, Any], read: dict[str, Original]) -> Listed:
    """`read` keeps the solutions, since many labs share one."""
    chosen = posing.options({key: table[key] for key in OPTIONS if key in table}, OPTIONS)
    if bool(chosen["cases"]) == bool(chosen["tests"]):
        key = "tests" if chosen["tests"] else "solution"
        raise BadSetting(key, 'a lab needs either cases = "cases.py" or tests, and not both.')
    if not chosen["solution"]:
        raise BadSetting("kind", 'a lab needs your solution, as in solution = "lab.py".')
    path = name_in(folder, "solution", chosen["solution"])
    if path not in read:
        read[path] = Original(folder, path)
        read[path].require_python()
    function, defined = chosen["function"], read[path].outline.defined
    if (function or chosen["cases"]) and function not in defined:
        remedy = suggest(function, defined)
        trouble = f"{path} does not define {function!r}." if function else "it needs a function."
        raise BadSetting("function" if function else "cases", f"{trouble} {remedy}")
    named = {
        key: [name_in(folder, key, typed, may_be_a_folder=True) for typed in chosen[key]]
        for key in ("data", "held_back", "hand_in")
    }
    cases = name_in(folder, "cases", chosen["cases"]) if chosen["cases"] else ""
    if secret := {*named["data"], cases} & {path, *named["held_back"], *named["hand_in"]}:
        raise BadSetting("data", f"students would get {secret.pop()}. Take it out of data.")
    data, held_back, hand_in = (
        [file for name in names for file in files_under(folder, name)] for names in named.values()
    )
    tests = [test for typed in chosen["tests"] for test in _tests(folder, typed)]
    if chosen["select"] and not (tests and all(".py" in test for test in tests)):
        raise BadSetting("select", "select is for pytest's files. Remove it.")
    return Listed(
        function, solution=read[path], cases=cases, tests=tests, select=chosen["select"],
        data=data, held_back=held_back, hand_in=hand_in, memory_mb=chosen["memory_limit"],
    )  # fmt: skip


def _tests(folder: Path, typed: str) -> list[str]:
    file, separator, name = typed.partition("::")
    path = name_in(folder, "tests", file, may_be_a_folder=not name)
    if not (folder / path).is_dir():
        return [path + separator + name.strip()]
    is_a_test = re.compile(r"(^|/)test[^/]*\.py$|_test\.py$").search
    if not (found := list(filter(is_a_test, files_under(folder, path)))):
        raise BadSetting("tests", f"{path} has no file like test_layers.py. Name the file.")
    return found


def project_of(folder: Path, labs: Sequence[Listed], memory_mb: int) -> Project:
    solutions = {lab.solution.path: lab.solution for lab in labs}
    handed_in = {name: folder.resolve() / name for lab in labs for name in lab.hand_in}
    withheld = {*solutions, *handed_in, *(name for lab in labs for name in lab.held_back)}
    offered = dict.fromkeys(name for lab in labs for name in (*lab.data, lab.cases) if name)
    given: dict[str, Path | bytes] = {n: folder.resolve() / n for n in offered if n not in withheld}
    code = {name: Original(folder, name) for name in given if name.lower().endswith(CODE)}
    in_use = _in_use(labs, [*solutions.values(), *code.values()], code)
    modules = {name: one.cells[0].text for name, one in code.items() if not one.notebook}
    notebooks = {name: _code_in(one.cells) for name, one in code.items() if one.notebook}
    # An output may quote the solution, as a warning or a traceback does.
    given |= {name: one.notebook.without_outputs() for name, one in code.items() if one.notebook}
    files: dict[str, LabFile] = {}
    # Such as next week's file, or tests of which some are hidden.
    for name in (name for name in code if code[name].is_marked):
        code[name].require_python()
        file = with_gaps(code[name], (), in_use)
        texts = modules if name in modules else notebooks
        if file.has_gaps:
            files[name] = file
            del given[name]
            del texts[name]
        else:
            given[name], texts[name] = file.handed_out, _code_in(file.filled)
    own = {path: _solution(one, labs, in_use, offered, modules) for path, one in solutions.items()}
    for name, text in (modules | notebooks).items():
        _refuse_a_copy(folder / name, text, (own | files).values())
    data = {n: one for n, one in given.items() if isinstance(one, Path) and n not in modules}
    memory_mb = max(memory_mb, *(lab.memory_mb for lab in labs))
    return Project(
        folder.resolve(), files=own | files, modules=modules, data=data, given=given,
        handed_in=handed_in, memory_mb=memory_mb, notebooks=notebooks,
    )  # fmt: skip


def _code_in(cells: Iterable[Cell]) -> str:
    return "\n".join(cell.text for cell in cells)


def _in_use(
    labs: Sequence[Listed], originals: Sequence[Original], by_name: Mapping[str, Original]
) -> set[str]:
    """The names that this assignment's exercises may reach. Others may be for later weeks."""
    names = [lab.function for lab in labs]
    for lab in labs:
        if not lab.function:
            names += lab.solution.outline.defined
        cases = by_name[lab.cases].cells if lab.cases in by_name else ()
        is_its = re.compile(rf"def \w+\(\s*{lab.function}\b").match
        names += [name for name, text in definitions(c.text for c in cases) if is_its(text)]
    return reached_from(names, (cell.text for original in originals for cell in original.cells))


def _solution(
    original: Original,
    labs: Sequence[Listed],
    in_use: Collection[str],
    offered: Collection[str],
    modules: Collection[str],
) -> LabFile:
    own = [lab for lab in labs if lab.solution is original]
    others = [lab for lab in labs if lab.solution is not original]
    exercises = [lab.function for lab in own if lab.function]
    asked = in_use if all(lab.function for lab in own) else None
    if original.is_marked:
        if not (file := with_gaps(original, exercises, asked)).has_gaps:
            raise BadInput(
                f"{original.where} has no gap, so students would get it whole. Put "
                "# BEGIN SOLUTION and # END SOLUTION round what they must write."
            )
        return file
    has_tests, stem = any(lab.tests for lab in own), PurePosixPath(original.path).stem
    if original.notebook and has_tests:
        raise BadInput(f"{original.where} has no markers. Mark what students must write.")
    is_needed = any(
        lab.function in exercises or imports(stem, lab.solution.outline) for lab in others
    )
    keeps_name = not original.notebook and (original.path in offered or has_tests or is_needed)
    return without_markers(original, exercises, asked, top_names(modules), keeps_name)


def top_names(modules: Iterable[str]) -> set[str]:
    """By which the course's modules and packages are imported."""
    return {PurePosixPath(name).parts[0].removesuffix(".py") for name in modules}


def imports(stem: str, outline: Outline) -> bool:
    texts = outline.text_of(s for s in outline.statements if s.library or s.imports_all)
    return any(re.match(rf"\s*(from|import) [\w.]*\b{re.escape(stem)}\b", text) for text in texts)


def _refuse_a_copy(path: Path, text: str, files: Collection[LabFile]) -> None:
    """A folder may hold an old copy of a solution, from before it had markers."""
    lines = _code_lines(text)
    for file in files:
        names = [n for n in file.gapped if re.search(rf"(?m)^(def|class) {n}\b", text)]
        if not names:
            continue
        outline = Outline(file.whole)
        given = _code_lines(_code_in(file.starter))
        for name in names:
            secret = _code_lines(outline.text_of([outline.defined[name]])[0]) - given
            if 2 * len(secret & lines) > len(secret):
                raise BadInput(
                    f"{path} holds your solution to {name}, and students would get it. Move it "
                    "away, or list it under held_back."
                )


def _code_lines(text: str) -> set[str]:
    return {"".join(line.partition("#")[0].split()) for line in text.split("\n")} - {""}
