"""The files of one student's folder."""

from perceptutor.problems.sheet import Sheet
from perceptutor.templates.documents import both_formats, document, web_page
from perceptutor.templates.examples import pytest_file
from perceptutor.templates.notebook import notebook
from perceptutor.templates.outline import outline_line, tasks
from perceptutor.templates.starters import answers_txt, homework_py
from perceptutor.templates.typeset import Html


def handout(sheet: Sheet) -> dict[str, bytes]:
    pdf, html = both_formats(sheet)
    return {"sheet.pdf": pdf} | _to_fill_in(sheet, html)


def paperless_handout(sheet: Sheet) -> dict[str, bytes]:
    return _to_fill_in(sheet, document(sheet, paper=False).html())


def _to_fill_in(sheet: Sheet, html: Html) -> dict[str, bytes]:
    """Nothing here may be made from the key."""
    blank, outline = answers_txt(sheet), outline_line(sheet)
    texts = {
        "sheet.html": web_page(sheet, html, solved=False, blank=blank, outline=outline),
        "answers.txt": blank,
        "homework.ipynb": notebook(sheet, html.body, outline),
    }
    if sheet.coded:
        texts["homework.py"] = homework_py(sheet)
        texts["test_homework.py"] = pytest_file(tasks(sheet), outline)
    return {name: text.encode() for name, text in texts.items()}


def solution(sheet: Sheet) -> dict[str, bytes]:
    """Handed in, these earn full marks."""
    pdf, html = both_formats(sheet, solved=True)
    texts = {
        "solution.html": web_page(sheet, html, solved=True),
        "answers.txt": answers_txt(sheet, [problem.key.answers for problem in sheet.problems]),
    }
    if sheet.coded:
        texts["homework.py"] = homework_py(sheet, solved=True)
    return {"solution.pdf": pdf} | {name: text.encode() for name, text in texts.items()}
