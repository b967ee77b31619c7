"""Reads a lab from its solution and its cases. Nothing is run until a result is needed."""

import ast
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from perceptutor.course.own_kinds import run_file
from perceptutor.errors import BadInput
from perceptutor.files.tables import users_text
from perceptutor.problems.engine import posing
from perceptutor.problems.engine.posing import BadSetting
from perceptutor.problems.function import Group
from perceptutor.problems.kind import Kind, Mistake
from perceptutor.problems.lab import OPTIONS, Definition, Lab, solution_of, starter_of
from perceptutor.words import suggest


def lab_kind(folder: Path, table: Mapping[str, Any]) -> tuple[Kind, list[Path]]:
    """The kind, and every file of the instructor's that it needs."""
    listed = ("solution", "cases", "data", "held_back")
    chosen = posing.options({k: table[k] for k in ("function", *listed) if k in table}, OPTIONS)
    paths = {key: _files(folder, key, chosen[key]) for key in listed}
    if secret := {*paths["data"], *paths["cases"]} & {*paths["solution"], *paths["held_back"]}:
        raise BadSetting(
            "data", f"students would get {secret.pop().name}. Keep it in its own file."
        )
    (solution_path,), (cases_path,), name = paths["solution"], paths["cases"], chosen["function"]
    (solution, defined), (cases, in_cases) = _parsed(solution_path), _parsed(cases_path)
    if name not in defined:
        remedy = suggest(name, defined)
        raise BadSetting("function", f"{solution_path.name} does not define {name!r}. {remedy}")
    _refuse_import(cases, solution_path)
    own = [
        case
        for case in in_cases.values()
        if isinstance(case, ast.FunctionDef) and [a.arg for a in case.args.args[:1]] == [name]
        if not case.name.startswith("_")
    ]
    if not own:
        raise BadSetting(
            "cases", f"there is no case for {name}. Add one, as def small({name}, rng)."
        )
    prefix = f"{name}_mistake_"
    mistakes = [
        Mistake(wrong.removeprefix(prefix).replace("_", "-"), _said(node), "", {"use": wrong})
        for wrong, node in defined.items()
        if wrong.startswith(prefix)
    ]
    source = solution_of(solution, defined[name])
    lab = Lab(
        name,
        (ast.get_docstring(defined[name]) and _said(defined[name])) or f"Write {name}.",
        source=lambda book: source,
        solve=lambda book: None,
        groups=[Group(_said(case).rstrip("."), lambda book, rng: None) for case in own],
        mistakes=mistakes,
        folder=folder.resolve(),
        cases=cases,
        names=tuple(case.name for case in own),
        blank=starter_of(solution, defined[name]),
        load=partial(_load, solution_path.resolve()),
    )
    kind = Kind(
        "code",
        f"Write {name}",
        lab.summary,
        options=OPTIONS,
        draw=lambda problem, rng: {"graded": rng.getrandbits(30), "public": rng.getrandbits(30)},
        mistakes=mistakes,
        function=lab,
    )
    return kind, [path for found in paths.values() for path in found]


def _load(path: Path) -> Mapping[str, Any]:
    return vars(run_file(path))


def _files(folder: Path, key: str, names: str | list[str]) -> list[Path]:
    paths = [folder / name for name in ([names] if isinstance(names, str) else names)]
    for path in paths:
        if (
            not path.is_file()
            or ".." in path.parts[len(folder.parts) :]
            or not path.is_relative_to(folder)
        ):
            raise BadSetting(key, f"{key} must name a file in {folder}, and {path} is not one.")
    return paths


def _parsed(path: Path) -> tuple[str, dict[str, Definition]]:
    source = "\n".join(users_text(path, path.read_bytes()).splitlines())
    try:
        statements = ast.parse(source).body
    except SyntaxError as error:
        raise BadInput(f"{path}, line {error.lineno}: {error.msg}. Correct it.") from None
    return source, {node.name: node for node in statements if isinstance(node, Definition)}


def _refuse_import(cases: str, solution: Path) -> None:
    for node in ast.walk(ast.parse(cases)):
        modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if solution.stem in ([node.module] if isinstance(node, ast.ImportFrom) else modules):
            raise BadSetting(
                "cases",
                f"the cases import {solution.name}, but they run beside the student's code. "
                "Copy what they need into their own file.",
            )


def _said(definition: Definition) -> str:
    """Its docstring's first paragraph, or else its name."""
    docstring = ast.get_docstring(definition) or definition.name.replace("_", " ")
    return " ".join(docstring.split("\n\n")[0].split())
