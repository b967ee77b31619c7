"""An instructor's commands, with the default runner. As a script: journey.py FOLDER"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

COMMAND = [sys.executable, "-m", "perceptutor"]
ENDLESS = "def sim(W, b, P):\n    while True:\n        W = W + 1\n"
BLOCKED = "def sim(W, b, P):\n    import threading; threading.Event().wait()\n"


def run(*arguments, status=0):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8")
    printed = done.stdout + done.stderr
    assert done.returncode == status and "Traceback" not in printed, printed
    print("ok:", *arguments, flush=True)
    return printed


def scores(folder):
    results = json.loads((folder / "results.json").read_text(encoding="utf-8"))
    return {r["student"]: [r["status"], *(p["score"] for p in r["problems"])] for r in results}


def main(top):
    demo = top / "démo, 1"
    run("demo", demo)
    trusted = scores(demo)

    for file in (demo / "feedback").iterdir():  # so that everyone is marked again
        file.unlink()
    run("grade", demo)
    assert scores(demo) == trusted

    code = demo / "submissions/s01/homework.py"
    right = code.read_text(encoding="utf-8")
    prying = f"def sim(W, b, P):\n    open({str(demo / 'record.db')!r}, 'rb')\n"
    code.write_text(right + prying, encoding="utf-8")
    assert "→" in run("grade", demo, demo / "submissions")
    assert "Error on line" in (demo / "feedback/s01.html").read_text(encoding="utf-8")
    for trust in [], ["--trust-code"]:
        for fault in ENDLESS, BLOCKED:
            code.write_text(f"{right}{fault}# {trust}\n", encoding="utf-8")
            run("grade", demo, demo / "submissions", *trust)
            told = (demo / "feedback/s01.html").read_text(encoding="utf-8")
            assert re.search(rf"still running.* on line {right.count(chr(10)) + 2} ", told), fault

    code.write_text(right, encoding="utf-8")
    if sys.platform == "win32":
        with (demo / "grades.csv").open():  # as in Excel, it cannot be replaced meanwhile
            printed = run("grade", demo, demo / "submissions", status=2)
        assert "grades.csv" in printed and "Excel" in printed, printed
    run("grade", demo, demo / "submissions")
    assert scores(demo) == trusted and not (demo / "kept").exists()

    shutil.copytree(code.parent, demo / "handouts/s01", dirs_exist_ok=True)
    assert "sim" in run("check", demo / "handouts/s01")

    words = [*COMMAND, "open", demo, "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, encoding="utf-8") as desk:
        try:
            address = next(line.strip() for line in desk.stdout if line.startswith("http"))
            browser = build_opener(HTTPCookieProcessor(), ProxyHandler({}))
            assert b"<title>" in browser.open(address).read()
            print("ok: open", demo)
        finally:
            desk.kill()


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    main(Path(sys.argv[1]).resolve())
