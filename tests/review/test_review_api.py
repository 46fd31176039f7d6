"""The page's server: who may use it, what it serves, and the agents' work behind it."""

import io
import json
import threading
import zipfile

import pytest
from fastapi.testclient import TestClient

from impact_cycle import BackendError, InputError, Session
from impact_cycle.graph_flow import edits
from impact_cycle.review.app import create_app, listen
from impact_cycle.review.guard import token_for
from impact_cycle.workspace import Workspace, format_names
from tests.support.scripted import street_graph

TOKEN = "a token of some length"


def client_for(**options):
    """In this process: no request leaves it, whatever host it names."""
    return TestClient(create_app(Workspace(), **options), base_url="http://localhost:8765")


def send(client, session, edit, seen=None, **more):
    body = {"edit": edit, "seen": {"revision": seen or session.memory.revision}}
    return client.post(f"/api/sessions/{session.id}/edits", json=body, **more)


def status(client, session):
    return client.get(f"/api/sessions/{session.id}").json()["status"]


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({}, 200),
        ({"Host": "[::1]:9000", "Origin": "http://[::1]:9000"}, 200),
        ({"Host": "site.example"}, 403),
        ({"Host": "localhost.site.example:8765"}, 403),
        ({"Origin": "http://site.example"}, 403),
        ({"Origin": "http://localhost:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(headers, code):
    assert client_for().get("/api/sessions", headers=headers).status_code == code


def test_any_address_but_loopback_gets_a_token():
    assert [token_for(host, None) for host in ("127.0.0.1", "::1", "localhost")] == [None] * 3
    assert all(len(token_for(host, None)) >= 32 for host in ("0.0.0.0", "::", "", "my-laptop"))
    with pytest.raises(InputError, match="at least 16"):
        token_for("0.0.0.0", "secret")


def test_with_a_token_nothing_is_served_without_it():
    client = client_for(token=TOKEN)
    for path in ("/", "/main.js", "/openapi.json", "/api/sessions", "/?token=wr%C3%B6ng"):
        assert client.get(path).status_code == 401
    assert client.get("/api/sessions", headers={"Authorization": f"Bearer {TOKEN}"}).json() == []
    assert "token" not in str(client.get("/", params={"token": TOKEN}).url)
    assert client.get("/api/sessions").status_code == 200


def test_a_port_in_use_is_named(cli):
    with listen("127.0.0.1", 0) as taken:
        result = cli("review", "--port", taken.getsockname()[1])
    assert (result.code, "already in use" in result.err) == (2, True)


def test_only_a_sessions_own_media_is_served(waiting):
    client, base = client_for(), f"/api/sessions/{waiting.id}"
    part = client.get(f"{base}/video", headers={"Range": "bytes=0-99"})
    assert part.content == waiting.store.working_copy(waiting.id).read_bytes()[:100]
    assert client.get(f"{base}/frames/7").content.startswith(b"\xff\xd8")
    assert client.get(f"{base}/frames/50").status_code == 400
    for path in ("/api/sessions/..%2Fstore.sqlite/video", "/%2E%2E/app.py", "/docs"):
        assert client.get(path).status_code == 404
    waiting.delete()
    assert client.get(f"{base}/frames/7").status_code == 404


def test_settings_cannot_be_changed_and_a_stale_edit_is_a_conflict(waiting):
    client, seen = client_for(supervisor="Ada"), waiting.memory.revision
    assert send(client, waiting, {"op": "configure", "settings": {}}).status_code == 422
    assert send(client, waiting, {"op": "accept", "claim": "c" * 10**6}).status_code == 413
    assert send(client, waiting, {"op": "accept", "claim": "c99"}).status_code == 400
    assert send(client, waiting, {"op": "reject", "claim": "c7"}).json()["step"]["actor"] == "Ada"
    stale = send(client, waiting, {"op": "accept", "claim": "c7"}, seen)
    assert (stale.status_code, waiting.memory.claims["c7"].status) == (409, "rejected")
    schema = json.dumps(client.get("/openapi.json").json())
    assert "Merge" in schema and "Configure" not in schema


def test_every_format_is_exported(waiting):
    client = client_for()
    for format in format_names():
        reply = client.get(f"/api/sessions/{waiting.id}/export", params={"format": format})
        assert reply.headers["Content-Disposition"].startswith("attachment"), format
    assert zipfile.ZipFile(io.BytesIO(reply.content)).namelist() == list(
        waiting.export("keyframes").files
    )


def test_the_person_never_waits_for_a_model(world, start):
    session, client = start(street_graph(), ontology="coco"), client_for()
    asked, go_on = threading.Event(), threading.Event()

    def hold(_):
        asked.set()
        go_on.wait(60)

    world.model.before_call = hold
    seen = session.memory.revision
    assert send(client, session, {"op": "rewrite", "claim": "c6", "value": "bus"}).is_success
    assert status(client, session)["state"] == "running"
    assert asked.wait(60)
    assert send(client, session, {"op": "lock", "claim": "c1"}, seen).is_success
    go_on.set()
    client.app.state.workspace.background.wait()
    assert status(client, session)["state"] in ("done", "waiting")
    latest = client.get(f"/api/sessions/{session.id}/history").json()[0]
    assert (latest["actor"], session.memory.claims["c1"].locked) == ("arbitration", True)


def test_reverification_is_picked_up_after_a_restart(world, start):
    session = start(street_graph(), ontology="coco")
    never_run = Session.create("gone.mp4")
    session.apply(edits.Rewrite(claim="c6", value="bus"), wait=False)
    background = client_for().app.state.workspace.background
    background.pick_up()
    background.wait()
    assert (session.memory.due_claims(), session.log()[-1].actor) == ([], "arbitration")
    assert session.store.find(never_run.id).error is None


def test_a_failed_backend_is_shown_and_can_be_resumed(world, start):
    def fail(_):
        raise BackendError("the model is down")

    session, client = start(street_graph(), ontology="coco"), client_for()
    world.model.before_call = fail
    send(client, session, {"op": "set_box", "entity": "car", "frame": 25, "box": [0, 0, 319, 179]})
    client.app.state.workspace.background.wait()
    assert "the model is down" in status(client, session)["error"]
    world.model.before_call = lambda _: None
    client.post(f"/api/sessions/{session.id}/resume")
    client.app.state.workspace.background.wait()
    assert status(client, session)["error"] is None
