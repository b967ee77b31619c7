"""Tells what this computer lacks from what a student misspelt. Only the second is their fault."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from traceback import walk_tb

KNOWN = """
    numpy scipy pandas sklearn torch torchvision torchaudio tensorflow keras jax matplotlib seaborn
    sympy numba autograd skimage math random collections itertools functools statistics typing
"""
# PyTorch has many ways to say it. An array's lack of .cuda() is the student's own fault.
NO_GPU = re.compile(r"(?i)(?<!attribute ')(?<!name ')\b(cuda|mps|xpu|nvidia|accelerator)\b|'_cuda_")


def lack_in(error: BaseException, on: str) -> tuple[str, str] | None:
    """The failure and the words for it, if the code asked for something that is not here."""
    # A library may wrap what it could not import in an error of its own.
    cause = error.__cause__ or error.__context__
    if type(error) is ImportError and isinstance(cause, ModuleNotFoundError):
        error = cause
    if isinstance(error, ModuleNotFoundError) and error.name:
        return _module(error.name, on)
    if isinstance(error, FileNotFoundError):
        name = error.filename or str(error).removesuffix(" not found.")  # as numpy puts it
        return _file(str(name), on)
    if NO_GPU.search(str(error.args[0] if error.args else "")[:150]):
        return "lack", f"The code{on} needs a GPU, and there is none here."
    files = [frame.f_code.co_filename for frame, _ in walk_tb(error.__traceback__)]
    if isinstance(error, OSError) and any("dataloader" in file for file in files):
        return "lack", f"The code{on} starts worker processes, which it cannot do here."
    if isinstance(error, PermissionError) and "-packages" in "".join(files[-1:]):
        return "lack", f"The code{on} makes a library do what it may not do here."
    return None


def _module(name: str, on: str) -> tuple[str, str]:
    top, _, part = name.partition(".")
    failed = f"The import{on} failed:"
    if top == "perceptutor" or (part and top in sys.modules):
        return "error", f"{failed} there is no module {name}."
    scripts = [file.removesuffix(".py") for file in _files() if file.endswith(".py")]
    if meant := _meant(top, [*KNOWN.split(), *scripts]):
        return "error", f"{failed} there is no module {top}. Did you mean {meant}?"
    return "lack", f"{failed} {name} is not installed here."


def _file(path: str, on: str) -> tuple[str, str]:
    path = path.replace(os.environ.get("HOME", "~") + os.sep, "")[:200]
    name = path.replace("\\", "/").rpartition("/")[2]
    # data2.csv is more likely another file than a slip for data1.csv.
    alike = [file for file in _files() if _digits(file) == _digits(name)]
    if meant := _meant(name, alike, cutoff=0.88):
        return "error", f"The code{on} opens {path}, which does not exist. Did you mean {meant}?"
    return "lack", f"The code{on} opens {path}, which is not here."


def _digits(name: str) -> list[str]:
    return [letter for letter in name if letter.isdigit()]


def _meant(name: str, choices: Iterable[str], cutoff: float = 0.8) -> str:
    spellings = {choice.lower(): choice for choice in choices}
    close = get_close_matches(name.lower(), spellings, 1, cutoff)
    return spellings[close[0]] if close and spellings[close[0]] != name else ""


def _files() -> Iterator[str]:
    for _, _, names in os.walk(os.environ.get("HOME", ".")):
        yield from names
