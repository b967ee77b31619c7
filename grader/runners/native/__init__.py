"""The runner that confines ordinary processes, with the guards that the system offers."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from perceptutor.grader.python.values import LONGEST_LINE, LONGEST_RESULT
from perceptutor.grader.reading.code_files import Code
from perceptutor.grader.runners import Calls, Cases, Limits, Run, SandboxFault
from perceptutor.grader.runners.native.inside.scratch import CANNOT_CONFINE, LARGEST_FILE
from perceptutor.grader.runners.native.launch import Template
from perceptutor.grader.runners.native.probe import probe, unconfined
from perceptutor.grader.runners.native.watch import Watch
from perceptutor.grader.runners.report import Report

KILLED = -9


class Native:
    def __init__(self, limits: Limits, private: Sequence[Path], trust: bool) -> None:
        self.limits, self.private = limits, private
        self.template = Template(limits, private, trust)

    def probe(self, run: Callable[[Code, Calls], Run]) -> None:
        probe(self.template, self.private, run)

    def close(self) -> None:
        self.template.close()

    def child(
        self, job: dict[str, Any], code: Code, cases: Cases | None
    ) -> tuple[Report, str, str]:
        template = self.template
        report = Report(template.report, job["calls"], LONGEST_RESULT if cases else LONGEST_LINE)
        limits = replace(self.limits, cpu_seconds=cases.cpu_seconds) if cases else self.limits
        watch = Watch(report, limits, template.scratch)
        for name, path in cases.data.items() if cases else ():
            template.lend(name, path)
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
