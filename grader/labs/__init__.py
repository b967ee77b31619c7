"""Marks labs: exercises in an instructor's own project, by their cases or by the course's tests."""

from collections.abc import Mapping
from dataclasses import replace

from perceptutor.grader.labs.lending import with_second_runs
from perceptutor.grader.labs.proof import Labs, attempts, proof_of, prove
from perceptutor.grader.labs.running import Attempt, authors_code, in_doubt
from perceptutor.grader.reading.code_files import Code, Exercise
from perceptutor.grader.results.concerns import Concern, Reason
from perceptutor.grader.runners import Unfair
from perceptutor.grader.runners.sandbox import Sandbox
from perceptutor.grader.verdict import Verdict
from perceptutor.problems.kind import Note, Problem
from perceptutor.problems.lab import Lab


def mark_labs(
    sandbox: Sandbox, code: Code, labs: Labs, may_lend: bool
) -> tuple[dict[Problem, Verdict], list[str]]:
    """A verdict for each lab of one project, and notes on the files as a whole."""
    if code.unreadable:
        return dict.fromkeys(labs, Verdict(notes=[Note.for_all(code.unreadable)])), []
    prove(labs, sandbox)
    verdicts, notes = _marked(sandbox, code, labs, may_lend)
    verdicts = {p: _beside_rivals(code, lab, verdicts[p]) for p, lab in labs.items()}
    return verdicts | _held_for_edits(sandbox, code, labs, verdicts, may_lend), notes


def _marked(
    sandbox: Sandbox, code: Code, labs: Labs, may_lend: bool
) -> tuple[dict[Problem, Verdict], list[str]]:
    faults = {problem: proof_of(problem, lab).fault for problem, lab in labs.items()}
    tried = attempts(sandbox, code, {p: lab for p, lab in labs.items() if not faults[p]})
    verdicts = {}
    for problem, lab in labs.items():
        if faults[problem]:
            verdicts[problem] = in_doubt(f"The lab cannot be used: {faults[problem]}").verdict
        else:
            verdicts[problem] = _fair(sandbox, code, problem, lab, tried[problem])
    notes = [note for attempt in tried.values() for note in attempt.notes]
    return with_second_runs(sandbox, code, labs, verdicts, may_lend), notes


def _held_for_edits(
    sandbox: Sandbox, code: Code, labs: Labs, verdicts: Mapping[Problem, Verdict], may_lend: bool
) -> dict[Problem, Verdict]:
    """The code may be right, and fail only because we used the course's copy of a module."""
    tests = {
        p for lab in labs.values() for p in (lab.suite.files if lab.suite else [lab.cases_path])
    }
    edited = {path: text for path, text in code.edited.items() if path not in tests}
    failed = {p: labs[p] for p in labs if verdicts[p].credit < 1 and not verdicts[p].doubt}
    if not (edited and failed):
        return {}
    sources = tuple(one._replace(text=edited.get(one.path, one.text)) for one in code.sources)
    theirs, _ = _marked(sandbox, replace(code, sources=sources), failed, may_lend)
    doubt = Concern(Reason.EDITED_MODULE, names=tuple(edited))
    better = (problem for problem in failed if theirs[problem].credit > verdicts[problem].credit)
    return {problem: replace(verdicts[problem], doubt=doubt) for problem in better}


def _beside_rivals(code: Code, lab: Lab, verdict: Verdict) -> Verdict:
    """We may have graded the wrong one of two versions, or a file that is not for this lab."""
    exercises = [(lab.file.path, name) for name in lab.file.gapped if lab.exercise in ("", name)]

    def files_in(found: Mapping[Exercise, str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(found[one] for one in exercises if one in found))

    if verdict.doubt:
        return verdict
    if strays := files_in(code.strays):
        return replace(verdict, doubt=Concern(Reason.STRAY_FILE, names=strays))
    if verdict.credit < 1 and (rivals := files_in(code.rivals)):
        return replace(verdict, doubt=Concern(Reason.TWO_VERSIONS, names=rivals))
    return verdict


def _fair(sandbox: Sandbox, code: Code, problem: Problem, lab: Lab, attempt: Attempt) -> Verdict:
    verdict, starter = attempt.verdict, proof_of(problem, lab).starter
    assert starter
    # Tests that are for no one exercise are also for the gaps that no other problem has.
    pieces = {(lab.file.path, lab.exercise), *(() if lab.exercise else lab.project.unscored)}
    is_untouched = not pieces & code.worked_on
    # It may pass a little more than the starter, for what it inherits from another file.
    is_blank_file = (lab.file.path, "") not in code.worked_on and verdict.credit < 1
    is_no_better = verdict.credit <= starter.verdict.credit
    if is_untouched and (is_no_better or is_blank_file) and not verdict.doubt:
        is_absent = lab.file.path in code.absent
        if not (verdict.checks or is_absent):
            return verdict
        why = f"{lab.file.path} was not handed in" if is_absent else "it is still as in the starter"
        return Verdict(notes=[Note.for_all(f"We found no work on {lab.name}: {why}.")])
    if verdict.credit < 1 and (why := attempt.unfair or _fails_in_wasm(sandbox, problem, lab)):
        return in_doubt(str(Unfair(why)), Reason.NOT_RUN).verdict
    return verdict


def _fails_in_wasm(sandbox: Sandbox, problem: Problem, lab: Lab) -> str:
    """The key came from this computer's Python, so the solution must pass in WebAssembly too."""
    if not sandbox.is_wasm:
        return ""
    known, name = lab.project.worked_out, ("wasm", lab, problem["graded"])
    if name not in known:
        own = attempts(sandbox, authors_code(lab.project, "filled"), {problem: lab})[problem]
        fails = own.unfair or f"your own {lab.name} fails its cases in WebAssembly"
        known[name] = "" if own.verdict.credit == 1 else fails
    return str(known[name])
