"""What the probe tries: each of the system's guards."""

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
