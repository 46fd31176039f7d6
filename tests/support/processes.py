"""The command line in a process of its own, with scripted models.

Each is forked from a server that has done the imports, which take longer than most tests do.
"""

import json
import multiprocessing
import os
import signal
import sys
import tempfile
import time
from pathlib import Path

from tests.support import scripted

FORKS = multiprocessing.get_context("forkserver")
HEAVY = ("workspace.session", "workspace.worker", "cli")
FORKS.set_forkserver_preload(
    [__name__, "pytest", "langchain_openai", *(f"impact_cycle.{name}" for name in HEAVY)]
)
PATIENCE = 300


class launch:
    """`die_at_commit` kills it after that many writes. The other options are tests/scripted's."""

    def __init__(self, *arguments, die_at_commit=None, **setup):
        self._folder = tempfile.TemporaryDirectory()
        self._outputs = [Path(self._folder.name, name) for name in ("out", "err")]
        for output in self._outputs:
            output.touch()
        environment = os.environ | {"SCRIPTED": json.dumps(setup)}
        given = [*map(str, arguments)], environment, self._outputs, die_at_commit
        self._process = FORKS.Process(target=_main, args=given, daemon=True)
        self._process.start()

    @property
    def returncode(self):
        return self._process.exitcode

    @property
    def said(self):
        return self._outputs[1].read_text()

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self._process.pid, number)

    def communicate(self):
        self._process.join(PATIENCE)
        self.send_signal(signal.SIGKILL)
        return self._outputs[0].read_text(), self.said


def _main(arguments, environment, outputs, die_at_commit):
    os.environ.clear()
    os.environ.update(environment)
    for number, output in enumerate(outputs, 1):
        os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), number)
    sys.argv = ["impact-cycle", *arguments]
    if die_at_commit:
        _die_after_writes(die_at_commit)
    scripted.main()


def _die_after_writes(count):
    if "://" in os.environ["IMPACT_CYCLE_STORE"]:
        from langgraph.checkpoint.postgres import PostgresSaver as Saver
    else:
        from langgraph.checkpoint.sqlite import SqliteSaver as Saver
    left = iter(range(count - 1))

    def dying(method):
        def wrapper(*args, **kwargs):
            result = method(*args, **kwargs)
            if next(left, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        return wrapper

    Saver.put, Saver.put_writes = dying(Saver.put), dying(Saver.put_writes)


def until(condition):
    """Wait for another process. The limit only ends a test that would hang."""
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found
