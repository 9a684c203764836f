"""What the app's server refuses, and what it leaves behind."""

import json
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

TABLE = b",a,b,c\nx,9,2,4\ny,3,8,1\nz,2,2,9\n"


def ask(address, path, body=None, headers=None, *, keyed=True):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.netloc, timeout=60)
    target = f"{path}{'&' if '?' in path else '?'}{parts.query * keyed}"
    content = json.dumps(body) if isinstance(body, dict) else body
    connection.request(
        "GET" if body is None else "POST", target, content, {"Content-Type": "application/json"} | (headers or {})
    )
    response = connection.getresponse()
    return response.status, response.read(), response.headers


def uploaded(address, name="t.csv"):
    return json.loads(ask(address, f"/files?name={name}", TABLE)[1])


@pytest.mark.parametrize(("path", "body"), [("/", None), ("/app.js", None), ("/files", TABLE), ("/stop", {})])
def test_a_request_needs_the_key_and_the_apps_own_host_and_origin(address, path, body):
    status, _, headers = ask(address, path, body)
    cookie = headers["Set-Cookie"].partition(";")[0]
    assert status == ask(address, path, body, {"Cookie": cookie}, keyed=False)[0] == 200
    assert "HttpOnly; Path=/; SameSite=Strict" in headers["Set-Cookie"]
    assert (
        ask(address, path, body, keyed=False)[0]
        == ask(address, path, body, {"Cookie": f"{cookie}x"}, keyed=False)[0]
        == 403
    )
    for foreign in (
        {"Host": "example.org"},
        {"Origin": "http://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        status, _, headers = ask(address, path, body, foreign)
        assert (status, headers["Set-Cookie"]) == (403, None)


@pytest.mark.parametrize(
    "settings",
    [
        {"reading": {"path": "other.csv"}},
        {"kind": "cca", "options": {"environment": "other.csv"}},
        {"kind": "table", "options": {"table": "other.csv"}},
        {"view": {"view": "other.json"}},
        {"view": {"template": "other.pptx"}},
        {"kind": "load"},
    ],
)
def test_settings_can_name_no_file(address, settings):
    file, changes = (
        uploaded(address),
        {f"{part}.{name}": own for part in settings.keys() - {"kind"} for name, own in settings[part].items()},
    )
    for body in (
        {"settings": {"file": file, **settings}},
        {"settings": {"file": file, "kind": settings.get("kind")}, "change": {"set": changes}},
    ):
        answer = json.loads(ask(address, "/update", body)[1])
        assert "no file of settings" in answer["problems"][0]["words"]
    assert ask(address, "/download/data", {"settings": {"file": {"id": __file__, "name": "x"}}})[0] == 409


def test_an_upload_past_the_limit_is_refused_unread(address):
    status, words, _ = ask(address, "/files?name=t.csv", b"", {"Content-Length": str(10**9)})
    assert status == 413
    assert b"500.0 MB" in words


def test_it_listens_on_loopback_only_and_leaves_nothing_when_it_stops(start, tmp_path):
    (tmp_path / "own.csv").write_bytes(TABLE)
    with start(str(tmp_path / "own.csv")) as (process, address):
        file = uploaded(address, "../../~t.csv")
        assert json.loads(ask(address, "/update", {"settings": {"file": file}})[1])["settings"]["kind"] == "table"
        assert [path.name for path in (tmp_path / "temporary").glob("*/*/*")] == [file["name"]]
        assert b"own.csv" in ask(address, "/")[1]
        own = psutil.Process(process.pid)
        assert {socket.laddr.ip for socket in own.net_connections()} == {"127.0.0.1"}
        children = own.children()
    assert not psutil.wait_procs(children, 20)[1] or all(
        child.status() == "zombie" for child in children if child.is_running()
    )
    assert [Path(path).name for path in tmp_path.rglob("*.csv")] == ["own.csv"]
