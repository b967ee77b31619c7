"""The scratch folder, and the few numbers that both ends of the sandbox know."""

import itertools
import os

TICK = 0.05  # seconds between looks at a running child
CANNOT_CONFINE = 71  # an exit status
LARGEST_FILE = 16 << 20
MOST_BYTES = 128 << 20
MOST_FILES = 5000


def is_overfull(folder: str) -> bool:
    folders, files, size = [folder], 0, 0
    while folders:
        try:
            for entry in os.scandir(folders.pop()):
                files, size = files + 1, size + entry.stat(follow_symlinks=False).st_size
                if files > MOST_FILES or size > MOST_BYTES:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
        except FileNotFoundError:
            continue
        except OSError:  # made unreadable or too deep, which could hide anything
            return True
    return False


def empty(folder: str) -> None:
    """Unlike shutil.rmtree, copes with any depth and mode: it moves subfolders up to the top."""
    names = (os.path.join(folder, f"{os.urandom(8).hex()}{n}") for n in itertools.count())
    while entries := list(os.scandir(folder)):
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry)
                continue
            os.chmod(entry, 0o700)
            for inner in list(os.scandir(entry)):
                if inner.is_dir(follow_symlinks=False):
                    os.chmod(inner, 0o700)
                os.rename(inner, next(names))
            os.rmdir(entry)


def remove(folder: str) -> None:
    empty(folder)
    os.rmdir(folder)
