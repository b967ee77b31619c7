"""One child's work: load the student's code, call the functions, report what came back."""

import contextlib
import faulthandler
import marshal
import os
import random
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.util import find_spec
from traceback import walk_tb
from typing import Any

from . import stand_ins
from .causes import look_for_causes
from .explain import Fault
from .journal import Journal, leave, write_stack
from .loader import Loader, Unwritten
from .recording import Exercises, key_of
from .results import compiled, run_case
from .suites import run_cells, run_pytest
from .values import LONGEST_LINE, LONGEST_RESULT, Unusable, argument, plain, save

__all__ = ["leave", "open_files", "preload", "prepare", "work"]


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
    journal = Journal(report, LONGEST_RESULT if job["cases"] else LONGEST_LINE)
    journal.at("read")
    try:
        _do(job, journal)
    except Exception as error:  # every fault of the student's has been caught before this
        journal.leave_if_exhausted(error)
        frame, line = list(walk_tb(error.__traceback__))[-1]
        journal.write(
            "ours", f"{error!r:.200} at {os.path.basename(frame.f_code.co_filename)}:{line}"
        )


def _do(job: dict[str, Any], journal: Journal) -> None:
    loader = Loader(job, journal)
    random.seed(stand_ins.SEED)  # forking seeds it afresh
    known = set(sys.modules) if job["is_key"] else set()
    loader.open()
    if job["cases"] == "pytest":
        run_pytest(loader)
    elif job["cases"] == "cells":
        run_cells(loader)
    else:
        _call_functions(loader)
    if job["is_key"]:
        journal.write("loaded", _libraries(known, loader.home))


def _call_functions(loader: Loader) -> None:
    job, journal = loader.job, loader.journal
    for name in job["calls"]:
        loader.module_at(loader.home_of(name))
    for name, calls in job["calls"].items():
        journal.write("function", name)
        journal.at("call")
        # A model that a script pickled looks for its classes there.
        sys.modules["__main__"] = loader.module_at(loader.home_of(name))
        function = loader.function(name)
        if not isinstance(function, Fault):
            look_for_causes(loader, name)
        for arguments in calls:
            if isinstance(function, Fault):
                journal.write("failure", *function)
                continue
            try:
                if job["cases"]:
                    value = _case(loader, name, function, *arguments)
                else:
                    value = plain(function(*(argument(a, loader.home) for a in arguments)))
                journal.write("value", value)
            except Unusable as what:
                journal.write("failure", "unusable", f"Your {name} returned {what}.")
            except BaseException as error:
                loader.note_lack(error)
                journal.write("failure", *loader.explain(error))


def _case(
    loader: Loader,
    name: str,
    function: Callable[..., Any],
    case: str,
    seed: int,
    others: Sequence[str] = (),
    tolerance: float = 0,
) -> str:
    """`others` are the exercises that the case takes besides. A key needs the `tolerance`."""
    exercises = {name: function}
    for other in others:
        found = loader.function(other)
        if isinstance(found, Fault):
            loader.lost[other] = found
            found = Unwritten(other)
        exercises[other] = found
    path, is_key = loader.job["paths"][0], loader.job["is_key"]
    index = next(i for i, source in enumerate(loader.sources) if source.path == path)
    cases = compiled(loader.sources[index].text, f"<course {index}>")

    def run(exercises: Exercises) -> str:
        stand_ins.reseed(seed)
        # A key that rests on a generator with no seed must fail when the solution is tried on it.
        stand_ins.entropy.seed(seed + is_key)
        return run_case(cases, case, seed, exercises[name], exercises, os.path.abspath(path))

    return key_of(run, exercises, tolerance) if is_key else run(exercises)


def _libraries(known: set[str], home: str) -> list[str]:
    """The modules that have been loaded since, and that are not the course's."""
    new = {name: module for name, module in list(sys.modules.items()) if name not in known}
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in new.items()}
    return [name for name, file in files.items() if isinstance(file, str) and home not in file]


def preload(modules: Sequence[str]) -> None:
    """Runs in the template, where nothing of the course's can be imported."""
    for name in modules:
        with contextlib.suppress(Exception):  # such as a second name for a module
            import_module(name)
    stand_ins.reseed()
