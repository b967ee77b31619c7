"""Which of a student's files holds the code. Nothing here parses or runs it."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from textwrap import dedent
from typing import TypeAlias

from perceptutor.grader.python.statements import Source
from perceptutor.grader.reading.answer_files import copy_number
from perceptutor.grader.reading.text import cell_names, decode, is_notebook, notebook_cells

LONGEST_CODE = 500_000  # characters in one file, without a notebook's outputs
MOST_LINES = 5_000
MOST_FILES = 200
MOST_DATA = 8_000_000  # bytes in all data files together

CODE_NAME = re.compile(r"\.(py|ipynb)(\.txt|\.json)?$", re.I)
DATA_NAME = re.compile(r"(?<!answers)\.(csv|tsv|txt|dat|data|json|np[yz]|mat|pkl)$", re.I)
NO_DATA = re.compile(r"(^|/)(answers[^/]*\.txt|sheet\.(html|pdf))$", re.I)
NOT_THEIRS = re.compile(r"(^|/)(test_homework|\._|(__MACOSX|site-packages|\.ipynb_checkpoints)/)")
PYTHON_CELL = re.compile(r"\s*(?!\s|%%)|\s*%%(time|capture|prun|writefile|file)\b")
WRITTEN_FILE = re.compile(r"\s*%%(?:write)?file +([\w/]+\.py)")
COLAB_COMMENTED = re.compile(r"^# %%(?:time|capture|writefile)\b.*\n(?:#.*\n?)*", re.M)
NOT_WORK = re.compile(r'"""[\s\S]*?"""|#.*|raise NotImplementedError.*|\bpass\b')

Exercise: TypeAlias = tuple[str, str]  # a lab's file of solutions, and a name in it or ""


@dataclass(frozen=True)
class Code:
    filename: str  # the student's name for the file that is graded first
    notes: tuple[str, ...] = ()  # sentences for the student
    sources: tuple[Source, ...] = ()  # that file's come first
    data: Mapping[str, bytes] = field(default_factory=dict)  # small files beside the code
    unreadable: str = ""  # why there are no sources
    read: tuple[str, ...] = ()  # the files that were graded or imported, or hold no rival work
    # The rest is for labs.
    homes: Mapping[Exercise, str] = field(default_factory=dict)  # the path of each one's file
    worked_on: frozenset[Exercise] = frozenset()
    rivals: Mapping[Exercise, str] = field(default_factory=dict)  # a file with another version
    strays: Mapping[Exercise, str] = field(default_factory=dict)  # its file, if for another week
    absent: tuple[str, ...] = ()  # the files with gaps that were not handed in
    edited: Mapping[str, str] = field(default_factory=dict)  # their text of a course's module
    given_lines: frozenset[str] = frozenset()  # those of the starters
    # By path: the source that takes an exercise's place, and the names that tests may import.
    swaps: Mapping[str, dict[str, str]] = field(default_factory=dict)
    promised: Mapping[str, list[str]] = field(default_factory=dict)

    @property
    def main(self) -> str:
        return self.sources[0].path

    @property
    def text(self) -> str:
        return "\n".join(source.text for source in self.sources if source.is_own)

    @property
    def graded_text(self) -> str:
        """Without the files that only came along, such as other weeks'."""
        paths = {*self.homes.values(), *(source.path for source in self.sources[:1])}
        return "\n".join(source.text for source in self.sources if source.path in paths)

    @property
    def defines(self) -> set[str]:
        return set(re.findall(r"(?m)^[ \t]*(?:def|class) +(\w+)", self.text))


def find_code(files: Mapping[str, bytes], functions: Sequence[str]) -> Code | None:
    """The file that holds the most work on these functions, with what it may import and read."""
    readable, unreadable = read_code(files, functions)
    if not readable:
        return unreadable_code(unreadable)
    chosen, rivals = choose(readable, functions)
    root = root_of(chosen, readable)
    main = chosen.removeprefix(root)
    return Code(
        chosen,
        (*notes_on([chosen], rivals, is_plain=len(readable) == 1), *unreadable.values()),
        laid_out({main: chosen} | moved_from(root, readable), readable, [main]),
        data_beside(files, readable, [(folder_of(chosen), ""), (root, "")]),
        read=tuple(name for name in readable if name not in rivals),
    )


def read_code(
    files: Mapping[str, bytes], functions: Sequence[str]
) -> tuple[dict[str, list[Source]], dict[str, str]]:
    """The files of code, the likeliest first, and a sentence on each that cannot be read."""
    names = [name for name in files if _is_code(name, files[name], functions)]
    readable, unreadable = {}, {}
    for name in sorted(names, key=preference)[:MOST_FILES]:
        try:
            readable[name] = _read(name, files[name])
        except ValueError as error:
            unreadable[name] = f"{name} could not be read. {error}"
    return readable, unreadable


def unreadable_code(unreadable: Mapping[str, str]) -> Code | None:
    return next((Code(name, unreadable=why) for name, why in unreadable.items()), None)


def notes_on(chosen: Sequence[str], rivals: Sequence[str], is_plain: bool) -> Iterator[str]:
    is_usual = all(PurePosixPath(n).name in ("homework.py", "homework.ipynb") for n in chosen)
    if not (is_plain and is_usual):
        yield f"Your code was read from {', '.join(chosen)}."
    if rivals:
        yield (
            f"There is also work in {', '.join(rivals[:5])}, which was not graded. "
            "Hand in one version of each function."
        )


