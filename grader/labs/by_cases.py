"""Marks a lab by its cases. The child returns plain data, and only this side has the keys."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from perceptutor.errors import BadInput
from perceptutor.grader import credit
from perceptutor.grader.labs.keys import compared, key_for, trials
from perceptutor.grader.labs.running import Ask, Attempt, Ran, Trial, in_doubt, run_cases
from perceptutor.grader.python.results import unpacked
from perceptutor.grader.python.values import as_text
from perceptutor.grader.reading.code_files import Code
from perceptutor.grader.runners import NEVER_RAN, Outcome, lack_in
from perceptutor.grader.runners.sandbox import Sandbox
from perceptutor.grader.verdict import Check, FailedCase, Verdict
from perceptutor.problems.kind import Mistake, Note, Problem
from perceptutor.problems.lab import Lab

STATE = re.compile(r"(?m)^#.*? self\.(\w+) .*\n(?: +\[.*\n)*")  # with a matrix's further rows
SETTING = re.compile(
    r"(?m)^([ \t]*)[\w.]+\.(?:(?:manual_)?seed|set_default_\w+)\(.*\)[ \t]*(?:#.*)?$"
)


class Mark(NamedTuple):
    share: float
    note: Note | None = None


def attempts(sandbox: Sandbox, code: Code, labs: Mapping[Problem, Lab]) -> dict[Problem, Attempt]:
    """What fails is tried again without any line that may have changed what it was given."""
    found = _attempts(sandbox, code, labs)
    failed = {problem: lab for problem, lab in labs.items() if found[problem].verdict.credit < 1}
    if failed and (steady := _without_settings(code)):
        why = "Your own seed or setting changed the case's numbers, so it was marked without that."
        for problem, again in _attempts(sandbox, steady, failed).items():
            found[problem] = _better(found[problem], again, why)
    for problem, lab in failed.items():
        if found[problem].rebound and found[problem].verdict.credit < 1:
            why = f"{found[problem].rebound} It was marked with the earlier value."
            found[problem] = _better(found[problem], rewound(sandbox, code, problem, lab), why)
    return found


def _attempts(sandbox: Sandbox, code: Code, labs: Mapping[Problem, Lab]) -> dict[Problem, Attempt]:
    asks = [Ask(problem, lab, lab.name, trials(problem, lab)) for problem, lab in labs.items()]
    return {ask.problem: _attempt(ask, ran) for ask, ran in run_cases(sandbox, code, asks).items()}


def _better(first: Attempt, again: Attempt, why: str) -> Attempt:
    if again.verdict.credit <= first.verdict.credit:
        return first
    notes = [*again.verdict.notes, Note.for_all(why)]
    return replace(first, verdict=replace(again.verdict, notes=notes))


def _without_settings(code: Code) -> Code | None:
    """None if the student has added no seed and no setting."""

    def blanked(found: re.Match[str]) -> str:
        return found[0] if found[0].strip() in code.given_lines else f"{found[1]}pass"

    sources = tuple(
        source._replace(text=SETTING.sub(blanked, source.text)) if source.is_own else source
        for source in code.sources
    )
    return replace(code, sources=sources) if sources != code.sources else None


def rewound(sandbox: Sandbox, code: Code, problem: Problem, lab: Lab) -> Attempt:
    """With each name as it was where the exercise is defined. No other may share that run."""
    ask = Ask(problem, lab, lab.name, trials(problem, lab))
    return _attempt(ask, run_cases(sandbox, code, [ask], rewind=True)[ask])


def _attempt(ask: Ask, ran: Ran) -> Attempt:
    try:
        return Attempt(_verdict(ask, ran), ran.notes, ran.unfair, ran.rebound)
    except BadInput as error:  # a judge failed
        return in_doubt(str(error))


def _verdict(ask: Ask, ran: Ran) -> Verdict:
    problem, lab = ask.problem, ask.lab
    outcomes = dict(zip(ask.trials, ran.outcomes, strict=True))
    marks = {trial: _mark(lab, trial, outcome) for trial, outcome in outcomes.items()}
    checks, titles_by_note = [], defaultdict(list)
    for case, title in zip(lab.cases, lab.titles, strict=True):
        share, note = min((marks[t] for t in marks if t[0] == case), key=lambda mark: mark.share)
        checks.append(Check(title, share == 1, share))
        if note:
            titles_by_note[note].append(title)
    where = {note: ", ".join(titles) for note, titles in titles_by_note.items()}
    notes = [Note(f"{at}: {note.text}", f"{at}: {note.hint}") for note, at in where.items()]
    if all(outcome.failure in NEVER_RAN for outcome in ran.outcomes):
        never = Note.for_all(ran.outcomes[0].message)
        return Verdict([credit.for_function(checks, 0)], notes=[never])
    failed = [trial for trial in compared(problem, lab) if marks[trial].share < 1]
    mistakes = _named(problem, lab, outcomes) if failed else []
    return Verdict(
        [credit.for_function(checks, len(mistakes))],
        mistakes,
        notes,
        checks=checks,
        case=_failed_case(lab, failed[0], outcomes[failed[0]]) if failed else None,
        doubt=lack_in(ran.outcomes),
    )


def _returned(outcome: Outcome) -> Any:
    """Student code can write the report too, so it may hold anything."""
    try:
        return unpacked(outcome.value)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError):
        return None


def _mark(lab: Lab, trial: Trial, outcome: Outcome) -> Mark:
    if outcome.failure:
        return Mark(0, Note.for_all(outcome.message))
    if trial[0] not in lab.judged and outcome.value == key_for(lab, trial).result:
        return Mark(1)
    return mark_value(lab, trial, _returned(outcome))


def mark_value(lab: Lab, trial: Trial, returned: Any) -> Mark:
    wrong = key_for(lab, trial).difference(returned)
    if lab.judges and trial[0] in lab.judged:
        try:
            with lab.judges() as judges:
                verdict = judges[f"judge_{trial[0]}"](returned)
                share, said = verdict if isinstance(verdict, tuple) else (verdict, "")
                share = min(float(share), 1) if float(share) > 0 else 0
            return Mark(share, Note.for_all(str(said)) if said else None)
        except BadInput:
            if not wrong or wrong.values:  # it has the solution's form, so the judge is at fault
                raise
    return Mark(0, Note(wrong.whole, wrong.hint)) if wrong else Mark(1)


def _failed_case(lab: Lab, trial: Trial, outcome: Outcome) -> FailedCase:
    key = key_for(lab, trial)
    returned = "" if outcome.failure else as_text(_returned(outcome))
    calls = STATE.sub(lambda shown: "" if _is_from_a_gap(lab, shown[1]) else shown[0], key.calls)
    return FailedCase(f"{trial[0]} in {lab.cases_path}", calls, returned, as_text(key.value))


def _is_from_a_gap(lab: Lab, attribute: str) -> bool:
    """Whether only the solution's own lines name it."""
    named = re.compile(rf"\b{attribute}\b").search
    public = [*(cell.text for cell in lab.file.starter), *lab.project.modules.values()]
    return any(named(cell.text) for cell in lab.file.filled) and not any(map(named, public))


def _named(problem: Problem, lab: Lab, outcomes: Mapping[Trial, Outcome]) -> Sequence[Mistake]:
    returned = {trial: _returned(outcomes[trial]) for trial in compared(problem, lab)}
    for mistake in lab.mistakes:
        wrong = mistake.swap["use"]
        if not any(key_for(lab, trial, wrong).difference(returned[trial]) for trial in returned):
            return [mistake]
    return []
