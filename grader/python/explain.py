"""Puts a fault in a student's code into words for a beginner."""

import linecache
import os
import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from itertools import islice
from traceback import walk_tb
from typing import NamedTuple

from .lacking import lack_in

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


class Forbidden(ImportError):
    """Its arguments are "import" or "use", and the module."""


def syntax_fault(error: BaseException, line: int, label: str) -> Fault:
    where = f"line {getattr(error, 'lineno', None) or line} of {label}"
    if not isinstance(error, SyntaxError):
        return Fault("syntax", f"Python could not read the code that starts on {where}.")
    if "call to 'print'" in error.msg:
        return Fault("syntax", f"The print on {where} is Python 2. Write print(...) in Python 3.")
    words = re.sub(r" \(detected at line \d+\)", "", error.msg).rstrip(".")
    return Fault("syntax", f"There is a syntax error on {where}: {words}.")


def fault_of(error: BaseException, labels: Sequence[str], lost: Mapping[str, Fault]) -> Fault:
    """`lost` holds the names that the code meant to define, each with what prevented it."""
    own = _lines(error, labels, "<student ")
    lines = own or _lines(error, labels, "<course ")
    on = f" on {lines[-1]}" if lines else ""
    text = first_line(error)
    if isinstance(error, Forbidden):
        how, module = error.args
        return Fault("forbidden", f"The {how} of {module}{on} is not allowed in this problem.")
    if lacking := lack_in(error, on):
        return Fault(*lacking)
    if isinstance(error, NameError | AttributeError | ImportError):
        named = re.search(r"(?:name|attribute) '(\w+)'", text)
        name = named[1] if named else ""
        if "'numpy'" in text and (instead := REMOVED_FROM_NUMPY.get(name)):
            return Fault("error", f"np.{name}{on} has been removed from numpy. Write {instead}.")
        # An `import *` that failed might have brought any name.
        cause = lost.get(name) or (lost.get("*") if isinstance(error, NameError) else None)
        if cause and (not isinstance(error, AttributeError) or text.startswith("module")):
            failure = cause.failure if cause.failure in ("forbidden", "lack") else "error"
            root = re.sub(r"^The code[^\n]*? needs \w+\. ", "", cause.message)
            return Fault(failure, f"The code{on} needs {name}. {root}"[-500:])
    if isinstance(error, SystemExit):
        return Fault("exit", f"The code{on} ends the program with exit().")
    if isinstance(error, NoKeyboard):
        return Fault("error", f"The code{on} calls input(), but nobody is there to type.")
    if isinstance(error, RecursionError):
        on = f" on {max(lines, key=lines[-50:].count)}" if lines else ""
        return Fault("error", f"The recursion{on} went too deep. Does it always stop?")
    if isinstance(error, NotImplementedError) and (not text or _is_the_starters(error)):
        return Fault("error", f"Remove the starter's raise NotImplementedError{on}.")
    if not own and isinstance(error, TypeError) and (not lines or " argument" in text):
        return Fault("parameters", f"The call{on} failed: {text}. Keep the starter's parameters.")
    failure = "array" if re.search(AS_ONE_NUMBER, text) else "error"
    advice = " Did you forget to return?" if not own and "NoneType" in text else ""
    return Fault(failure, f"{type(error).__name__}{on}{': ' if text else ''}{text}.{advice}")


def _is_the_starters(error: BaseException) -> bool:
    """PyTorch raises the same error, from compiled code that has no line of its own."""
    places = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
    file, line = places[-1]
    return file.startswith("<student ") and "NotImplementedError" in linecache.getline(file, line)


def lack(error: BaseException) -> str:
    """What this Python lacks that another might have: a module, THREADS or WIDE_INTEGERS."""
    if isinstance(error, ModuleNotFoundError):
        return (error.name or "").partition(".")[0]
    if "start new thread" in first_line(error):
        return THREADS
    return (
        WIDE_INTEGERS if re.search(r"int32|C long|ssize_t|index-sized", first_line(error)) else ""
    )


def missing_fault(function: str, namespace: Mapping[str, object], filename: str) -> Fault:
    sort = "class" if function[0].isupper() else "function"
    message = f"There is no {sort} named {function} in {filename}."
    defined = {name.lower(): name for name, value in namespace.items() if callable(value)}
    for name, value in namespace.items():
        if isinstance(value, type) and function in vars(value):
            return Fault("missing", f"{message} Move it out of the class {name}.")
    for close in get_close_matches(function.lower(), defined, 1, 0.65):
        line = getattr(getattr(namespace[defined[close]], "__code__", None), "co_firstlineno", 0)
        message += f" Is {defined[close]}{f' on line {line}' if line else ''} a misspelling of it?"
    return Fault("missing", message)


def _lines(error: BaseException, labels: Sequence[str], owner: str) -> list[str]:
    """The student's lines in the traceback, or the course's, outermost first."""
    return [
        f"line {line} of {labels[int(frame.f_code.co_filename[len(owner) : -1])]}"
        for frame, line in islice(walk_tb(error.__traceback__), 5000)
        if frame.f_code.co_filename.startswith(owner)
    ]


def first_line(error: BaseException) -> str:
    """Its first line, without the addresses and folders that differ from run to run."""
    try:
        text = str(error).strip().partition("\n")[0]
    except Exception:
        return ""
    text = text.replace(os.environ.get("HOME", "~"), ".")
    return re.sub(r" at 0x\w+| \(/[^)]*\)$", "", text[:300]).rstrip(". ")
