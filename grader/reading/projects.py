"""Puts a student's files into the course's project, in place of those that have gaps."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from perceptutor.grader.python.paths import COPY
from perceptutor.grader.python.statements import Source
from perceptutor.grader.reading.code_files import (
    Code,
    Exercise,
    choose,
    data_beside,
    folder_of,
    laid_out,
    moved_from,
    notes_on,
    read_code,
    root_of,
    unreadable_code,
)
from perceptutor.grader.reading.work import Work, lines_in
from perceptutor.problems.lab import Cell, LabFile, Project
from perceptutor.words import some

Readable = Mapping[str, list[Source]]


def find_project(
    files: Mapping[str, bytes], functions: Sequence[str], project: Project
) -> Code | None:
    """`functions` are the built-in ones, if the sheet has those too."""
    labs = list(project.files.values())
    readable, unreadable = read_code(files, [*functions, *(n for f in labs for n in f.gapped)])
    if not readable:
        return unreadable_code(unreadable)
    work = Work(readable, project)
    stands = {file: name for file in labs if (name := work.standing_for(file))}
    found = {
        (file.path, exercise): work.holding(file, exercise) or stands.get(file, "")
        for file in labs
        for exercise in file.gapped
    }
    built_in, rivals = choose(readable, functions) if functions else ("", [])
    chosen = list(filter(None, dict.fromkeys([built_in, *stands.values(), *found.values()])))
    chosen = chosen or list(readable)[:1]
    rivals += [name for file in stands for name in work.versions(file)]
    rivals = [name for name in dict.fromkeys(rivals) if name not in chosen]

    layout = Layout(project, readable, stands, chosen)
    data = data_beside(files, readable, layout.moves)
    as_named = {name for file, name in stands.items() if name.endswith(file.name)}
    is_as_handed_out = layout.replaced and {*chosen} == as_named
    notes = [] if is_as_handed_out and not rivals else notes_on(chosen, rivals, len(readable) == 1)
    absent = tuple(file.path for file in labs if file.handed_out and file not in stands)
    given_names = {PurePosixPath(name).name for name in [*project.given, *project.handed_in]}
    copies = [name for name in files if PurePosixPath(name).name in given_names]
    homes = layout.homes(found)
    edited = {
        path: readable[name][0].text
        for path, name in layout.others().items()
        if path in project.modules and work.lines[name] != lines_in(project.modules[path])
    }
    return Code(
        chosen[0],
        (
            *notes,
            *_on_absent(project, absent, files),
            *_on_edits(project, edited, data),
            *unreadable.values(),
        ),
        layout.sources(),
        {path: content for path, content in data.items() if path not in layout.reserved},
        read=(*(name for name in readable if name not in rivals), *copies),
        homes=homes,
        worked_on=frozenset(work.exercises(stands)),
        rivals={one: other for one, name in found.items() if (other := work.rival(one, name))},
        strays={one: name for one, name in found.items() if name and work.is_stray(one, name)},
        absent=absent,
        edited=edited,
        given_lines=given_lines(project),
        swaps=_swaps(project, homes),
    )


class Layout:
    """Where each of the student's files lies when it is run."""

    def __init__(
        self,
        project: Project,
        readable: Readable,
        stands: Mapping[LabFile, str],
        chosen: Sequence[str],
    ) -> None:
        self.project, self.readable, self.stands, self.chosen = project, readable, stands, chosen
        self.replaced = {file.path: name for file, name in stands.items() if file.handed_out}
        self.reserved = {*project.given, *(f.path for f in project.files.values() if f.handed_out)}
        # What lies beside a file goes where that file goes.
        self.beside = [(folder_of(name), folder_of(path)) for path, name in self.replaced.items()]
        roots = [old.removesuffix(new) for old, new in self.beside if f"/{old}".endswith(f"/{new}")]
        self.root = roots[0] if roots else root_of(chosen[0], readable)
        self.moves = [*self.beside, (folder_of(chosen[0]), ""), (self.root, "")]

    def path_of(self, name: str) -> str:
        """For a file that is graded."""
        for path, theirs in self.replaced.items():
            if theirs == name:
                return path
        path = name.removeprefix(self.root)
        # Work may lie in a file that has the name of one of the course's.
        return f"yours-{path}" if path in self.reserved else path

    def homes(self, found: Mapping[Exercise, str]) -> dict[Exercise, str]:
        homes = {}
        for file in self.project.files.values():
            stand = self.stands.get(file)
            usual = file.path if file.handed_out else self.path_of(stand or self.chosen[0])
            homes[file.path, ""] = usual
            for exercise in file.gapped:
                name = found[file.path, exercise]
                homes[file.path, exercise] = usual if name in ("", stand) else self.path_of(name)
        return homes

    def others(self) -> dict[str, str]:
        """Each file's name, by any path at which it could lie."""
        beside = {
            new + name.removeprefix(old): name
            for old, new in self.beside
            for name in self.readable
            if name.startswith(old)
        }
        return beside | moved_from(self.root, self.readable)

    def sources(self) -> tuple[Source, ...]:
        graded = {self.path_of(name): name for name in self.chosen} | self.replaced
        taken = {*self.reserved, *graded}
        places = graded | {path: name for path, name in self.others().items() if path not in taken}
        lacking = [f for f in self.project.files.values() if f.handed_out and f not in self.stands]
        return (
            *(self._from_the_root(one, places) for one in laid_out(places, self.readable, graded)),
            *(source for file in lacking for source in sources_of(file.path, file.starter)),
            *course_sources(self.project),
        )

    def _from_the_root(self, source: Source, places: Collection[str]) -> Source:
        """An editor may write `from hw2.layers import`, after the folder round the project."""
        if not self.root:
            return source
        known = {*places, *self.reserved}
        outer = "|".join(re.escape(folder) for folder in PurePosixPath(self.root).parts)

        def shortened(found: re.Match[str]) -> str:
            whole, inner = (module.replace(".", "/") + ".py" for module in found.groups())
            return f"from {found[2]}" if inner in known and whole not in known else found[0]

        text = re.sub(rf"\bfrom +((?:(?:{outer})\.)+([\w.]+))", shortened, source.text)
        return source._replace(text=text)


