"""Puts the instructor's test cells into a student's notebook."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from perceptutor.grader.python.statements import Source
from perceptutor.grader.reading.projects import sources_of
from perceptutor.grader.reading.work import defined_in
from perceptutor.problems.lab import Cell, LabFile

IMPORT = re.compile(r"^(?:import|from) [^(\\\n]*$", re.M)


def cells_that_test(cells: Iterable[Cell]) -> dict[str, Cell]:
    return {cell.name: cell for cell in cells if cell.points is not None}


def with_test_cells(
    sources: Sequence[Source], notebook: LabFile, is_whole: bool
) -> tuple[Source, ...]:
    """The instructor's test cells, each in the place of the student's copy of it."""
    ours = notebook.whole if is_whole else notebook.filled
    others = [source for source in sources if source.path != notebook.path]
    if not notebook.has_gaps:  # it only tests other files
        return (*others, *sources_of(notebook.path, ours, is_own=False))
    theirs = [source for source in sources if source.path == notebook.path]
    tests = cells_that_test(ours)
    places = _places(theirs, notebook.starter)
    # The tests may rely on an import that the student has deleted.
    kept = {line for source in theirs for line in IMPORT.findall(source.text)}
    given = (line for cell in notebook.starter for line in IMPORT.findall(cell.text))
    imports = "\n".join(line for line in given if line not in kept)
    merged = [Source(notebook.path, "the course's imports", imports, is_own=False)]
    waiting: list[Cell] = []  # one that was deleted or moved up goes before the next in its place
    before: dict[int, list[Cell]] = {}
    reached = -1
    for cell in notebook.starter:
        waiting += [tests[cell.name]] if cell.name in tests else []
        if places.get(cell, -1) > reached:
            reached = places[cell]
            before[reached], waiting = waiting, []
    copies = {places[cell] for cell in places if cell.name in tests}
    replaced = list(_replaced_helpers(notebook, theirs, others))

    def as_sources(cells: Iterable[Cell]) -> Iterator[Source]:
        for source in sources_of(notebook.path, cells, is_own=False):
            for name, line in replaced:
                if re.search(rf"\b{name}\b", source.text):
                    yield Source(notebook.path, "the course's imports", line, is_own=False)
            yield source

    for index, source in enumerate(theirs):
        is_a_test = index in copies or source.test in tests
        if is_a_test and _defined([source]) & {*notebook.gapped}:  # they answered in its cell
            merged.append(source._replace(test=""))
        merged += as_sources(before.get(index, ()))
        merged += [] if is_a_test else [source]
    return (*merged, *as_sources(waiting), *others)


def _defined(cells: Iterable[Source | Cell]) -> set[str]:
    return {name for cell in cells for name in defined_in(cell.text)}


def _replaced_helpers(
    notebook: LabFile, theirs: Sequence[Source], others: Sequence[Source]
) -> Iterator[tuple[str, str]]:
    """Each of the course's functions that the student defined anew, and the import to undo that.

    A test cell may be just a call of one.
    """
    new = _defined(theirs) - _defined(notebook.filled)
    starter = "\n".join(cell.text for cell in notebook.starter)
    for source in (source for source in others if not source.is_own):
        module = source.path.removesuffix(".py").replace("/", ".")
        if f"from {module} import" in starter:
            for name in sorted(new & _defined([source])):
                yield name, f"from {module} import {name}"


def _places(theirs: Sequence[Source], starter: Sequence[Cell]) -> Mapping[Cell, int]:
    """Where the student has each cell of the starter, by its name or else by its text.

    A copy of a cell has its name too. The last is safest, since a test may follow it.
    """
    places: dict[Cell, int] = {}
    for cell in starter:
        free = [index for index in range(len(theirs)) if index not in places.values()]
        named = (i for i in reversed(free) if cell.name and theirs[i].test == cell.name)
        alike = (i for i in free if cell.text and theirs[i].text.strip() == cell.text.strip())
        if (place := next(named, next(alike, None))) is not None:
            places[cell] = place
    return places
