"""A lab proves itself before it marks anyone: filled, its starter earns everything."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from perceptutor.errors import BadInput
from perceptutor.grader.labs import by_cases, by_tests, keys
from perceptutor.grader.labs.benches import Bench, Test
from perceptutor.grader.labs.running import Attempt, authors_code
from perceptutor.grader.reading.code_files import Code
from perceptutor.grader.runners import Limits, SandboxFault
from perceptutor.grader.runners.sandbox import Sandbox
from perceptutor.problems.kind import Problem
from perceptutor.problems.lab import Lab, Project

Labs = Mapping[Problem, Lab]


@dataclass(frozen=True)
class Proof:
    fault: str = ""  # why the lab cannot mark anyone
    tests: Sequence[Test] = ()
    starter: Attempt | None = None


def proof_of(problem: Problem, lab: Lab) -> Proof:
    proof: Proof = lab.project.worked_out[_name(problem, lab)]
    return proof


def _name(problem: Problem, lab: Lab) -> object:
    return lab if lab.suite else (lab, problem["graded"], problem["public"])


def attempts(
    sandbox: Sandbox, code: Code, labs: Labs, tests: Mapping[Problem, Sequence[Test]] = {}
) -> dict[Problem, Attempt]:
    """`tests` are for a lab that has no proof yet."""
    found = by_cases.attempts(sandbox, code, {p: lab for p, lab in labs.items() if not lab.suite})
    bench = Bench(sandbox, code, labs)
    for problem in bench.suites:
        own = tests.get(problem) or proof_of(problem, labs[problem]).tests
        found[problem] = by_tests.attempt(bench, problem, own)
    return found


def project_of(labs: Labs) -> Project:
    return next(iter(labs.values())).project


def authors_sandbox(labs: Labs) -> Sandbox:
    """It is the instructor's own code, so it runs even where the guards do not hold."""
    return Sandbox(Limits(memory_mb=project_of(labs).memory_mb), trust=True, runner="native")


def prove(labs: Labs, sandbox: Sandbox | None = None) -> None:
    """Once in each process, so an edit to any of a lab's files is always tried."""
    if new := {p: lab for p, lab in labs.items() if _name(p, lab) not in lab.project.worked_out}:
        with sandbox.for_the_author() if sandbox else authors_sandbox(new) as own:
            proofs = _prove(own, new)
        project_of(new).worked_out.update({_name(p, lab): proofs[p] for p, lab in new.items()})


def _prove(sandbox: Sandbox, labs: Labs) -> dict[Problem, Proof]:
    project, faults, tests = project_of(labs), {}, {}

    def sound() -> Labs:
        return {problem: lab for problem, lab in labs.items() if problem not in faults}

    keys.make_keys(sandbox, {problem: lab for problem, lab in labs.items() if not lab.suite})
    bench = Bench(sandbox, authors_code(project, "filled"), labs, is_key=True)
    for problem, lab in labs.items():
        try:
            if lab.suite:
                tests[problem] = by_tests.list_tests(bench, problem)
            else:
                keys.require_keys(problem, lab)
        except BadInput as error:
            faults[problem] = str(error)
    with_cases = {problem: lab for problem, lab in sound().items() if not lab.suite}
    for problem, filled in attempts(sandbox, authors_code(project, "filled"), with_cases).items():
        if filled.verdict.credit < 1:
            faults[problem] = _fails_itself(labs[problem], filled)
        elif filled.rebound and _has_two_keys(sandbox, problem, labs[problem]):
            why = f"{filled.rebound} So it has one result in its place, and another at the end."
            faults[problem] = f"{why} Give the later value a name of its own."
    starters = attempts(sandbox, authors_code(project, "starter"), sound(), tests)
    for problem, starter in starters.items():
        if starter.verdict.credit == 1:
            why = f"the starter of {labs[problem].name} earns everything."
            faults[problem] = f"{why} Add a case or a test that needs what is in its gaps."
    return {p: Proof(faults.get(p, ""), tests.get(p, ()), starters.get(p)) for p in labs}


def _has_two_keys(sandbox: Sandbox, problem: Problem, lab: Lab) -> bool:
    """A script is run whole before anything is called, but a notebook's cell is tried at once."""
    if not lab.file.path.endswith(".ipynb"):
        return False
    case = by_cases.rewound(sandbox, authors_code(lab.project, "filled"), problem, lab).verdict.case
    return bool(case and case.returned)


def _fails_itself(lab: Lab, filled: Attempt) -> str:
    verdict = filled.verdict
    why = verdict.doubt.detail if verdict.doubt else " ".join(n.text for n in verdict.notes[:2])
    is_chance = verdict.case and verdict.case.returned
    advice = "Does it draw numbers from a generator that has no seed?" if is_chance else ""
    return f"your solution for {lab.name} fails its own cases. {why} {advice}".strip()


def try_all(labs: Labs) -> None:
    try:
        prove(labs)
    except SandboxFault as error:
        raise BadInput(f"Your labs could not be tried. {error}") from None


def require_sound(labs: Labs) -> None:
    try_all(labs)
    for problem, lab in labs.items():
        if fault := proof_of(problem, lab).fault:
            raise BadInput(fault)


def require_exposed(problem: Problem, lab: Lab) -> None:
    for mistake in lab.mistakes:
        trials, wrong = keys.compared(problem, lab), mistake.swap["use"]
        results = ((keys.key_for(lab, t), keys.key_for(lab, t, wrong).value) for t in trials)
        if not any(key.difference(value) for key, value in results):
            raise BadInput(f"the mistake {mistake.name} passes every case. Add one that it fails.")
