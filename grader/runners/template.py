"""The grader's end of the template process."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import Any

from perceptutor.grader.python.values import LONGEST_LINE, LONGEST_RESULT
from perceptutor.grader.reading.code_files import Code
from perceptutor.grader.runners import SandboxFault, Unconfined
from perceptutor.grader.runners.inside import scratch
from perceptutor.grader.runners.report import Report
from perceptutor.grader.runners.watch import Watch

KILLED = -9
NEEDED_TO_START = ("LD_LIBRARY_PATH", "SYSTEMROOT", "PYTHONHOME")
ONE_THREAD = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
HERE = Path(__file__).resolve().parent
START = [
    *(sys.executable, "-S", "-P", "-X", "utf8", "-c"),
    "import sys; sys.path += sys.argv[1:3]; import python, inside.template as t; t.main()",
    *(str(HERE), str(HERE.parent)),  # the ways to `inside` and to `python`
]


def environment() -> dict[str, str]:
    kept = {name: os.environ[name] for name in NEEDED_TO_START if name in os.environ}
    return kept | dict.fromkeys(ONE_THREAD, "1") | {"PYTHONHASHSEED": "0"}


def _only_ours(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


class Template:
    """A fresh interpreter that starts one child for each job, and never reads a job or a report."""

    def __init__(self, settings: dict[str, Any]) -> None:
        chosen = settings | {"temp": os.path.realpath(tempfile.gettempdir())}
        self.process = subprocess.Popen(
            START,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment(),
            cwd=os.path.abspath(os.sep),
            start_new_session=True,  # Ctrl-C must not reach it: it tidies up when we are gone
        )
        self.folder = ""
        try:
            self.folder, self.as_other_user = json.loads(self._ask(json.dumps(chosen)))
        except BaseException:
            self.close()
            raise
        self.scratch = os.path.join(self.folder, "scratch")
        self.report = os.path.join(self.folder, "report")

    def lend(self, name: str, original: Path) -> None:
        """Shows the next child a file in its own folder. It is copied once, and only read."""
        copy, link = (
            Path(self.folder, "data", sha256(bytes(original)).hexdigest()),
            Path(self.scratch, name),
        )
        if not copy.exists():
            shutil.copyfile(original, copy)
            copy.chmod(0o644)
        link.parent.mkdir(parents=True, exist_ok=True)
        if os.name == "nt":  # links need a privilege there
            shutil.copyfile(copy, link)
        else:
            link.symlink_to(copy)

    def run(
        self, job: dict[str, Any], packed: Iterable[bytes], watch: Watch, code: Code
    ) -> tuple[Report, str, str]:
        """One child's report and, if it did not finish, the failure and the words for it."""
        for name, content in ("job", packed), ("report", ()):
            path = os.path.join(self.folder, name)
            with contextlib.suppress(FileNotFoundError):
                os.unlink(path)  # truncating would make some file systems write to the disk
            with open(path, "xb", opener=_only_ours) as file:
                file.writelines(content)
        report = Report(self.report, job["calls"], LONGEST_RESULT if job["cases"] else LONGEST_LINE)
        state, number = self._ask("start").split()
        while state == "running":
            stop = watch.should_stop(int(number), report, self.scratch)
            state, number = self._ask("stop" if stop else "wait").split()
        report.catch_up()
        if not report.unfinished():
            return report, "", ""
        status = int(number)
        if shutil.disk_usage(self.folder).free < scratch.LARGEST_FILE:
            raise SandboxFault("The disk that holds temporary files is full. Make room on it.")
        if not report.started and status == scratch.CANNOT_CONFINE:
            raise Unconfined("The system refused to raise the guards.")
        if not report.started or (status == KILLED and not watch.verdict):
            raise SandboxFault("The system ended the process that ran the code. Grade again.")
        return report, *watch.ending(status, report, code.sources)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self.process.communicate(b"quit\n")
        self.process.wait()
        if os.path.exists(self.folder):  # the template was killed
            scratch.remove(self.folder)

    def _ask(self, request: str) -> str:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(request.encode() + b"\n")
        self.process.stdin.flush()
        if reply := self.process.stdout.readline():
            return reply.decode()
        raise SandboxFault("The process that runs student code ended unexpectedly.")
