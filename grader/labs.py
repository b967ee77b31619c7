"""Marks a lab. Its cases run here with the solution, and confined with the student's code."""

import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from perceptutor.errors import BadInput
from perceptutor.grader import credit
from perceptutor.grader.python.results import CASES_FILE, mismatch, run_case, unpacked
from perceptutor.grader.reading.code_files import Code, Source
from perceptutor.grader.runners import NEVER_RAN, Cases, Outcome, Run, Unfair
from perceptutor.grader.runners.sandbox import Sandbox
from perceptutor.grader.verdict import Check, Verdict
from perceptutor.problems.kind import Mistake, Note, Problem
from perceptutor.problems.lab import Lab

LONGEST_EXAMPLE = 20_000  # characters of a result that a handout carries
Trial = tuple[str, int]  # a case and its seed


def result(lab: Lab, trial: Trial, version: str = "") -> str:
    """What the solution gives, or one of its wrong versions."""
    if (trial, version) not in lab.results:
        function = lab.module[version or lab.name]
        try:
            found = lab.at_home(lambda: run_case(lab.cases, trial[0], function, trial[1]))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            theirs = [
                f
                for f in frames
                if f.filename == CASES_FILE or Path(f.filename).is_relative_to(lab.folder)
            ]
            place = (
                f" at line {theirs[-1].lineno} of {Path(theirs[-1].filename).name}"
                if theirs
                else ""
            )
            raise BadInput(
                f"the case {trial[0]} fails with your {version or lab.name}{place}: {error!r}. "
                f"Correct it."
            ) from None
        if found in ("true", "false", "null") and not version:
            raise BadInput(
                f"the case {trial[0]} returns {unpacked(found)}, which any student could. Return "
                "the values themselves, and judge them in the solution's file."
            )
        lab.results[trial, version] = found
    return lab.results[trial, version]


def _judge(lab: Lab, case: str) -> Any:
    return lab.module.get(f"judge_{case}")


def trials(problem: Problem, lab: Lab) -> list[Trial]:
    def repeats(case: str) -> int:
        return problem["repeats"] if _varies(problem, lab, case) else 1

    return [(case, int(problem["graded"]) + i) for case in lab.names for i in range(repeats(case))]


def _varies(problem: Problem, lab: Lab, case: str) -> bool:
    """A judged case is run once, since it tends to be a long one."""
    if _judge(lab, case):
        return False
    graded, public = (result(lab, (case, int(problem[seed]))) for seed in ("graded", "public"))
    return graded != public


def examples(problem: Problem, lab: Lab) -> list[dict[str, Any]]:
    """A case whose result is the same under another seed would publish its own key."""
    seed = int(problem["public"])
    return [
        {"title": group.title, "arguments": [case, seed], "expected": result(lab, (case, seed))}
        for case, group in zip(lab.names, lab.groups, strict=True)
        if _varies(problem, lab, case) and len(result(lab, (case, seed))) <= LONGEST_EXAMPLE
    ]


def _run(sandbox: Sandbox, code: Code, problem: Problem, lab: Lab) -> Run:
    data = {name: lab.folder / name for name in problem["data"]}
    return sandbox.run(
        code,
        {lab.name: trials(problem, lab)},
        forbid={lab.name: problem["forbid"]},
        cases=Cases(lab.cases, data, float(problem["time_limit"])),
    )


def _require_fair_runner(sandbox: Sandbox, run: Run, problem: Problem, lab: Lab) -> None:
    """The key came from this computer's Python, so the solution must pass in WebAssembly too."""
    if why := run.unfair.get(lab.name):
        raise Unfair(why)
    if not sandbox.is_wasm:
        return
    asked = tuple(trials(problem, lab))
    if ("wasm", asked) not in lab.results:
        solution = Source(
            "", "solution.py", f"import numpy as np\n{lab.whole_source(problem.book)}"
        )
        own = _run(sandbox, Code(solution.label, sources=(solution,)), problem, lab)
        passes = all(
            _mark(lab, trial, outcome, float(problem["tolerance"]))[0] == 1
            for trial, outcome in zip(asked, own.outcomes[lab.name], strict=True)
        )
        fails = f"your own {lab.name} fails its cases in WebAssembly"
        lab.results["wasm", asked] = "" if passes else own.unfair[lab.name] or fails
    if why := lab.results["wasm", asked]:
        raise Unfair(why)


