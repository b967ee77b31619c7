"""An instructor's notebook: its cells of code, and the versions of it that students get."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from textwrap import dedent
from typing import Any
from urllib.parse import quote

from perceptutor.course.labs.gaps import Cut
from perceptutor.course.labs.markers import IN_TEXT, SOLUTION, asked_for, has_markers, regions
from perceptutor.errors import BadInput
from perceptutor.grader.reading.code_files import PYTHON_CELL
from perceptutor.grader.reading.text import cell_name, decode, notebook_cells
from perceptutor.problems.lab import Cell

ASK = "*Write your answer here.*"
# otter puts each of these in a raw cell, or fenced in a cell of Markdown.
BLOCK = re.compile(
    r"\s*(?:```\w*\s*)?[#<!\s-]*(BEGIN|END) (SOLUTION|TESTS|HIDDEN TESTS|QUESTION|PROMPT)\b", re.I
)
OTTERS_OWN = re.compile(
    r"\s*(?:```\w*\s*)?#+ *(?:ASSIGNMENT CONFIG|IGNORE|HIDDEN(?: TEST)?) *#* *$", re.I | re.M
)
ANSWER = re.compile(r"[\s#]*(?:\*\*|__|<b>|<strong>)SOLUTION:?(?:\*\*|__|</)", re.I)
KEPT_METADATA = ("kernelspec", "language_info")


@dataclass(frozen=True)
class Page:
    """One cell of any sort."""

    number: int
    kind: str
    text: str
    stored: Mapping[str, Any]
    is_answer: bool = False  # all of it is a solution
    is_hidden: bool = False

    @property
    def grading(self) -> Mapping[str, Any]:
        match self.stored:
            case {"metadata": {"nbgrader": dict(grading)}}:
                return grading
        return {}

    @property
    def is_by_hand(self) -> bool:
        grading = self.grading
        return bool(grading.get("task") or (grading.get("grade") and grading.get("solution")))

    @property
    def is_marked(self) -> bool:
        if self.kind == "code":
            return has_markers(self.text) or any(asked_for(self.text))
        return any(IN_TEXT.match(line) for line in self.text.split("\n"))


class Notebook:
    def __init__(self, path: str, where: str, content: bytes) -> None:
        self.path, self.where = path, where
        try:
            texts = notebook_cells(content)
        except ValueError as error:
            raise BadInput(f"{where}: {error}") from None
        self.stored = json.loads(decode(content))
        cells = zip(texts, self.stored["cells"], strict=True)
        pages = [Page(n, *text, cell) for n, (text, cell) in enumerate(cells, 1)]
        self.pages = list(self._in_blocks(pages))
        self.code = [page for page in self.pages if page.kind == "code"]

    @property
    def has_secrets(self) -> bool:
        return any(page.is_answer or page.is_hidden or page.is_marked for page in self.pages)

    def place(self, page: Page) -> str:
        return f"{self.where}, cell {page.number}"

    def cell(self, page: Page, text: str) -> Cell:
        is_test = page.grading.get("grade") and not page.grading.get("solution")
        points = page.grading.get("points", 1)
        if is_test and not (isinstance(points, int | float) and 0 <= points < 1e6):
            raise BadInput(f"{self.place(page)}: its points are no number. Correct its metadata.")
        code = dedent(text) if PYTHON_CELL.match(text) else ""
        label = f"cell {page.number} of {self.path}"
        return Cell(label, code, cell_name(page.stored), points if is_test else None)

    def _in_blocks(self, pages: Sequence[Page]) -> Iterator[Page]:
        """Markers that stand in cells of their own apply to the cells between them."""
        opened: tuple[str, Page] | None = None
        inside: list[Page] = []
        for page in pages:
            block = BLOCK.match(page.text) if _is_a_marker(page) else None
            sort = block[2].upper() if block else ""
            if not block:
                is_hidden = bool(OTTERS_OWN.match(page.text))
                is_answer = page.grading.get("solution") and not _has_a_gap(page)
                is_answer = is_answer or (page.kind != "code" and ANSWER.match(page.text))
                inside.append(replace(page, is_answer=bool(is_answer), is_hidden=is_hidden))
            elif sort in ("QUESTION", "PROMPT"):
                continue
            elif block[1].upper() == "BEGIN" and not opened:
                opened = sort, page
            elif not opened:
                raise BadInput(f"{self.place(page)}: END {sort} ends nothing. Put BEGIN above it.")
            elif block[1].upper() == "END" and sort == opened[0]:
                inside, opened = _as_a_block(sort, inside), None
            else:
                break
            if not opened:
                yield from inside
                inside = []
        if opened:
            never = f"BEGIN {opened[0]} never ends. Put END {opened[0]} below it."
            raise BadInput(f"{self.place(opened[1])}: {never}")

    def written(self, cuts: Mapping[int, Cut], solved: bool) -> bytes:
        """With no outputs. `cuts` are of the cells of code, by number."""
        cells = []
        for page in self.pages:
            if page.kind == "code":
                text = cuts[page.number].solved if solved else cuts[page.number].starter
            else:
                text = self._prose(page, solved)
            is_emptied = page.text.strip() and not text.strip() and not page.grading
            if not (page.is_hidden or is_emptied):
                cells.append(_stored(page, text))
        return self._with_only(cells)

    def without_outputs(self) -> bytes:
        return self._with_only([_stored(page, page.text) for page in self.pages])

    def _with_only(self, cells: Sequence[dict[str, Any]]) -> bytes:
        metadata = self.stored.get("metadata")
        kept = {key: metadata[key] for key in KEPT_METADATA if key in (metadata or {})}
        minor = 5 if all("id" in cell for cell in cells) else 4
        cells = [{k: v for k, v in cell.items() if k != "id" or minor == 5} for cell in cells]
        notebook = {"cells": cells, "metadata": kept, "nbformat": 4, "nbformat_minor": minor}
        return json.dumps(notebook, indent=1).encode()

    def _prose(self, page: Page, solved: bool) -> str:
        lines = dict(enumerate(page.text.split("\n"), 1))
        for region in regions(page.text, self.place(page), is_code=False):
            is_kept = region.sort == "PROMPT" or (solved and region.sort == SOLUTION)
            span = range(region.first, region.last + 1)
            for number in (region.first, region.last) if is_kept else span:
                del lines[number]
            if region.sort == SOLUTION and not solved:
                lines[region.first] = ASK
        return ASK if page.is_answer and not solved else "\n".join(lines[n] for n in sorted(lines))


def _is_a_marker(page: Page) -> bool:
    """A cell that holds one marker, and perhaps otter's settings, but no end to it."""
    lines = [line for line in page.text.split("\n") if line.strip(" `")]
    if page.kind == "code" or (page.kind == "markdown" and "```" not in page.text[:10]):
        return len(lines) == 1
    return sum(bool(BLOCK.match(line)) for line in lines) == 1


