"""A download of the class's work, shared out among the students. Nothing is ever guessed."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from perceptutor.files.archives import open_members
from perceptutor.files.submissions import Submission, gather
from perceptutor.people import FILLER, Student, fold, words
from perceptutor.platforms.entries import Upload, open_entries
from perceptutor.platforms.matching import Index, Match
from perceptutor.words import some

__all__ = ["Download", "Submission", "open_download", "read_work"]

People = dict[str, list[Upload]]  # by handle
NOBODY = ""  # assigned to an entry that is to be passed over


@dataclass(frozen=True)
class Download:
    work: dict[str, Callable[[], Submission]]  # by student id; each is read only when called
    unmatched: dict[str, str]  # by entry, a sentence that says how to assign it
    names: frozenset[str]  # of every entry
    assigned: frozenset[str]  # the assigned names that picked an entry


@contextmanager
def open_download(
    path: Path, students: Sequence[Student] | None, assigned: Mapping[str, str] = {}
) -> Iterator[Download]:
    """With no roster, every entry is its own student. `assigned` maps entries to student ids."""
    index = Index(students or [])
    with open_entries(path, index) as entries:
        people: People = defaultdict(list)
        for entry in entries:
            people[entry.label.handle].append(entry)
        if students is None:
            yield _without_roster(people, assigned)
        else:
            yield _share_out(people, index, assigned)


def read_work(path: Path) -> Submission:
    """One student's folder, zip or single file."""
    with open_members(path) as members:
        return replace(gather(members), origin=(path.name,))


def _without_roster(people: People, assigned: Mapping[str, str]) -> Download:
    picked = _picked(people, assigned, set(people))
    given = {handle: assigned[piece].strip() for piece, handle in picked.items()}
    ids: dict[str, str] = {}
    work: dict[str, list[Upload]] = defaultdict(list)
    for handle, entries in people.items():
        if (name := given.get(handle, handle)) != NOBODY:
            work[ids.setdefault(fold(name), name)] += entries
    return Download(
        {one: partial(_load, own, {}) for one, own in work.items()},
        {},
        _names(people),
        frozenset(picked),
    )


def _names(people: People) -> frozenset[str]:
    return frozenset(entry.name for entries in people.values() for entry in entries)


def _share_out(people: People, index: Index, assigned: Mapping[str, str]) -> Download:
    labels = [entries[0].label for entries in people.values()]
    unsure = {handle for handle, match in index.match_all(labels).items() if not match.owner}
    ids = {fold(one): one for one in index.students}
    picked = _picked(people, assigned, unsure)
    wanted = {handle: assigned[piece].strip() for piece, handle in picked.items()}
    given = {handle: ids[fold(one)] for handle, one in wanted.items() if fold(one) in ids}
    matches = index.match_all(labels, given)
    matches |= {handle: Match(stranger=True) for handle in wanted.keys() - given.keys()}

    work: dict[str, list[Upload]] = defaultdict(list)
    for handle, match in matches.items():
        if match.owner:
            work[match.owner] += people[handle]
    idle = frozenset(index.students.keys() - work.keys())
    idle_by_word = {word: found & idle for word, found in index.words.items()}

    unmatched = {}
    doubts: dict[frozenset[str], str] = {}  # a set of students is visited once, however often named
    for handle, match in matches.items():
        if match.owner or wanted.get(handle) == NOBODY:
            continue
        entry = people[handle][0]
        if match.ids or match.stranger:
            suspects = [match.ids]
        elif not entry.label.name and not entry.label.ids:  # anonymous marking
            suspects = [idle]
        else:
            suspects = [idle_by_word[word] for word in _clues(entry) if word in idle_by_word]
        unmatched[entry.name] = _how_to_assign(entry, suspects, wanted.get(handle))
        for group in suspects:
            doubts.setdefault(group, entry.name)
    held: dict[str, dict[str, str]] = {}
    for group, name in doubts.items():
        for one in group:
            held.setdefault(one, {name: unmatched[name]})
    loaders: dict[str, Callable[[], Submission]] = {
        one: partial(_load, work[one], held.get(one, {}))
        for one in index.students
        if one in work or one in held
    }
    return Download(loaders, unmatched, _names(people), frozenset(picked))


