"""Lists of many sessions. Each figure is the median of five, in seconds."""

from collections.abc import Callable
from statistics import median

from fastapi.testclient import TestClient

from ...review.app import create_app
from ...workspace import Workspace
from .measuring import timed


def measure(store: str, list_in_terminal: Callable[[], object]) -> dict[str, float]:
    """Every session of the store must be waiting."""
    workspace = Workspace(store)
    client = TestClient(create_app(workspace), base_url="http://localhost")
    assert client.get("/api/questions").json()["sessions"] == len(workspace.sessions())
    actions: dict[str, Callable[[], object]] = {
        "sessions": list_in_terminal,
        "page_list": lambda: client.get("/api/sessions?limit=51").raise_for_status(),
        "page_queue": lambda: client.get("/api/questions?limit=6").raise_for_status(),
    }
    return {
        name: round(median(timed(action).wall for _ in range(5)), 3)
        for name, action in actions.items()
    }
