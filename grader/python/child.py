"""One child's work: load the student's code, call the functions, report what came back."""

import contextlib
import faulthandler
import marshal
import os
import random
import signal
import sys
import threading
from importlib.util import find_spec

from . import stand_ins
from .explain import Fault
from .journal import Journal, leave, write_stack
from .loader import Loader
from .results import run_case
from .values import LONGEST_LINE, LONGEST_RESULT, Unusable, argument, plain, save

__all__ = ["leave", "open_files", "prepare", "work"]


def prepare() -> None:
    """Runs once, in the template."""
    stand_ins.install()
    stand_ins.reseed()
    find_spec("a module that is nowhere")  # lists the library folders while that is allowed
    sys.argv = ["homework.py"]
    sys.dont_write_bytecode = True


def open_files(folder: str) -> tuple[bytes, int]:
    """Reads the job, opens the report and lets go of the template's pipes."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in 0, 1, 2:
        os.dup2(nowhere, stream)
    binary = getattr(os, "O_BINARY", 0)
    with open(f"{folder}/job", "rb", buffering=0) as job:
        return job.read(), os.open(f"{folder}/report", os.O_WRONLY | os.O_APPEND | binary)


def _report_last_line(report: int) -> None:
    """Sees to it that the report says where the code was, if it crashes or is stopped."""
    if sys.platform == "emscripten":  # child.mjs does it
        return
    faulthandler.enable(report, all_threads=False)
    if sys.platform == "win32":  # a process is stopped without warning there
        threading.Thread(target=_heartbeat, args=[report], daemon=True).start()
    else:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        for number in signal.SIGTERM, signal.SIGSYS:  # seccomp answers abort() with the second
            faulthandler.register(number, report, all_threads=False, chain=True)


def _heartbeat(report: int) -> None:
    while not threading.Event().wait(0.1):
        write_stack(report, sys._current_frames()[threading.main_thread().ident or 0])


def work(packed: bytes, report: int) -> None:
    job = marshal.loads(packed)
    _report_last_line(report)
    vars(os)["_exit"] = sys.exit  # so that the student is told the line
    for name, content in job["data"].items():
        with contextlib.suppress(OSError, ValueError):
            if not os.path.isabs(name) and ".." not in name:
                save(name, content)
    journal, home = (
        Journal(report, LONGEST_RESULT if job["cases"] else LONGEST_LINE),
        os.environ["HOME"],
    )
    loader = Loader(job, journal)
    journal.at("read")
    random.seed(stand_ins.SEED)  # forking seeds it afresh
    loader.load()
    for name, calls in job["calls"].items():
        journal.write("function", name)
        journal.at("call")
        function = loader.function(name)
        for arguments in calls:
            if isinstance(function, Fault):
                journal.write("failure", *function)
                continue
            try:
                if job["cases"]:
                    value = run_case(job["cases"], arguments[0], function, arguments[1])
                else:
                    value = plain(function(*(argument(a, home) for a in arguments)))
                journal.write("value", value)
            except Unusable as what:
                journal.write("failure", "unusable", f"Your {name} returned {what}.")
            except BaseException as error:
                loader.note_lack(error)
                journal.write("failure", *loader.explain(error))
