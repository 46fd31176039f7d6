"""The queue of sessions for workers. It is procrastinate's, in the store's database."""

from procrastinate import App, PsycopgConnector, SyncPsycopgConnector
from procrastinate.exceptions import ConnectorException

from ..database import StoreError
from ..store import Store
from .database import PostgresDatabase
from .server import PATIENCE, Server

TASK = "impact_cycle.finish_session"
"""Stored with each job, so it stays."""


def _server(store: Store) -> Server:
    assert isinstance(store.database, PostgresDatabase)
    return store.database.server


def enqueue(store: Store, session: str) -> None:
    """Jobs with one lock run one at a time, so a second for a session finds nothing left to do."""
    with _server(store).reading() as connection:
        try:
            job = _DEFERRING.configure_task(TASK, lock=session, connection=connection)
            job.defer(session=session)
        except ConnectorException as error:
            raise error.__cause__ or StoreError(str(error)) from None


def worker_app(store: Store) -> App:
    conninfo = _server(store).conninfo
    connector = PsycopgConnector(
        conninfo=conninfo, min_size=1, max_size=1, timeout=PATIENCE, reconnect_timeout=PATIENCE
    )
    return App(connector=connector)


_DEFERRING = App(connector=SyncPsycopgConnector())
"""Never opened: it is lent a connection for each job."""
