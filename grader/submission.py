"""Marks everything that one student handed in."""

from collections.abc import Mapping
from dataclasses import dataclass

from perceptutor.grader.functions import mark_functions
from perceptutor.grader.reading.answers import Answers, Typed
from perceptutor.grader.reading.code_files import Code, find_code
from perceptutor.grader.runners import SandboxFault, Unconfined, Unfair
from perceptutor.grader.runners.sandbox import Sandbox
from perceptutor.grader.verdict import Verdict
from perceptutor.grader.written import mark_written
from perceptutor.problems.function import function_of
from perceptutor.problems.kind import Note, Problem
from perceptutor.problems.sheet import Sheet

NO_CODE = "No Python file or notebook was found in what you handed in."


@dataclass(frozen=True)
class Marked:
    verdicts: list[Verdict | None]  # None where a person must mark, or code could not be run
    notes: list[str]  # for the student, about their files
    code: Code | None = None
    fault: str = ""  # why the code was not run; never the student's doing


def typed_for(answers: Answers, number: int, problem: Problem) -> dict[str, Typed]:
    named = ((name, answers.fields.get(f"{number}.{name}")) for name in problem.fields)
    return {name: typed for name, typed in named if typed}


def mark_submission(
    sheet: Sheet, files: Mapping[str, bytes], answers: Answers, sandbox: Sandbox
) -> Marked:
    verdicts: dict[Problem, Verdict] = {
        problem: mark_written(problem, typed_for(answers, number, problem))
        for number, problem in enumerate(sheet.problems, 1)
        if problem.fields
    }
    notes, fault = list(answers.notes), ""
    code = find_code(files, [function_of(p).name for p in sheet.coded])
    if code is None:
        verdicts |= dict.fromkeys(sheet.coded, Verdict(notes=[Note.for_all(NO_CODE)]))
    elif sheet.coded:
        try:
            from_code, on_file = mark_functions(sandbox, code, sheet.coded)
        except (Unconfined, Unfair, SandboxFault) as error:
            fault = str(error)
        else:
            verdicts |= zip(sheet.coded, from_code, strict=True)
            notes += [*code.notes, *on_file]
    return Marked([verdicts.get(p) for p in sheet.problems], notes, code, fault)
