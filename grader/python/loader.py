"""Runs a student's files one top-level statement at a time."""

import builtins
import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np

from .explain import Fault, fault_of, lack, missing_fault, syntax_fault
from .journal import Journal
from .stand_ins import reseed
from .statements import Statement, demonstrations, is_idle, needs, split

SLOW_LIBRARIES = ("jax", "keras", "pandas", "scipy", "sklearn", "sympy", "tensorflow", "torch")
real_import = builtins.__import__


class Loader:
    """Loads the graded file, and is the import hook for its neighbours."""

    def __init__(self, job: dict[str, Any], journal: Journal) -> None:
        self.job, self.journal = job, journal
        self.labels = [label for _, label, _ in job["sources"]]
        self.neighbours = {module for module, _, _ in job["sources"] if module}
        self.lost: dict[str, Fault] = {}  # names that were not defined, and why
        self.hurried = False
        ours: dict[str, Any] = {"np": np}
        for source in job["replace"].values():
            exec(source, ours)
        self.replacements = {name: ours[name] for name in job["replace"]}
        self.main = ModuleType("__main__" if job["is_notebook"] else "homework")
        self.statements: list[Statement] = []  # of the graded file
        self.as_defined: dict[
            str, dict[str, Any]
        ] = {}  # the names, as each function first saw them

    def load(self) -> None:
        if self.main.__name__ not in self.neighbours:
            sys.modules[self.main.__name__] = self.main
        vars(sys)["modules"].update(dict.fromkeys(self.job["forbidden"]))  # None bars an import
        vars(builtins)["__import__"] = self._import
        sys.meta_path.insert(0, self)
        self._run(self.main, "")

    def function(self, name: str) -> Callable[..., object] | Fault:
        namespace = vars(self.main)
        if callable(found := namespace.get(name)):
            self._look_for_causes(name)
            return found  # type: ignore[no-any-return]
        others = {
            key: value for key, value in namespace.items() if key not in self.job["functions"]
        }
        return self.lost.get(name) or missing_fault(name, others, self.job["filename"])

    def _look_for_causes(self, function: str) -> None:
        """Reports code outside a function that may be why it fails. Undoes it if asked to."""
        namespace, earlier = vars(self.main), self.as_defined.get(function)
        if earlier is None:
            return
        definition = next(s for s in reversed(self.statements) if s.name == function and s.code)
        later = self.statements[self.statements.index(definition) + 1 :]
        if later and later[0].error and later[0].is_stray and later[0].source == definition.source:
            fault = syntax_fault(later[0].error, later[0].line, self.labels[later[0].source])
            stray = f"Line {later[0].line} is not indented, so your {function} ends there."
            self.journal.write("broken", f"{stray} {fault.message}")
        culprits = {name: statement for statement in later for name in statement.binds}
        culprits = {n: s for n, s in culprits.items() if n not in self.job["functions"]}
        for name in sorted(culprits and needs(definition, self.statements) & culprits.keys()):
            was = earlier.get(name, vars(builtins).get(name, namespace.get(name)))
            if namespace.get(name) is not was:
                place = f"Line {culprits[name].line} of {self.labels[culprits[name].source]}"
                self.journal.write(
                    "rebound", f"{place} changes {name}, which your {function} uses."
                )
                if self.job["rewind"]:
                    namespace[name] = was

    def explain(self, error: BaseException) -> Fault:
        self.journal.leave_if_exhausted(error)
        return fault_of(error, self.labels, self.lost, self.job["forbidden"])

    def note_lack(self, error: BaseException) -> None:
        if (what := lack(error)) and what not in self.job["forbidden"]:
            self.journal.write("lacked", what)

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        is_folder = any(module.startswith(f"{name}.") for module in self.neighbours)
        if (is_folder or name in self.neighbours) and name not in sys.stdlib_module_names:
            return ModuleSpec(name, self, is_package=is_folder)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        outer = self.journal.doing
        self._run(module, module.__name__)
        self.journal.at(*outer)

    def _import(self, name: str, *arguments: Any, **options: Any) -> ModuleType:
        """The time that a library takes to load is not the student's."""
        account, place = self.journal.doing
        if account == "import" or name in sys.modules:
            return real_import(name, *arguments, **options)
        self.journal.at("import", place)
        try:
            return real_import(name, *arguments, **options)
        finally:
            self.journal.at(account, place)

    def _run(self, module: ModuleType, name: str) -> None:
        namespace = vars(module)
        namespace.update(self.replacements)
        namespace["__file__"] = os.path.basename(self.job["filename"])
        statements = [
            statement
            for index, (owner, _, text) in enumerate(self.job["sources"])
            if owner == name
            for statement in split(index, text)
        ]
        graded = self.job["functions"]
        if not name:
            self.statements = statements
        # The graded file may use any of a neighbour's functions.
        wanted = [statement.name for statement in statements if statement.name] if name else graded
        spare = demonstrations(statements, wanted)
        for statement in statements:
            library = statement.library
            # pandas or sklearn takes as long to load as many students to grade, often for nothing.
            if not name and library in SLOW_LIBRARIES and is_idle(statement, statements, spare):
                fault = Fault("error", f"{library} was not loaded, as no function names it.")
                self.lost |= dict.fromkeys(statement.binds, fault)
                continue
            before = {f: namespace[f] for f in graded if callable(namespace.get(f))}
            error = self._execute(statement, namespace, matters=statement not in spare)
            if (
                error
                and statement not in spare
                and (name or not is_idle(statement, statements, spare))
            ):
                self.note_lack(error)
            # `train, test = split(data)` further down does not take the function away.
            namespace |= {f: old for f, old in before.items() if not callable(namespace.get(f))}
            namespace |= self.replacements
            if not name and statement.name in graded and statement.code:
                self.as_defined[statement.name] = dict(namespace)
        if spare:  # how far a demonstration got must not change the functions' luck
            reseed()

    def _execute(
        self, statement: Statement, namespace: dict[str, Any], matters: bool
    ) -> BaseException | None:
        """Gives what the statement raised, if it ran and failed."""
        place, label = (statement.source, statement.line), self.labels[statement.source]
        if statement.is_starter:
            where = f"on line {statement.line} of {label}"
            fault = Fault("starter", f"Your {statement.name} {where} is still as in the starter.")
            self.lost.setdefault(statement.name, fault)
        elif statement.error:
            self._lose(statement, syntax_fault(statement.error, statement.line, label), namespace)
        elif place in self.job["stopped"]:
            self._lose(statement, Fault("error", self.job["stopped"][place]), namespace)
            self.hurried |= not matters
        elif matters or not self.hurried:  # after one endless demonstration, more tend to follow
            assert statement.code
            self.journal.at("needed" if matters else "spare", place)
            try:
                exec(statement.code, namespace)
            except BaseException as error:
                if isinstance(error, NameError) and error.name in self.lost:  # told already
                    self.lost |= dict.fromkeys(statement.binds, self.lost[error.name])
                else:
                    self._lose(statement, self.explain(error), namespace)
                return error
        return None

    def _lose(self, statement: Statement, fault: Fault, namespace: dict[str, Any]) -> None:
        self.lost |= dict.fromkeys(statement.binds, fault)
        if statement.name not in self.job["functions"]:
            self.journal.write("note", f"{fault.message} Grading went on without that statement.")
        elif statement.name in namespace and statement.name not in self.replacements:
            self.journal.write("note", f"{fault.message} Your earlier {statement.name} was graded.")
