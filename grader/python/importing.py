"""How imports work beside a student's code: as in Python, but for what this file changes."""

import builtins
import importlib
import os
import sys
from collections.abc import Callable, Collection, Sequence
from importlib.machinery import FileFinder, ModuleSpec, PathFinder, SourceFileLoader
from pathlib import PurePosixPath
from types import FrameType, ModuleType, SimpleNamespace
from typing import Any

from . import stand_ins
from .forbidding import Ban
from .journal import Journal

real_import, real_import_module = builtins.__import__, importlib.import_module


def module_name(path: str, paths: Collection[str]) -> tuple[str, str]:
    """The folder from which a file is imported, and its name from there."""
    file = PurePosixPath(path)
    packages = [folder for folder in file.parents[:-1] if f"{folder}/__init__.py" in paths]
    root = packages[-1].parent if packages else PurePosixPath()
    name = ".".join(file.relative_to(root).with_suffix("").parts)
    return str(root), name.removesuffix(".__init__")


def open_project(home: str, paths: Collection[str], first: str, run: Callable[..., bool]) -> None:
    """Lets Python find these files. `run(module, path)` says whether it took over the loading."""

    class Loader(SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            if not run(module, os.path.relpath(self.path, home).replace(os.sep, "/")):
                super().exec_module(module)

    def finder(folder: str) -> FileFinder:
        folder = os.path.abspath(folder)
        if not f"{folder}{os.sep}".startswith(home + os.sep):
            raise ImportError
        return FileFinder(folder, (Loader, [".py"]))

    def places(folders: Sequence[str]) -> list[str]:
        found = (os.path.normpath(os.path.join(home, folder)) for folder in folders)
        return [place for place in dict.fromkeys(found) if place not in sys.path]

    class LastResort:
        """Asked after Python's own ways, so that pandas.ipynb or tools/tools.py hides nothing."""

        @staticmethod
        def find_spec(name: str, package: object = None, *_: object) -> ModuleSpec | None:
            if f"{name}.ipynb" in paths:
                return ModuleSpec(name, Loader(name, os.path.join(home, f"{name}.ipynb")))
            if package:
                return None
            # Code that was moved from its folder may rely on a sys.path that we cannot know.
            folders = places(sorted({os.path.dirname(path) for path in paths}))
            return PathFinder.find_spec(name, folders)

    sys.meta_path.append(LastResort)
    root, beside = module_name(first, paths)[0], os.path.dirname(first)
    # A script's own folder comes before the libraries, and the standard library before that.
    libraries = (n for n, folder in enumerate(sys.path) if folder.endswith("-packages"))
    at = next(libraries, len(sys.path))
    is_script = f"{beside}/__init__.py" not in paths
    sys.path[at:at] = places([beside if is_script else root, root, "."])
    sys.path_hooks.insert(0, finder)
    sys.path_importer_cache.pop(home, None)  # Pyodide has looked there already


class Imports:
    """Takes the place of __import__."""

    def __init__(self, journal: Journal, ban: Ban, home: str, paths: Collection[str]) -> None:
        self.journal, self.ban = journal, ban
        self.not_libraries = ("<student ", "<course ", home)
        self.modules = {path.partition("/")[0].removesuffix(".py") for path in paths}

    def install(self) -> None:
        vars(builtins)["__import__"] = self._import
        vars(importlib)["import_module"] = self._import_module
        self.ban.watch_loaded()

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Any = (),
        level: int = 0,
    ) -> Any:
        caller = sys._getframe(1)
        # Compiled code passes a list, and has no frame of its own.
        if caller.f_code.co_filename.startswith(self.not_libraries) and type(fromlist) is not list:
            if level > _depth(caller):  # it was handed in without the package round it
                level = 0
                if not name:
                    return SimpleNamespace(**{one: real_import_module(one) for one in fromlist})
            if not level:
                self.ban.check_import(name, caller)
                if stand_ins.is_display(name) and name.partition(".")[0] not in self.modules:
                    return stand_ins.display(name if fromlist else name.partition(".")[0])
        # Libraries repeat their imports in every call, and each change of account is written down.
        loaded = getattr(sys.modules.get(name), "__dict__", {})
        if level or (loaded and all(one in loaded for one in fromlist or ())):
            return real_import(name, globals, locals, fromlist, level)
        return self._load(real_import, name, globals, locals, fromlist)

    def _import_module(self, name: str, package: str | None = None) -> Any:
        self.ban.check_import(name, sys._getframe(1))
        if name in sys.modules:
            return real_import_module(name, package)
        return self._load(real_import_module, name, package)

    def _load(self, load: Callable[..., ModuleType], *arguments: Any) -> ModuleType:
        """The time that a library takes to load is not the student's."""
        account, place = self.journal.doing
        if account == "import":
            return load(*arguments)
        had_torch, count = "torch" in sys.modules, len(sys.modules)
        self.journal.at("import", place)
        try:
            return load(*arguments)
        finally:
            if len(sys.modules) != count:
                self.ban.watch_loaded()
            if "torch" in sys.modules and not had_torch:
                stand_ins.seed_torch()
            self.journal.at(account, place)


def _depth(frame: FrameType) -> int:
    """How many packages the code lies in."""
    package = frame.f_globals.get("__package__")
    return package.count(".") + 1 if package else 0
