"""The child's report: a line of JSON for each event, written at once in case the next is fatal."""

import errno
import json
import os

from .values import TOO_LARGE, Unusable

encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
write, leave = os.write, os._exit  # before student code can replace them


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
        if isinstance(error, MemoryError):
            write(self.file, b'\n["memory"]\n')
            trace, frames = error.__traceback__, list[str]()
            while trace and len(frames) < 50:
                file = trace.tb_frame.f_code.co_filename
                frames.append(f'File "{file}", line {trace.tb_lineno}\n')
                trace = trace.tb_next
            write(self.file, "".join(reversed(frames)).encode())
            leave(1)
