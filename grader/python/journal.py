"""The child's report: a line of JSON for each event, written at once in case the next is fatal."""

import errno
import json
import os
from collections.abc import Iterable
from traceback import walk_stack, walk_tb
from types import FrameType

from .values import TOO_LARGE, Unusable

encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
write, leave = os.write, os._exit  # before student code can replace them
NEW_STACK = "(most recent call first):"  # how faulthandler begins one


def write_stack(file: int, frame: FrameType) -> None:
    _write_frames(file, walk_stack(frame))


def _write_frames(file: int, frames: Iterable[tuple[FrameType, int]]) -> None:
    places = [(frame.f_code.co_filename, line) for frame, line in frames]
    lines = [f'File "{name}", line {line}' for name, line in places if name.startswith("<student")]
    write(file, "\n".join(["", NEW_STACK, *lines[:50], ""]).encode())


class Journal:
    def __init__(self, file: int, longest: int) -> None:
        self.file, self.longest = file, longest
        self.doing: tuple[str, tuple[int, int] | None] = ("read", None)

    def write(self, *event: object) -> None:
        if len(line := encode(event)) > self.longest:
            raise Unusable(TOO_LARGE)
        write(self.file, f"\n{line}\n".encode())

    def at(self, account: str, place: tuple[int, int] | None = None) -> None:
        """Says whose time is running, and in which top-level statement if in any.

        The accounts: "read" the files, "import" a library, run top-level code that is "needed" by
        the functions or is "spare", and "call" a function.
        """
        self.doing = account, place
        self.write("at", account, place)

    def leave_if_exhausted(self, error: BaseException) -> None:
        """Without memory or disk, the functions that remain are better off in a new process."""
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            leave(1)
        too_big = type(error) is ValueError and "array is too big" in str(error)  # for 32 bits
        if too_big or isinstance(error, MemoryError):
            write(self.file, b'\n["memory"]\n')
            _write_frames(self.file, reversed(list(walk_tb(error.__traceback__))))
            leave(1)
