"""Runs inside Pyodide, with the rest of Perceptutor out of reach. `prepare` makes the image."""

import gc
import os
import sys
import zipfile
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location
from types import CodeType

# Compiling these would take longer than grading, so they go into the image.
COMMON = "numpy.ma copy csv dataclasses fractions pathlib statistics tempfile typing"
REPORT = 1  # standard output


class Extensions:
    """numpy is imported from its wheel, but compiled code must be a file."""

    def __init__(self) -> None:
        with zipfile.ZipFile("/numpy.whl") as wheel:
            self.members = {name for name in wheel.namelist() if name.endswith(".so")}

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        member = name.replace(".", "/") + EXTENSION_SUFFIXES[0]
        if member not in self.members:
            return None
        with zipfile.ZipFile("/numpy.whl") as wheel:
            return spec_from_file_location(name, wheel.extract(member, "/"))


def prepare() -> None:
    sys.meta_path.insert(0, Extensions())
    for name in COMMON.split():
        import_module(name)
    import_module("python.child").prepare()
    gc.collect()
    gc.freeze()


def work() -> None:
    vars(sys).update(dict.fromkeys(["stdout", "__stdout__"], open(os.devnull, "w")))  # noqa: SIM115
    with open("/job", "rb") as file:
        job = file.read()
    _report_new_lines()
    import_module("python.child").work(job, REPORT)


def _report_new_lines() -> None:
    """A line that hangs in compiled code misses the heartbeat, so each says when it first runs."""
    monitoring, write_stack = vars(sys)["monitoring"], import_module("python.journal").write_stack

    def reached(code: CodeType, _: int) -> object:
        if code.co_filename.startswith("<student "):
            write_stack(REPORT, sys._getframe(1))
        return monitoring.DISABLE

    monitoring.use_tool_id(monitoring.COVERAGE_ID, "lines")
    monitoring.register_callback(monitoring.COVERAGE_ID, monitoring.events.LINE, reached)
    monitoring.set_events(monitoring.COVERAGE_ID, monitoring.events.LINE)
