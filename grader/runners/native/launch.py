"""The grader's end of the template process."""

import contextlib
import json
import marshal
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from perceptutor.grader.runners import Limits, SandboxFault
from perceptutor.grader.runners.native import access
from perceptutor.grader.runners.native.inside import scratch
from perceptutor.grader.runners.native.syscalls import seccomp_program

NEEDED_TO_START = ("LD_LIBRARY_PATH", "SYSTEMROOT", "PYTHONHOME")
ONE_THREAD = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
START = "import sys; sys.path += sys.argv[1:3]; import python, inside.template as t; t.main()"


def settings(limits: Limits, private: Sequence[Path], trust: bool) -> dict[str, Any]:
    """How the template starts, and which guards it prepares."""
    linux, here = sys.platform == "linux", Path(__file__).resolve()
    packages = [str(here.parent), str(here.parents[2])]  # the ways to `inside` and to `python`
    return {
        "command": [sys.executable, "-S", "-P", "-X", "utf8", "-c", START, *packages],
        "temp": os.path.realpath(tempfile.gettempdir()),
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
        "profile": access.macos_profile(private) if sys.platform == "darwin" else "",
    }


def environment() -> dict[str, str]:
    kept = {name: os.environ[name] for name in NEEDED_TO_START if name in os.environ}
    return kept | dict.fromkeys(ONE_THREAD, "1") | {"PYTHONHASHSEED": "0"}


class Template:
    """A fresh interpreter that starts one child for each job, and never reads a job or a report."""

    def __init__(self, limits: Limits, private: Sequence[Path], trust: bool) -> None:
        chosen = settings(limits, private, trust)
        self.process = subprocess.Popen(
            chosen["command"],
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

    def run(self, job: dict[str, Any], should_stop: Callable[[int], bool]) -> int:
        """Runs one child and gives its exit status. While it lasts, asks at every tick."""
        for name, content in ("job", marshal.dumps(job)), ("report", b""):
            path = os.path.join(self.folder, name)
            with contextlib.suppress(FileNotFoundError):
                os.unlink(path)  # truncating would make some file systems write to the disk
            with open(path, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(content)
        state, number = self._ask("start").split()
        while state == "running":
            state, number = self._ask("stop" if should_stop(int(number)) else "wait").split()
        return int(number)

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