def _has_a_gap(page: Page) -> bool:
    if page.kind == "code" and any(asked_for(page.text)):
        return True
    return page.is_marked and bool(re.search(r"(?i)(BEGIN[ _]+(YOUR )?|#\s*)SOLUTION", page.text))


def _as_a_block(sort: str, pages: Sequence[Page]) -> list[Page]:
    if sort != SOLUTION:
        return [replace(page, is_hidden=True) for page in pages]
    # Beside code that has gaps, otter hands out the other cells of code as they are.
    has_gaps = any(_has_a_gap(page) for page in pages if page.kind == "code")
    return [p if has_gaps and p.kind == "code" else replace(p, is_answer=True) for p in pages]


def _stored(page: Page, text: str) -> dict[str, Any]:
    metadata = {"nbgrader": dict(page.grading)} if page.grading else {}
    cell = {"cell_type": page.kind, "metadata": metadata, "source": text.splitlines(True)}
    if "id" in page.stored:
        cell["id"] = page.stored["id"]
    if page.kind == "code":
        return cell | {"execution_count": None, "outputs": []}
    pictures = dict(page.stored.get("attachments") or {})
    shown = {n: pictures[n] for n in pictures if n in text or quote(n) in text}
    return cell | ({"attachments": shown} if shown else {})
