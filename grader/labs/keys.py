"""What a lab's cases give with the solution. It runs just as a student's code does."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from perceptutor.errors import BadInput
from perceptutor.grader.labs.running import Ask, Trial, authors_code, run_cases
from perceptutor.grader.python.comparing import Difference, Margin, mismatch
from perceptutor.grader.python.results import unpacked
from perceptutor.grader.runners import Outcome
from perceptutor.grader.runners.sandbox import Sandbox
from perceptutor.problems.kind import Problem
from perceptutor.problems.lab import Lab

LONGEST_EXAMPLE = 20_000  # characters of a result that a handout carries


@dataclass(frozen=True)
class Key:
    """As python/recording.py makes it."""

    tolerance: float
    result: str
    caps: Mapping[str, float]
    counts: Sequence[int]
    calls: str
    is_an_argument: bool

    @cached_property
    def value(self) -> Any:
        return unpacked(self.result)

    def difference(self, returned: Any) -> Difference | None:
        margin = Margin(self.tolerance, caps=self.caps, counts=self.counts)
        return mismatch(returned, self.value, margin)


def make_keys(sandbox: Sandbox, labs: Mapping[Problem, Lab]) -> None:
    """With the graded seed and the public one, and then with more if the seed matters."""
    firsts = [
        Ask(problem, lab, lab.name, tuple(_first_trials(problem, lab)))
        for problem, lab in labs.items()
    ]
    _make(sandbox, firsts)
    sound = [ask for ask in firsts if not any(_made(ask.lab, t).failure for t in ask.trials)]
    _make(sandbox, [ask._replace(trials=trials(ask.problem, ask.lab)) for ask in sound])
    wrong = [
        Ask(problem, lab, mistake.swap["use"], compared(problem, lab))
        for problem, lab, _, _ in sound
        for mistake in lab.mistakes
    ]
    _make(sandbox, wrong)


def _first_trials(problem: Problem, lab: Lab) -> Iterator[Trial]:
    for case in lab.cases:
        yield case, int(problem["graded"])
        yield from [] if case in lab.judged else [(case, int(problem["public"]))]


def _make(sandbox: Sandbox, asks: Sequence[Ask]) -> None:
    def new(ask: Ask) -> tuple[Trial, ...]:
        made = ask.lab.project.worked_out
        return tuple(trial for trial in ask.trials if (ask.lab, trial, ask.function) not in made)

    if not (asks := [ask._replace(trials=new(ask)) for ask in asks if new(ask)]):
        return
    project = asks[0].lab.project
    for ask, ran in run_cases(sandbox, authors_code(project, "whole"), asks, is_key=True).items():
        for trial, outcome in zip(ask.trials, ran.outcomes, strict=True):
            if not outcome.failure:
                outcome = Outcome(Key(float(ask.problem["tolerance"]), **json.loads(outcome.value)))
            project.worked_out[ask.lab, trial, ask.function] = outcome


def _made(lab: Lab, trial: Trial, version: str = "") -> Outcome:
    outcome: Outcome = lab.project.worked_out[lab, trial, version or lab.name]
    return outcome


def key_for(lab: Lab, trial: Trial, version: str = "") -> Key:
    """What the solution gives, or one of its wrong versions."""
    outcome = _made(lab, trial, version)
    if outcome.failure:
        fails = f"the case {trial[0]} fails with your {version or lab.name}."
        raise BadInput(f"{fails} {outcome.message} {remedy_for(outcome)}")
    key: Key = outcome.value
    if key.result in ("true", "false", "null") and not version:
        raise BadInput(
            f"the case {trial[0]} returns {key.value}, which any student could. Return the values "
            "themselves, and judge them in the solution's file."
        )
    return key


def remedy_for(outcome: Outcome) -> str:
    return {
        "lack": (
            "Install a library. List a file under data if students get it, or under hand_in if "
            "each makes their own."
        ),
        "timeout": "Raise time_limit, or make it quicker.",
        "memory": "Raise memory_limit.",
        "forbidden": "Change your solution, or forbid.",
    }.get(outcome.failure or "", "Correct it.")


def require_keys(problem: Problem, lab: Lab) -> None:
    for trial in _first_trials(problem, lab):
        key_for(lab, trial)
    for trial in trials(problem, lab):
        key_for(lab, trial)
    for mistake in lab.mistakes:
        for trial in compared(problem, lab):
            key_for(lab, trial, mistake.swap["use"])


def trials(problem: Problem, lab: Lab) -> tuple[Trial, ...]:
    counts = {case: problem["repeats"] if _varies(problem, lab, case) else 1 for case in lab.cases}
    return tuple((case, int(problem["graded"]) + i) for case in counts for i in range(counts[case]))


def compared(problem: Problem, lab: Lab) -> tuple[Trial, ...]:
    return tuple(trial for trial in trials(problem, lab) if trial[0] not in lab.judged)


def _varies(problem: Problem, lab: Lab, case: str) -> bool:
    """A judged case is run once, since it tends to be a long one."""
    if case in lab.judged:
        return False
    graded, public = (_made(lab, (case, int(problem[seed]))) for seed in ("graded", "public"))
    return bool(graded.value.result != public.value.result)


def examples(problem: Problem, lab: Lab) -> list[dict[str, Any]]:
    """If no result may be shown, a student can still see whether one case runs."""
    bare = [
        {"title": title, "arguments": [case, int(problem["public"]), [*others]], "expected": ""}
        for (case, others), title in zip(lab.cases.items(), lab.titles, strict=True)
        if case not in lab.judged
    ]
    return [*_with_results(problem, lab)] or bare[:1]


def _with_results(problem: Problem, lab: Lab) -> Iterator[dict[str, Any]]:
    """A case whose result is the same under another seed would publish its own key."""
    seed = int(problem["public"])
    for case, title in zip(lab.cases, lab.titles, strict=True):
        if _varies(problem, lab, case):
            key = key_for(lab, (case, seed))
            if len(key.result) <= LONGEST_EXAMPLE:
                arguments = [case, seed, [*lab.cases[case]]]
                yield {"title": title, "arguments": arguments, "expected": key.result} | {
                    "caps": dict(key.caps),
                    "counts": list(key.counts),
                }
