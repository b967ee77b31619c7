"""A lab: an exercise in an instructor's own project, whose key is their ordinary solution."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from perceptutor.problems.kind import Exercise, Mistake, Option, Problem
from perceptutor.solutions.exact import exact
from perceptutor.solutions.textbooks import Textbook

OPTIONS = {
    "function": Option("", "the function or class to write"),
    "forbid": Option([], 'modules that it may not use, such as ["sklearn"]'),
    "solution": Option("", "the script or notebook that holds your solution", wording=True),
    "cases": Option("", "the Python file that holds the cases", wording=True),
    "tests": Option([], "pytest files, or a notebook with test cells", wording=True),
    "select": Option("", "which of pytest's tests, as its -k would say", wording=True),
    "data": Option([], "files, modules and folders that are handed out", wording=True),
    "held_back": Option([], "files that only your judges or tests read", wording=True),
    "hand_in": Option([], "files that each student makes, such as a model", wording=True),
    "tolerance": Option(exact(1e-4), "as a share of a value's size", wording=True, within=(0, 1)),
    "time_limit": Option(exact(10), "CPU seconds for all its cases", wording=True, within=(0, 500)),
    "memory_limit": Option(
        0, "megabytes, if it needs more than the rest", range(65_537), wording=True
    ),
    "repeats": Option(3, "runs of each case that uses rng", range(1, 101), wording=True),
}
UNWRITTEN = "raise NotImplementedError  # replace this line"
HOMEWORK = "homework.py"  # holds the built-in functions, and the exercises of files with no markers
LARGEST_DATA = 1_000_000  # bytes; a larger file is not copied for every student
CROWD = 200  # files in a folder, past which it is a data set


class Cell(NamedTuple):
    """A script, or one cell of a notebook's code."""

    label: str  # ends the phrase "line 3 of ..."
    text: str
    name: str = ""  # nbgrader's
    points: float | None = None  # for a test cell


@dataclass(frozen=True, eq=False)
class LabFile:
    """A file of the instructor's, with something in it that students do not get."""

    path: str
    whole: Sequence[Cell]  # with its judges, mistakes and hidden tests
    filled: Sequence[Cell]  # the starter with its gaps filled; its lines keep their numbers
    starter: Sequence[Cell]
    handed_out: bytes = b""  # the starter as a file, unless its exercises go into HOMEWORK
    solved: bytes = b""  # the same, with the gaps filled that this assignment asks for
    gapped: Sequence[str] = ()  # the functions and classes that have a gap
    is_in_use: bool = True  # some of its gaps are for this assignment, and not for a later one
    by_hand: int = 0  # cells that nbgrader leaves to a person
    has_gaps: bool = True  # if not, it only hides some tests

    @property
    def name(self) -> str:
        """The file in which students work."""
        return self.path if self.handed_out else HOMEWORK

    @property
    def stem(self) -> str:
        return PurePosixPath(self.path).stem


@dataclass(frozen=True, eq=False)
class Project:
    """What all of an assignment's labs share."""

    folder: Path = Path()
    files: Mapping[str, LabFile] = field(default_factory=dict)  # those with gaps
    modules: Mapping[str, str] = field(default_factory=dict)  # the course's code, as it goes out
    data: Mapping[str, Path] = field(default_factory=dict)  # its other files
    given: Mapping[str, Path | bytes] = field(default_factory=dict)  # both, as they go out
    handed_in: Mapping[str, Path] = field(default_factory=dict)  # the instructor's, as a student's
    memory_mb: int = 1024
    notebooks: Mapping[str, str] = field(default_factory=dict)  # the code of those with no gaps
    # The solution of each definition that has a gap but is no problem, by its path and name.
    unscored: Mapping[tuple[str, str], str] = field(default_factory=dict)
    # grader/labs/ keeps its keys and proofs here, so that each is made once in a process.
    worked_out: dict[Any, Any] = field(default_factory=dict)

    @property
    def course_code(self) -> dict[str, str]:
        """Each file of code that students get whole."""
        return {**self.modules, **self.notebooks}


@dataclass(frozen=True)
class Suite:
    """Tests that the course already had."""

    files: Sequence[str]
    chosen: Sequence[str]  # as they were set, such as tests/test_net.py::test_relu
    select: str
    notebook: LabFile | None = None  # that holds them, if they are not pytest's
    hidden: Mapping[str, Path] = field(default_factory=dict)  # what only the whole suite may read


@dataclass(frozen=True, eq=False, kw_only=True)
class Lab(Exercise):
    project: Project
    file: LabFile
    exercise: str  # "" where the tests are for the whole file
    blank: str  # its signatures and docstrings, with nothing in their bodies
    imports: Sequence[str] = ()  # the statements that `blank` needs before it
    needs: frozenset[str] = frozenset()  # the names that its solution uses
    to_lend: str = ""  # its solution, without that of any other exercise
    cases_path: str = ""
    titles: Sequence[str] = ()  # of its cases
    # For each of those, the case's name and the other exercises that it takes.
    cases: Mapping[str, Mapping[str, LabFile]] = field(default_factory=dict)
    judged: frozenset[str] = frozenset()  # the cases that have a judge
    judges: Callable[[], AbstractContextManager[Mapping[str, Any]]] | None = None
    suite: Suite | None = None
    mistakes: Sequence[Mistake] = ()

    @property
    def others(self) -> dict[str, LabFile]:
        """The other exercises that its cases take, each with its file."""
        return {name: file for taken in self.cases.values() for name, file in taken.items()}

    @property
    def shared_apart(self) -> list[str]:
        return too_large(self.project)

    @property
    def public_tests(self) -> list[str]:
        files = self.suite.files if self.suite else ()
        return [name for name in files if name in self.project.given or name in self.project.files]

    def starter(self, book: Textbook) -> str:
        return self.blank

    def heading(self, book: Textbook) -> str:
        return "\n".join(line for line in self.blank.splitlines() if UNWRITTEN not in line)


def lab_of(problem: Problem) -> Lab | None:
    return problem.kind.function if isinstance(problem.kind.function, Lab) else None


def labs_in(problems: Iterable[Problem]) -> Iterator[tuple[Problem, Lab]]:
    return ((problem, lab) for problem in problems if (lab := lab_of(problem)))


def file_for(problem: Problem) -> str:
    """The file in which a student writes a problem's code."""
    lab = lab_of(problem)
    return lab.file.name if lab else HOMEWORK


def names_in(problem: Problem) -> Sequence[str]:
    """The functions and classes that a problem asks for."""
    if (lab := lab_of(problem)) and not lab.exercise:
        return lab.file.gapped
    return [problem.kind.function.name] if problem.kind.function else []


@lru_cache(maxsize=1)
def too_large(project: Project) -> list[str]:
    """The data that handouts do without: files, and folders, which end in a slash."""
    crowded = tuple(crowded_folders(project.given))
    loose = (name for name in project.data if not name.startswith(crowded))
    return [*crowded, *(n for n in loose if project.data[n].stat().st_size > LARGEST_DATA)]


def crowded_folders(names: Iterable[str]) -> list[str]:
    """The outermost folders that hold a crowd of data files and no code, each with its slash."""
    counts: Counter[str] = Counter()
    with_code: set[str] = set()
    for name in names:
        folders = [name[: i + 1] for i, letter in enumerate(name) if letter == "/"]
        counts.update(folders)
        with_code.update(folders if name.endswith(".py") else ())
    crowded = {folder for folder in counts if counts[folder] > CROWD} - with_code
    return sorted(one for one in crowded if f"{PurePosixPath(one).parent}/" not in crowded)
