"""Runs a lab's cases on some code, which may be a student's or a version of the instructor's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from perceptutor.grader.reading.code_files import Code
from perceptutor.grader.reading.projects import course_sources, given_lines, sources_of
from perceptutor.grader.results.concerns import Concern, Reason
from perceptutor.grader.runners import Cases, Outcome
from perceptutor.grader.runners.sandbox import Sandbox
from perceptutor.grader.verdict import Verdict
from perceptutor.problems.kind import Problem
from perceptutor.problems.lab import Lab, Project

Trial = tuple[str, int]  # a case and its seed


class Ask(NamedTuple):
    problem: Problem
    lab: Lab
    function: str  # the exercise, or one of its wrong versions
    trials: tuple[Trial, ...]


class Ran(NamedTuple):
    outcomes: Sequence[Outcome]
    notes: Sequence[str]  # on lines outside the exercises
    unfair: str
    rebound: str  # which later line changes a name that the exercise uses


@dataclass(frozen=True)
class Attempt:
    verdict: Verdict
    notes: Sequence[str] = ()
    unfair: str = ""  # why ordinary Python might have done better
    rebound: str = ""


def in_doubt(why: str, reason: Reason = Reason.FAULT) -> Attempt:
    return Attempt(Verdict(doubt=Concern(reason, detail=why)))


def authors_code(project: Project, version: Literal["whole", "filled", "starter"]) -> Code:
    files, made = project.files.values(), project.handed_in
    sources = [source for f in files for source in sources_of(f.path, getattr(f, version))]
    return Code(
        next(iter(project.files)),
        sources=(*sources, *course_sources(project)),
        data={} if version == "starter" else {n: p.read_bytes() for n, p in made.items()},
        homes={(f.path, name): f.path for f in files for name in ("", *f.gapped)},
        given_lines=frozenset() if version == "starter" else given_lines(project),
    )


def home_of(code: Code, lab: Lab) -> str:
    return code.homes[lab.file.path, lab.exercise]


def run_cases(
    sandbox: Sandbox, code: Code, asks: Sequence[Ask], is_key: bool = False, rewind: bool = False
) -> dict[Ask, Ran]:
    """Exercises that are alike in their files and their limits share one child."""
    batches = defaultdict(list)
    for ask in asks:
        forbid = () if is_key else tuple(ask.problem["forbid"])
        batches[ask.lab.file, ask.lab.cases_path, float(ask.problem["time_limit"]), forbid].append(
            ask
        )
    found = {}
    for (_, path, seconds, forbid), batch in batches.items():
        homes: dict[str, str] = {}
        calls = {}
        for problem, lab, function, trials in batch:
            homes |= {name: code.homes[file.path, name] for name, file in lab.others.items()}
            homes[function] = home_of(code, lab)
            tolerance = float(problem["tolerance"])
            calls[function] = [[case, seed, [*lab.cases[case]], tolerance] for case, seed in trials]
        cases = Cases("cases", lab.project.data, seconds, home_of(code, lab), [path], homes, is_key)
        run = sandbox.run(
            code, calls, forbid=dict.fromkeys(calls, forbid), rewind=rewind, cases=cases
        )
        for ask in batch:
            causes = (cause.get(ask.function, "") for cause in (run.unfair, run.rebound))
            found[ask] = Ran(run.outcomes[ask.function], run.notes, *causes)
    return found
