"""Runs a student's files, and the course's, one top-level statement at a time."""

import contextlib
import linecache
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from types import FrameType, ModuleType
from typing import Any, NoReturn

import numpy as np

from .explain import Fault, fault_of, lack, missing_fault, syntax_fault
from .forbidding import Ban
from .importing import Imports, module_name, open_project, real_import_module
from .journal import Journal
from .paths import forgive_paths
from .stand_ins import reseed
from .starters import has_work, without_starters
from .statements import Source, Statement, demonstrations, is_idle, split
from .values import save

SLOW_LIBRARIES = ("jax", "keras", "pandas", "scipy", "sklearn", "sympy", "tensorflow", "torch")
USED_FROM_OUTSIDE = re.compile(r"\.(\w+)|\bimport +(\([^)]*|.*)")


class Unwritten:
    """Stands for a definition that did not run, so that only a use of it fails."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __call__(self, *_: object, **__: object) -> NoReturn:
        raise NameError(f"name '{self.__name__}' is not defined", name=self.__name__)

    __mro_entries__ = __call__


class Loader:
    def __init__(self, job: dict[str, Any], journal: Journal) -> None:
        self.job, self.journal = job, journal
        self.sources = [Source(*source) for source in job["sources"]]
        self.labels = [source.label for source in self.sources]
        self.paths = dict.fromkeys(source.path for source in self.sources)
        self.home = os.getcwd()
        self.modules: dict[str, ModuleType] = {}  # by path
        self.statements: dict[str, list[Statement]] = {}
        self.lost: dict[str, Fault] = {}  # names that were not defined, and why
        self.hurried = False
        self.waiting: dict[str, list[Statement]] = {}  # a notebook's definitions that have not run
        self.written: dict[str, set[str]] = {}  # the exercises whose work has run, by path
        self.as_defined: dict[str, dict[str, Any]] = {}  # the names, as each function saw them
        ours: dict[str, Any] = {"np": np}
        for source in job["replace"].values():
            exec(source, ours)
        self.replacements = {name: ours[name] for name in job["replace"]}
        # Takes over a notebook's test cells, in their place among the others.
        self.run_test: Callable[[str, list[Statement], dict[str, Any]], None] | None = None

    def open(self) -> None:
        """Lays the files out, and runs none of them."""
        for index, source in enumerate(self.sources):  # for inspect.getsource
            name = f"<{'student' if source.is_own else 'course'} {index}>"
            linecache.cache[name] = len(source.text), None, source.text.splitlines(True), name
        if len(self.paths) > 1 or self.job["cases"]:
            for path in self.paths:
                text = "\n".join(source.text for source in self.sources if source.path == path)
                with contextlib.suppress(OSError):
                    save(path, text.encode())
            open_project(self.home, self.paths, self.job["main"], self._imported)
        if self.job["cases"]:
            forgive_paths(self.home)
        ban = Ban(self.job["forbidden"], self._is_own_line)
        Imports(self.journal, ban, self.home, self.paths).install()

    def module_at(self, path: str) -> ModuleType:
        file = os.path.normpath(os.path.join(self.home, path))
        if path not in self.modules and path.endswith(".py") and os.path.exists(file):
            name = module_name(path, self.paths)[1]
            with contextlib.suppress(ImportError, ValueError, AttributeError):
                spec = find_spec(name) if name != "__main__" else None
                if spec and spec.origin == file:
                    real_import_module(name)
        if path not in self.modules:  # it has no name that Python could import it by
            module = ModuleType("__main__" if path.endswith(".ipynb") else "homework")
            module.__file__ = file
            if f"{module.__name__}.py" not in self.paths or len(self.paths) == 1:
                sys.modules[module.__name__] = module
            self._run(module, path)
        return self.modules[path]

    def home_of(self, function: str) -> str:
        return str(self.job["homes"].get(function, self.job["main"]))

    def function(self, name: str) -> Callable[..., object] | Fault:
        path = self.home_of(name)
        namespace = vars(self.module_at(path))
        if callable(found := namespace.get(name)) and not isinstance(found, Unwritten):
            return found  # type: ignore[no-any-return]
        return self.lost.get(name) or self._missing(name, path)

    def _missing(self, name: str, path: str) -> Fault:
        asked = {*self.job["functions"], *self.job["exercises"]}
        others = {k: value for k, value in vars(self.modules[path]).items() if k not in asked}
        label = next((s.label for s in self.sources if s.path == path), path)
        return missing_fault(name, others, re.sub(r"^cell \d+ of ", "", label))

    def explain(self, error: BaseException) -> Fault:
        self.journal.leave_if_exhausted(error)
        return fault_of(error, self.labels, self.lost)

    def note_lack(self, error: BaseException) -> None:
        if what := lack(error):
            self.journal.write("lacked", what)

    def _is_own_line(self, frame: FrameType) -> bool:
        file = frame.f_code.co_filename
        return file.startswith("<student ") and not self._was_given(file, frame.f_lineno)

    def _was_given(self, file: str, line: int) -> bool:
        return linecache.getline(file, line).strip() in self.job["given_lines"]

    def _imported(self, module: ModuleType, path: str) -> bool:
        if path in self.paths:
            self._run(module, path)
        return path in self.paths

    def _split(self, index: int) -> Iterable[Statement]:
        source = self.sources[index]
        return split(index, source.text, "student" if source.is_own else "course")

    def _wanted(self, path: str, statements: list[Statement]) -> tuple[set[str], bool]:
        """The names in this file that something will ask for, and whether any might be."""
        names = {name for name in self.job["functions"] if self.home_of(name) == path}
        names.update(*(s.uses for s in statements if self._test_of(s)))
        stem = os.path.basename(path.removesuffix("/__init__.py")).removesuffix(".py")
        texts = [source.text for source in self.sources if source.path != path]
        others = [text for text in texts if re.search(rf"\b{re.escape(stem)}\b", text)]
        is_shared = bool(others or not names)
        if is_shared:
            used = " ".join(" ".join(pair) for t in others for pair in USED_FROM_OUTSIDE.findall(t))
            names |= {s.name for s in statements if s.name} | set(re.findall(r"\w+", used))
        return names, is_shared

    def _test_of(self, statement: Statement) -> str:
        test = self.sources[statement.source].test
        return test if test in self.job["calls"] else ""

    def _run(self, module: ModuleType, path: str) -> None:
        self.modules.setdefault(path, module)
        outer, namespace = self.journal.doing, vars(module)
        namespace.update(self.replacements)
        cells = {i: list(self._split(i)) for i, s in enumerate(self.sources) if s.path == path}
        cells = without_starters(cells, self.job["exercises"], self.job["given_lines"])
        statements = self.statements[path] = [s for cell in cells.values() for s in cell]
        waiting = self.waiting[path] = [s for s in statements if s.is_definition]
        spare: set[Statement] = set()
        idle: set[Statement] = set()
        if any(self.sources[index].is_own for index in cells):
            wanted, is_shared = self._wanted(path, statements)
            spare = {s for s in demonstrations(statements, wanted) if not self._test_of(s)}
            idle = set() if is_shared else {s for s in statements if is_idle(s, statements, spare)}
        for index, cell in cells.items():
            if self.run_test and (test := self.sources[index].test) in self.job["calls"]:
                self.run_test(test, cell, namespace)
                continue
            for statement in cell:
                if statement.is_definition:
                    if statement not in waiting:  # a cell above has needed it
                        continue
                    waiting.remove(statement)
                self._step(statement, namespace, statement in spare, statement in idle)
        for name in self.job["swaps"].get(path, {}).keys() - namespace.keys():
            self._swap(name, path, namespace)
        for name in self.job["promised"].get(path, ()):
            if name not in namespace:
                self.lost.setdefault(name, self._missing(name, path))
                namespace[name] = Unwritten(name)
        if spare:  # how far a demonstration got must not change the functions' luck
            reseed()
        self.journal.at(*outer)

    def _is_from_elsewhere(self, statement: Statement) -> bool:
        """Whether it imports from a library or from the course, and not from the student."""
        own = (source.path.removesuffix(".py") for source in self.sources if source.is_own)
        library = statement.library
        return bool(library) and not any(library in path.split("/") for path in own)

    def run_in_order(self, statement: Statement, namespace: dict[str, Any]) -> None:
        """A notebook's cells are run in any order, so a definition may lie below its first use."""
        assert statement.code
        path = self.sources[statement.source].path
        try:
            exec(statement.code, namespace)
            return
        except NameError as error:
            below = [s for s in self.waiting[path] if error.name in s.binds]
            if not (below and path.endswith(".ipynb")):
                raise
        doing = self.journal.doing
        self.waiting[path].remove(below[0])
        self._step(below[0], namespace, is_spare=False, is_unused=False)
        self.journal.at(*doing)
        self.run_in_order(statement, namespace)

    def _step(
        self, statement: Statement, namespace: dict[str, Any], is_spare: bool, is_unused: bool
    ) -> None:
        library, path = statement.library, self.sources[statement.source].path
        # pandas or sklearn takes as long to load as many students to grade, often for nothing.
        if is_unused and library in SLOW_LIBRARIES and library not in sys.modules:
            fault = Fault("error", f"{library} was not loaded, as no function names it.")
            self.lost |= dict.fromkeys(statement.binds, fault)
            return
        graded = [name for name in self.job["functions"] if self.home_of(name) == path]
        with self._keeping_work(statement, namespace, graded):
            error = self._execute(statement, namespace, matters=not is_spare)
        if error and not (is_spare or is_unused):
            self.note_lack(error)
        namespace |= self.replacements
        for name in statement.binds & self.job["swaps"].get(path, {}).keys():
            self._swap(name, path, namespace)
        if statement.name in graded and statement.code:
            self.as_defined[statement.name] = dict(namespace)

    @contextlib.contextmanager
    def _keeping_work(
        self, statement: Statement, namespace: dict[str, Any], graded: list[str]
    ) -> Iterator[None]:
        """Puts back what the statement takes away by accident."""
        written = self.written.setdefault(self.sources[statement.source].path, set())
        functions = {name: namespace[name] for name in graded if callable(namespace.get(name))}
        before_import = dict(namespace) if statement.library else {}
        yield
        if self._is_from_elsewhere(statement):  # as when they compare with torch's own class
            namespace |= {name: before_import[name] for name in written & before_import.keys()}
        # An import from a file that was left as in the starter takes nothing away.
        namespace |= {n: v for n, v in before_import.items() if type(namespace.get(n)) is Unwritten}
        # Nor does `train, test = split(data)` further down.
        namespace |= {f: old for f, old in functions.items() if not callable(namespace.get(f))}
        is_exercise = statement.name in graded or statement.name in self.job["exercises"]
        if is_exercise and has_work(statement, self.job["given_lines"]):
            written.add(statement.name)

    def _swap(self, name: str, path: str, namespace: dict[str, Any]) -> None:
        """Puts another version of an exercise in its place, with whatever else that lacks."""
        present = set(namespace).union(*(s.binds for s in self.statements[path]))
        theirs = namespace.get(name)
        for statement in split(0, self.job["swaps"][path][name], "swapped"):
            if statement.code and (name in statement.binds or not statement.binds & present):
                with contextlib.suppress(Exception):
                    exec(statement.code, namespace)
        # The student's other classes may call a method that they added to this one.
        if isinstance(theirs, type) and isinstance(ours := namespace.get(name), type):
            for attribute in (one for one in vars(theirs) if not hasattr(ours, one)):
                setattr(ours, attribute, vars(theirs)[attribute])

    def _execute(
        self, statement: Statement, namespace: dict[str, Any], matters: bool
    ) -> BaseException | None:
        """Gives what the statement raised, if it ran and failed."""
        source, place = self.sources[statement.source], (statement.source, statement.line)
        if statement.is_starter and source.is_own:
            where = f"on line {statement.line} of {source.label}"
            fault = Fault("starter", f"Your {statement.name} {where} is still as in the starter.")
            self.lost.setdefault(statement.name, fault)
            namespace.setdefault(statement.name, Unwritten(statement.name))
        elif statement.error:
            fault = syntax_fault(statement.error, statement.line, source.label)
            self._lose(statement, fault, namespace)
            if statement.name:
                namespace.setdefault(statement.name, Unwritten(statement.name))
        elif place in self.job["stopped"]:
            self._lose(statement, Fault(*self.job["stopped"][place]), namespace)
            self.hurried |= not matters
        elif matters or not self.hurried:  # after one endless demonstration, more tend to follow
            self.journal.at("needed" if matters else "spare", place)
            try:
                self.run_in_order(statement, namespace)
            except BaseException as error:
                if isinstance(error, NameError) and error.name in self.lost:  # told already
                    self.lost |= dict.fromkeys(statement.binds, self.lost[error.name])
                else:
                    self._lose(statement, self.explain(error), namespace)
                return error
        return None

    def _lose(self, statement: Statement, fault: Fault, namespace: dict[str, Any]) -> None:
        self.lost |= dict.fromkeys(["*"] if statement.imports_all else statement.binds, fault)
        is_own = self.sources[statement.source].is_own
        earlier = namespace.get(statement.name, Unwritten(""))
        if statement.name in self.job["functions"]:
            if not isinstance(earlier, Unwritten) and statement.name not in self.replacements:
                note = f"{fault.message} Your earlier {statement.name} was graded."
                self.journal.write("note", note)
        elif statement.error or (
            is_own and not self._was_given(f"<student {statement.source}>", statement.line)
        ):
            self.journal.write("note", f"{fault.message} Grading went on without that statement.")
