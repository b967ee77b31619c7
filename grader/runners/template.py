"""The grader's end of the template process."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from perceptutor.grader.python.values import LONGEST_LINE, LONGEST_RESULT
from perceptutor.grader.reading.code_files import Code
from perceptutor.grader.runners import SandboxFault, Unconfined
from perceptutor.grader.runners.inside import scratch
from perceptutor.grader.runners.report import Report
from perceptutor.grader.runners.watch import Watch
from perceptutor.problems.lab import crowded_folders

KILLED = -9
NEEDED_TO_START = ("LD_LIBRARY_PATH", "SYSTEMROOT", "PYTHONHOME")
ONE_THREAD = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
SETTLED = {
    "PYTHONHASHSEED": "0",
    "USER": "student",  # PyTorch asks
    "JOBLIB_MULTIPROCESSING": "0",  # scikit-learn's n_jobs then runs one job after another
    "MPLBACKEND": "agg",  # a library that plots must not look for a screen
}
HERE = Path(__file__).resolve().parent
START = [
    *(sys.executable, "-S", "-P", "-X", "utf8", "-c"),
    "import sys; sys.path += sys.argv[1:3]; import python, inside.template as t; t.main()",
    *(str(HERE), str(HERE.parent)),  # the ways to `inside` and to `python`
]


def environment() -> dict[str, str]:
    kept = {name: os.environ[name] for name in NEEDED_TO_START if name in os.environ}
    return kept | dict.fromkeys(ONE_THREAD, "1") | SETTLED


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
        self.lent: Mapping[str, Path] = {}
        self.report = os.path.join(self.folder, "report")

    def lend(self, files: Mapping[str, Path], others: Iterable[str]) -> None:
        """Shows the next child these files, beside the `others` that it makes itself.

        They are copied once, and only read.
        """
        if files is not self.lent:
            self.lent, self.crowded = files, crowded_folders(files)
            self.copies = Path(self.folder, "data", sha256(repr(files).encode()).hexdigest())
            for name in () if self.copies.exists() else files:
                (self.copies / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(files[name], self.copies / name)
                (self.copies / name).chmod(0o644)
        # A link for each of a data set's pictures would take longer than grading.
        whole = tuple(f for f in self.crowded if not any(name.startswith(f) for name in others))
        for name in (*whole, *(name for name in files if not name.startswith(whole))):
            copy, link = self.copies / name, Path(self.scratch, name)
            link.parent.mkdir(parents=True, exist_ok=True)
            if os.name != "nt":
                link.symlink_to(copy)
            else:  # links need a privilege there
                (shutil.copytree if name in whole else shutil.copyfile)(copy, link)
        for folder, _, _ in os.walk(self.scratch) if self.as_other_user else ():
            if folder != self.scratch:
                os.chmod(folder, 0o777)

    def preload(self, modules: Sequence[str]) -> int:
        """Gives the megabytes that the template has grown by since it started."""
        with open(os.path.join(self.folder, "libraries"), "w", encoding="ascii") as file:
            json.dump(modules, file)
        return int(self._ask("load"))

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
        if report.our_fault:
            raise SandboxFault(f"Perceptutor failed while it ran this code ({report.our_fault}).")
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