def _swaps(project: Project, homes: Mapping[Exercise, str]) -> dict[str, dict[str, str]]:
    """An exercise that was written elsewhere is imported into its file, for those that use that."""
    swaps: dict[str, dict[str, str]] = {}
    for (path, exercise), home in homes.items():
        if project.files[path].handed_out and home != path:
            module = home.removesuffix(".py").replace("/", ".")
            swaps.setdefault(path, {})[exercise] = f"from {module} import {exercise}"
    return swaps


def _on_absent(project: Project, absent: Sequence[str], files: Collection[str]) -> Iterator[str]:
    names = {COPY.sub("", PurePosixPath(name).name.lower()) for name in files}
    if made := [one for one in project.handed_in if PurePosixPath(one).name.lower() not in names]:
        yield f"We did not find {some(made)} among your files."
    if due := [path for path in absent if project.files[path].is_in_use]:
        yield f"We did not find {some(due)} among your files, so the starter stood in."


def _on_edits(
    project: Project, modules: Collection[str], data: Mapping[str, bytes]
) -> Iterator[str]:
    edited = list(modules)
    for path in (path for path in data if path in project.data):
        ours = project.data[path]
        is_same = ours.is_file() and ours.read_bytes().split() == data[path].split()
        if not is_same:
            edited.append(path)
    yield from (f"The course's own {path} was used, and not yours." for path in edited[:5])


def sources_of(path: str, cells: Iterable[Cell], is_own: bool = True) -> list[Source]:
    return [Source(path, cell.label, cell.text, is_own, cell.name) for cell in cells]


def course_sources(project: Project) -> list[Source]:
    return [Source(path, path, text, is_own=False) for path, text in project.modules.items()]


@lru_cache(maxsize=1)
def given_lines(project: Project) -> frozenset[str]:
    cells = (cell for file in project.files.values() if file.handed_out for cell in file.starter)
    return frozenset(line.strip() for cell in cells for line in cell.text.splitlines())
