"""Times a command's whole process tree. Linux only."""

import ctypes
import os
import select
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

PERCEPTUTOR = str(Path(sys.executable).with_name("perceptutor"))
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
ENVIRONMENT["OPENBLAS_NUM_THREADS"] = "1"

# Orphans, such as Jupyter kernels, then become our children, and their time is counted.
PR_SET_CHILD_SUBREAPER = 36
ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float  # of the largest process
    finished: bool


def measure(
    command: Sequence[object], cwd: Path, patience: float = 3600, must_succeed: bool = False
) -> Cost:
    """Its output goes to log.txt in `cwd`."""
    words = [str(word) for word in command]
    path = {"PATH": f"{Path(words[0]).parent}{os.pathsep}{os.environ['PATH']}"}
    with (cwd / "log.txt").open("w") as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            words, cwd=cwd, env=ENVIRONMENT | path, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
    handle = os.pidfd_open(process.pid)
    finished = bool(select.select([handle], [], [], patience)[0])
    wall = time.perf_counter() - start
    os.close(handle)
    usages, statuses = [], {}
    while children := psutil.Process().children():
        for child in children:
            os.kill(child.pid, signal.SIGKILL)
            _, statuses[child.pid], usage = os.wait4(child.pid, 0)
            usages.append(usage)
    process.returncode = statuses[process.pid]
    if must_succeed and process.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{(cwd / 'log.txt').read_text()[-3000:]}")
    cpu = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    return Cost(cpu, wall, max(usage.ru_maxrss for usage in usages) / 1024, finished)


def perceptutor(cwd: Path, *arguments: object) -> Cost:
    return measure([PERCEPTUTOR, *arguments], cwd, must_succeed=True)


def median_cpu(command: Sequence[object], cwd: Path, times: int = 9) -> float:
    return statistics.median(measure(command, cwd).cpu for _ in range(times))


def floor(cwd: Path) -> float:
    """F, the unit: the CPU time of importing numpy."""
    return median_cpu([sys.executable, "-c", "import numpy"], cwd)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
