"""Grades the two ready labs with Perceptutor, and the same checks under pytest and otter.

It shares WORK with peers.py.
"""

import json
import pickle
import runpy
import shutil
from contextlib import chdir
from pathlib import Path

import click
from measure import floor, header, measure, perceptutor, row
from other_graders import OTHERS
from peers import install

STUDENTS, SAMPLE = 200, 20
CASES = {
    "loss_and_gradient": ["one_example", "a_batch"],
    "Perceptron": ["predicting", "two_epochs", "unseen_points"],
}
FILES = ["train.csv", "test.csv", "helpers", "expected.pickle"]
CHECKS = """import pickle
def flat(value):
    if isinstance(value, dict):
        return flat([value[key] for key in sorted(value)])
    return np.hstack([*map(flat, value)]) if isinstance(value, (list, tuple)) else np.ravel(value)
def results(case, function):
    run = globals()[case]
    if case == "unseen_points":
        return flat(run(function))
    return flat([run(function, np.random.default_rng(seed)) for seed in range(3)])
def check(case, function):
    expected = pickle.load(open("expected.pickle", "rb"))[case]
    assert np.allclose(results(case, function), expected, rtol=1e-4)
"""


def set_for_other(name: str, home: Path, ours: Path) -> None:
    for file in FILES[:2]:
        shutil.copy(ours / file, home)
    (home / "helpers").mkdir(exist_ok=True)  # otter allows only one script at the top
    (home / "helpers/checks.py").write_text((ours / "lab_cases.py").read_text() + CHECKS)
    shutil.rmtree(home / "tests", ignore_errors=True)
    (home / "tests").mkdir()
    solution = runpy.run_path(str(ours / "lab.py"))
    checks = runpy.run_path(str(home / "helpers/checks.py"))
    with chdir(home):
        expected = {c: checks["results"](c, solution[f]) for f in CASES for c in CASES[f]}
    (home / "expected.pickle").write_bytes(pickle.dumps(expected))
    if name == "pytest":
        tests = [f"def test_{c}(): check({c!r}, submission.{f})" for f in CASES for c in CASES[f]]
        head = "import submission\nfrom helpers.checks import check\n"
        (home / "test_homework.py").write_text(head + "\n".join(tests))
        return
    for f, own in CASES.items():
        head = f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {f!r}\n"
        tests = [
            f"@test_case(points=2)\ndef test_{c}({f}):\n    from helpers.checks import check\n"
            f"    check({c!r}, {f})\n"
            for c in own
        ]
        (home / f"tests/{f}.py").write_text(head + "".join(tests))
    (home / "autograder.zip").unlink(missing_ok=True)
    measure([home / "env/bin/otter", "generate", *FILES], home, must_succeed=True)


@click.command(help=__doc__)
@click.argument("work", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
def main(work: Path) -> None:
    shutil.rmtree(home := work / "lab", ignore_errors=True)
    home.mkdir(parents=True)
    perceptutor(home, "init", "hw", "--topic", "labs")
    (home / "hw/roster.csv").write_text("id\n" + "".join(f"s{i}\n" for i in range(STUDENTS)))
    perceptutor(home, "generate", "hw")
    right = (home / "hw/lab.py").read_text()
    wrong = right.replace("-np.mean(t", "-np.sum(t")
    class_ = [[wrong if i % 4 == 3 else right, f"# student {i}"] for i in range(STUDENTS)]
    for i, cells in enumerate(class_):
        (home / f"in/s{i}").mkdir(parents=True)
        (home / f"in/s{i}/homework.py").write_text("\n".join(cells))

    print(f"F = {(unit := floor(home)) * 1000:.0f} ms")
    header("Grader", "Submissions", "CPU each, ms", "In F", "Times ours", "Same verdicts")
    ours = perceptutor(home, "grade", "hw", "in").cpu / STUDENTS
    perfect = [r["score"] == 20 for r in json.loads((home / "hw/results.json").read_text())]
    assert perfect == [i % 4 != 3 for i in range(STUDENTS)]
    row("Perceptutor", STUDENTS, f"{ours * 1000:.0f}", f"{ours / unit:.2f}", "1.0", "yes")
    for grader in OTHERS:
        if grader.name in ("pytest", "otter-grader"):
            version = install(grader, work / grader.name)
            set_for_other(grader.name, work / grader.name, home / "hw")
            grader.grade(work / grader.name, [], class_[:1], 60)  # warms its caches
            cost, scores = grader.grade(work / grader.name, [], class_[:SAMPLE], 60)
            each, same = cost.cpu / SAMPLE, [s == 10 for s in scores] == perfect[:SAMPLE]
            figures = f"{each * 1000:.0f}", f"{each / unit:.2f}", f"{each / ours:.1f}"
            row(f"{grader.name} {version}", SAMPLE, *figures, "yes" if same else "NO")


if __name__ == "__main__":
    main()
