"""Puts a fault in a student's code into words for a beginner."""

import os
import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

# For the other names that it has removed, numpy's own message is clear.
REMOVED_FROM_NUMPY = {name: name for name in ("int", "float", "complex", "object", "str")}
REMOVED_FROM_NUMPY |= {"product": "np.prod", "asscalar": "float", "trapz": "np.trapezoid"}
AS_ONE_NUMBER = "truth value of an array|arrays can be converted to Python scalars"  # numpy's words
THREADS, WIDE_INTEGERS = "(threads)", "(wide integers)"


class Fault(NamedTuple):
    failure: str
    message: str


class NoKeyboard(EOFError):
    """Raised by input()."""


def syntax_fault(error: BaseException, line: int, label: str) -> Fault:
    where = f"line {getattr(error, 'lineno', None) or line} of {label}"
    if not isinstance(error, SyntaxError):
        return Fault("syntax", f"Python could not read the code that starts on {where}.")
    if "call to 'print'" in error.msg:
        return Fault("syntax", f"The print on {where} is Python 2. Write print(...) in Python 3.")
    words = re.sub(r" \(detected at line \d+\)", "", error.msg).rstrip(".")
    return Fault("syntax", f"There is a syntax error on {where}: {words}.")


def fault_of(
    error: BaseException, labels: Sequence[str], lost: Mapping[str, Fault], forbidden: Sequence[str]
) -> Fault:
    """`lost` holds the names that the code meant to define, each with what prevented it."""
    lines = _lines(error, labels)
    on = f" on {lines[-1]}" if lines else ""
    text = _text(error)
    if isinstance(error, NameError | AttributeError | ImportError):
        named = re.search(r"(?:name|attribute) '(\w+)'", text)
        name = named[1] if named else ""
        module = (error.name or "").partition(".")[0]
        if isinstance(error, ModuleNotFoundError) and module in forbidden:
            return Fault("forbidden", f"The import of {module}{on} is not allowed in this problem.")
        if isinstance(error, ModuleNotFoundError):
            return Fault("error", f"The import{on} failed: {error.name} is not installed here.")
        if "'numpy'" in text and (instead := REMOVED_FROM_NUMPY.get(name)):
            return Fault("error", f"np.{name}{on} has been removed from numpy. Write {instead}.")
        if name in lost and (not isinstance(error, AttributeError) or text.startswith("module")):
            failure = "forbidden" if lost[name].failure == "forbidden" else "error"
            return Fault(failure, f"The code{on} needs {name}. {lost[name].message}"[-500:])
    if isinstance(error, SystemExit):
        return Fault("exit", f"The code{on} ends the program with exit().")
    if isinstance(error, NoKeyboard):
        return Fault("error", f"The code{on} calls input(), but nobody is there to type.")
    if isinstance(error, RecursionError):
        on = f" on {max(lines, key=lines[-50:].count)}" if lines else ""
        return Fault("error", f"The recursion{on} went too deep. Does it always stop?")
    if isinstance(error, NotImplementedError):
        return Fault("error", f"Remove the starter's raise NotImplementedError{on}.")
    if not lines and isinstance(error, TypeError):
        return Fault("parameters", f"The call failed: {text}. Keep the parameters of the starter.")
    failure = "array" if re.search(AS_ONE_NUMBER, text) else "error"
    return Fault(failure, f"{type(error).__name__}{on}{': ' if text else ''}{text}.")


def lack(error: BaseException) -> str:
    """What this Python lacks that another might have: a module, THREADS or WIDE_INTEGERS."""
    if isinstance(error, ModuleNotFoundError):
        return (error.name or "").partition(".")[0]
    if "start new thread" in _text(error):
        return THREADS
    return WIDE_INTEGERS if re.search(r"int32|C long|ssize_t|index-sized", _text(error)) else ""


def missing_fault(function: str, namespace: Mapping[str, object], filename: str) -> Fault:
    message = f"There is no function named {function} in {filename}."
    defined = {name.lower(): name for name, value in namespace.items() if callable(value)}
    for name, value in namespace.items():
        if isinstance(value, type) and function in vars(value):
            return Fault("missing", f"{message} Move it out of the class {name}.")
    for close in get_close_matches(function.lower(), defined, 1, 0.65):
        line = getattr(getattr(namespace[defined[close]], "__code__", None), "co_firstlineno", 0)
        message += f" Is {defined[close]}{f' on line {line}' if line else ''} a misspelling of it?"
    return Fault("missing", message)


def _lines(error: BaseException, labels: Sequence[str]) -> list[str]:
    """The student's own lines in the traceback, outermost first."""
    lines, trace = list[str](), error.__traceback__
    while trace and len(lines) < 2000:
        if (file := trace.tb_frame.f_code.co_filename).startswith("<student "):
            lines.append(f"line {trace.tb_lineno} of {labels[int(file[9:-1])]}")
        trace = trace.tb_next
    return lines


def _text(error: BaseException) -> str:
    """Its first line, without the addresses and folders that differ from run to run."""
    try:
        text = str(error).strip().partition("\n")[0]
    except Exception:
        return ""
    text = text.replace(os.environ.get("HOME", "~"), ".")
    return re.sub(r" at 0x\w+| \(/[^)]*\)$", "", text[:300]).rstrip(". ")
