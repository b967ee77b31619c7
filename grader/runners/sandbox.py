"""Runs one submission: in one child if all goes well, and in another after a hang or a crash."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from types import MappingProxyType
from typing import Self

from perceptutor.grader.reading.code_files import Code
from perceptutor.grader.runners import (
    Calls,
    Cases,
    Limits,
    Outcome,
    Run,
    Runner,
    SandboxFault,
    Unconfined,
)
from perceptutor.grader.runners.native import Native
from perceptutor.grader.runners.report import MOST_NOTES, Place, name_of

MOST_STOPPED_LINES = 8
SKIPPED = Outcome(failure="skipped", message="Not tried, because an earlier call was stopped.")


class Sandbox:
    """Use one for each process, in a `with` block. It starts at the first run.

    `private` names folders that must be unreadable. `runner` is "native" or "wasm"; by default it
    is the first whose guards hold. With `trust`, the first is used even if they do not.
    """

    def __init__(
        self,
        limits: Limits,
        *,
        private: Sequence[Path] = (),
        trust: bool = False,
        runner: str | None = None,
    ) -> None:
        self.limits, self.trust = limits, trust
        self.choices = [runner] if runner else ["native", "wasm"]
        self.private = [Path(path).resolve() for path in private]
        self._runner: Runner | None = None
        self._refusal = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        runner, self._runner = self._runner, None
        if runner:
            runner.close()

    def run(
        self,
        code: Code,
        calls: Calls,
        *,
        replace: Mapping[str, str] = MappingProxyType({}),
        forbid: Mapping[str, Sequence[str]] = MappingProxyType({}),
        rewind: bool = False,
        cases: Cases | None = None,
    ) -> Run:
        """Calls each function with each of its argument lists, which are plain Python data.

        A list arrives as a fresh float array, {"list": [...]} as a list of arguments, and
        {"file": text} as the path of a file. `replace` gives the source of functions that stand in
        for the student's, and `forbid` the modules that a function may not use. With `rewind`, a
        function sees each name as it was where that function was defined.
        """
        if code.unreadable:
            return Run(_all(calls, Outcome(failure="syntax", message=code.unreadable)))
        try:
            runs = [
                self._run(
                    code, {name: calls[name] for name in names}, replace, modules, rewind, cases
                )
                for modules, names in _groups(code, calls, forbid).items()
            ]
        except BaseException as error:
            self.close()  # the next run starts afresh
            if isinstance(error, Unconfined):  # a child may be refused after the probe has passed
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
            unfair={name: words for run in runs for name, words in run.unfair.items()},
        )

    @property
    def is_wasm(self) -> bool:
        return bool(self._runner and self._runner.name == "wasm")

    def for_the_author(self) -> AbstractContextManager["Sandbox"]:
        """Where keys are made. That is always this computer's own Python."""
        self._started()
        if self.is_wasm:
            return Sandbox(self.limits, trust=True, runner="native")
        return nullcontext(self)

    def _started(self) -> Runner:
        if self._runner:
            return self._runner
        if self._refusal:
            raise Unconfined(self._refusal)
        refusals = []
        for name in self.choices:
            try:
                self._runner = self._new(name)
                if not self.trust:
                    self._runner.probe(self._run)
                return self._runner
            except Unconfined as refusal:
                self.close()
                refusals.append(str(refusal))
        self._refusal = " ".join(["Student code was not run here.", *refusals])
        raise Unconfined(self._refusal)

    def _new(self, name: str) -> Runner:
        if name == "native":
            return Native(self.limits, self.private, self.trust)
        from perceptutor.grader.runners.wasm import Wasm  # most runs on Linux never need it

        return Wasm(self.limits)

    def _run(
        self,
        code: Code,
        calls: Calls,
        replace: Mapping[str, str] = {},
        forbidden: Sequence[str] = (),
        rewind: bool = False,
        cases: Cases | None = None,
    ) -> Run:
        outcomes: dict[str, list[Outcome]] = {}
        notes: list[str] = []
        lacked: list[str] = []
        causes: dict[str, dict[str, str]] = {"rebound": {}, "broken": {}}
        stopped: dict[Place, tuple[str, str]] = {}  # the next child leaves these statements out
        job = {
            "main": cases.main if cases else code.main,
            "sources": [tuple(source) for source in code.sources],
            "data": dict(code.data),
            "given_lines": code.given_lines,
            "swaps": dict(code.swaps),
            "promised": dict(code.promised),
            "cases": cases.sort if cases else "",
            "paths": list(cases.paths) if cases else [],
            "homes": dict(cases.homes) if cases else {},
            "is_key": bool(cases and cases.is_key),
            "functions": list(cases.homes if cases else calls),
            "exercises": {name for _, name in code.homes if name},
            "replace": dict(replace),
            "forbidden": list(forbidden),
            "stopped": stopped,
            "rewind": rewind,
        }
        while left := {name: list(calls[name]) for name in calls if name not in outcomes}:
            runner = self._started()
            report, failure, words = runner.child(job | {"calls": left}, code, cases)
            if job["is_key"] and isinstance(runner, Native):
                runner.preload(report.loaded)
            notes += report.notes
            lacked += report.lacked
            causes = {cause: causes[cause] | report.causes[cause] for cause in causes}
            unfinished = report.unfinished()
            outcomes |= {name: report.outcomes[name] for name in left if name not in unfinished}
            if not unfinished:
                break
            place = report.statement
            if report.account == "import":  # a library that cannot load here is our lack
                failure, words = "lack", f"loads a library, which {words}"
            if place and place not in stopped and len(stopped) < MOST_STOPPED_LINES:
                sort = "lack" if failure == "lack" else "error"
                stopped[place] = sort, f"The code on {name_of(place, code.sources)} {words}"
            elif report.function:
                name = report.function if report.function in unfinished else unfinished[0]
                who = "It" if cases and cases.sort != "cases" else f"Your {name}"
                done = [*report.outcomes[name], Outcome(None, failure, f"{who} {words}")]
                outcomes[name] = done + [SKIPPED] * (len(calls[name]) - len(done))
            else:
                message = f"The code outside your functions in {code.filename} {words}"
                outcomes |= _all(left, Outcome(None, failure, message))
        if self.is_wasm:
            from perceptutor.grader.runners.wasm.differences import unfair

            causes["unfair"] = {n: unfair(code, outcomes[n], lacked, bool(cases)) for n in calls}
        return Run(outcomes, tuple(notes), **causes)


def _all(calls: Calls, outcome: Outcome) -> dict[str, list[Outcome]]:
    return {name: [outcome] * len(calls[name]) for name in calls}


def _groups(
    code: Code, calls: Calls, forbid: Mapping[str, Sequence[str]]
) -> dict[tuple[str, ...], list[str]]:
    """Functions that can share a child, by the modules that cannot be imported there.

    A module that the code never names is barred for all, so that most code needs one child.
    """
    modules = {module for name in calls for module in forbid.get(name, ())}
    unnamed = {m for m in modules if not any(m.rpartition(".")[2] in s.text for s in code.sources)}
    groups: dict[tuple[str, ...], list[str]] = {}
    for name in calls:
        groups.setdefault(tuple(sorted(unnamed.union(forbid.get(name, ())))), []).append(name)
    return groups
