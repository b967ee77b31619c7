"""The desk's addresses. Its buttons run the very commands that the manual describes."""

import secrets
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import Any

import msgspec
from flask import Flask, Response, abort, request, send_from_directory
from werkzeug.utils import secure_filename

from perceptutor.course import marks, scans
from perceptutor.course.overrides import read_row
from perceptutor.desk import state
from perceptutor.desk.stacks import Json, Returned, paper
from perceptutor.errors import BadInput
from perceptutor.exports.targets import TARGETS
from perceptutor.serving import private_app
from perceptutor.templates.handouts.starters import describe
from perceptutor.templates.web import render

DOWNLOADS = "downloads"  # what was dropped on the desk
POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'unsafe-inline'; frame-ancestors 'none'; "
    "base-uri 'none'"
)


def create_app(folder: Path, grading_options: Sequence[str] = ()) -> Flask:
    app = private_app()
    one_at_a_time = Lock()  # neither Typst nor PDFium may be used by two threads

    @app.before_request
    def refuse_other_sites() -> None:
        # A form on another site cannot send this header, and its scripts would have to ask first.
        if request.method == "POST" and "X-Desk" not in request.headers:
            abort(403)

    @app.errorhandler(BadInput)
    @app.errorhandler(msgspec.DecodeError)
    def refuse(error: Exception) -> tuple[Json, int]:
        return {"error": str(error)}, 400

    @app.get("/")
    def page() -> Response:
        nonce = secrets.token_urlsafe()
        policy = {"Content-Security-Policy": f"{POLICY}; script-src 'nonce-{nonce}'"}
        return Response(render("desk.html", nonce=nonce), headers=policy)

    @app.get("/overview")
    def overview() -> Response:
        with one_at_a_time:
            return Response(
                msgspec.json.encode(state.overview(folder)), mimetype="application/json"
            )

    @app.get("/paper")
    def one_paper() -> Json:
        with one_at_a_time, state.reading(folder) as record:
            roll, student = state.current(folder).roll, request.args["student"]
            if student not in roll.jobs:
                abort(404)
            job, question = roll.jobs[student], request.args.get("question", "")
            fields = roll.assignment.sheet(job.stored, job.student).fields
            asked = {n: describe(f) for n, f in fields.items() if not f.by_hand}
            own = {n: about for n, about in asked.items() if question in ("", n.partition(".")[0])}
            return paper(roll, record, student, question) | {"fields": own}

    @app.get("/file/<path:name>")
    def file(name: str) -> Response:
        if (
            name not in ("class.html", "grades.csv")
            and name.split("/")[0] not in ("feedback", scans.FOLDER)
        ) or ".." in name:
            abort(404)
        return send_from_directory(folder, name)

    @app.post("/events")
    def save() -> Json:
        events = msgspec.json.decode(request.get_data(), type=list[marks.AnyEvent])
        for event in marks.only(marks.Settled, events):
            with one_at_a_time:
                now = state.current(folder)
            if event.row.get("id") not in now.roll.jobs:
                raise BadInput("Nobody on the roster has that id.")
            try:
                read_row(now.roll.assignment, event.row, now.overview["sheets"])
            except ValueError as error:
                raise BadInput(f"That was not saved: {error}") from None
        marks.add_events(folder, events)
        return {}

    @app.post("/returned")
    def take_back() -> Json:
        try:
            returned = msgspec.json.decode(request.get_data(), type=Returned)
        except msgspec.DecodeError:
            raise BadInput("That is not a file that a packet saved. Ask for it again.") from None
        with one_at_a_time:
            if returned.assignment != state.current(folder).identity:
                raise BadInput("Those marks are for another assignment. Open its desk.")
        had = {event.id for event in marks.read_events(folder)}
        new = [e for e in returned.events if e.id not in had and e.who != marks.INSTRUCTOR]
        marks.add_events(folder, new)
        marked = {(mark.question, mark.student) for mark in marks.only(marks.Ticked, new)}
        return {"said": f"{len(marked)} new marks were taken in."}

    def run(command: str, *arguments: Any) -> Json:
        options = grading_options if command in ("grade", "export") else []
        words = [sys.executable, "-P", "-m", "perceptutor", command, str(folder)]
        words += [*map(str, arguments), *options]
        done = subprocess.run(words, capture_output=True, encoding="utf-8", errors="replace")
        if done.returncode:
            raise BadInput(done.stderr.strip())
        return {"said": done.stdout + done.stderr}

    @app.post("/run/<any(generate, solutions, grade):command>")
    def plainly(command: str) -> Json:
        return run(command)

    @app.post("/export/<target>")
    def export(target: str) -> Json:
        names = [name.strip() for name in request.args.get("assistants", "").split(",")]
        options = [f"--assistant={name}" for name in names if name]
        if target not in TARGETS:
            abort(404)
        return run("export", target, *options, f"--split={request.args.get('split', 'share')}")

    @app.post("/download")
    def grade() -> Json:
        (folder / DOWNLOADS).mkdir(exist_ok=True)
        place = Path(tempfile.mkdtemp(dir=folder / DOWNLOADS, prefix=""))
        sent = request.files.getlist("files")
        for i, one in enumerate(sent):
            name = secure_filename(one.filename or "") or "download"
            one.save(place / (f"{i}-{name}" if len(sent) > 1 else name))
        return run("grade", _dropped(place))

    @app.post("/assign")
    def assign() -> Json:
        places = sorted((folder / DOWNLOADS).glob("*/"), key=lambda path: path.stat().st_mtime)
        if not places:
            raise BadInput(
                "Drop the download on the first screen, and then say whose work this is."
            )
        return run(
            "grade",
            _dropped(places[-1]),
            f"--assign={request.args['entry']}={request.args['student']}",
        )

    return app


def _dropped(place: Path) -> Path:
    files = list(place.iterdir())
    return files[0] if len(files) == 1 else place
