"""The app's web server, which answers only the user who started it."""

from __future__ import annotations

import io
import logging
import secrets
import shutil
import socket
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import flask
import jinja2
from flask import request
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.serving import make_server

from chimap.app.uploads import MOST_BYTES, Uploads
from chimap.app.workers import Workers
from chimap.errors import InputError
from chimap.notes import Note

HOST = "127.0.0.1"
EXAMPLES = {
    "holidays.csv": ("A table", "Twelve destinations, and what travellers say of them"),
    "survey.csv": ("A survey", "The holiday habits of 800 people"),
    "travellers.csv": ("A tick-box grid", "What each traveller ticked for each destination"),
    "tracker.csv": ("A tracker", "Three years of ticks: which destination moved?"),
}
DOWNLOADS = {
    "map.pptx": "Slide (PowerPoint)",
    "report.html": "Report (web page)",
    "map.png": "Picture (PNG)",
    "map.svg": "Picture (SVG)",
    "map.pdf": "Picture (PDF)",
    "tables.xlsx": "Workbook (Excel)",
    "scores.csv": "Scores (CSV)",
    "model.chimap": "Model, to score new data",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "frame-ancestors 'none'; form-action 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def _guard(app: flask.Flask, key: str, port: int) -> None:
    """Another site can make a browser send requests here, and another user of the machine can send them directly."""
    cookie, hosts = f"chimap-{port}", (f"{HOST}:{port}", f"localhost:{port}")

    def is_key(given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), key.encode())

    @app.before_request
    def check() -> flask.Response | None:
        host, own = request.headers.get("Host"), f"http://{request.headers.get('Host')}"
        keyed = is_key(request.args.get("key")) or is_key(request.cookies.get(cookie))
        if host not in hosts or request.headers.get("Origin", own) != own or not keyed:
            return flask.Response("Open the whole address that chimap app printed.", 403, mimetype="text/plain")
        return None

    @app.after_request
    def finish(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        if response.status_code != 403 and is_key(request.args.get("key")):
            response.set_cookie(cookie, key, httponly=True, samesite="Strict")
        return response


def application(key: str, port: int, uploads: Uploads, workers: Workers, first: Path | None = None) -> flask.Flask:
    """`first` is a file to open at once."""
    app, opening = flask.Flask(__name__, static_folder=None), first and uploads.known_as(first)
    app.config["MAX_CONTENT_LENGTH"] = MOST_BYTES
    app.jinja_loader = jinja2.ChoiceLoader([jinja2.PackageLoader(f"chimap.{own}", "page") for own in ("app", "render")])
    app.json.sort_keys = False  # type: ignore[attr-defined]
    _guard(app, key, port)

    def perform(name: str, *arguments: object) -> Any:
        return workers.perform(request.args.get("tab", ""), name, *arguments)

    def on_settings(name: str, *arguments: object) -> Any:
        settings = request.get_json()["settings"]
        return perform(name, settings, uploads.paths(settings), *arguments)

    @app.get("/")
    def page() -> str:
        return flask.render_template(
            "app.html", examples=EXAMPLES, downloads=DOWNLOADS, opening=opening, most=MOST_BYTES
        )

    @app.get("/app.js")
    def script() -> flask.Response:
        return flask.Response(flask.render_template("bundle.js"), mimetype="text/javascript")

    @app.post("/files")
    def upload() -> dict[str, str]:
        return uploads.add(request.args.get("name", ""), request.stream)

    @app.post("/examples/<name>")
    def example(name: str) -> dict[str, str]:
        if name not in EXAMPLES:
            flask.abort(404)
        return uploads.add(name, io.BytesIO(perform("example", name)))

    @app.post("/update")
    def update() -> Any:
        return on_settings("update", request.get_json().get("change") or {})

    @app.post("/<any(sheet, code):name>")
    def part(name: str) -> Any:
        return on_settings(name)

    @app.post("/download/<name>")
    def download(name: str) -> Any:
        if name == "data":
            return flask.send_file(uploads.paths(request.get_json()["settings"])["file"], "application/octet-stream")
        if name not in DOWNLOADS:
            flask.abort(404)
        path = uploads.place_for(name)
        try:
            return on_settings("write", path) or flask.Response(path.read_bytes(), mimetype="application/octet-stream")
        finally:
            shutil.rmtree(path.parent)

    @app.get("/progress")
    def progress() -> list[object]:
        return list(workers.progress(request.args.get("tab", "")))

    @app.post("/stop")
    def stop() -> dict[str, object]:
        workers.stop(request.args.get("tab", ""))
        return {}

    @app.errorhandler(InputError)
    @app.errorhandler(RequestEntityTooLarge)
    def refuse(error: Exception) -> tuple[dict[str, object], int]:
        note = error.note if isinstance(error, InputError) else Note("upload_too_large", limit=MOST_BYTES)
        return {"problems": [{"words": note, "choices": []}], "code": note.code}, getattr(error, "code", 409)

    return app


def serve(file: Path | None, port: int, ready: Callable[[str], object]) -> None:
    """Until it is interrupted. `ready` is given the address, with its key. Port 0 is any that is free."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    try:
        listening = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError("port_taken", port=port) from error
    with listening, tempfile.TemporaryDirectory(prefix="chimap-") as folder, closing(Workers()) as workers:
        key, port = secrets.token_urlsafe(24), listening.getsockname()[1]
        app = application(key, port, Uploads(Path(folder)), workers, file and file.resolve())
        server = make_server(HOST, port, app, threaded=True, fd=listening.fileno())
        ready(f"http://{HOST}:{port}/?key={key}")
        server.serve_forever()
