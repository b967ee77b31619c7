"""Times each ready assignment, and the wasm runner, for one student of a simulated class."""

import sys
import tempfile
from pathlib import Path

from measure import Cost, floor, header, measure, perceptutor, row

from perceptutor.commands.init import TOPICS

STUDENTS, UNDER_WASM = 200, 60


def costs(work: Path, topic: str, students: int, *how: str) -> list[Cost]:
    work.mkdir()
    perceptutor(work, "init", "hw", "--topic", topic)
    (work / "hw/roster.csv").write_text("id\n" + "".join(f"s{i}\n" for i in range(students)))
    printing = [perceptutor(work, command, "hw") for command in ("generate", "solutions")]
    simulate = Path(__file__).with_name("simulate.py")
    measure([sys.executable, simulate, "hw", "in"], work, must_succeed=True)
    return [*printing, perceptutor(work, "grade", "hw", "in", *how)]


def each(cost: Cost, students: int, unit: float) -> str:
    return f"{cost.cpu / students:.3f} s, {cost.cpu / students / unit:.2f} F"


def main(work: Path) -> None:
    header("CPU a student", "`generate`", "`solutions`", "`grade`")
    for topic in TOPICS:
        before, found = floor(work), costs(work / topic, topic, STUDENTS)
        unit = (before + floor(work)) / 2
        row(f"`{topic}`", *(each(cost, STUDENTS, unit) for cost in found))

    costs(work / "fetching", "perceptron", 1, "--runner", "wasm")
    before, (*_, cost) = (
        floor(work),
        costs(work / "wasm", "perceptron", UNDER_WASM, "--runner=wasm"),
    )
    unit = (before + floor(work)) / 2
    print(f"\nwasm: {each(cost, UNDER_WASM, unit)}; {cost.wall:.0f} s, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
