"""Printing, progress bars and Ctrl-C."""

import json
import os
import re
import shlex
import shutil
import signal
import sys
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TimeElapsedColumn
from rich.table import Table

from ..graph_flow.store_address import without_password

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def _console(stderr: bool = False) -> Console:
    # No markup: a label such as "[bold]" is text.
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    return console


def say(text: str = "", style: str | None = None, stderr: bool = False) -> None:
    _console(stderr).print(CONTROL.sub(" ", text), style=style, soft_wrap=True)


def print_json(document: object) -> None:
    print(json.dumps(document))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(CONTROL.sub(" ", "" if cell is None else str(cell)) for cell in row))
    _console().print(table)


def command(*words: str, store: str | None) -> str:
    """A line that the user can paste."""
    return shlex.join(
        [_program(), *words, *(["--store", without_password(store)] if store else [])]
    )


def _program() -> str:
    """After `make demo`, the command is in an environment that is not on the PATH."""
    started = Path(sys.argv[0])
    if started.stem != "impact-cycle" or shutil.which("impact-cycle"):
        return "impact-cycle"
    return str(started.relative_to(Path.cwd()) if started.is_relative_to(Path.cwd()) else started)


def stop_on_interrupt() -> None:
    """Make Ctrl-C end the process without waiting for a model's threads."""
    signal.signal(signal.SIGINT, lambda *_: os._exit(0))


class Bars:
    """Progress on stderr: bars in a terminal, and a line for each task in a log."""

    def __init__(self) -> None:
        self._console = _console(stderr=True)
        self._bars = Progress(
            "{task.description}",
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            console=self._console,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._tasks: dict[str, TaskID] = {}
        self._lock = threading.Lock()
        self.on_interrupt = "Stopped."

    def __call__(self, task: str, done: float, total: float | None) -> None:
        with self._lock:
            if task not in self._tasks:
                self._tasks[task] = self._bars.add_task(task)
                if self._bars.disable:
                    say(f"{task}...", stderr=True)
            self._bars.update(self._tasks[task], completed=done, total=total, visible=done != total)

    def _interrupt(self, *_: object) -> None:
        # Unwinding would wait for the model's threads, and a session survives being killed.
        self._bars.stop()
        say(self.on_interrupt, stderr=True)
        os._exit(130)

    def __enter__(self) -> Self:
        self._handler = signal.signal(signal.SIGINT, self._interrupt)
        self._bars.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        if not self._bars.disable:
            self._bars.stop()
        signal.signal(signal.SIGINT, self._handler)
