"""Tries a function on a public example, on the student's own computer."""

import _thread
import tempfile
import threading
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from perceptutor.grader.python.comparing import Margin, complaint, mismatch
from perceptutor.grader.python.results import CASES_FILE, compiled, run_case, unpacked
from perceptutor.grader.python.values import Unusable, argument, as_source, plain

NOT_JUDGED = "It ran, but this cannot tell whether its result is right."


def try_example(names: Mapping[str, Any], task: dict[str, Any], example: dict[str, Any]) -> str:
    """What went wrong, or NOT_JUDGED, or "" if the function passes. It is among the `names`."""
    others = example["arguments"][2] if "cases" in task else []
    for name in [task["name"], *others]:
        if not callable(names.get(name)):
            return f"There is no function named {name}. Keep the name that the starter has."
    function = names[task["name"]]
    try:
        with tempfile.TemporaryDirectory() as folder, stopped_after(task["patience"]):
            if "cases" in task:
                cases, (case, seed, _) = compiled(task["cases"]), example["arguments"]
                given = {name: names[name] for name in others}
                returned = run_case(cases, case, seed, function, given, task["cases_path"])
            else:
                returned = plain(function(*(argument(a, folder) for a in example["arguments"])))
    except NotImplementedError:
        return report(task, example, "Replace the line raise NotImplementedError with your code.")
    except Unusable as what:
        return report(task, example, f"It returned {what}.")
    except (Exception, SystemExit) as error:
        return report(task, example, in_words(error))
    fault = fault_in(returned, task, example)
    return fault if fault in ("", NOT_JUDGED) else report(task, example, fault, returned)


def fault_in(returned: Any, task: dict[str, Any], example: dict[str, Any]) -> str:
    if "cases" in task:
        if not example["expected"]:
            return "It returned nothing." if returned == "null" else NOT_JUDGED
        caps, counts = example.get("caps", {}), example.get("counts", ())
        margin = Margin(task["tolerance"], caps=caps, counts=counts)
        wrong = mismatch(unpacked(returned), unpacked(example["expected"]), margin)
        return wrong.whole if wrong else ""
    fault = complaint(returned, example["expected"], task["returns"])
    return NOT_JUDGED if fault and not task["unique"] and returned is not None else fault


def report(task: dict[str, Any], example: dict[str, Any], fault: str, returned: Any = None) -> str:
    """The fault, with a call that the student can paste."""
    lines = [f'{task["name"]} fails the example "{example["title"]}".', fault]
    if "cases" in task:
        return "\n".join(
            [
                *lines,
                "The case is {} in the file of cases, with seed {}.".format(*example["arguments"]),
            ]
        )
    names = task["parameters"]
    lines.append("The call:")
    lines += [f"    {n} = {as_source(a)}" for n, a in zip(names, example["arguments"], strict=True)]
    lines.append(f"    {task['name']}({', '.join(names)})")
    if returned is not None:
        lines += ["Yours returned:", *_named(returned, task["returns"])]
    lines.append("It should return:" if task["unique"] else "One right result:")
    return "\n".join(lines + _named(example["expected"], task["returns"]))


def in_words(error: BaseException) -> str:
    """An error, with the last line of the student's code that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [f for f in frames if f.line and f.filename == _their_file(frames)]
    where = f" at line {theirs[-1].lineno}:\n    {theirs[-1].line}" if theirs else "."
    return f"{type(error).__name__}: {str(error).strip().rstrip('.')}. It stopped{where}"


def _their_file(frames: traceback.StackSummary) -> str:
    others = (f.filename for f in frames if f.filename not in (frames[0].filename, CASES_FILE))
    return next(
        (name for name in others if not name.startswith("<") and "importlib" not in name), ""
    )


@contextmanager
def stopped_after(seconds: float) -> Iterator[None]:
    """Presses Ctrl-C for the student, which works on every system and in a notebook."""
    expired = threading.Event()

    def interrupt() -> None:
        expired.set()
        _thread.interrupt_main()

    timer = threading.Timer(seconds, interrupt)
    timer.start()
    try:
        yield
    except KeyboardInterrupt as error:
        if not expired.is_set():
            raise
        endless = TimeoutError(f"still running after {seconds:g} seconds; a loop may never end")
        raise endless.with_traceback(error.__traceback__) from None
    finally:
        timer.cancel()


def _named(value: Any, names: list[str]) -> list[str]:
    if names and isinstance(value, list) and len(value) == len(names):
        return [f"    {name} = {part!r:.400}" for name, part in zip(names, value, strict=True)]
    return [f"    {value!r:.400}"]
