"""Makes a fault cost once: an exercise is tried again, with right versions of those that it uses.

That puts a solution beside the student's code, so nothing leaves the second run but its score.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from perceptutor.grader.labs.proof import Labs, attempts, project_of
from perceptutor.grader.reading.code_files import Code
from perceptutor.grader.reading.projects import sources_of
from perceptutor.grader.reading.work import reached_from
from perceptutor.grader.runners.sandbox import Sandbox
from perceptutor.grader.verdict import Verdict
from perceptutor.problems.kind import Note, Problem
from perceptutor.problems.lab import Lab, LabFile, Project
from perceptutor.words import some

Uses = Mapping[str, set[str]]  # the names that each exercise reaches in the student's own code


class Loan(NamedTuple):
    file: LabFile
    exercise: str  # "" for the whole file
    source: str

    @property
    def names(self) -> Sequence[str]:
        return [self.exercise] if self.exercise else self.file.gapped


def with_second_runs(
    sandbox: Sandbox, code: Code, labs: Labs, verdicts: Mapping[Problem, Verdict], may_lend: bool
) -> dict[Problem, Verdict]:
    failed = {
        problem: lab
        for problem, lab in labs.items()
        if verdicts[problem].credit < 1 and not verdicts[problem].doubt
        if (lab.file.path, lab.exercise) in code.worked_on
    }
    uses = {lab.exercise: reached_from([lab.exercise], [code.text]) for lab in failed.values()}
    loans = {p: tuple(_loans(p, failed, code, uses)) for p in failed if verdicts[p].parts}
    found = dict(verdicts)
    if not may_lend:
        return found | {p: _waiting(verdicts[p], _names(own)) for p, own in loans.items() if own}
    # One that failed only for another's fault is better kept: their code may need more of it.
    fewest = {problem: _roots(own, project_of(labs)) for problem, own in loans.items()}
    for tried in fewest, {problem: own for problem, own in loans.items() if own != fewest[problem]}:
        borrowers = defaultdict(list)
        for problem, own in tried.items():
            if own and found[problem].credit < 1:
                borrowers[own].append(problem)
        for own, problems in borrowers.items():
            second = attempts(sandbox, _lend(code, own), {p: labs[p] for p in problems})
            for problem in problems:
                better = _better(verdicts[problem], second[problem].verdict, _names(own))
                found[problem] = max(found[problem], better, key=_merit)
    return found


def _merit(verdict: Verdict) -> tuple[bool, bool, float]:
    return verdict.credit == 1, bool(verdict.doubt), verdict.credit


def _names(loans: Sequence[Loan]) -> str:
    return some(dict.fromkeys(loan.exercise or loan.file.path for loan in loans))


def _as_loan(lab: Lab) -> Loan:
    return Loan(lab.file, lab.exercise, lab.to_lend)


def _loans(problem: Problem, failed: Labs, code: Code, uses: Uses) -> Iterator[Loan]:
    marked, project = failed[problem], project_of(failed)
    yield from (_as_loan(lab) for lab in failed.values() if _may_lend(lab, marked, uses))
    # A gap that is no problem of its own costs the first failed problem that needs it.
    users = [_as_loan(failed[p]) for p in list(failed)[: list(failed).index(problem)]]
    for (path, name), source in project.unscored.items():
        has_cost = any(name in _needs(project, user) for user in users)
        is_needed = name in _needs(project, _as_loan(marked))
        if has_cost and is_needed and (path, name) in code.worked_on:
            yield Loan(project.files[path], name, source)


def _may_lend(right: Lab, marked: Lab, uses: Uses) -> bool:
    if not (right.exercise and marked.exercise):  # a course's tests may reach any of its files
        return right.file is not marked.file
    if right.exercise == marked.exercise:
        return False
    is_taken = any(right.exercise in others for others in marked.cases.values())
    if is_taken or right.exercise in marked.needs:
        return True
    if right.exercise not in uses[marked.exercise]:
        return bool(marked.suite)  # its tests may use it all the same
    # Two functions must not earn their marks by calling each other.
    return marked.exercise not in uses[right.exercise]


@lru_cache(maxsize=1024)
def _needs(project: Project, loan: Loan) -> set[str]:
    """The other names that its solution uses, in any file."""
    texts = (cell.text for file in project.files.values() for cell in file.filled)
    return reached_from(loan.names, texts) - {*loan.names}


def _roots(loans: Sequence[Loan], project: Project) -> tuple[Loan, ...]:
    """Those that need none of the others."""
    lent = {name for loan in loans for name in loan.names}
    return tuple(loan for loan in loans if not _needs(project, loan) & lent)


def _lend(code: Code, loans: Sequence[Loan]) -> Code:
    sources, swaps = list(code.sources), {path: dict(own) for path, own in code.swaps.items()}
    for file, exercise, source in loans:
        if exercise:
            for path in _copies(code, {code.homes[file.path, name] for name in ("", exercise)}):
                swaps.setdefault(path, {})[exercise] = source
        else:
            for path in _copies(code, {file.path}):
                sources = [one for one in sources if one.path != path]
                sources += sources_of(path, file.filled, is_own=False)
    return replace(code, sources=tuple(sources), swaps=swaps)


def _copies(code: Code, paths: set[str]) -> list[str]:
    """A file that the student renamed lies under both names, and may be imported by either."""
    theirs = {(source.label, source.text) for source in code.sources if source.path in paths}
    return sorted(paths | {s.path for s in code.sources if (s.label, s.text) in theirs})


def _waiting(verdict: Verdict, names: str) -> Verdict:
    later = (
        f"After the deadline this is tried again with a right {names}, in case the fault is there."
    )
    return replace(verdict, notes=[*verdict.notes, Note.for_all(later)], awaits_deadline=True)


def _better(first: Verdict, second: Verdict, names: str) -> Verdict:
    if second.doubt and second.credit < 1:  # its words could carry the solution away
        why = f"With a right {names}, the code needs a library or a file that is not here."
        return replace(first, doubt=replace(second.doubt, detail=why))
    if second.credit <= first.credit:
        return first
    once = f"This was marked with a right {names}, so that a fault there costs you only once."
    if second.credit == 1:
        return Verdict(second.parts, notes=[Note.for_all(once)], checks=second.checks)
    notes = [Note.for_all(f"{once} With your own, this is what happens."), *first.notes]
    return replace(first, parts=second.parts, checks=second.checks, notes=notes)
