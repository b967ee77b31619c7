"""The template: loads numpy once, then starts a child whenever the grader asks.

It takes turns with the grader, a line each, so it notices within a tick that the grader is gone.
Jobs and reports pass through files that it never reads: what it held, every later child would hold.
"""

import contextlib
import gc
import json
import os
import signal
import sys
from importlib import import_module
from typing import Any, NoReturn

from . import guards, scratch

Settings = dict[str, Any]


def main() -> None:
    del sys.path[-2:]  # the ways to our two packages
    if len(sys.argv) > 3:  # a child, on a system that does not fork
        settings = json.loads(sys.stdin.readline())
        _be_child(settings, _load(settings))
    if not (first := sys.stdin.readline()).startswith("{"):
        return
    settings = json.loads(first)
    settings["user"] = guards.other_user(settings)
    if settings["user"] and guards.is_closed(settings["temp"]):
        settings["temp"] = "/tmp"
    folder = settings["folder"] = os.path.join(
        settings["temp"], f"perceptutor-{os.urandom(8).hex()}"
    )
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.mkdir(folder, 0o700)
    try:
        with contextlib.suppress(BrokenPipeError):
            _serve(settings)
    finally:
        os.chdir(settings["temp"])
        scratch.remove(folder)
    os._exit(0)  # unloading numpy takes time and serves nothing


def _ask(news: str) -> str:
    os.write(1, f"{news}\n".encode())
    return os.read(0, 100).decode().strip()


def _serve(settings: Settings) -> None:
    folder = settings["folder"]
    home = settings["scratch"] = os.path.join(folder, "scratch")
    os.mkdir(home, 0o700)
    os.mkdir(data := os.path.join(folder, "data"), 0o755)  # a lab's files
    settings["readable"].append(data)
    if user := settings["user"]:
        try:
            os.chown(home, user, user)
            os.chmod(folder, 0o711)
        except OSError:  # a container that has no other users
            user = settings["user"] = None
    prepared = _load(settings) if settings["fork"] else []
    request = _ask(json.dumps([folder, bool(user)]))
    while request == "start":
        child = Forked(settings, prepared) if settings["fork"] else Spawned(settings)
        status = None
        try:
            while (status := child.wait(scratch.TICK)) is None:
                request = _ask(f"running {child.pid}")
                if request == "stop":
                    os.kill(child.pid, signal.SIGABRT)  # it says where it is, and dies
                    status = child.wait(2)
                if request != "wait":
                    break
        finally:
            if status is None:
                os.kill(child.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
                status = child.wait(None)
        if request not in ("start", "wait", "stop"):
            return
        scratch.empty(home)
        request = _ask(f"ended {status}")


def _load(settings: Settings) -> list[guards.Guard]:
    """Does everything that is the same for all children."""
    gc.disable()
    sys.path += settings["libraries"]
    os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "TEMP"), str(settings["scratch"])))
    os.chdir(settings["scratch"])
    import_module("python.child").prepare()
    prepared = guards.prepare(settings, settings["scratch"])
    if settings["fork"]:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])  # kept for sigtimedwait
    gc.freeze()  # a collection in a child would copy every page
    gc.enable()
    return prepared


def _be_child(settings: Settings, prepared: list[guards.Guard]) -> NoReturn:
    child = import_module("python.child")
    try:
        job, report = child.open_files(settings["folder"])
        for guard in prepared:
            try:
                guard()
            except OSError:
                if not settings["trust"]:
                    child.leave(scratch.CANNOT_CONFINE)
        child.work(job, report)
    finally:
        child.leave(0)
    raise SystemExit  # never reached


class Forked:
    def __init__(self, settings: Settings, prepared: list[guards.Guard]) -> None:
        self.pid = os.fork()
        if not self.pid:
            _be_child(settings, prepared)

    def wait(self, seconds: float | None) -> int | None:
        while seconds is None or signal.sigtimedwait([signal.SIGCHLD], seconds):
            ended, status = os.waitpid(self.pid, 0 if seconds is None else os.WNOHANG)
            if ended:
                return os.waitstatus_to_exitcode(status)
        return None


class Spawned:
    """A fresh interpreter for each job: macOS cannot fork safely, and Windows not at all."""

    def __init__(self, settings: Settings) -> None:
        import subprocess

        command = [*settings["command"], "child"]
        if settings["profile"] and os.path.exists("/usr/bin/sandbox-exec"):
            places = ("job", "report", "scratch", "data")
            names = [f"-D{name.upper()}={settings['folder']}/{name}" for name in places]
            command = ["/usr/bin/sandbox-exec", *names, "-p", settings["profile"], *command]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        self.pid = self.process.pid
        assert self.process.stdin
        with contextlib.suppress(OSError), self.process.stdin as pipe:
            pipe.write(json.dumps(settings).encode())

    def wait(self, seconds: float | None) -> int | None:
        import subprocess

        try:
            return self.process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