def mark_lab(
    sandbox: Sandbox, code: Code, problem: Problem, lab: Lab
) -> tuple[Verdict, tuple[str, ...]]:
    asked, tolerance = trials(problem, lab), float(problem["tolerance"])
    run = _run(sandbox, code, problem, lab)
    outcomes = dict(zip(asked, run.outcomes[lab.name], strict=True))
    marks = {trial: _mark(lab, trial, outcome, tolerance) for trial, outcome in outcomes.items()}
    shares = [min(marks[t][0] for t in asked if t[0] == case) for case in lab.names]
    checks = [
        Check(g.title, share == 1, share) for g, share in zip(lab.groups, shares, strict=True)
    ]
    if all(outcome.failure in NEVER_RAN for outcome in outcomes.values()):
        never = Note.for_all(outcomes[asked[0]].message)
        return Verdict([credit.for_function(checks, 0)], notes=[never]), run.notes
    if min(shares) < 1:
        _require_fair_runner(sandbox, run, problem, lab)
    notes: dict[str, Note] = {}
    for (case, _), (_, note) in marks.items():
        title = lab.groups[lab.names.index(case)].title
        if note:
            notes.setdefault(case, Note(f"{title}: {note.text}", f"{title}: {note.hint}"))
    failed = [trial for trial in asked if marks[trial][0] < 1 and not _judge(lab, trial[0])]
    mistakes = _named(lab, outcomes, tolerance) if failed else []
    parts = [credit.for_function(checks, len(mistakes))]
    return Verdict(parts, mistakes, list(notes.values()), checks=checks), run.notes


def _returned(outcome: Outcome) -> Any:
    """Student code can write the report too, so it may hold anything."""
    try:
        return unpacked(outcome.value)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError):
        return None


def _mark(lab: Lab, trial: Trial, outcome: Outcome, tolerance: float) -> tuple[float, Note | None]:
    if outcome.failure:
        return 0, Note.for_all(outcome.message)
    returned = _returned(outcome)
    wrong = mismatch(returned, unpacked(result(lab, trial)), tolerance)
    if judge := _judge(lab, trial[0]):
        try:
            verdict = lab.at_home(lambda: judge(returned))
        except Exception:
            if not wrong or wrong[1]:  # it has the solution's form, so the fault is the judge's
                raise
        else:
            share, said = verdict if isinstance(verdict, tuple) else (verdict, "")
            share = min(float(share), 1) if float(share) > 0 else 0
            return share, Note.for_all(str(said)) if said else None
    return (0, Note(" ".join(wrong), wrong[0])) if wrong else (1, None)


def _named(lab: Lab, outcomes: Mapping[Trial, Outcome], tolerance: float) -> Sequence[Mistake]:
    compared = {t: outcome for t, outcome in outcomes.items() if not _judge(lab, t[0])}
    for mistake in lab.mistakes:
        if not any(
            mismatch(
                _returned(outcome), unpacked(result(lab, trial, mistake.swap["use"])), tolerance
            )
            for trial, outcome in compared.items()
        ):
            return [mistake]
    return []


def unexposed(problem: Problem, lab: Lab) -> list[Mistake]:
    """The wrong versions that pass every case."""

    def passes(mistake: Mistake, trial: Trial) -> bool:
        wrong, right = (unpacked(result(lab, trial, v)) for v in (mistake.swap["use"], ""))
        return not mismatch(wrong, right, float(problem["tolerance"]))

    compared = [trial for trial in trials(problem, lab) if not _judge(lab, trial[0])]
    return [m for m in lab.mistakes if all(passes(m, trial) for trial in compared)]
