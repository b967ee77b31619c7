"""A new assignment folder, and a look at one before any sheet is stored."""

import shutil
from importlib.resources import files
from pathlib import Path
from random import Random

from perceptutor import record, settings
from perceptutor.dates import spell
from perceptutor.errors import BadInput
from perceptutor.generating import draw_problems, vet, with_cases
from perceptutor.printing import check_fonts, typeset
from perceptutor.problems.sheet import Item, Sheet
from perceptutor.roster import find_roster

COMMON = """\
textbook = "hagan"       # or matlab, tlu, fausett, nielsen, mitchell, rosenblatt
feedback = "full"        # or "hints", which give away no answer
paper = "letter"         # or "a4"
# deadline = 2027-01-15 23:59:00
# timezone = "America/New_York"
# late_penalty = 10      # percent of the score for each day begun; none by default
# time_limit = 2         # CPU seconds for each function
"""
ROSTER = """\
id,name,email
s001,Ada Example,ada@example.edu
s002,Ben Example,ben@example.edu
s003,Cleo Example,cleo@example.edu
"""


def _refuse_if_in_use(folder: Path) -> None:
    for name in (settings.NAME, record.NAME):
        if (folder / name).exists():
            raise BadInput(f"{folder / name} exists already. Edit it, or choose a new folder.")


def init_from(folder: Path, old: Path) -> None:
    """Copies what was set, and nothing that was drawn, handed in, corrected or sent out."""
    _refuse_if_in_use(folder)
    wanted = [old / settings.NAME, *settings.read_settings(old).own_files]
    if (roster := find_roster(old)) and not find_roster(folder):
        wanted.append(roster)
    for path in wanted:
        (copy := folder / path.relative_to(old)).parent.mkdir(parents=True, exist_ok=True)
        if not copy.exists():
            shutil.copy(path, copy)


def init(folder: Path, topic: str) -> None:
    _refuse_if_in_use(folder)
    ready = files("perceptutor.templates").joinpath("assignments", f"{topic}.toml")
    title, _, problems = ready.read_text(encoding="utf-8").partition("\n")
    folder.mkdir(parents=True, exist_ok=True)
    if not find_roster(folder):
        (folder / "roster.csv").write_text(ROSTER, encoding="utf-8")
    (folder / settings.NAME).write_text(f"{title}\n{COMMON}{problems}", encoding="utf-8")


def preview(folder: Path) -> Path:
    """Writes a sample sheet that is nobody's, and its solution."""
    current, rng = settings.read_settings(folder), Random()
    check_fonts(current)
    entries = with_cases(current.entries, rng)
    vet(folder, entries)
    problems = draw_problems(folder, entries, rng)
    items = [Item(p, e.points, e.intro) for p, e in zip(problems, entries, strict=True)]
    due = spell(current.deadline) if current.deadline else ""
    sheet = Sheet(current.title, items, "SAMP-LE", "", "A sample student", due, current.paper)
    (target := folder / "preview").mkdir(exist_ok=True)
    for name, content in (typeset("handouts", sheet) | typeset("solutions", sheet)).items():
        if name.endswith((".pdf", ".html")):
            (target / name).write_bytes(content)
    return target
