"""Finds the answer lines in a submission: in text files, online text and notebooks."""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from perceptutor.grader.text import decode, notebook_cells
from perceptutor.solutions.reading import plain

MAX_ANSWER_TEXT = 100_000  # characters of answer lines in one file

_ANSWER_CELL = re.compile(
    r"""^[ \t]*answers[ \t]*\+?=[ \t]*r?("{3}|'{3})\\?(.*?)(?:\1|\Z)""", re.MULTILINE | re.DOTALL
)
_HTML = re.compile(r"<(?:!doctype|html|body|p|div|pre|br)\b", re.IGNORECASE)
_OUR_PAGE = re.compile(r"<(?:input|script|svg|math)\b", re.IGNORECASE)  # a sheet or a solution
_LABEL = re.compile(r"[\s*`>-]*+(\d{1,3}\W{0,4}[^\W\d][^=:]{0,40}+|(?i:sheet)[^=:]{0,8}+)[=:]=?")
_NEXT_LABEL = re.compile(r"(?<=[\s,;])(?=\d{1,3}\.[A-Za-z]\w{0,20} ?=)")
_HEADING = re.compile(r"\d{1,2}[.)]")
_RULE = re.compile(r"```.*|[-=_*~]{3,}|")  # as good as a blank line
_VALUE_WORDS = re.compile(r"sqrt|array|np\.|math\.|(?<=[\d.])e(?=[-+\d])|(?<=[\^.])T", re.I)


@dataclass
class Entry:
    """A line `label = value  # comment`, with the lines below it that may continue the value."""

    label: str  # empty for a line that has none
    lines: list[str]
    comment: str = ""

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


@dataclass
class Source:
    """One file's answer lines. Nothing here depends on knowing the student's sheet."""

    path: str
    is_notebook: bool
    sheet: str | None = None
    entries: list[Entry] = field(default_factory=list)
    error: str = ""  # why the file could not be read

    @property
    def filled(self) -> int:
        return sum(1 for entry in self.entries if entry.label and entry.text)

    @property
    def is_meant(self) -> bool:
        """It says that it holds answers, as a student's rough notes do not."""
        return self.is_notebook or bool(self.sheet) or _named_answers(self.path)


def find_sources(files: Mapping[str, bytes]) -> list[Source]:
    """Every file that may hold answers, starting with the one that counts most."""
    sources = (_source(path, data) for path, data in files.items() if not _is_backup(path))
    return sorted(filter(None, sources), key=_rank)


def looks_like_value(line: str) -> bool:
    line = _VALUE_WORDS.sub("", plain(line))
    return bool(re.search(r"[\d\[\]()]", line)) and not re.search(r"[^\W\d]|[=:]", line)


def open_brackets(text: str) -> int:
    return text.count("[") + text.count("(") - text.count("]") - text.count(")")


def _rank(source: Source) -> tuple[object, ...]:
    name = PurePosixPath(source.path).name.lower()
    return (
        not source.filled,
        not source.is_meant,
        source.is_notebook,
        -source.filled,  # a browser saves later, fuller attempts as "answers (1).txt"
        name != "answers.txt",
        source.path.count("/"),
        -max(map(int, re.findall(r"\((\d{1,4})\)", name)), default=0),
        source.path,
    )


def _is_backup(path: str) -> bool:
    return ".ipynb_checkpoints" in path or path.endswith(("~", ".bak", ".swp"))


def _named_answers(path: str) -> bool:
    return "answer" in PurePosixPath(path).name.lower()


def _source(path: str, data: bytes) -> Source | None:
    try:
        text, is_notebook = _answer_text(path.lower(), data)
    except ValueError as error:
        expected = path.lower().endswith(("answers.txt", ".ipynb"))
        return Source(path, False, error=str(error)) if expected else None
    source = Source(path, is_notebook)
    if len(text) > MAX_ANSWER_TEXT:
        source.error = f"It is too long: the limit is {MAX_ANSWER_TEXT:,} characters."
        return source if source.is_meant else None
    for entry in _entries(text):
        if entry.label[:5].lower() == "sheet":
            source.sheet = source.sheet or _sheet_code(entry.lines[0])
        else:
            source.entries.append(entry)
    return source if source.is_meant or any(entry.label for entry in source.entries) else None


