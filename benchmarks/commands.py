"""Times every command, for classes of several sizes, in units of F."""

import json
import sys
import tempfile
from pathlib import Path

import click
from measure import PERCEPTUTOR, Cost, floor, header, measure, median_cpu, perceptutor, row

HERE = Path(__file__).parent
TRACE = ["--inputs", "[2 2; 1 -2; -2 2; -1 1]", "--targets", "[0 1 0 1]"]
EXPORTS = ("blackboard", "page", "print", "site", "gradescope")


def both(seconds: float, unit: float) -> str:
    return (
        f"{seconds:.{2 if seconds < 10 else 0}f} s, {seconds / unit:.{1 if seconds < 10 else 0}f} F"
    )


def course(work: Path, students: int, topic: str) -> dict[str, Cost]:
    """The cost of each command in an instructor's week."""
    work.mkdir()
    perceptutor(work, "init", "hw", "--topic", topic)
    head = "Last Name,First Name,Username,Student ID,Homework [Total Pts: 100 Score] |1\n"
    rows = "".join(f"Number{i},Simulated,s{i},{i},\n" for i in range(students))
    (work / "hw/roster.csv").write_text(head + rows)
    costs = {name: perceptutor(work, name, "hw") for name in ("generate", "solutions")}
    measure([sys.executable, HERE / "simulate.py", "hw", "in"], work, must_succeed=True)
    costs["grade"] = perceptutor(work, "grade", "hw", "in")
    costs["grade, unchanged"] = perceptutor(work, "grade", "hw", "in")
    costs["show --json"] = perceptutor(work, "show", "hw", "--json")
    for target in EXPORTS:
        column = ["--column", "Homework"] * (target == "blackboard")
        costs[f"export {target}"] = perceptutor(work, "export", "hw", target, *column)
    return costs


def small_commands(work: Path, unit: float) -> None:
    perceptutor(work, "demo", "demo")
    for file in (work / "demo/submissions/s01").iterdir():
        file.replace(work / "demo/handouts/s01" / file.name)
    header("Command", "CPU time")
    for name, arguments in {
        "--help": ["--help"],
        "solve": ["solve", "learnp-trace", *TRACE],
        "check": ["check", "demo/handouts/s01"],
    }.items():
        row(f"`{name}`", both(median_cpu([PERCEPTUTOR, *arguments], work), unit))
    measure([sys.executable, HERE / "practice.py"], work, must_succeed=True)
    for name, seconds in json.loads((work / "log.txt").read_text()).items():
        row(name, both(seconds, unit))


@click.command()
@click.option("--sizes", default="120,500,5000", show_default=True)
@click.option("--topic", default="perceptron", show_default=True)
def main(sizes: str, topic: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        print(f"F = {(unit := floor(work)) * 1000:.0f} ms")
        small_commands(work, unit)
        runs, units = {}, {}
        for size in map(int, sizes.split(",")):
            before = floor(work)
            runs[size] = course(work / str(size), size, topic)
            units[size] = (before + floor(work)) / 2

    small, large = [min(runs), *runs][-2:]
    header(
        "CPU time", *(f"{size:,} students" for size in runs), f"{large:,} ÷ {small:,}", "Most MB"
    )
    for command, cost in runs[large].items():
        row(
            f"`{command}`",
            *(both(runs[size][command].cpu, units[size]) for size in runs),
            f"{cost.cpu / units[large] / (runs[small][command].cpu / units[small]):.1f}",
            f"{cost.megabytes:.0f}",
        )
    print(f"\nWall seconds for {large:,}:", {c: round(x.wall, 1) for c, x in runs[large].items()})


if __name__ == "__main__":
    main()
