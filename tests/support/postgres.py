"""A real PostgreSQL server of our own, in a temporary folder and on a free loopback port."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import count
from pathlib import Path

PASSWORD = "never-shown-7c1e"
SETTINGS = """
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
dynamic_shared_memory_type = mmap
shared_buffers = 32MB
fsync = off
"""


def programs():
    """The folder that holds initdb. Debian keeps it off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return found and Path(found).resolve().parent


def missing():
    if not find_spec("procrastinate"):
        return "the `postgres` extra is not installed"
    return None if programs() else "PostgreSQL is not installed (no initdb was found)"


class Cluster:
    def __init__(self, folder):
        self.folder, self._numbers, self._as = folder, count(), {}
        (folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:  # The server refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            self._as = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (folder, folder / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        login = ["--username=tests", "--pwfile=password", "--auth=scram-sha-256"]
        self._run("initdb", *login, "--encoding=UTF8", "--no-locale", "--no-sync")
        self.port = _free_port()
        with (folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(f"{SETTINGS}port = {self.port}\n")

    def _run(self, program, *arguments):
        environment = {name: v for name, v in os.environ.items() if not name.startswith("PG")}
        command = [programs() / program, "--pgdata=data", *arguments]
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, **self._as
        )
        log = self.folder / "log"
        assert not done.returncode, done.stderr + (log.read_text() if log.exists() else "")

    def start(self):
        self._run("pg_ctl", "start", "--log=log", "--wait", "--timeout=300")

    def stop(self):
        """As in a crash: no client is told, and the next start replays the log."""
        if (self.folder / "data" / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--mode=immediate", "--wait")

    def url(self, database="postgres"):
        return f"postgresql://tests:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"store{next(self._numbers)}"
        sql(self.url(), f"CREATE DATABASE {name}")
        return self.url(name)


def _free_port():
    """Below those that the system hands out, so that none takes it while the server is down."""
    for port in range(20000 + os.getpid() % 10000, 32768):
        try:
            socket.create_server(("127.0.0.1", port)).close()
            return port
        except OSError:
            continue
    raise OSError("no port is free")


def sql(url, statement, *values):
    import psycopg

    with psycopg.connect(url, autocommit=True, options="-c search_path=impact_cycle") as connection:
        cursor = connection.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def running_postgres():
    # Not under pytest's own folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="postgres-") as name:
        cluster = Cluster(Path(name))
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.stop()
