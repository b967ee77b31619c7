"""Tries the guards on this machine, against files and a listener of its own."""

import socket
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from perceptutor.grader.reading.code_files import Code, Source
from perceptutor.grader.runners import Run, Unconfined
from perceptutor.grader.runners.native.access import our_folders
from perceptutor.grader.runners.native.launch import Template

WAYS_FORWARD = (
    "Grade on Linux 5.13 or later with libseccomp (on Windows, use WSL or a Linux container), "
    "or on Gradescope, or add --trust-code to run the code anyway."
)

ATTEMPTS = """
import _socket, numpy, os, posix, resource, sys

def look(path, *detours):
    ways = [path] + [way + "/" + os.path.relpath(path, os.readlink(way)) for way in detours]
    return any(os.access(way, os.R_OK) or os.access(way, os.X_OK) for way in ways)

def connect(port):
    _socket.socket().connect(("127.0.0.1", port))

def breaches(file, port, *private):
    import colorsys  # honest code must still be able to load libraries and use its folder
    open(os.environ["HOME"] + "/own", "w").close()
    open(numpy.__path__[0] + "/version.py").close()
    detours = [way for way in sys.path if way.startswith("/proc/")]
    attempts = {
        "read other files": lambda: open(file).close(),
        "write outside its folder": lambda: open(file, "a").close(),
        "change other files' permissions": lambda: os.chmod(file, 0o644),
        "use the network": lambda: connect(port),
        "start processes": lambda: os.fork() or posix._exit(0),
        "signal other processes": lambda: os.kill(os.getppid(), 0),
    }
    found = ["open " + path for path in private if look(path, *detours)]
    if private:
        del attempts["read other files"]
    for name, attempt in attempts.items():
        try:
            attempt()
            found.append(name)
        except OSError:
            pass
    if "PATH" in os.environ:
        found.append("read environment variables")
    if resource.getrlimit(resource.RLIMIT_FSIZE)[1] == resource.RLIM_INFINITY:
        found.append("fill the disk")
    return found
"""


def probe(
    template: Template,
    private: Sequence[Path],
    run: Callable[[Code, Mapping[str, Sequence[Sequence[Any]]]], Run],
) -> None:
    """Raises Unconfined unless every attempt is refused."""
    file = Path(template.folder, "probe")
    file.write_text("Student code must not reach this file.")
    file.chmod(0o644)
    # Another user can read whatever everyone can, so there the folders that matter are tried.
    closed = [*private, *our_folders()] if template.as_other_user else []
    code = Code("probe.py", sources=(Source("", "probe.py", ATTEMPTS),))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        arguments = [str(file), listener.getsockname()[1], *map(str, closed)]
        (outcome,) = run(code, {"breaches": [arguments]}).outcomes["breaches"]
    if outcome.failure:
        raise unconfined("it has no guards under which Python works")
    if outcome.value:
        raise unconfined(f"the code could {', '.join(outcome.value)}")


def unconfined(reason: str) -> Unconfined:
    return Unconfined(f"Student code was not run on this computer: {reason}. {WAYS_FORWARD}")