def _picked(people: People, assigned: Mapping[str, str], unsure: set[str]) -> dict[str, str]:
    """The handle that each assigned name, or piece of a name, stands for."""
    handles = {fold(entry.name): handle for handle, entries in people.items() for entry in entries}
    handles |= {fold(handle): handle for handle in people}
    picked = {}
    for piece in assigned:
        if whole := handles.get(fold(piece).rstrip("/")):
            picked[piece] = whole
            continue
        # Assignments are remembered, so a mere piece never takes an entry from its sure owner.
        within = re.compile(rf"(?<![^\W_]){re.escape(fold(piece))}(?![^\W_])")
        found = {handle for name, handle in handles.items() if within.search(name)}
        if len(found) == 1 and found <= unsure:
            picked[piece] = found.pop()
    return picked


def _clues(entry: Upload) -> list[str]:
    """Words that may name the owner: in the entry's name, and in the names just inside it."""
    names = [entry.label.name, *(one.path.partition("/")[0] for one in entry.files()[:50])]
    found = [word for name in (*names, *entry.label.ids) for word in words(name)]
    if entry.label.account and len(slug := words(entry.label.name)) == 1:
        found += [slug[0][:end] for end in range(4, len(slug[0]))]  # Canvas runs names together
    return [word for word in dict.fromkeys(found) if len(word) > 1 and not FILLER.fullmatch(word)]


def _how_to_assign(entry: Upload, suspects: list[frozenset[str]], wanted: str | None) -> str:
    few = sorted({one for group in suspects for one in islice(group, 6)})
    if wanted:
        whose = f"is assigned to {wanted}, who is not on the roster"
    elif len(few) > 5:
        whose = "may belong to any of several students"
    else:
        whose = f"may belong to {' or '.join(few)}" if few else "matches nobody on the roster"
    option = f"{entry.label.handle}=ID"
    quoted = shlex.quote(option) if re.search(r'["$`\\!]', option) else f'"{option}"'
    return (
        f"{entry.name} {whose}. To say whose it is, grade again with --assign {quoted}, "
        f"or leave out the ID if it is nobody's. {entry.label.advice}"
    ).strip()


def _load(entries: list[Upload], doubts: Mapping[str, str]) -> Submission:
    if not entries:
        return Submission({}, trouble=" ".join(doubts.values()), doubted=tuple(doubts))
    attempts = {entry.label.attempt: entry.label.submitted for entry in entries}
    attempts.pop("", None)
    times = {attempt: time.timestamp() for attempt, time in attempts.items() if time}
    troubles = list(doubts.values())
    if len(attempts) > max(1, len(times)):
        troubles.append(
            f"It is not clear which attempt is the latest: {some(attempts)}. "
            "Remove the earlier ones from the download and grade again."
        )
    last = max(
        times, key=lambda attempt: (times[attempt], attempt), default=min(attempts, default="")
    )
    latest = [entry for entry in entries if entry.label.attempt in ("", last)]
    work = gather(file for entry in latest for file in entry.files())
    if not work.files and not work.trouble:
        troubles.append(f"{latest[0].name} was handed in, but holds no files.")
    earlier = {file.path for entry in entries for file in entry.files()}
    earlier -= {file.path for entry in latest for file in entry.files()}
    notes = [
        f"Only the latest of {len(attempts)} attempts was graded. "
        f"Earlier ones also held {some(sorted(earlier))}."
    ]
    lates = {entry.label.late for entry in latest} - {None}
    return Submission(
        work.files,
        submitted=attempts.get(last),
        late=any(lates) if lates else None,
        origin=tuple(entry.name for entry in latest),
        trouble=" ".join(filter(None, [*troubles, work.trouble])),
        notes=tuple(notes if earlier else ()),
        saved=work.saved,
    )
