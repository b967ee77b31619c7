"""Which of a student's files hold work on which of a lab's exercises. Nothing is parsed or run."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import lru_cache
from pathlib import PurePosixPath

from perceptutor.grader.python.statements import Source
from perceptutor.grader.reading.answer_files import copy_number
from perceptutor.grader.reading.code_files import Exercise, folder_of, imported_words, preference
from perceptutor.problems.lab import Cell, LabFile, Project

NO_WORK = re.compile(
    r"""\"{3}[\s\S]*?\"{3}|'{3}[\s\S]*?'{3}|#.*|raise NotImplementedError.*"""
    r"|^[ \t]*(?:pass|\.\.\.)[ \t]*(?=#|$)",
    re.M,
)
DEFINITION = re.compile(r"^(?:def|class) +(\w+).*(?:\n(?:[ \t)\]].*)?$)*|^(\w+) *=(?!=).*", re.M)
HEADING = re.compile(r"^[ \t]*(?:@.*|(?:def|class) [^():\n]*(?:\([^\0]{0,2000}?\)[^:\n]*)?:)", re.M)
NAMED = re.compile(r"(?:\bdef +|\bclass +|(?=\b\w+ *=(?!=)))(\w+)")
ALIKE = 0.75  # a file that keeps this share of a starter's lines was made from it


class Work:
    def __init__(self, readable: Mapping[str, list[Source]], project: Project) -> None:
        self.project, self.files = project, list(project.files.values())
        self.given, known = _handed_out(project)
        texts = {name: _text(sources) for name, sources in readable.items()}
        self.lines = {name: lines_in(text) for name, text in texts.items()}
        self.texts = texts
        self.bodies = {
            name: [one for one in dict.fromkeys(_bodies(text)) if one[1] and one not in known]
            for name, text in texts.items()
        }
        self.written = {name: dict(bodies) for name, bodies in self.bodies.items()}
        for name in texts:  # an edit to the course's own function is no work on ours
            for path in filter(lambda path: _is_at(name, path), project.modules):
                for defined, _ in definitions([project.modules[path]]):
                    self.written[name].pop(defined, "")
        self.made_from = {name: self._starters_of(name) for name in texts}
        self.ranked = {file: self._ranked(file) for file in self.files}

    def standing_for(self, file: LabFile) -> str:
        """The student's version of this file, whatever they called it."""
        for name in self.ranked[file]:
            is_alone = len(self.files) == 1 and not self._is_the_courses(name)
            if self._exercises_in(name, file) or file in self.made_from[name] or is_alone:
                return name
        return ""

    def holding(self, file: LabFile, exercise: str) -> str:
        return next((n for n in self.ranked[file] if exercise in self._exercises_in(n, file)), "")

    def versions(self, file: LabFile) -> list[str]:
        """Beside one that was made from the starter, others only share some names with it."""
        worked = [name for name in self.ranked[file] if self._exercises_in(name, file)]
        return [name for name in worked if file in self.made_from[name]] or worked

    def rival(self, exercise: Exercise, chosen: str) -> str:
        """A file with other work on this exercise, and nothing to say that it is older."""
        file, name = self.project.files[exercise[0]], exercise[1]
        is_a_guess = bool(chosen and file.handed_out) and file not in self.made_from[chosen]
        for other in self.versions(file) if chosen else ():
            theirs, own = self.written[other].get(name), self.written[chosen].get(name)
            if theirs and theirs != own and (is_a_guess or _age(other) <= _age(chosen)):
                return other
        return chosen if chosen and self._is_written_twice(file, name, chosen) else ""

    def _is_written_twice(self, file: LabFile, exercise: str, name: str) -> bool:
        """As by a second def, or by an experiment such as `sigmoid = np.tanh`."""
        patches = re.findall(rf"(?m)^{exercise}\.\w+ *=(?!=).*", self.texts[name])
        usual = max(1, _starters_names(file).count(exercise))
        different = sum(defined == exercise for defined, _ in self.bodies[name])
        return different + len(lines_in("\n".join(patches)) - self.given) > usual

    def is_stray(self, exercise: Exercise, name: str) -> bool:
        """Whether the file of this name may be another week's, or the course's own answer."""
        file = self.project.files[exercise[0]]
        if not file.handed_out or self.made_from[name]:
            return False
        if not any(self.made_from.values()):
            theirs, ours = defined_in(self.texts[name]), defined_in(_text(file.starter))
            return exercise[1] not in theirs and len(theirs - ours) > len(theirs & ours)
        versions = [own for own in self.made_from if file in self.made_from[own]]
        is_beside = any(folder_of(name) == folder_of(own) for own in versions)
        is_imported = any(
            PurePosixPath(name).stem in imported_words(self.texts[n]) for n in versions
        )
        return bool(versions) and not (is_beside or is_imported)

    def _misspelt(self, file: LabFile, name: str) -> list[str]:
        """The exercises that the file of this name has only under a name that is nearly theirs."""
        named = {*NAMED.findall(self.texts[name])}
        asked = {one for other in self.files for one in other.gapped}
        others = [one.lower() for one in self.written[name] if one not in asked]
        lacking = (exercise for exercise in file.gapped if exercise not in named)
        return [one for one in lacking if get_close_matches(one.lower(), others, cutoff=0.8)]

    def exercises(self, stands: Mapping[LabFile, str]) -> Iterable[Exercise]:
        """Those that have work on them. The one with no name is a file as a whole."""
        for file in self.files:
            names = [exercise for exercise in file.gapped if self.holding(file, exercise)]
            if file in stands:
                names += self._misspelt(file, stands[file])
            is_changed = file in stands and bool(self.lines[stands[file]] - self.given)
            yield from ((file.path, name) for name in names)
            if names or is_changed:
                yield file.path, ""

    def _starters_of(self, name: str) -> list[LabFile]:
        """What this file was made from: by its name, or else by the lines that it has kept."""
        signs = {}
        for file in (file for file in self.files if file.handed_out):
            starter = _starters_lines(file)
            kept = len(self.lines[name] & starter) / (len(starter) or 1)
            signs[file] = _likeness(name, file), kept if kept >= ALIKE else 0
        best = max(signs.values(), default=(0, 0))
        return [file for file in signs if signs[file] == best and any(best)]

    def _exercises_in(self, name: str, file: LabFile) -> set[str]:
        found = self.written[name].keys() & {*file.gapped}
        has_a_version = any(file in files for files in self.made_from.values())
        # Any script may have a main.
        return found - {"main"} if has_a_version and file not in self.made_from[name] else found

    def _is_the_courses(self, name: str) -> bool:
        return any(_is_at(name, path) for path in self.project.course_code)

    def _ranked(self, file: LabFile) -> list[str]:
        def rank(name: str) -> tuple[object, ...]:
            count, has_news = len(self._exercises_in(name, file)), self.lines[name] - self.given
            is_a_version = file in self.made_from[name]
            has_its_sort = PurePosixPath(name).suffix == PurePosixPath(file.name).suffix
            return (
                not (is_a_version and (count or (has_news and not file.gapped))),
                -count,
                self._is_the_courses(name),
                not (has_news and has_its_sort),
                not is_a_version,
                (_age(name), not _is_at(name, file.name)) if file.handed_out else (),
                preference(name),
            )

        return sorted((n for n in self.lines if not self._belongs_elsewhere(n, file)), key=rank)

    def _belongs_elsewhere(self, name: str, file: LabFile) -> bool:
        """Two files may each have a forward. The student's version of one is not the other's."""
        others = self.made_from[name]
        if not others or file in others:
            return False
        is_shared = any({*other.gapped} & {*file.gapped} for other in others)
        return is_shared or not self._exercises_in(name, file)


