"""Serves an instructor's pages to this computer alone, at an address that nobody could guess."""

import logging
import secrets
import webbrowser
from contextlib import suppress

import click
from flask import Flask, Response
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.serving import make_server

LOOPBACK = "127.0.0.1"


def private_app() -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["TRUSTED_HOSTS"] = [LOOPBACK, "localhost"]
    app.debug = False  # whatever FLASK_DEBUG says

    @app.after_request
    def keep_private(response: Response) -> Response:
        response.headers["Referrer-Policy"] = "no-referrer"  # the address is the secret
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return app


def run(app: Flask, browser: bool, port: int = 0) -> None:
    token = secrets.token_urlsafe(24)
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server(LOOPBACK, port, DispatcherMiddleware(NotFound(), {f"/{token}": app}), True)
    address = f"http://{LOOPBACK}:{server.port}/{token}/"
    click.echo(f"Keep this address to yourself. Press Ctrl-C to stop.\n{address}")
    if browser:
        webbrowser.open(address)
    with suppress(KeyboardInterrupt):
        server.serve_forever()
