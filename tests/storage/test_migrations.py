"""A store of format 1 becomes one of format 2, wherever the migration is killed."""

import os
import signal
from itertools import count

from impact_cycle import Session
from impact_cycle.memory.state import VERSION
from impact_cycle.storage import store as stores
from impact_cycle.storage.langgraph_internals.stored_values import convert_snapshots, convert_writes
from impact_cycle.storage.migrations import STEPS
from impact_cycle.storage.store import Store
from tests.release_1.stores import lost
from tests.release_1.test_dense_stores import EDITED, old  # noqa: F401
from tests.support.processes import FORKS


def migrate_until(environment, last_write):
    """The process dies right after that many of its changes to the database."""
    os.environ.update(environment)
    database, writes = stores._open(os.environ["IMPACT_CYCLE_STORE"]), count(1)

    def dying(method):
        def run(statement, *values):
            result = method(statement, *values)
            if statement.startswith(("UPDATE", "INSERT")) and next(writes) == last_write:
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        return run

    database.execute, database.execute_many = dying(database.execute), dying(database.execute_many)
    stores.bring_up_to_date(database)


def test_there_is_a_step_to_every_format():
    assert sorted(STEPS) == list(range(2, VERSION + 1))


def test_a_migration_that_is_killed_again_and_again_loses_nothing(old):  # noqa: F811
    for last_write in (1, 2, 3, 4):
        process = FORKS.Process(target=migrate_until, args=(dict(os.environ), last_write))
        process.start()
        process.join()
        assert process.exitcode == -signal.SIGKILL
    assert Store().database.version() == VERSION
    for name in EDITED:
        assert lost(old.open(name).graph().to_json(), old.said[name]["graph"]) == []


def test_afterwards_no_write_or_snapshot_holds_a_box_and_deleting_takes_the_blobs(old):  # noqa: F811
    store, values = Store(), []
    for session in Session.all(store):
        convert_writes(store.database, session.id, values.append)
        convert_snapshots(store.database, session.id, values.append)
    graphs = [
        op["graph"]
        for v in values
        if "write" in v
        for op in v["write"]["operations"]
        if "graph" in op
    ]
    assert graphs and not any(entity["boxes"] for graph in graphs for entity in graph["entities"])
    assert {value["version"] for value in values if "log" in value} == {VERSION}
    kept, *others = (old.open(name) for name in old.said)
    for session in others:
        session.delete()
    assert store.execute("SELECT DISTINCT session FROM blobs") == [(kept.id,)]
    assert Session(kept.id).graph() == kept.graph()


def test_a_store_is_given_the_tables_and_indexes_that_it_lacks(either_store):
    store = Store()
    store.execute("DROP TABLE embeddings")
    store.execute("DROP INDEX spending_by_budget")
    if store.shared:
        store.database.server._set_up()  # Once a process is the rule.
    assert Store().execute("SELECT * FROM embeddings") == []
    store.execute("DROP INDEX spending_by_budget")
