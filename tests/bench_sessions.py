"""Lists of many sessions: `python -m tests.bench_sessions [SESSIONS]`.

One waiting session is copied row by row. Each figure is the median of five, in seconds.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

from fastapi.testclient import TestClient

from impact_cycle import Session, Settings
from impact_cycle.cli.inspecting import sessions
from impact_cycle.review.app import create_app
from impact_cycle.storage.store import Store
from tests.support import postgres
from tests.support.data_sets import write_streets
from tests.support.scripted import street_graph, write_json

KEYS = {"sessions": "id", "summaries": "session", "checkpoints": "thread_id"}


def multiply(store, session, count):
    if store.shared:
        tables = KEYS | {"checkpoint_writes": "thread_id", "checkpoint_blobs": "thread_id"}
        columns_of = "SELECT column_name FROM information_schema.columns WHERE table_name = ?"
    else:
        tables, columns_of = KEYS | {"writes": "thread_id"}, "SELECT name FROM pragma_table_info(?)"
    for table, key in tables.items():
        others = ", ".join(name for (name,) in store.execute(columns_of, table) if name != key)
        store.execute(
            f"""WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
            INSERT INTO {table} ({key}, {others})
            SELECT i || '-copy', {others} FROM {table}, n WHERE {key} = ?""",
            count,
            session,
        )
    store.execute("ANALYZE")


def median_seconds(action):
    def once():
        began = time.perf_counter()
        action()
        return time.perf_counter() - began

    return round(statistics.median(once() for _ in range(5)), 3)


def measure(location, video, graph, count):
    store = Store(location)
    session = Session.create(video, graph=graph, settings=Settings(backend="none"), store=store)
    session.run()
    multiply(store, session.id, count)
    client = TestClient(create_app(store), base_url="http://localhost")
    assert client.get("/api/questions").json()["sessions"] == count
    with redirect_stdout(StringIO()):
        return {
            "sessions": median_seconds(lambda: sessions(location)),
            "page_list": median_seconds(lambda: client.get("/api/sessions?limit=51")),
            "page_queue": median_seconds(lambda: client.get("/api/questions?limit=6")),
        }


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else 5000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(IMPACT_CYCLE_MEDIA=str(folder / "media"), LANGSMITH_TRACING="false")
        given = *write_streets(folder, 1), write_json(folder / "graph.json", street_graph()), count
        figures = {"count": count, "sqlite": measure(str(folder / "store"), *given)}
        if not postgres.missing():
            with postgres.running_postgres() as cluster:
                figures["postgres"] = measure(cluster.new_database(), *given)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
