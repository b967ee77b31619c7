"""The files of one student's folder."""

from perceptutor.problems.sheet import Sheet
from perceptutor.templates.documents import both_formats, web_page
from perceptutor.templates.starters import answers_txt, homework_py


def handout(sheet: Sheet) -> dict[str, bytes]:
    """Nothing here may be made from the key."""
    pdf, html = both_formats(sheet)
    texts = {"sheet.html": web_page(sheet, html, solved=False), "answers.txt": answers_txt(sheet)}
    if sheet.coded:
        texts["homework.py"] = homework_py(sheet)
    return {"sheet.pdf": pdf} | {name: text.encode() for name, text in texts.items()}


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
