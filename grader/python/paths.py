"""Finds a data file that the code looks for where it lay on the student's own computer."""

import builtins
import io
import os
import re
from typing import Any

real_open = builtins.open
COPY = re.compile(r"^copy of | \(\d+\)")  # as Drive and browsers rename a file


def forgive_paths(home: str) -> None:
    """A file that is not there is read from the one file in `home` that has its name."""

    def forgiving(file: Any, mode: str = "r", *rest: Any, **options: Any) -> Any:
        try:
            return real_open(file, mode, *rest, **options)
        except FileNotFoundError:
            found = _named_like(str(file), home) if mode.strip("bt") == "r" else []
            if len(found) != 1:
                raise
        return real_open(found[0], mode, *rest, **options)

    vars(builtins)["open"] = vars(io)["open"] = forgiving


def _named_like(path: str, home: str) -> list[str]:
    name = re.split(r"[/\\]", path)[-1].lower()
    if name.endswith(".py") or path.startswith(("/proc/", "/sys/")):  # a library is looking
        return []
    return [
        os.path.join(folder, file)
        for folder, _, files in os.walk(home)
        for file in files
        if name in (file.lower(), COPY.sub("", file.lower()))
    ]
