"""The runner that confines ordinary processes, with the guards that Linux offers."""

import marshal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from perceptutor.grader.reading.code_files import Code
from perceptutor.grader.runners import Calls, Cases, Limits, Run, Unconfined
from perceptutor.grader.runners.native import access
from perceptutor.grader.runners.native.probe import ATTEMPTS
from perceptutor.grader.runners.native.syscalls import seccomp_program
from perceptutor.grader.runners.probe import try_guards
from perceptutor.grader.runners.report import Report
from perceptutor.grader.runners.template import START, Template
from perceptutor.grader.runners.watch import Watch


def settings(limits: Limits, private: Sequence[Path], trust: bool) -> dict[str, Any]:
    """Which guards the template prepares."""
    linux = sys.platform == "linux"
    return {
        "child": START,  # where there is no fork
        "trust": trust,
        "memory_mb": limits.memory_mb,
        "libraries": access.site_folders(),
        "fork": linux,
        "limits": sys.platform != "win32",
        "landlock": linux,
        "user": linux,
        "readable": access.readable(private) if linux else [],
        "listable": access.listable(private),
        "seccomp": seccomp_program().hex() if linux else "",
    }


class Native:
    name = "native"

    def __init__(self, limits: Limits, private: Sequence[Path], trust: bool) -> None:
        if sys.platform != "linux" and not trust:
            raise Unconfined("The native runner has guards only on Linux.")
        self.limits, self.private = limits, private
        self.template = Template(settings(limits, private, trust))

    def probe(self, run: Callable[[Code, Calls], Run]) -> None:
        # Another user can read whatever everyone can, so there the folders that matter are tried.
        closed = [*self.private, *access.our_folders()] if self.template.as_other_user else []
        try_guards(ATTEMPTS, self.template, run, *map(str, closed))

    def close(self) -> None:
        self.template.close()

    def child(
        self, job: dict[str, Any], code: Code, cases: Cases | None
    ) -> tuple[Report, str, str]:
        for name, path in cases.data.items() if cases else ():
            self.template.lend(name, path)
        return self.template.run(job, [marshal.dumps(job)], Watch(self.limits.of(cases)), code)
