"""Runs one submission: in one child if all goes well, and in another after a hang or a crash."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

from perceptutor.grader.code_files import Code
from perceptutor.grader.sandbox.inside.scratch import CANNOT_CONFINE, LARGEST_FILE
from perceptutor.grader.sandbox.launch import Template
from perceptutor.grader.sandbox.probe import probe, unconfined
from perceptutor.grader.sandbox.report import MOST_NOTES, Place, Report
from perceptutor.grader.sandbox.results import Limits, Outcome, Run, SandboxFault, Unconfined
from perceptutor.grader.sandbox.watch import Watch, name_of

Calls = Mapping[str, Sequence[Sequence[Any]]]

MOST_STOPPED_LINES = 8
KILLED = -9
SKIPPED = Outcome(failure="skipped", message="Not tried, because an earlier call was stopped.")


class Sandbox:
    """Use one for each process, in a `with` block. It starts at the first run.

    `private` names folders that must be unreadable. With `trust`, code is confined as far as this
    machine allows, and runs even where that is not at all.
    """

    def __init__(
        self, limits: Limits, *, private: Sequence[Path] = (), trust: bool = False
    ) -> None:
        self.limits, self.trust = limits, trust
        self.private = [Path(path).resolve() for path in private]
        self._template: Template | None = None
        self._refusal = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        template, self._template = self._template, None
        if template:
            template.close()

    def run(
        self,
        code: Code,
        calls: Calls,
        *,
        replace: Mapping[str, str] = MappingProxyType({}),
        forbid: Mapping[str, Sequence[str]] = MappingProxyType({}),
        rewind: bool = False,
    ) -> Run:
        """Calls each function with each of its argument lists, which are plain Python data.

        A list arrives as a fresh float array, {"list": [...]} as a list of arguments, and
        {"file": text} as the path of a file. `replace` gives the source of functions that stand in
        for the student's, and `forbid` the modules that a function may not use. With `rewind`, a
        function sees each name as it was where that function was defined.
        """
        if code.unreadable:
            return Run(_all(calls, Outcome(failure="syntax", message=code.unreadable)))
        if self._refusal:
            raise Unconfined(self._refusal)
        try:
            runs = [
                self._run(code, {name: calls[name] for name in names}, replace, modules, rewind)
                for modules, names in _groups(code, calls, forbid).items()
            ]
        except BaseException as error:
            self.close()  # the next run starts afresh
            if isinstance(error, Unconfined):
                self._refusal = str(error)
            if isinstance(error, OSError):
                raise SandboxFault(f"The code could not be run: {error}") from error
            raise
        outcomes = {name: found for run in runs for name, found in run.outcomes.items()}
        notes = tuple(dict.fromkeys(note for run in runs for note in run.notes))
        return Run(
            {name: outcomes[name] for name in calls},
            notes[:MOST_NOTES],
            rebound={name: words for run in runs for name, words in run.rebound.items()},
            broken={name: words for run in runs for name, words in run.broken.items()},
        )

    def _started(self) -> Template:
        if not self._template:
            self._template = Template(self.limits, self.private, self.trust)
            if not self.trust:
                probe(self._template, self.private, self._run)
        return self._template

    def _run(
        self,
        code: Code,
        calls: Calls,
        replace: Mapping[str, str] = {},
        forbidden: Sequence[str] = (),
        rewind: bool = False,
    ) -> Run:
        outcomes: dict[str, list[Outcome]] = {}
        notes: list[str] = []
        causes: dict[str, dict[str, str]] = {"rebound": {}, "broken": {}}
        stopped: dict[Place, str] = {}  # top-level statements that the next child leaves out
        job = {
            "filename": code.filename,
            "sources": [tuple(source) for source in code.sources],
            "data": dict(code.data),
            "functions": list(calls),
            "replace": dict(replace),
            "forbidden": list(forbidden),
            "stopped": stopped,
            "is_notebook": code.is_notebook,
            "rewind": rewind,
        }
        while left := {name: list(calls[name]) for name in calls if name not in outcomes}:
            report, failure, words = self._child(job | {"calls": left}, code)
            notes += report.notes
            causes = {cause: causes[cause] | report.causes[cause] for cause in causes}
            unfinished = report.unfinished()
            outcomes |= {name: report.outcomes[name] for name in left if name not in unfinished}
            if not unfinished:
                break
            place = report.statement
            if place and place not in stopped and len(stopped) < MOST_STOPPED_LINES:
                stopped[place] = f"The code on {name_of(place, code.sources)} {words}"
            elif report.function:
                name = unfinished[0]
                done = [*report.outcomes[name], Outcome(None, failure, f"Your {name} {words}")]
                outcomes[name] = done + [SKIPPED] * (len(calls[name]) - len(done))
            else:
                message = f"The code outside your functions in {code.filename} {words}"
                outcomes |= _all(left, Outcome(None, failure, message))
        return Run(outcomes, tuple(notes), **causes)

    def _child(self, job: dict[str, Any], code: Code) -> tuple[Report, str, str]:
        """One child's report and, if it did not finish, the failure and the words for it."""
        template = self._started()
        report = Report(template.report, job["calls"])
        watch = Watch(report, self.limits, template.scratch)
        status = template.run(job, watch.should_stop)
        report.catch_up()
        if not report.unfinished():
            return report, "", ""
        if shutil.disk_usage(template.folder).free < LARGEST_FILE:
            raise SandboxFault("The disk that holds temporary files is full. Make room on it.")
        if not report.started and status == CANNOT_CONFINE:
            raise unconfined("the system refused to raise the guards")
        if not report.started or (status == KILLED and not watch.verdict):
            raise SandboxFault("The system ended the process that ran the code. Grade again.")
        return report, *watch.ending(status, code.sources)


def _all(calls: Calls, outcome: Outcome) -> dict[str, list[Outcome]]:
    return {name: [outcome] * len(calls[name]) for name in calls}


def _groups(
    code: Code, calls: Calls, forbid: Mapping[str, Sequence[str]]
) -> dict[tuple[str, ...], list[str]]:
    """Functions that can share a child, by the modules that cannot be imported there.

    A module that the code never names is barred for all, so that most code needs one child.
    """
    modules = {module for name in calls for module in forbid.get(name, ())}
    unnamed = {m for m in modules if not any(m in source.text for source in code.sources)}
    groups: dict[tuple[str, ...], list[str]] = {}
    for name in calls:
        groups.setdefault(tuple(sorted(unnamed.union(forbid.get(name, ())))), []).append(name)
    return groups