def _is_code(name: str, data: bytes, functions: Sequence[str]) -> bool:
    if NOT_THEIRS.search(name):
        return False
    renamed = PurePosixPath(name).suffix.lower() in ("", ".txt") and any(
        f"\ndef {function}(".encode() in b"\n" + data for function in functions
    )
    return bool(CODE_NAME.search(name)) or renamed or is_notebook(data)


def preference(name: str) -> tuple[object, ...]:
    """Among files with equal work: the one whose name says it is the latest, then the handout's."""
    lower = name.lower()
    return (
        bool(re.search(r"(?<![a-z])(old|backup|bak|draft|test)(?![a-z])", lower)),
        "final" not in lower,
        name.count("/"),
        "homework" not in PurePosixPath(lower).name,
        -copy_number(lower),
        ".ipynb" in lower,
        len(name),
        name,
    )


def _read(path: str, data: bytes) -> list[Source]:
    name = PurePosixPath(path).name
    if is_notebook(data) or data.lstrip().startswith(b"{"):
        sources = []
        cells = zip(notebook_cells(data), cell_names(data), strict=True)
        for number, ((kind, text), test) in enumerate(cells, 1):
            if kind == "code" and (PYTHON_CELL.match(text) if text.strip() else test):
                sources.append(Source(path, f"cell {number} of {name}", dedent(text), test=test))
        sources = sources or [Source(path, name, "")]
    else:
        # Colab's export comments out the whole of a cell that starts with %%.
        text = COLAB_COMMENTED.sub(lambda cell: re.sub(r"(?m)^# ?", "", cell[0]), decode(data))
        sources = [Source(path, name, text)]
    if sum(len(source.text) for source in sources) > LONGEST_CODE:
        raise ValueError(f"It has more than {LONGEST_CODE:,} characters of code.")
    if sum(source.text.count("\n") for source in sources) > MOST_LINES:
        raise ValueError(f"It has more than {MOST_LINES:,} lines of code.")
    return sources


def choose(readable: Mapping[str, list[Source]], functions: Sequence[str]) -> tuple[str, list[str]]:
    """The file to grade, and the others that also hold work on these functions."""
    if len(readable) == 1:
        return next(iter(readable)), []
    texts = {name: "\n".join(source.text for source in readable[name]) for name in readable}
    own = {name: {f for f in functions if _worked_on(f, text)} for name, text in texts.items()}
    imports = {name: imported_words(text) for name, text in texts.items()}
    parts = {
        name: {other for other in own if other.endswith(".py") and _stem(other) in imports[name]}
        for name in own
    }
    chosen = max(own, key=lambda name: len(own[name].union(*(own[part] for part in parts[name]))))
    return chosen, [name for name in own if own[name] and name not in {chosen, *parts[chosen]}]


def _stem(name: str) -> str:
    return PurePosixPath(name).stem


def imported_words(text: str) -> set[str]:
    lines = re.findall(r"(?m)^[ \t]*(?:from|import) (.*)", text)
    return set(re.findall(r"\w+", " ".join(lines)))


def _worked_on(function: str, text: str) -> bool:
    """Whether the text defines the function as more than a starter, valid Python or not."""
    name = re.escape(function)
    bodies = re.findall(rf"(?m)^def {name}\b[^:\n]*(.*(?:\n(?:[ \t#].*)?$)*)", text)
    return bool(re.search(rf"(?m)^{name} *=", text)) or any(
        NOT_WORK.sub("", body).strip(": \t\n") for body in bodies
    )


def folder_of(name: str) -> str:
    return name[: name.rfind("/") + 1]


def root_of(chosen: str, readable: Mapping[str, list[Source]]) -> str:
    """The folder from which its imports start: its own, or the one round its package."""
    root, text = folder_of(chosen), "\n".join(source.text for source in readable[chosen])
    while root:
        package = re.escape(PurePosixPath(root).name)
        if f"{root}__init__.py" not in readable and not re.search(rf"from +{package}\.", text):
            break
        root = folder_of(root[:-1])
    return root


def moved_from(root: str, names: Collection[str]) -> dict[str, str]:
    """Each file's name by its path from `root`. Those outside it keep theirs, if that is free."""
    inside = {name.removeprefix(root): name for name in names if name.startswith(root)}
    return {name: name for name in names if not name.startswith(root)} | inside


def laid_out(
    places: Mapping[str, str], readable: Mapping[str, list[Source]], graded: Collection[str]
) -> tuple[Source, ...]:
    """The files that are graded or can be imported. `places` has each path's file, by name."""
    sources, written = [], {}
    for path, name in places.items():
        if path in graded or path.endswith(".py"):
            sources += [source._replace(path=path) for source in readable[name]]
        for source in readable[name] if path in graded else ():
            if (cell := WRITTEN_FILE.match(source.text)) and cell[1] not in graded:
                written[cell[1]] = source._replace(path=cell[1])
    return (*(source for source in sources if source.path not in written), *written.values())


def data_beside(
    files: Mapping[str, bytes], code: Collection[str], moves: Sequence[tuple[str, str]]
) -> dict[str, bytes]:
    """The smallest of the other files. Each of `moves` takes one folder's to another."""
    names = [n for n in files if not (n in code or NOT_THEIRS.search(n) or NO_DATA.search(n))]
    data: dict[str, bytes] = {}
    size = 0
    for name in sorted(names, key=lambda name: (len(files[name]), name))[:MOST_FILES]:
        size += len(files[name])
        # What was too large to keep is empty here. Code that opens it is held, and not marked down.
        if size <= MOST_DATA and files[name]:
            paths = [new + name.removeprefix(old) for old, new in moves if name.startswith(old)]
            if not paths:
                data.setdefault(name, files[name])
            data |= dict.fromkeys(paths, files[name])
    return data
