"""What in a student's work a person should look at. A zero is only for work that we read."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from perceptutor.grader.reading.answers import Answers
from perceptutor.grader.reading.code_files import Code
from perceptutor.grader.reading.submission import typed_for
from perceptutor.grader.results.concerns import Concern, Reason
from perceptutor.problems.engine import catalogue
from perceptutor.problems.function import exercise_of
from perceptutor.problems.kind import Problem
from perceptutor.problems.lab import lab_of, labs_in, names_in
from perceptutor.problems.sheet import Sheet

ROUND_A_PROJECT = re.compile(
    r"(?i)(^|/)(readme|pipfile|makefile|\.)[^/]*$|\.(cfg|ini|lock|toml|sh)$"
)
DISTINCTIVE = 3  # lines of a function; anyone might write a shorter one as we do
DISTINCTIVE_IN_A_LAB = 10  # its lines may be imports, or follow a formula that the sheet gives


def about_blank(sheet: Sheet, attached: Sequence[str], code: Code | None) -> Concern | None:
    """Why a problem for which we found nothing may not be a zero."""
    if attached:
        return Concern(Reason.UNREAD_FILE, names=tuple(attached))
    if code and (others := _other_homework(sheet, code)):
        return Concern(Reason.OTHER_HOMEWORK, names=tuple(others))
    return None


def about_blank_code(
    sheet: Sheet, problem: Problem, attached: Sequence[str], code: Code | None
) -> Concern | None:
    """A student's project is full of files that we do not read, and that hold no work."""
    if lab := lab_of(problem):
        if code and code.worked_on and lab.file.handed_out and lab.file.path not in code.absent:
            return None  # they wrote in the files that they were given, and left this part
        attached = [name for name in attached if not ROUND_A_PROJECT.search(name)]
    return about_blank(sheet, attached, code)


def _other_homework(sheet: Sheet, code: Code) -> list[str]:
    """Functions that we set, but not here, in code that lacks one of this homework's."""
    functions = [exercise_of(problem) for problem in sheet.coded]
    expected = {name for problem in sheet.coded for name in names_in(problem)}
    if expected <= code.defines:
        return []
    if expected & code.defines:
        expected |= {helper.name for function in functions for helper in function.helpers}
        if any(labs_in(sheet.coded)):  # a course's own project may use any name
            return []
    ours = {kind.function.name for kind in catalogue.built_in() if kind.function}
    return sorted(code.defines & ours - expected)


def partly_blank(sheet: Sheet, answers: Answers, attached: Sequence[str]) -> Iterator[Concern]:
    lacking = []
    for number, problem in enumerate(sheet.problems, 1):
        needed = [n for n, field in problem.fields.items() if not (field.optional or field.by_hand)]
        typed = typed_for(answers, number, problem)
        if typed.keys() & needed:
            lacking += [f"{number}.{name}" for name in needed if name not in typed]
    if lacking and attached:
        yield Concern(Reason.PARTLY_BLANK, tuple(lacking), tuple(attached))


def gaps(sheet: Sheet, answers: Answers, code: Code | None) -> Iterator[Concern]:
    has_code = bool(sheet.coded and code)
    if any(not field.by_hand for field in sheet.fields.values()) and not answers.fields:
        yield Concern(Reason.NO_ANSWERS if has_code else Reason.BLANK_HANDOUT)
    if sheet.coded and answers.fields and not has_code:
        yield Concern(Reason.NO_CODE)


def copied_from_us(sheet: Sheet, code: Code | None) -> Iterator[Concern]:
    """Our source is public, and a worked solution may have got about."""
    theirs = "".join(_statements(code.text)) if code else ""
    copied = []
    for problem in sheet.coded:
        body = _statements(exercise_of(problem).source(problem.book))[1:]
        lab = lab_of(problem)
        given = _statements("\n".join(cell.text for cell in lab.file.starter)) if lab else []
        own = [line for line in body if line not in given]
        if len(own) >= (DISTINCTIVE_IN_A_LAB if lab else DISTINCTIVE) and "".join(body) in theirs:
            copied.append(exercise_of(problem).name)
    if copied:
        yield Concern(Reason.OUR_SOLUTION, names=tuple(copied))


@lru_cache(maxsize=64)  # our own are the same for every student
def _statements(source: str) -> list[str]:
    bare = re.sub(r'"""[\s\S]*?"""|#.*|[ \t]', "", source)
    return bare.split()
