"""Makes labs from an instructor's files. Nothing is run until a result is needed."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from perceptutor.course.labs.gaps import parsed
from perceptutor.course.labs.judges import Judges
from perceptutor.course.labs.markers import unmarked
from perceptutor.course.labs.outline import Outline
from perceptutor.course.labs.paths import named_by
from perceptutor.course.labs.project import Listed, imports, listed_in, project_of, top_names
from perceptutor.course.labs.versions import Original, joined, with_gaps
from perceptutor.errors import BadInput
from perceptutor.problems.engine.posing import BadSetting
from perceptutor.problems.kind import Kind, Mistake
from perceptutor.problems.lab import OPTIONS, Lab, LabFile, Project, Suite
from perceptutor.words import suggest

FILES = ("function", "solution", "cases", "tests", "select", "data", "held_back", "hand_in")
PYTESTS_OWN = ("conftest.py", "__init__.py", "pytest.ini")


class Labs:
    """All of an assignment's labs. Add each, gather them, and then ask for their kinds."""

    def __init__(self, folder: Path, memory_mb: int = 1024) -> None:
        self.folder, self.memory_mb = folder, memory_mb
        self.listed: list[Listed] = []
        self.originals: dict[str, Original] = {}
        self.outlines: dict[tuple[str, str], Outline] = {}
        self.project = Project()

    def add(self, table: Mapping[str, Any]) -> Listed:
        new = listed_in(self.folder, table, self.originals)
        for old in self.listed:
            is_same = old.solution is new.solution and old.function == new.function
            if is_same and (old.tests, old.select) == (new.tests, new.select):
                key = "function" if new.function else "tests"
                raise BadSetting(key, f"{table[key]} is already set. Remove one of the two.")
        self.listed.append(new)
        return new

    def gather(self) -> None:
        project = project_of(self.folder, self.listed, self.memory_mb)
        scored = {(listed.solution.path, listed.function) for listed in self.listed}
        unscored = {
            (file.path, name): self._to_lend(file, name)
            for file in project.files.values()
            if file.is_in_use and (file.path, "") not in scored
            for name in file.gapped
            if (file.path, name) not in scored
        }
        self.project = replace(project, unscored=unscored)

    def kind(self, listed: Listed) -> tuple[Kind, list[Path]]:
        """The kind, and every file of the instructor's that it needs."""
        lab = self._lab(listed)
        lab, more = self._with_cases(lab, listed) if listed.cases else self._with_tests(lab, listed)
        kind = Kind(
            "code",
            self._title(lab, listed),
            lab.summary,
            options=OPTIONS,
            draw=lambda _, rng: {"graded": rng.getrandbits(30), "public": rng.getrandbits(30)},
            mistakes=lab.mistakes,
            function=lab,
            shares_key=lambda: True,
        )
        names = [
            *self.project.files,
            *self.project.given,
            *self.project.handed_in,
            *listed.held_back,
            *more,
        ]
        return kind, [self.folder / name for name in dict.fromkeys(names)]

    def _title(self, lab: Lab, listed: Listed) -> str:
        """It tells the problem from the others, and names no hidden test."""
        others = [one for one in self.listed if one is not listed and one.function == lab.exercise]
        if lab.exercise:
            return f"Write {lab.name} in {lab.file.path}" if others else f"Write {lab.name}"
        if lab.public_tests and any(one.solution is listed.solution for one in others):
            return (
                f"Complete {lab.name}, for {listed.select or listed.tests[0].rpartition('::')[2]}"
            )
        return f"Complete {lab.name}"

    def _outline(self, file: LabFile, version: str) -> Outline:
        if (file.path, version) not in self.outlines:
            self.outlines[file.path, version] = Outline(getattr(file, version))
        return self.outlines[file.path, version]

    def _lab(self, listed: Listed) -> Lab:
        file, name = self.project.files[listed.solution.path], listed.function
        # What the sheet shows comes from the starter, so it can hold nothing from a gap.
        starter, filled = self._outline(file, "starter"), self._outline(file, "filled")
        needed = filled.needed_by([name] if name else file.gapped)
        pieces = [unmarked(one) for one in filled.text_of(needed)]
        source = joined([one for one in pieces if one != "import numpy as np" or file.handed_out])
        modules = top_names(self.project.modules)
        before = [] if file.handed_out else listed.solution.outline.before_blank([name], modules)
        needs = {used for statement in needed for used in filled.uses[statement]}
        return Lab(
            name or file.path,
            starter.said_by(name) or (f"Write {name}." if name else f"Complete {file.path}."),
            source=lambda book: source,
            project=self.project,
            file=file,
            exercise=name,
            blank=starter.blank(name) if name in starter.defined else "",
            imports=before,
            needs=frozenset(needs - {name}),
            to_lend=self._to_lend(file, name),
        )

    def _to_lend(self, file: LabFile, name: str) -> str:
        filled = self._outline(file, "filled")
        return joined(filled.text_of(filled.needed_by([name], {*file.gapped} - {name})))

    def _with_cases(self, lab: Lab, listed: Listed) -> tuple[Lab, list[str]]:
        whole, original = listed.solution.outline, self._original(listed.cases)
        if original.is_marked or listed.cases not in self.project.modules:
            raise BadSetting(
                "cases", f"students get {listed.cases} whole, so it can hide nothing. Use tests."
            )
        if not lab.file.handed_out and imports(lab.file.stem, original.outline):
            raise BadSetting(
                "cases",
                f"the cases import {lab.file.path}, but they run beside the student's code. "
                "Copy what they need into their own file.",
            )
        cases = dict(self._cases(lab, original))
        if not cases:
            remedy = f"Add one, as def small({lab.name}, rng)."
            raise BadSetting("cases", f"there is no case for {lab.name}. {remedy}")
        prefix = f"{lab.name}_mistake_"
        mistakes = [
            Mistake(
                wrong.removeprefix(prefix).replace("_", "-"),
                whole.said_by(wrong) or wrong.replace("_", " "),
                "",
                {"use": wrong},
            )
            for wrong in whole.defined
            if wrong.startswith(prefix)
        ]
        judged = frozenset(case for case in cases if f"judge_{case}" in whole.defined)
        for_judges = whole.needed_by(f"judge_{case}" for case in judged)
        titles = [original.outline.said_by(case) or case.replace("_", " ") for case in cases]
        lab = replace(
            lab,
            titles=[title.rstrip(".") for title in titles],
            mistakes=mistakes,
            cases_path=listed.cases,
            cases=cases,
            judged=judged,
            judges=Judges(self.project.folder, lab.file.path, whole.only(for_judges)),
        )
        return lab, named_by(self.folder, lab.file.path, [s.node for s in for_judges if s.node])

    def _original(self, path: str) -> Original:
        if path not in self.originals:
            self.originals[path] = Original(self.folder, path)
            self.originals[path].require_python()
        return self.originals[path]

    def _cases(self, lab: Lab, original: Original) -> Iterator[tuple[str, dict[str, LabFile]]]:
        files = [*self.project.files.values(), lab.file]  # its own file's names come first
        exercises = {name: file for file in files for name in file.gapped}
        for name, statement in original.outline.defined.items():
            node = statement.node
            if not isinstance(node, ast.FunctionDef) or name.startswith("_"):
                continue
            first, *later = [parameter.arg for parameter in node.args.args] or [""]
            if first != lab.name:
                continue
            needed = later[: len(later) - len(node.args.defaults)]
            unknown = [one for one in needed if one not in exercises]
            if len(unknown) > 1:
                stranger = next(one for one in unknown if one != "rng")
                raise BadInput(
                    f"{original.where}, line {node.lineno}: {name} takes {stranger}, which is "
                    f"neither rng nor an exercise. {suggest(stranger, exercises)}"
                )
            yield name, {one: exercises[one] for one in later if one in exercises}

    def _with_tests(self, lab: Lab, listed: Listed) -> tuple[Lab, list[str]]:
        files = listed.test_files
        if notebooks := [path for path in files if path.lower().endswith(".ipynb")]:
            if len(files) > 1:
                raise BadSetting("tests", f"give {notebooks[0]} a problem of its own.")
            notebook = self.project.files.get(files[0]) or with_gaps(self._original(files[0]), ())
            _require_test_cells(self.folder, notebook, listed.tests)
            needed = list(listed.held_back)
        else:
            notebook, needed = None, self._for_pytest(files, listed.held_back)
        hidden = {
            name: self.project.folder / name
            for name in needed
            if name not in self.project.files and name not in self.project.handed_in
            if not isinstance(self.project.given.get(name), Path)
        }
        suite = Suite(files, listed.tests, listed.select, notebook, hidden)
        return replace(lab, suite=suite), [*files, *hidden]

    def _for_pytest(self, files: Sequence[str], held_back: Sequence[str]) -> list[str]:
        """The tests, with what pytest loads beside them and whatever those import or name."""
        folders = {str(folder) for file in files for folder in PurePosixPath(file).parents}
        beside = (str(PurePosixPath(f, name)) for f in sorted(folders) for name in PYTESTS_OWN)
        found = [*files, *(name for name in beside if (self.folder / name).is_file())]
        for name in found:  # which grows meanwhile
            if name.endswith(".py") and name not in self.project.files:
                tree = parsed(self._original(name).cells[0].text)
                more = named_by(self.folder, name, [tree] if tree else [])
                found += [one for one in more if one not in found]
        return [*found, *held_back]


def _require_test_cells(folder: Path, notebook: LabFile, chosen: Sequence[str]) -> None:
    tests = {cell.name: cell for cell in notebook.whole if cell.points is not None}
    if not any(cell.points for cell in tests.values()):
        raise BadSetting(
            "tests", f"{notebook.path} has no test cell of nbgrader's. Write cases for it instead."
        )
    for name in filter(None, (one.partition("::")[2] for one in chosen)):
        if name not in tests:
            remedy = suggest(name, tests)
            raise BadSetting("tests", f"{notebook.path} has no test cell {name!r}. {remedy}")
    for cell in (cell for cell in notebook.whole if cell.points is not None):
        if not cell.name or tests[cell.name] is not cell:
            raise BadInput(f"{folder}: {cell.label} needs an id that no other test cell has.")
        if re.search(r"(?m)^\s*#+ *(HASHED )?AUTOTEST", cell.text):
            raise BadInput(
                f"{folder}: {cell.label} has an AUTOTEST line, which only nbgrader can expand. "
                "Write it out as an assert."
            )
