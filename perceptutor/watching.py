"""`preview --watch`: a sample sheet and its solution in a browser, afresh after each save."""

from pathlib import Path
from random import Random
from threading import Lock

from perceptutor.course.dealing import sample_sheet
from perceptutor.course.own_kinds import blame
from perceptutor.errors import BadInput
from perceptutor.serving import private_app, run
from perceptutor.templates.documents.document import document
from perceptutor.templates.web import render

WATCHED = (".toml", ".py", ".png", ".jpg", ".jpeg", ".svg", ".csv")
OURS = ("handouts", "solutions", "feedback", "export", "review", "preview", "submissions")


def stamp(folder: Path) -> str:
    tops = [path for path in folder.iterdir() if path.name not in OURS]
    paths = [path for top in tops for path in (top, *top.glob("*")) if path.suffix in WATCHED]
    return str(hash(tuple((path, path.stat().st_mtime_ns) for path in paths if path.exists())))


def shown(folder: Path, seed: int, checked: bool) -> dict[str, str]:
    """The same seed keeps the numbers still while the words change."""
    try:
        sheet = sample_sheet(folder, Random(seed), checked)
        if checked:
            return {}
        blank, solved = (document(sheet, solved, paper=False).html() for solved in (False, True))
    except Exception as error:
        if isinstance(error, BadInput) and not checked:
            return shown(folder, seed, checked=True) or {"error": str(error)}  # which has the line
        return {"error": str(error) if isinstance(error, BadInput) else blame(error) or repr(error)}
    return {"sheet": blank.body, "solution": solved.body, "style": blank.style + solved.style}


def serve(folder: Path, browser: bool) -> None:
    if not folder.is_dir():
        raise BadInput(f"{folder} does not exist. Make it with: perceptutor init {folder}")
    app, one_at_a_time = private_app(), Lock()

    @app.get("/")
    def page() -> str:
        return render("watch.html")

    @app.get("/stamp")
    def changes() -> str:
        return stamp(folder)

    @app.get("/<any(pages, checks):what>/<int:seed>")
    def pages(what: str, seed: int) -> dict[str, str]:
        with one_at_a_time:  # a lab's solution changes the working folder
            return shown(folder, seed, checked=what == "checks")

    folder = folder.resolve()
    run(app, browser)
