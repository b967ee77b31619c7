"""Finds the kinds. A module offers one as KIND, or several as KINDS."""

import pkgutil
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from types import ModuleType

from perceptutor import problems
from perceptutor.errors import BadInput
from perceptutor.problems.kind import Kind
from perceptutor.words import suggest


def offered(module: ModuleType) -> list[Kind]:
    kinds = [module.KIND] if hasattr(module, "KIND") else list(getattr(module, "KINDS", ()))
    return [kind for kind in kinds if isinstance(kind, Kind)]


@cache
def built_in() -> tuple[Kind, ...]:
    modules = pkgutil.walk_packages(problems.__path__, f"{problems.__name__}.")
    kinds = [kind for module in modules for kind in offered(import_module(module.name))]
    return tuple(sorted(kinds, key=lambda kind: (kind.function is not None, kind.name)))


def find(name: str, function: object = None, kinds: Iterable[Kind] = ()) -> Kind:
    """The kind called `name`; for code, the one that asks for `function`."""
    kinds = list(kinds or built_in())
    named = [kind for kind in kinds if kind.name == name]
    if not named:
        raise BadInput(
            f"there is no kind {name!r}. {suggest(name, ['question', *(k.name for k in kinds)])}"
        )
    functions = {kind.function.name: kind for kind in named if kind.function}
    if not functions:
        return named[0]
    if function is None:
        raise BadInput(f'say which function, as in function = "sim". {suggest("", functions)}')
    if str(function) not in functions:
        raise BadInput(f"there is no function {function!r}. {suggest(str(function), functions)}")
    return functions[str(function)]
