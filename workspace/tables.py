"""The workspace's tables, until the store makes them with its own."""

from functools import lru_cache

from ..storage.store import Store

TABLES = {
    "loans": """session TEXT, claim TEXT, reviewer TEXT NOT NULL,
        renewed DOUBLE PRECISION NOT NULL, PRIMARY KEY (session, claim)""",
    "refusals": "file TEXT PRIMARY KEY, error TEXT NOT NULL, refused TEXT NOT NULL",
    "successors": "session TEXT, successor TEXT, PRIMARY KEY (session, successor)",
}


@lru_cache(1)
def with_tables(store: Store) -> Store:
    for table, columns in () if store.database.read_only else TABLES.items():
        store.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
    return store
