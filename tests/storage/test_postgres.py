"""What is particular to a store on PostgreSQL."""

import json
import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from impact_cycle import ImpactCycleError, Session
from impact_cycle.storage.address import without_password
from impact_cycle.storage.database import StoreError
from impact_cycle.storage.store import Store
from tests.support.postgres import PASSWORD, sql
from tests.support.processes import launch
from tests.support.scripted import street_graph

LOSE_LOCKS = """SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE locktype = 'advisory'
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""


def assert_error(result, code, cause):
    assert (result.code, result.err.count("\n")) == (code, 1) and cause in result.err, result.err
    assert "secret" not in result.err and PASSWORD not in result.err


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("postgres://me:secret@db:5432/cycle", "postgres://me@db:5432/cycle"),
        ("postgresql://me:se@cr/et?@db/cycle", "postgresql://me@db/cycle"),
        ("postgresql://db/c?password=secret&sslmode=require", "postgresql://db/c?sslmode=require"),
        ("postgresql://db/c?%70assw%6Frd=secret&sslpassword=secret", "postgresql://db/c"),
        ("a:folder@home", "a:folder@home"),
    ],
)
def test_a_url_is_shown_without_its_password(url, shown):
    assert without_password(url) == shown


@pytest.mark.parametrize(
    ("store", "cause"),
    [
        ("mysql://me:secret@127.0.0.1:{port}/cycle", "must be a folder, or a URL like"),
        ("host=127.0.0.1 port={port} password=secret", "must be a folder, or a URL like"),
        ("postgresql:/me:secret@127.0.0.1:{port}/cycle", "must be a folder, or a URL like"),
        ("postgresql://me:my@secret@127.0.0.1:{port}/cycle", "write @ as %40"),
        ("postgresql://me:secret/1@127.0.0.1:{port}/cycle", "write @ as %40"),
        ("postgresql://me:secret%@127.0.0.1:{port}/cycle", "cannot be read"),
        ("postgresql://me:secret@127.0.0.1:{port}/cycle", "Connection refused"),
    ],
)
def test_a_store_that_cannot_be_reached(cli, store, cause):
    pytest.importorskip("procrastinate")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = cli("sessions", "--store", store.format(port=deaf.getsockname()[1]))
    assert_error(result, 1 if "refused" in cause else 2, cause)


def test_without_the_extra_or_without_a_database(cli, monkeypatch):
    assert_error(cli("worker"), 2, "workers need a store that they can share")
    monkeypatch.setitem(sys.modules, "impact_cycle.storage.postgres.database", None)
    assert_error(cli("sessions", "--store", "postgres://"), 2, "`postgres` extra")


def test_a_wrong_password_or_database(cli, postgres_url):
    wrong = postgres_url.replace(PASSWORD, "secret")
    assert_error(cli("sessions", "--store", wrong), 1, "password authentication failed")
    assert_error(cli("sessions", "--store", f"{postgres_url}x"), 1, "does not exist")


def test_the_password_is_neither_printed_nor_kept(cli, postgres_url, street_video, tmp_path):
    store = "--store", postgres_url.replace("postgresql:", "postgres:")
    results = [cli("run", street_video, "--backend", "none", *store)]
    results += [cli("export", "--all", "--format", "memory", "-o", tmp_path / "out", *store)]
    results += [cli("status", "0000", *store), cli("batch", street_video.parent, *store)]
    assert [result.code for result in results] == [0, 0, 2, 0]
    assert "--store postgres://tests@127.0.0.1" in results[0].out
    kept = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    tables = sql(postgres_url, "SELECT tablename FROM pg_tables WHERE schemaname = 'impact_cycle'")
    kept += [sql(postgres_url, f"SELECT * FROM {table}") for (table,) in tables]
    assert PASSWORD not in repr([results, kept])


def test_processes_that_meet_an_empty_database_at_once(postgres_url):
    processes = [launch("sessions", "--json") for _ in range(3)]
    assert [process.communicate() for process in processes] == [("[]\n", "")] * 3


def test_a_writer_whose_lock_was_lost_commits_nothing(postgres_url, waiting, monkeypatch):
    from impact_cycle.workspace import session

    def lose_the_lock(*_):
        sql(postgres_url, LOSE_LOCKS)
        other = launch("answer", waiting.id, "q-c7", "red", "--json")
        assert json.loads(other.communicate()[0])["questions"] == 8

    with monkeypatch.context() as patch:
        patch.setattr(session, "check_edit", lose_the_lock)
        with pytest.raises(StoreError):
            waiting.answer("q-c1", "yes")
    claims = Session(waiting.id).memory.claims
    assert (claims["c7"].value, claims["c1"].locked) == ("red", False)
    assert waiting.answer("q-c1", "yes").questions == 7


def test_agents_whose_lock_was_lost_stop(postgres_url, world, start):
    once = iter([LOSE_LOCKS])
    world.model.before_call = lambda _: [sql(postgres_url, query) for query in once] and None
    with pytest.raises(StoreError):
        start(street_graph(car="bus"))
    (session,) = Session.all()
    assert (session.status().state, session.resume().state) == ("failed", "done")
    assert "refused" not in {entry.operation for entry in session.log()}


def test_more_threads_than_connections_take_turns(postgres_url):
    store, inside = Store(), []

    def enter(number):
        with store.lock(f"session {number % 3}", "write"):
            inside.append(number % 3)
            store.sessions()
            alone = inside.count(number % 3) == 1
            inside.remove(number % 3)
        return alone

    with ThreadPoolExecutor(12) as threads:
        assert all(threads.map(enter, range(60)))


def test_the_media_folder_is_remembered_and_may_be_mounted_elsewhere(
    postgres_url, start, tmp_path, monkeypatch
):
    monkeypatch.setenv("IMPACT_CYCLE_MEDIA", str(tmp_path / "shared"))
    session = start(backend="none")
    assert session.store.cache.is_relative_to(os.environ["XDG_DATA_HOME"])
    monkeypatch.delenv("IMPACT_CYCLE_MEDIA")
    assert Store().working_copy(session.id).parent == tmp_path / "shared"
    (tmp_path / "shared").rename(tmp_path / "mounted")
    assert Session(session.id).export("json").files
    with pytest.raises(ImpactCycleError, match="set IMPACT_CYCLE_MEDIA"):
        start(backend="none")
    monkeypatch.setenv("IMPACT_CYCLE_MEDIA", str(tmp_path / "mounted"))
    assert Session(session.id).export("keyframes").files and start(backend="none")
