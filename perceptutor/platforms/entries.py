"""Finding the entries of a download: the files or folders that each belong to one person."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from perceptutor.platforms import gradescope
from perceptutor.platforms.archives import Folder, Member, by_name, inside, is_zip
from perceptutor.platforms.known import PLATFORMS
from perceptutor.platforms.model import Label
from perceptutor.platforms.words import is_filler

WORK = (".txt", ".py", ".ipynb")
MAX_WRAPPERS = 4
# Canvas's pattern is the loosest, so any other that also fits replaces it.
LABELLERS = [*(platform.labels for platform in PLATFORMS.values()), gradescope.labels]
NOBODYS = ("index.html", gradescope.METADATA)


@dataclass(frozen=True)
class Entry:
    name: str
    label: Label
    members: list[Member]  # their paths begin with the name

    def files(self) -> list[Member]:
        """The files under the student's own names for them."""
        if self.label.file == "":
            return []
        name = self.label.file or self.name
        alone = [replace(one, path=name) for one in self.members if one.path == self.name]
        return alone + inside(self.members)


def find_entries(
    members: list[Member], whole: list[Member], is_known: Callable[[list[Label]], bool]
) -> list[Entry]:
    """`whole` is the download seen as one entry, for when it is a single student's work."""
    top = by_name(members)
    if found := _search(top, is_known, MAX_WRAPPERS):
        return found
    alone = _entries(by_name(whole))
    if _recognised(alone, is_known):
        return alone
    while len(top) == 1 and not _is_work(top) and (below := by_name(inside(*top.values()))):
        alone, top = _entries(top), below
    return alone if _is_work(top) else _entries(top)


def _search(folder: Folder, is_known: Callable[[list[Label]], bool], depth: int) -> list[Entry]:
    """The highest level that names anyone, under a wrapping folder or a folder per section."""
    entries = _entries(folder)
    if _recognised(entries, is_known):
        return entries
    if not depth or _is_work(folder):
        return []
    below = [
        [] if len(folder) > 1 and _is_work(files) else _search(files, is_known, depth - 1)
        for files in (by_name(inside(entry.members)) for entry in entries)
    ]
    if not any(below):
        return []
    return [one for entry, found in zip(entries, below, strict=True) for one in found or [entry]]


def _recognised(entries: list[Entry], is_known: Callable[[list[Label]], bool]) -> bool:
    labels = [entry.label for entry in entries]
    return any(not label.typed for label in labels) or is_known(labels)


def _is_work(folder: Folder) -> bool:
    """Whether this looks like one student's own folder, with a file like answers.txt in it."""
    files = [name for name, members in folder.items() if members[0].path == name]
    holders = len(folder) - len(files) + sum(map(is_zip, files))
    usual = [PurePosixPath(name) for name in files if is_filler(name)]
    suffixes = [path.suffix.lower() for path in usual if path.suffix.lower() in WORK]
    return 0 < len(suffixes) == len(set(suffixes)) and holders < 2


def _entries(folder: Folder) -> list[Entry]:
    labels = {name: label for read in LABELLERS for name, label in read(folder).items()}
    return [
        Entry(name, labels.get(name) or _typed(name, members), members)
        for name, members in folder.items()
        if not (labels and name in NOBODYS)
    ]


def _typed(name: str, members: list[Member]) -> Label:
    stem = name
    if members[0].path == name:
        stem = re.sub(r"(\.(txt|py|ipynb|zip))*\.\w+$", "", name, flags=re.I) or name
        # mquill_answers.txt and mquill_homework.py are one person's.
        rest = re.sub(r"^(answers|homework)[ _-]+|[ _-]+(answers|homework)$", "", stem, flags=re.I)
        stem = stem if re.fullmatch(r"\(\d+\)", rest) else rest
    return Label(stem, stem, (stem,), typed=True)
