"""The files of one student's folder."""

from collections.abc import Iterator
from pathlib import Path

from perceptutor.problems.lab import lab_of
from perceptutor.problems.sheet import Sheet
from perceptutor.templates.documents.document import Document, both_formats, document, web_page
from perceptutor.templates.handouts.examples import pytest_file
from perceptutor.templates.handouts.notebook import notebook
from perceptutor.templates.handouts.outline import outline_line, tasks
from perceptutor.templates.handouts.starters import answers_txt, homework_py

LARGEST_DATA = 1_000_000  # bytes; a larger file is not copied for every student


def handout(sheet: Sheet) -> dict[str, bytes]:
    if sheet.is_exam:
        from perceptutor.templates.documents.exam import exam_pdf

        return {"sheet.pdf": exam_pdf(sheet)}
    pdf, typeset = both_formats(sheet)
    return {"sheet.pdf": pdf} | _to_fill_in(sheet, typeset)


def paperless_handout(sheet: Sheet) -> dict[str, bytes]:
    return _to_fill_in(sheet, document(sheet, paper=False))


def _to_fill_in(sheet: Sheet, typeset: Document) -> dict[str, bytes]:
    """Nothing here may be made from the key."""
    blank, outline = answers_txt(sheet), outline_line(sheet)
    texts = {
        "sheet.html": web_page(sheet, typeset.html(), solved=False, blank=blank, outline=outline),
        "answers.txt": blank,
        "homework.ipynb": notebook(sheet, typeset, outline),
    }
    if sheet.coded:
        texts["homework.py"] = homework_py(sheet)
        texts["test_homework.py"] = pytest_file(tasks(sheet), outline)
    return {name: text.encode() for name, text in texts.items()} | dict(_for_labs(sheet))


def _for_labs(sheet: Sheet) -> Iterator[tuple[str, bytes]]:
    for problem in sheet.coded:
        if lab := lab_of(problem):
            yield Path(problem["cases"]).name, f"{lab.cases}\n".encode()
            for name in problem["data"]:
                if (lab.folder / name).stat().st_size <= LARGEST_DATA:
                    yield name, (lab.folder / name).read_bytes()


def solution(sheet: Sheet) -> dict[str, bytes]:
    """Handed in, these earn full marks."""
    pdf, typeset = both_formats(sheet, solved=True)
    texts = {
        "solution.html": web_page(sheet, typeset.html(), solved=True),
        "answers.txt": answers_txt(sheet, [problem.key.answers for problem in sheet.problems]),
    }
    if sheet.coded:
        texts["homework.py"] = homework_py(sheet, solved=True)
    return {"solution.pdf": pdf} | {name: text.encode() for name, text in texts.items()}