def _sheet_code(text: str) -> str | None:
    """The code, with or without its dash, and not a title as in "Sheet: Homework 2"."""
    text = "".join(plain(text).upper().split()).strip("\"'`*;,.")
    if re.fullmatch(r"[A-Z0-9]{6}", text):
        return f"{text[:4]}-{text[4:]}"
    return text if re.fullmatch(r"[A-Z0-9]{1,12}-[A-Z0-9-]{1,12}", text) else None


def _answer_text(path: str, data: bytes) -> tuple[str, bool]:
    """The part of a file that may be answer lines, and whether it comes from a notebook."""
    if path.endswith(".ipynb") or (data.startswith(b"{") and b'"cell_type"' in data):
        code = [source for kind, source in notebook_cells(data) if kind != "markdown"]
        return "\n\n".join(cell[2] for text in code for cell in _ANSWER_CELL.finditer(text)), True
    text = decode(data)
    if text.startswith("%PDF"):
        return "", False
    if text.startswith("{\\rtf"):
        text = _rtf_text(text)
    elif path.endswith((".html", ".htm")) or _HTML.match(text):
        is_ours = PurePosixPath(path).name.startswith("sheet") or _OUR_PAGE.search(text)
        text = "" if is_ours else _html_text(text)
    if cells := [cell[2] for cell in _ANSWER_CELL.finditer(text)]:
        return "\n\n".join(cells), not _named_answers(path)
    # Code is not searched for loose lines: a docstring may well say "1. n = W p + b".
    return ("" if path.endswith(".py") and not _named_answers(path) else text), False


def _rtf_text(document: str) -> str:
    from striprtf.striprtf import rtf_to_text

    # Fonts and links are skipped, because the library can stall on damaged ones.
    document = re.sub(r"(?i)\\(?:fonttbl|fldinst)", r"\\info", document)
    try:
        text = rtf_to_text(document, errors="replace")  # type: ignore[no-untyped-call]
    except (TypeError, OverflowError, LookupError):
        raise ValueError("It is damaged. Save it as plain text (UTF-8).") from None
    return str(text).encode(errors="replace").decode()


def _html_text(page: str) -> str:
    page = re.sub(r"(?is)<(style|title)\b.*?(?:</\1>|\Z)", "", page)
    page = re.sub(r"(?i)</?(?:p|div|br|li|tr|pre|h\d)\b[^<>]*>", "\n", page)
    page = re.sub(r"(?i)</t[dh]>", " ", page)
    lines = html.unescape(re.sub(r"<[A-Za-z/!?][^<>]*>", "", page)).split("\n")
    return "\n".join(filter(str.strip, lines))


def _entries(text: str) -> Iterator[Entry]:
    last, unclosed = None, 0  # the entry that the next line may continue
    for line in text.splitlines():
        line, _, comment = line.replace("＃", "#").partition("#")
        line = line.replace("＝", "=").replace("：", ":").strip()
        if label := _LABEL.match(line):
            value, *others = _NEXT_LABEL.split(line[label.end() :])
            last = Entry(label[1].strip(), [value.strip()], comment)
            for other in others:  # several answers on one line
                yield last
                name, _, value = other.partition("=")
                last = Entry(name.strip(), [value.strip()])
            unclosed = open_brackets(value)
            yield last
        elif _RULE.fullmatch(line):
            if last and unclosed <= 0 and (last.lines[0] or len(last.lines) > 1):
                last = None
        elif last and looks_like_value(line) and (unclosed > 0 or not _HEADING.fullmatch(line)):
            last.lines.append(line)
            unclosed += open_brackets(line)
        else:
            last = None
            yield Entry("", [line])
