"""The benchmark `sessions`, on copies of one waiting session. Its argument is their number."""

import json
import sys
from contextlib import redirect_stdout
from io import StringIO

from impact_cycle import Session, Settings, cli
from impact_cycle.evals.benchmarks import sessions
from impact_cycle.evals.benchmarks.measuring import scratch_folder
from tests.support import postgres
from tests.support.data_sets import write_streets
from tests.support.scripted import street_graph, write_json

KEYS = {"sessions": "id", "checkpoints": "thread_id"} | dict.fromkeys(
    ("summaries", "indexed_sessions", "indexed_claims", "embeddings"), "session"
)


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
            SELECT i || '-' || {key}, {others} FROM {table}, n WHERE {key} = ?""",
            count,
            session,
        )
    if store.shared:  # PostgreSQL does this by itself in time, and SQLite never.
        store.execute("ANALYZE")


def measure(store, video, graph, count):
    session = Session.create(video, graph=graph, settings=Settings(backend="none"), store=store)
    session.run()
    multiply(session.store, session.id, count)
    command = ["sessions", "--store", store]
    with redirect_stdout(StringIO()):
        return sessions.measure(store, lambda: cli.app(command, standalone_mode=False))


def main(count=5000):
    with scratch_folder() as folder:
        given = *write_streets(folder, 1), write_json(folder / "graph.json", street_graph()), count
        figures = {"count": count, "sqlite": measure(str(folder / "store"), *given)}
        if why := postgres.missing():
            figures["postgres"] = f"not measured: {why}"
        else:
            with postgres.running_postgres() as cluster:
                figures["postgres"] = measure(cluster.new_database(), *given)
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
