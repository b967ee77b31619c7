"""Times the desk's pages for a simulated class of 500, by the clock, as a browser asks for them."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from measure import PERCEPTUTOR, header, measure, perceptutor, row

STUDENTS = 500
SETTINGS = """
[[problem]]
kind = "learnp-trace"

[[problem]]
kind = "question"
text = "Can a unit with the weights ${{w}}$ compute XOR?"
draw = { w = "integers(-3, 3, 2)" }
part = [{ name = "why", text = "Say why.", rubric = [{ points = 2, for = "It draws a line" }] }]
"""


def timed(address: str, sent: object = None) -> tuple[float, bytes]:
    body = None if sent is None else json.dumps(sent).encode()
    start = time.perf_counter()
    reply = build_opener(ProxyHandler({})).open(Request(address, body, {"X-Desk": "1"})).read()
    return (time.perf_counter() - start) * 1000, reply


def set_up(work: Path) -> None:
    (work / "hw").mkdir()
    (work / "hw/assignment.toml").write_text(SETTINGS)
    (work / "hw/roster.csv").write_text("id\n" + "".join(f"s{i}\n" for i in range(STUDENTS)))
    perceptutor(work, "generate", "hw")
    simulate = Path(__file__).with_name("simulate.py")
    measure([sys.executable, simulate, "hw", "in"], work, must_succeed=True)
    for answers in work.glob("in/*/answers.txt"):
        answers.write_text(f"{answers.read_text()}\n2.why = No, says {answers.parent.name}.\n")
    perceptutor(work, "grade", "hw", "in")


def main(work: Path) -> None:
    set_up(work)
    words = [PERCEPTUTOR, "open", work / "hw", "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as desk:
        try:
            address = next(line.strip() for line in desk.stdout or () if line.startswith("http"))
            first = timed(address)[0] + timed(f"{address}overview")[0]
            papers, saves = [], []
            for i in range(100):
                papers.append(timed(f"{address}paper?question=2.why&student=s{i}")[0])
                mark = {"did": "ticked", "id": str(i), "who": "", "when": "", "items": ["0"]}
                mark |= {"question": "2.why", "student": f"s{i}"}
                saves.append(timed(f"{address}events", [mark])[0])
        finally:
            desk.kill()
    header("With 500 students", "Median, ms", "Slowest, ms")
    for name, times in ("First page", [first]), ("Next paper", papers), ("Saving a mark", saves):
        row(name, f"{statistics.median(times):.0f}", f"{max(times):.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