def _is_at(name: str, path: str) -> bool:
    return f"/{name}".endswith(f"/{path}")


def _age(name: str) -> tuple[object, ...]:
    """As far as its name tells. The least is the latest."""
    return *preference(name)[:2], -copy_number(name.lower())


def _likeness(name: str, file: LabFile) -> int:
    """How much of the file's path is in this name, as in "Copy of layers (2).py"."""
    theirs, ours = PurePosixPath(name.lower()), PurePosixPath(file.name.lower())
    if not re.search(rf"(?<![a-z0-9]){re.escape(ours.stem)}(?![a-z0-9])", theirs.name):
        return 0
    folders = zip(reversed(theirs.parent.parts), reversed(ours.parent.parts), strict=False)
    return len(ours.stem) + sum(len(a) for a, b in folders if a == b)


@lru_cache(maxsize=1)
def _handed_out(project: Project) -> tuple[set[str], set[tuple[str, str]]]:
    """The lines and the definitions that every student was given."""
    starters = [_text(file.starter) for file in project.files.values()]
    text = "\n".join([*starters, *project.course_code.values()])
    return lines_in(text), {*_bodies(text)}


@lru_cache(maxsize=128)
def _starters_lines(file: LabFile) -> set[str]:
    return lines_in(_text(file.starter))


@lru_cache(maxsize=128)
def _starters_names(file: LabFile) -> list[str]:
    """Each as often as it is defined."""
    return [name for name, _ in _bodies(_text(file.starter))]


def _text(cells: Iterable[Source | Cell]) -> str:
    return "\n".join(_bare(cell.text) for cell in cells)


def _bare(text: str) -> str:
    """A docstring that is never closed must not turn the definitions below it into one."""
    is_unclosed = text.count('"""') % 2 or text.count("'''") % 2
    pieces = re.split(r"(?m)^(?=def |class )", text) if is_unclosed else [text]
    return "".join(NO_WORK.sub("", piece) for piece in pieces)


def defined_in(text: str) -> set[str]:
    return set(re.findall(r"(?m)^(?:def|class) +(\w+)", text))


def lines_in(text: str) -> set[str]:
    return {"".join(line.split()) for line in _bare(text).splitlines()} - {""}


def definitions(texts: Iterable[str]) -> Iterable[tuple[str, str]]:
    """Each name that the top level defines, with its code, whether or not that is Python."""
    for text in texts:
        for found in DEFINITION.finditer(_bare(text)):
            yield found[1] or found[2], found[0]


def _bodies(text: str) -> Iterable[tuple[str, str]]:
    """Less their signatures and their spacing."""
    return ((name, "".join(HEADING.sub("", code).split())) for name, code in definitions([text]))


def reached_from(names: Iterable[str], texts: Iterable[str]) -> set[str]:
    """The words in these names' definitions, and in those that they may use in turn."""
    bodies: dict[str, str] = defaultdict(str)
    for name, body in definitions(texts):
        bodies[name] += f"{body}\n"
    found: set[str] = set()
    waiting = list(names)
    while waiting:
        found.add(name := waiting.pop())
        waiting += {*re.findall(r"\w+", bodies.pop(name, ""))} - found
    return found
