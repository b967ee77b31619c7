"""Runs a course's own tests beside the student's code: pytest files, or a notebook's test cells."""

import json
import linecache
import os
from collections.abc import Generator, Iterator
from itertools import pairwise
from traceback import walk_tb
from typing import Any

from .explain import Fault, syntax_fault
from .loader import Loader
from .stand_ins import SEED, reseed
from .statements import Statement

LISTING = "(the list of tests)"  # asked for in place of a test
PASSED, SKIPPED = "passed", "skipped"
PYTEST = "-q -s --tb=no -p no:cacheprovider -p no:faulthandler -o addopts= --disable-warnings"


def run_cells(loader: Loader) -> None:
    journal = loader.journal

    def run_test(name: str, statements: list[Statement], namespace: dict[str, Any]) -> None:
        journal.write("function", name)
        journal.at("call")
        faults = []
        # The rest of a failing cell still runs, since later cells may need what it defines.
        for statement in statements:
            label = loader.labels[statement.source]
            try:
                if statement.code:
                    loader.run_in_order(statement, namespace)
                elif statement.error:
                    faults.append(syntax_fault(statement.error, statement.line, label))
            except BaseException as error:
                faults.append(_fault(loader, error))
        journal.write(*(("failure", *faults[0]) if faults else ("value", PASSED)))

    loader.run_test = run_test
    loader.module_at(loader.job["main"])


def run_pytest(loader: Loader) -> None:
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"  # marks must not vary with what is installed
    try:
        import pytest
    except ImportError as error:
        loader.note_lack(error)
        _fail_all(loader, loader.explain(error))
        return
    if any("hypothesis" in source.text for source in loader.sources if not source.is_own):
        _steady_hypothesis()
    loader.journal.at("read")
    session, home = Session(loader), loader.home
    pytest.hookimpl(wrapper=True)(Session.pytest_load_initial_conftests)
    places = [f"--rootdir={home}", f"--confcutdir={home}", f"--basetemp={home}/.temporary"]
    pytest.main([*PYTEST.split(), *places, *loader.job["paths"]], plugins=[session])
    if not session.has_run:
        _fail_all(loader, session.trouble)


def _steady_hypothesis() -> None:
    """Everyone gets the same examples, and a busy computer fails none."""
    try:
        from hypothesis import HealthCheck, Phase, core, settings
        from hypothesis.internal.conjecture import providers
    except ImportError:  # the tests will say so
        return
    vars(core)["global_force_seed"] = SEED
    vars(providers)["is_local_module_file"] = lambda path: False  # it would draw their constants
    steady = settings(
        deadline=None,
        database=None,
        phases=[Phase.explicit, Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    settings.register_profile("default", steady)
    settings.load_profile("default")


def _fail_all(loader: Loader, fault: Fault) -> None:
    for name, calls in loader.job["calls"].items():
        loader.journal.write("function", name)
        for _ in calls:
            loader.journal.write("failure", *fault)


class Session:
    """A pytest plugin. It runs the tests that were asked for, and writes down how each ended."""

    def __init__(self, loader: Loader) -> None:
        self.loader, self.journal = loader, loader.journal
        self.has_run = False
        self.trouble = Fault("error", "pytest did not find this test.")
        self.is_troubled = False
        self.faults: list[Fault] = []  # of the test that is running
        self.is_skipped = False

    def pytest_load_initial_conftests(self) -> Generator[None, Any, Any]:
        try:
            return (yield)
        except Exception as error:
            self.trouble = _fault(self.loader, error.__cause__ or error)
            raise

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        error = call.excinfo.value
        if report.when == "teardown":  # the test has passed, and a fixture may expect all to run
            return
        if report.when != "collect":
            self.faults.append(_fault(self.loader, error))
        else:  # pytest wraps what went wrong in an error of its own
            is_wrapped = type(error).__module__.startswith("_pytest") and error.__cause__
            self.trouble = _fault(self.loader, error.__cause__ if is_wrapped else error)
            self.is_troubled = True

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.is_skipped |= report.skipped
        if report.failed and report.when != "teardown":
            self.faults.append(Fault("", str(report.longrepr)[-300:]))

    def pytest_runtestloop(self, session: Any) -> bool:
        self.has_run = True
        asked = self.loader.job["calls"]
        if LISTING in asked:
            self.journal.write("function", LISTING)
            listed = json.dumps([[item.nodeid, _weight(item)] for item in session.items])
            self.journal.write(
                *(("failure", *self.trouble) if self.is_troubled else ("value", listed))
            )
            return True
        items = {item.nodeid: item for item in session.items}
        due = [items[test] for calls in asked.values() for (test,) in calls if test in items]
        following = dict(pairwise(due))  # it tells pytest which fixtures to keep
        for name, calls in asked.items():
            self.journal.write("function", name)
            self.journal.at("call")
            for (test,) in calls:
                item = items.get(test)
                ending = (
                    self._run(item, following.get(item)) if item else ("failure", *self.trouble)
                )
                self.journal.write(*ending)
        return True

    def _run(self, item: Any, following: Any) -> tuple[str, ...]:
        self.faults, self.is_skipped = [], False
        reseed()
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        if self.faults:
            fault = next((one for one in self.faults if one.failure), self.faults[0])
            return "failure", fault.failure or "error", fault.message
        return "value", SKIPPED if self.is_skipped else PASSED


def _weight(item: Any) -> float:
    """From a mark such as @pytest.mark.points(2), or from gradescope-utils' @weight(2)."""
    marks = [
        mark for mark in item.iter_markers() if mark.name in ("points", "weight") and mark.args
    ]
    weight = marks[0].args[0] if marks else getattr(getattr(item, "obj", None), "__weight__", 1)
    return float(weight)


def _fault(loader: Loader, error: BaseException) -> Fault:
    while isinstance(error, BaseExceptionGroup):  # hypothesis found several
        error = error.exceptions[0]
    loader.note_lack(error)
    fault, notes = loader.explain(error), getattr(error, "__notes__", [])
    if type(error).__name__ == "FixtureLookupError":
        return Fault("error", f"There is no fixture {getattr(error, 'argname', '')}.")
    lines = list(_test_lines(loader, error))
    if lines and fault.failure != "lack" and type(error).__name__ in ("AssertionError", "Failed"):
        fault = Fault("error", f"{lines[-1]} fails. {str(error)[:300]}")
    elif lines and " on line " not in fault.message:
        fault = fault._replace(message=f"{lines[-1]} fails. {fault.message}")
    return fault._replace(message=" ".join(" ".join([fault.message, *notes[:1]]).split()))


def _test_lines(loader: Loader, error: BaseException) -> Iterator[str]:
    for frame, number in walk_tb(error.__traceback__):
        file = frame.f_code.co_filename
        if file.startswith(("<course ", "<student ")):
            label = loader.labels[int(file.partition(" ")[2][:-1])]
        elif file.startswith(loader.home):
            label = os.path.relpath(file, loader.home)
        else:
            continue
        yield f"Line {number} of {label}, {linecache.getline(file, number).strip()[:160]},"
