"""Grades the same simulated submissions with Perceptutor and with four other graders.

The others are installed into environments of their own under WORK, once.
"""

import json
import resource
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import click
from measure import floor, header, perceptutor, row
from other_graders import OTHERS, Cells, Grader, Groups, Scored

from perceptutor.course.assignment import open_assignment
from perceptutor.problems.function import cases, floats
from perceptutor.problems.perceptron.functions import HARDLIM, LEARNP, SIM, TRAIN
from perceptutor.solutions.textbooks import HAGAN

STUDENTS = 200
FUNCTIONS = (HARDLIM, SIM, LEARNP, TRAIN)
# No caller depends on a wrong hardlim, which Perceptutor alone would forgive.
BUGS = [
    [
        ("n >= 0, 1", "n > 0, 1"),
        ("hardlim(P @ W.T + b)", "1 * (P @ W.T + b > 0)"),
        ("hardlim(W @ p + b)", "1 * (W @ p + b > 0)"),
    ],
    [("P @ W.T + b", "P @ W.T")],
    [("b + change", "b")],
    [("return W, b, epochs", "return W, b, epochs + 2")],
]
FAULTS = {
    "Endless loop in `sim`": ("return hardlim(P", "while True: pass\n    return hardlim(P"),
    "Crash at top level": ("pass  # middle", "print(undefined)"),
    "`input()` at top level": ("pass  # middle", "rate = input('Rate? ')"),
    "`sim` fills memory": (
        "return hardlim(P",
        "hog = []\n    while True: hog.append(np.ones(10**7))\n    return hardlim(P",
    ),
}
MEMORY = 6 << 30  # the benchmark's own limit, which protects the machine from that last fault


def submission(*edits: tuple[str, str]) -> Cells:
    sources = [function.source(HAGAN) for function in FUNCTIONS]
    cells = ["import numpy as np", *sources[:2], "pass  # middle", *sources[2:]]
    for edit in edits:
        cells = [cell.replace(*edit) for cell in cells]
    return cells


def set_homework(home: Path) -> Groups:
    """Perceptutor draws the cases, and everyone is tested on them."""
    shutil.rmtree(home, ignore_errors=True)
    (home / "blank").mkdir(parents=True)
    problems = [f'[[problem]]\nkind = "code"\nfunction = "{f.name}"\n' for f in FUNCTIONS]
    (home / "blank/assignment.toml").write_text("".join(problems))
    (home / "blank/roster.csv").write_text("id\n" + "".join(f"s{i}\n" for i in range(STUDENTS)))
    perceptutor(home, "generate", "blank")
    with open_assignment(home / "blank") as (assignment, _):
        drawn = [cases(entry.slot.problem) for entry in assignment.entries(1)]
    return [
        (function.name, [floats([c.arguments, c.expected]) for c in own if c.group == group])
        for function, own in zip(FUNCTIONS, drawn, strict=True)
        for group in range(len(function.groups))
    ]


def ours(home: Path, groups: Groups, submissions: Sequence[Cells], patience: float) -> Scored:
    for stale in ("hw", "in"):
        shutil.rmtree(home / stale, ignore_errors=True)
    shutil.copytree(home / "blank", home / "hw", ignore=shutil.ignore_patterns("handouts"))
    for i, cells in enumerate(submissions):
        (home / f"in/s{i}").mkdir(parents=True)
        (home / f"in/s{i}/homework.py").write_text("\n".join(cells))
    cost = perceptutor(home, "grade", "hw", "in")
    results = json.loads((home / "hw/results.json").read_text())
    return cost, [result["score"] for result in results[: len(submissions)]]


def is_alike(ours: Sequence[float | None], theirs: Sequence[float | None]) -> bool:
    """Whether the same work earns full marks. Partial credit is more generous in Perceptutor."""
    return all((our == 40) == (their == 40) for our, their in zip(ours, theirs, strict=False))


def install(grader: Grader, home: Path) -> str:
    """Returns its version."""
    python = home / "env/bin/python"
    if not (home / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", home / "env"], check=True)
        numpy = f"numpy=={version('numpy')}"
        subprocess.run([python, "-m", "pip", "install", "-q", numpy, *grader.packages], check=True)
        (home / "installed").touch()
    ask = f"import importlib.metadata as m; print(m.version({grader.name!r}))"
    return subprocess.check_output([python, "-c", ask], text=True).strip()


@click.command(help=__doc__)
@click.argument("work", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
def main(work: Path) -> None:
    groups = set_homework(work / "Perceptutor")
    graders = [Grader("Perceptutor", [], lambda home, groups: None, ours), *OTHERS]
    versions = {grader.name: install(grader, work / grader.name) for grader in OTHERS}
    for grader in graders:
        grader.set_up(work / grader.name, groups)
        grader.grade(work / grader.name, groups, [submission()], 60)  # warms its caches
    class_ = [
        [*submission(*(BUGS[i // 4 % 4] if i % 4 == 3 else [])), f"# student {i}"]
        for i in range(STUDENTS)
    ]

    print(f"F = {(unit := floor(work)) * 1000:.0f} ms")
    header("Grader", "Submissions", "CPU each, ms", "In F", "Times ours", "Same verdicts")
    runs = [
        grader.grade(work / grader.name, groups, class_[: grader.sample], 60) for grader in graders
    ]
    our_cost, our_scores = runs[0]
    assert sum(score != 40 for score in our_scores) == STUDENTS // 4
    for grader, (cost, scores) in zip(graders, runs, strict=True):
        each, agree = cost.cpu / len(scores), is_alike(our_scores, scores)
        name = f"{grader.name} {versions.get(grader.name, '')}".strip()
        ratio = each / (our_cost.cpu / STUDENTS)
        row(
            name,
            len(scores),
            f"{each * 1000:.0f}",
            f"{each / unit:.2f}",
            f"{ratio:.1f}",
            "yes" if agree else "NO",
        )

    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    header("Points of 40", *FAULTS)
    for grader in graders:
        outcomes = [
            grader.grade(work / grader.name, groups, [submission(f)], 60) for f in FAULTS.values()
        ]
        row(
            grader.name,
            *(
                "no result in 60 s" if score is None else f"{score:g} in {cost.wall:.1f} s"
                for cost, (score,) in outcomes
            ),
        )
    if not all(is_alike(our_scores, scores) for _, scores in runs):
        sys.exit("The graders do not agree on which work is right.")


if __name__ == "__main__":
    main()
