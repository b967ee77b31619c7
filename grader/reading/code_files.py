"""Which of a student's files holds the code. Nothing here parses or runs it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from textwrap import dedent
from typing import NamedTuple

from perceptutor.grader.reading.answer_files import copy_number
from perceptutor.grader.reading.text import decode, is_notebook, notebook_cells

LONGEST_CODE = 500_000  # characters in one file, without a notebook's outputs
MOST_LINES = 5_000
MOST_FILES = 200
MOST_DATA = 8_000_000  # bytes in all data files together

CODE_NAME = re.compile(r"\.(py|ipynb)(\.txt|\.json)?$", re.I)
DATA_NAME = re.compile(r"(?<!answers)\.(csv|tsv|txt|dat|data|json|np[yz]|mat|pkl)$", re.I)
NOT_THEIRS = re.compile(r"(^|/)(test_homework|\._|(__MACOSX|site-packages|\.ipynb_checkpoints)/)")
PYTHON_CELL = re.compile(r"\s*(?!\s|%%)|\s*%%(time|capture|prun|writefile|file)\b")
WRITTEN_FILE = re.compile(r"\s*%%(?:write)?file +(\w+)\.py")
COLAB_COMMENTED = re.compile(r"^# %%(?:time|capture|writefile)\b.*\n(?:#.*\n?)*", re.M)
NOT_WORK = re.compile(r'"""[\s\S]*?"""|#.*|raise NotImplementedError.*|\bpass\b')


class Source(NamedTuple):
    """A script, or one cell of a notebook."""

    module: str  # the name it is imported by; "" for the file that is graded
    label: str  # ends the phrase "line 3 of ..."
    text: str


@dataclass(frozen=True)
class Code:
    filename: str
    notes: tuple[str, ...] = ()  # sentences for the student
    sources: tuple[Source, ...] = ()
    data: Mapping[str, bytes] = field(default_factory=dict)  # small files beside the code
    unreadable: str = ""  # why there are no sources
    is_notebook: bool = False
    read: tuple[str, ...] = ()  # the files that were graded or imported, or hold no rival work

    @property
    def text(self) -> str:
        return "\n".join(source.text for source in self.sources)

    @property
    def defines(self) -> set[str]:
        return set(re.findall(r"(?m)^[ \t]*(?:def|class) +(\w+)", self.text))


def find_code(files: Mapping[str, bytes], functions: Sequence[str]) -> Code | None:
    """The file that holds the most work on these functions, with what it may import and read."""
    names = [name for name in files if _is_code(name, files[name], functions)]
    names.sort(key=_preference)
    if not names:
        return None
    readable, unreadable = {}, {}
    for name in names[:MOST_FILES]:
        try:
            readable[name] = _read(name, files[name])
        except ValueError as error:
            unreadable[name] = f"{name} could not be read. {error}"
    if not readable:
        return Code(names[0], unreadable=unreadable[names[0]])
    chosen, rivals = _choose(readable, functions)
    folder = chosen[: chosen.rfind("/") + 1]
    sources = readable[chosen] + _neighbours(readable, chosen, folder)
    notes = list(unreadable.values())
    if len(readable) > 1 or PurePosixPath(chosen).name not in ("homework.py", "homework.ipynb"):
        notes.insert(0, f"Your code was read from {chosen}.")
    if rivals:
        notes.insert(
            1,
            f"There is also work in {', '.join(rivals[:5])}, which was not graded. "
            "Hand in one file with all your functions.",
        )
    return Code(
        chosen, tuple(notes), tuple(sources), _data(files, folder),
        is_notebook=is_notebook(files[chosen]),
        read=tuple(name for name in readable if name not in rivals),
    )  # fmt: skip


def _is_code(name: str, data: bytes, functions: Sequence[str]) -> bool:
    if NOT_THEIRS.search(name):
        return False
    renamed = PurePosixPath(name).suffix.lower() in ("", ".txt") and any(
        f"\ndef {function}(".encode() in b"\n" + data for function in functions
    )
    return bool(CODE_NAME.search(name)) or renamed or is_notebook(data)


def _preference(name: str) -> tuple[object, ...]:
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
        for number, (kind, text) in enumerate(notebook_cells(data), 1):
            if kind == "code" and text.strip() and PYTHON_CELL.match(text):
                text = dedent(text.replace("\r\n", "\n"))
                sources.append(Source("", f"cell {number} of {name}", text))
    else:
        # Colab's export comments out the whole of a cell that starts with %%.
        text = COLAB_COMMENTED.sub(lambda cell: re.sub(r"(?m)^# ?", "", cell[0]), decode(data))
        sources = [Source("", name, text)]
    if sum(len(source.text) for source in sources) > LONGEST_CODE:
        raise ValueError(f"It has more than {LONGEST_CODE:,} characters of code.")
    if sum(source.text.count("\n") for source in sources) > MOST_LINES:
        raise ValueError(f"It has more than {MOST_LINES:,} lines of code.")
    return sources


def _choose(
    readable: Mapping[str, list[Source]], functions: Sequence[str]
) -> tuple[str, list[str]]:
    """The file to grade, and the others that also hold work on these functions."""
    if len(readable) == 1:
        return next(iter(readable)), []
    texts = {name: "\n".join(source.text for source in readable[name]) for name in readable}
    own = {name: {f for f in functions if _worked_on(f, text)} for name, text in texts.items()}
    imports = {name: _imported_words(text) for name, text in texts.items()}
    parts = {
        name: {other for other in own if other.endswith(".py") and _stem(other) in imports[name]}
        for name in own
    }
    chosen = max(own, key=lambda name: len(own[name].union(*(own[part] for part in parts[name]))))
    return chosen, [name for name in own if own[name] and name not in {chosen, *parts[chosen]}]


def _stem(name: str) -> str:
    return PurePosixPath(name).stem


def _imported_words(text: str) -> set[str]:
    lines = re.findall(r"(?m)^[ \t]*(?:from|import) (.*)", text)
    return set(re.findall(r"\w+", " ".join(lines)))


def _worked_on(function: str, text: str) -> bool:
    """Whether the text defines the function as more than a starter, valid Python or not."""
    name = re.escape(function)
    bodies = re.findall(rf"(?m)^def {name}\b[^:\n]*(.*(?:\n(?:[ \t#].*)?$)*)", text)
    return bool(re.search(rf"(?m)^{name} *=", text)) or any(
        NOT_WORK.sub("", body).strip(": \t\n") for body in bodies
    )


def _neighbours(readable: Mapping[str, list[Source]], chosen: str, folder: str) -> list[Source]:
    """What the chosen file can import: cells that write a script, then the nearest scripts."""
    modules = {
        written[1]: source
        for source in readable[chosen]
        if (written := WRITTEN_FILE.match(source.text))
    }
    scripts = [name for name in readable if name.endswith(".py") and name != chosen]
    scripts.sort(key=lambda name: (not name.startswith(folder), name.count("/")))
    for name in scripts:
        dotted = name.removeprefix(folder).removesuffix(".py").removesuffix("/__init__")
        for module in (dotted.replace("/", "."), _stem(name)):  # the stem, for sys.path.append
            modules.setdefault(module, readable[name][0])
    return [source._replace(module=module) for module, source in modules.items()]


def _data(files: Mapping[str, bytes], folder: str) -> dict[str, bytes]:
    names = [name for name in files if name.startswith(folder) and DATA_NAME.search(name)]
    data, size = {}, 0
    for name in sorted(names, key=lambda name: (len(files[name]), name))[:MOST_FILES]:
        size += len(files[name])
        if size <= MOST_DATA and not NOT_THEIRS.search(name):
            data[name.removeprefix(folder)] = files[name]
    return data
