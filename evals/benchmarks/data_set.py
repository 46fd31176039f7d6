"""The report, the grid and an answer in a large store, through the page's routes."""

from collections.abc import Callable
from statistics import median
from typing import Any

from fastapi.testclient import TestClient

from ...review.app import create_app
from ...workspace import Workspace
from .measuring import Seconds, timed

TURNS, ANSWERS = 5, 20


def measure(store: str, database_seconds: Callable[[], float]) -> dict[str, Seconds]:
    """Medians. `database_seconds` is the processor time that a database server has used so far."""
    workspace = Workspace(store)
    client = TestClient(create_app(workspace, supervisor="benchmark"), base_url="http://localhost")
    taken: dict[str, list[Seconds]] = {}

    def call(name: str, path: str, body: object = None) -> Any:
        replies = []
        before = database_seconds()
        wall, processor = timed(
            lambda: replies.append(
                client.request("GET" if body is None else "POST", path, json=body)
            )
        )
        taken.setdefault(name, []).append(Seconds(wall, processor + database_seconds() - before))
        return replies[0].raise_for_status().json()

    call("the first report", "/api/report")
    call("the first page", "/api/grid", {})
    for _ in range(TURNS):
        claims = call("the next page", "/api/grid", {})["claims"]
        verdicts = [{name: c[name] for name in ("session", "claim", "revision")} for c in claims]
        assert call("saving a page", "/api/grid/settle", {"verdicts": verdicts})["made"] == 24
        call("the report", "/api/report")
    for _ in range(ANSWERS):
        wanted = {"reviewer": "benchmark", "session": None, "first": None}
        card = call("the next questions", "/api/loans", wanted)["cards"][0]
        edit = {"op": "answer", "question": card["question"]["id"], "value": "yes"}
        sent = {"edit": edit, "seen": {"revision": card["revision"]}}
        call("an answer", f"/api/sessions/{card['session']}/edits", sent)
    workspace.background.wait()
    return {name: Seconds(*map(median, zip(*own, strict=True))) for name, own in taken.items()}
