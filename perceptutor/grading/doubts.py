"""What in a student's work a person should look at. A zero is only for work that we read."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from perceptutor.course.overrides import WHOLE, Override, Overrides
from perceptutor.grader.reading.answers import Answers
from perceptutor.grader.reading.code_files import Code
from perceptutor.grader.reading.unread import unread_files
from perceptutor.grader.submission import Marked, typed_for
from perceptutor.problems.engine import catalogue
from perceptutor.problems.function import function_of
from perceptutor.problems.sheet import Sheet
from perceptutor.words import some

DISTINCTIVE = 3  # lines of a function; anyone might write a shorter one as we do


def unread_work(
    sheet: Sheet, files: Mapping[str, bytes], answers: Answers, marked: Marked, overrides: Overrides
) -> tuple[list[str], list[str]]:
    """Reasons to hold the student, and remarks that do not."""
    code = marked.code
    read = {*answers.files, *(code.read if code else ())}.difference(answers.passed_over)
    unread = unread_files(files, read, code.text if code else "")
    blank, garbled = [], []
    for number, (item, verdict) in enumerate(zip(sheet.items, marked.verdicts, strict=True), 1):
        typed = typed_for(answers, number, item.problem).values()
        if not (verdict and item.points) or verdict.credit:
            continue
        if any(field.by_hand for field in item.problem.fields.values()):
            continue  # a person looks at this one anyway
        if not (any(answer.value is not None for answer in typed) or verdict.checks):
            blank.append(str(number))
            if any(re.search(r"\d", answer.text) for answer in typed):
                garbled.append(str(number))

    if garbled:
        reason = f"No answer to problem {some(garbled)} could be read."
    elif blank and unread:
        reason = (
            f"Problem {some(blank)} is blank, but may be in {some(unread, 5)}, which was not read."
        )
    elif blank and code and (others := _other_homework(sheet, code)):
        reason = f"The code defines {some(others)}, so it may be for another homework."
    else:
        lacking = [
            n
            for n, f in sheet.fields.items()
            if n not in answers.fields and not (f.optional or f.by_hand)
        ]
        remark = f"{some(lacking)} is blank, but may be in {some(unread, 5)}, which was not read."
        return [], [remark] if unread and lacking else []
    if _was_looked_at(overrides, blank):
        return [], []
    row = f"{sheet.student},{blank[0]},0"
    remedy = (
        f"Look at the work, then add a row such as {row} under id,problem,score in overrides.csv, "
        "with the score that you give. The other problems keep their computed marks."
    )
    return [f"{reason} {remedy}"], []


def _was_looked_at(overrides: Overrides, blank: list[str]) -> bool:
    """A comment on the whole homework is enough, unless it only explains another correction."""
    whole = overrides[WHOLE]
    noted = bool(whole.comment) and whole == Override(comment=whole.comment)
    return noted or any(overrides[number] != Override() for number in blank)


def _other_homework(sheet: Sheet, code: Code) -> list[str]:
    """Functions that we set, but not here, in code that lacks one of this homework's."""
    functions = [function_of(problem) for problem in sheet.coded]
    expected = {function.name for function in functions}
    if expected <= code.defines:
        return []
    if expected & code.defines:
        expected |= {helper.name for function in functions for helper in function.helpers}
    ours = {kind.function.name for kind in catalogue.built_in() if kind.function}
    return sorted(code.defines & ours - expected)


def gaps(sheet: Sheet, answers: Answers, marked: Marked) -> Iterator[str]:
    dropped = "On some platforms, handing in again drops the earlier files."
    has_code = bool(sheet.coded and marked.code)
    if sheet.fields and not answers.fields:
        if has_code:
            yield f"There is code, but there are no typed answers. {dropped}"
        else:
            yield "No answer is typed in. It may be the blank handout, sent by mistake."
    if sheet.coded and answers.fields and not has_code:
        yield f"There are typed answers, but there is no code. {dropped}"
    if unreadable := [name for name, typed in answers.fields.items() if typed.value is None]:
        yield f"These answers could not be read, and earned nothing: {some(unreadable, 12)}."


def copied_from_us(sheet: Sheet, code: Code | None) -> Iterator[str]:
    """Our source is public, and a worked solution may have got about."""
    theirs = "".join(_statements(code.text)) if code else ""
    copied = []
    for problem in sheet.coded:
        _, *body = _statements(function_of(problem).source(problem.book))
        if len(body) >= DISTINCTIVE and "".join(body) in theirs:
            copied.append(function_of(problem).name)
    if copied:
        yield (
            f"The code of {some(copied)} is the reference solution, word for word. The score does "
            "not take this into account."
        )


@lru_cache(maxsize=64)  # our own are the same for every student
def _statements(source: str) -> list[str]:
    bare = re.sub(r'"""[\s\S]*?"""|#.*|[ \t]', "", source)
    return bare.split()
